; tepui sm50 assembly 1
; Doubles the floats of buffer 0 into buffer 1, in workgroups of 4.
    S2R R0, SR_CTAID.X                  {write=0}
    S2R R1, SR_TID.X                    {write=0}
    ISCADD R0, R0, R1, 0x2              {wait=0}
    SHL R0, R0, 0x2                     ; (4 * workgroup + invocation) * 4
    IADD R20.CC, R0, c[0x1][0x150]
    IADD.X R21, RZ, c[0x1][0x154]
    LDG.E R1, [R20]                     {write=0}
    IADD R22.CC, R0, c[0x1][0x160]
    IADD.X R23, RZ, c[0x1][0x164]
    FMUL R1, R1, 2                      {wait=0}
    STG.E [R22], R1
    EXIT
