; tepui gfx9 assembly 1
; Doubles the floats of buffer 0 into buffer 1, in workgroups of 4.
    s_load_dwordx8 s[16:23], s[4:5], 0x0    ; the two descriptors
    s_lshl_b32 s0, s11, 2
    v_add_lshl_u32 v8, s0, v0, 2            ; (4 * workgroup + invocation) * 4
    s_waitcnt lgkmcnt(0)
    buffer_load_dword v9, v8, s[16:19], 0 offen
    s_waitcnt vmcnt(0)
    v_mul_f32 v9, 2.0, v9
    buffer_store_dword v9, v8, s[20:23], 0 offen
    s_endpgm
