// The SM50 instructions that GL needs, each with its operands as Instruction has them. The includer defines the macro.
//
// OP(name, timing)
//     `fixed` ones are covered by stall counts, and `variable` ones by scoreboard barriers. The split is that of Mesa's
//     codegen/nv50_ir_target_gm107.cpp.
//
// d and e are dst[0] and dst[1]; a, b, c and f are src[0] to src[3].

// clang-format off

OP(nop,     fixed)
OP(mov,     fixed)      // d = a, in the lanes of each quad that the mask b has, if there is one
OP(sel,     fixed)      // d = c ? a : b
OP(s2r,     variable)   // d = the special register a
OP(cs2r,    fixed)

OP(fadd,    fixed)
OP(fmul,    fixed)
OP(ffma,    fixed)
OP(fmnmx,   fixed)      // d = c ? min(a, b) : max(a, b)
OP(fset,    fixed)      // d = combine(compare(a, b), c), as all ones or as 1.0
OP(fsetp,   fixed)      // d = combine(compare(a, b), c), and e = combine(!compare(a, b), c)
OP(fcmp,    fixed)      // d = compare(c, 0) ? a : b
OP(fswzadd, fixed)      // a + b, b - a, a - b or b: two bits of c for each lane of a quad, the first lane's highest
OP(rro,     fixed)      // prepares a for the sine, cosine or power of two that follows
OP(mufu,    variable)

OP(dadd,    variable)   // as the above, on pairs of registers. An immediate is the upper word
OP(dmul,    variable)
OP(dfma,    variable)
OP(dmnmx,   variable)
OP(dset,    variable)
OP(dsetp,   variable)

OP(f2f,     variable)
OP(f2i,     variable)
OP(i2f,     variable)
OP(i2i,     variable)

OP(iadd,    fixed)
OP(iadd3,   fixed)
OP(iscadd,  fixed)      // d = (a << c) + b
OP(imul,    variable)
OP(imad,    variable)
OP(xmad,    fixed)      // d = a half of a * a half of b + c
OP(imnmx,   fixed)
OP(iset,    fixed)
OP(isetp,   fixed)
OP(icmp,    fixed)
OP(lop,     fixed)      // e tests the result
OP(lop3,    fixed)      // f is the truth table, in which a is 0xf0, b 0xcc and c 0xaa
OP(shl,     fixed)
OP(shr,     fixed)
OP(shf,     fixed)      // shifts the 64 bits c:a by b. To the left d is the upper word, and to the right the lower
OP(popc,    variable)
OP(flo,     variable)
OP(bfe,     fixed)      // the field of a that b gives as width << 8 | position
OP(bfi,     fixed)      // c, with a in that field
OP(prmt,    fixed)      // the bytes of c:a that the nibbles of b number
OP(pset,    fixed)      // d = combine(logic(a, b), c)
OP(psetp,   fixed)

OP(shfl,    variable)   // d = a of the lane that b gives, within the segment and bound of c; e says if it was in range
OP(vote,    fixed)      // d is the ballot of a, and e the verdict

OP(ldc,     variable)   // loads: d = [a]
OP(ldl,     variable)
OP(lds,     variable)
OP(ldg,     variable)
OP(ld,      variable)
OP(stl,     variable)   // stores: [a] = b
OP(sts,     variable)
OP(stg,     variable)
OP(st,      variable)
OP(atom,    variable)   // d = [a], and [a] takes b in. A compare-and-swap expects b and stores c, the next register
OP(atoms,   variable)
OP(red,     variable)
OP(cctl,    fixed)
OP(membar,  fixed)
OP(bar,     fixed)      // barrier a, for b threads or for all

OP(ald,     variable)   // d = attribute a, of vertex b
OP(ast,     variable)   // attribute a = b, of vertex c
OP(al2p,    variable)   // d = the physical address of attribute a + b
OP(isberd,  variable)   // d = the vertex that entry a of the warp's primitives has
OP(out,     variable)   // emits vertex a to stream b; d is the next vertex
OP(ipa,     variable)   // d = attribute a, times b, at offset c
OP(pixld,   variable)

// a and b are runs of registers (operands.h); c is the index of the handle among the words of the texture constant bank.
OP(tex,     variable)
OP(tld,     variable)
OP(tld4,    variable)
OP(txd,     variable)
OP(tmml,    variable)
OP(txq,     variable)
OP(texs,    variable)   // short forms: d takes the first two results, and e the rest
OP(tlds,    variable)
OP(tld4s,   variable)
OP(suld,    variable)   // a: coordinates; b: data; c: the handle, or its index
OP(sust,    variable)
OP(suatom,  variable)

// A warp has one stack. `ssy`, `pbk`, `pcnt` and `pret` push their target a; `sync`, `brk`, `cont` and `ret` wait there.
OP(bra,     fixed)
OP(ssy,     fixed)
OP(pbk,     fixed)
OP(pcnt,    fixed)
OP(pret,    fixed)
OP(cal,     fixed)
OP(jcal,    fixed)      // a counts from the start of the code segment
OP(sync,    fixed)
OP(brk,     fixed)
OP(cont,    fixed)
OP(ret,     fixed)
OP(exit,    fixed)
OP(kil,     fixed)
OP(sam,     fixed)      // wakes the whole of each active quad, until `ram`
OP(ram,     fixed)

// clang-format on
