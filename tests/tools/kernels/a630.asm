; tepui ir3 assembly version 1
; Doubles the floats of buffer 0 into buffer 1, in workgroups of 4.
    mov.u32u32 r9.x, r48.x
    (rpt2)nop
    (nop3) shl.b r9.x, r9.x, 2
    (nop3) add.u r9.x, r9.x, r0.x           ; 4 * workgroup + invocation
    (rpt2)nop
    ldib.b.untyped.1d.u32.1.imm r9.y, r9.x, 0
    (sy)(nop3) mul.f r9.z, r9.y, (2.0)
    (rpt2)nop
    stib.b.untyped.1d.u32.1.imm r9.z, r9.x, 1
    end
