// Every opcode, once. The includer defines the two macros.
//
// ALU(name, (result, operands...), properties, value)
//     A pure function of its operands a, b, c and d, each lane on its own. `value` is its definition for every input;
//     only the sign and payload of a NaN are left open. Floats round to nearest even and keep denormals.
//     F, I and U are a float, a signed and an unsigned integer of the instruction's width; X is any bits, a boolean
//     too; B is a boolean; F32, I32, U32 and U64 have their own width. A `compound` opcode has an expansion in
//     passes/lower_alu.cpp, for back ends that lack it. That of a transcendental is as exact as GLSL demands.
// OP(name, operands, results, properties)
//     Anything else. `many` is a count that depends on the instruction. Values are 32 bits unless a comment says not.

// clang-format off

ALU(fneg,         (F, F),       none,                   -a)
ALU(fabs,         (F, F),       none,                   eval::fabs(a))
ALU(fadd,         (F, F, F),    commutative,            a + b)
ALU(fsub,         (F, F, F),    none,                   a - b)
ALU(fmul,         (F, F, F),    commutative,            a * b)
ALU(fdiv,         (F, F, F),    none,                   a / b)
ALU(ffma,         (F, F, F, F), commutative,            eval::fma(a, b, c))
ALU(fsqrt,        (F, F),       none,                   eval::sqrt(a))
ALU(flesser,      (F, F, F),    none,                   a < b ? a : b)
ALU(fgreater,     (F, F, F),    none,                   a > b ? a : b)
ALU(ffloor,       (F, F),       none,                   eval::floor(a))
ALU(fceil,        (F, F),       none,                   eval::ceil(a))
ALU(ftrunc,       (F, F),       none,                   eval::trunc(a))
ALU(fround,       (F, F),       none,                   eval::round_even(a))
ALU(fmin,         (F, F, F),    commutative | compound, a < b || b != b ? a : b)
ALU(fmax,         (F, F, F),    commutative | compound, a > b || b != b ? a : b)
ALU(fsat,         (F, F),       compound,               a > 0 ? (a < 1 ? a : 1) : 0)
ALU(ffract,       (F, F),       compound,               a - eval::floor(a))
ALU(fsign,        (F, F),       compound,               a > 0 ? 1 : a < 0 ? -1 : 0)
ALU(frcp,         (F, F),       compound,               1 / a)
ALU(frsq,         (F, F),       compound,               1 / eval::sqrt(a))
ALU(fexp2,        (F, F),       compound,               eval::exp2(a))
ALU(flog2,        (F, F),       compound,               eval::log2(a))
ALU(fpow,         (F, F, F),    compound,               eval::pow(a, b))    // exp2(b * log2(a)), and 1 where b is 0
ALU(fsin,         (F, F),       compound,               eval::sin(a))
ALU(fcos,         (F, F),       compound,               eval::cos(a))
ALU(fldexp,       (F, F, I32),  compound,               eval::ldexp(a, b))
ALU(feq,          (B, F, F),    commutative,            a == b)
ALU(fne,          (B, F, F),    commutative,            a != b)
ALU(flt,          (B, F, F),    none,                   a < b)
ALU(fge,          (B, F, F),    none,                   a >= b)

ALU(iadd,         (U, U, U),    commutative,            a + b)
ALU(isub,         (U, U, U),    none,                   a - b)
ALU(imul,         (U, U, U),    commutative,            a * b)
ALU(imin,         (I, I, I),    commutative,            a < b ? a : b)
ALU(imax,         (I, I, I),    commutative,            a > b ? a : b)
ALU(umin,         (U, U, U),    commutative,            a < b ? a : b)
ALU(umax,         (U, U, U),    commutative,            a > b ? a : b)
ALU(iabs,         (U, I),       none,                   eval::iabs(a))
ALU(udiv,         (U, U, U),    none,                   b == 0 ? ~b : a / b)
ALU(umul_high,    (U, U, U),    commutative,            eval::mul_high(a, b))
ALU(imul_high,    (I, I, I),    commutative | compound, eval::mul_high(a, b))
ALU(umod,         (U, U, U),    compound,               b == 0 ? a : a % b)
ALU(idiv,         (I, I, I),    compound,               eval::idiv(a, b))   // udiv of the magnitudes, then the sign
ALU(irem,         (I, I, I),    compound,               eval::irem(a, b))   // a - idiv(a, b) * b
ALU(ieq,          (B, X, X),    commutative,            a == b)
ALU(ine,          (B, X, X),    commutative,            a != b)
ALU(ilt,          (B, I, I),    none,                   a < b)
ALU(ige,          (B, I, I),    none,                   a >= b)
ALU(ult,          (B, U, U),    none,                   a < b)
ALU(uge,          (B, U, U),    none,                   a >= b)

ALU(inot,         (X, X),       none,                   eval::invert(a))
ALU(iand,         (X, X, X),    commutative,            a & b)
ALU(ior,          (X, X, X),    commutative,            a | b)
ALU(ixor,         (X, X, X),    commutative,            a ^ b)
ALU(select,       (X, B, X, X), none,                   a ? b : c)
ALU(ishl,         (U, U, U32),  none,                   a << b % (8 * sizeof(a)))
ALU(ishr,         (I, I, U32),  none,                   a >> b % (8 * sizeof(a)))
ALU(ushr,         (U, U, U32),  none,                   a >> b % (8 * sizeof(a)))
ALU(bit_count,    (U32, U32),   none,                   eval::bit_count(a))
ALU(bit_reverse,  (U32, U32),   compound,               eval::bit_reverse(a))
ALU(find_lsb,     (I32, U32),   compound,               eval::find_lsb(a))  // -1 for 0
ALU(ufind_msb,    (I32, U32),   compound,               eval::find_msb(a))
ALU(ifind_msb,    (I32, I32),   compound,               eval::find_msb(a < 0 ? ~a : a))
ALU(ubit_extract, (U32, U32, U32, U32),      compound,  eval::bit_extract(a, b, c))     // value, offset, bits
ALU(ibit_extract, (I32, I32, U32, U32),      compound,  eval::bit_extract(a, b, c))
ALU(bit_insert,   (U32, U32, U32, U32, U32), compound,  eval::bit_insert(a, b, c, d))   // base, insert, offset, bits

ALU(i2f,          (F32, I32),   none,                   static_cast<float>(a))
ALU(u2f,          (F32, U32),   none,                   static_cast<float>(a))
ALU(f2i,          (I32, F32),   none,                   eval::f2i(a))       // truncates; INT32_MIN if out of range or NaN
ALU(f2i_round,    (I32, F32),   none,                   eval::f2i(eval::round_even(a)))
ALU(f2u,          (U32, F32),   compound,               a >= 0x1p31F ? eval::f2i(a - 0x1p31F) ^ INT32_MIN : eval::f2i(a))
ALU(f2half,       (U32, F32),   none,                   eval::to_half(a))   // in the low 16 bits
ALU(half2f,       (F32, U32),   none,                   eval::from_half(a)) // from the low 16 bits
ALU(zero_extend,  (U64, U32),   none,                   a)
ALU(sign_extend,  (U64, I32),   none,                   a)
ALU(truncate,     (U32, U64),   none,                   a)

// Two 16-bit or four 8-bit numbers in a word, for filtering and blending UNORM8.
ALU(add_2x16,     (U32, U32, U32), commutative,         eval::halves(a, b, [](uint32_t x, uint32_t y) { return x + y; }))
ALU(sub_2x16,     (U32, U32, U32), none,                eval::halves(a, b, [](uint32_t x, uint32_t y) { return x - y; }))
ALU(mul_2x16,     (U32, U32, U32), commutative,         eval::halves(a, b, [](uint32_t x, uint32_t y) { return x * y; }))
ALU(umul_high_2x16, (U32, U32, U32), commutative,       eval::halves(a, b, [](uint32_t x, uint32_t y) { return x * y >> 16; }))
ALU(mul_q15_2x16, (U32, U32, U32), commutative,         eval::halves(a, b, [](int16_t x, int16_t y) { return (x * y + 0x4000) >> 15; }))
ALU(ushr_2x16,    (U32, U32, U32), none,                eval::halves(a, b, [](uint32_t x, uint32_t y) { return x >> y % 16; }))
ALU(add_sat_4x8,  (U32, U32, U32), commutative,         eval::add_saturated_bytes(a, b))
// Byte i of the result is the byte of a that byte i of b numbers, or zero where that has its top bit set. b is constant.
ALU(permute_4x8,  (U32, U32, U32), none,                eval::permute_bytes(a, b))

OP(constant,      0, 1, pure)           // the immediate, at any width

// Structured control flow: see function.h. Values of any width.
OP(if_,           1, 0, control)
OP(else_,         many, 0, control)
OP(end_if,        many, many, control)
OP(loop,          many, many, control)
OP(break_if,      many, 0, control)
OP(end_loop,      many, many, control)

// Element `index` of the Local that the immediate numbers. Beyond its end a load gives zero and a store does nothing.
OP(load_local,    1, 1, reads)          // index
OP(store_local,   2, 0, writes)         // index, value

// Between stages. The immediate is a slot (stage.h), or 4 * attribute + component for a vertex shader's input.
OP(load_input,    0, 1, pure | varying)
OP(load_vertex_input, 1, 1, pure | varying)     // the primitive's vertex, in a geometry shader
OP(interpolate_at_centroid, 0, 1, pure | varying)
OP(interpolate_at_sample, 1, 1, pure | varying) // sample
OP(interpolate_at_offset, 2, 1, pure | varying) // x and y, in pixels
OP(load_system,   0, 1, pure | varying)         // a SystemValue
// Outside geometry shaders, each output is stored at most once, outside all control flow.
OP(store_output,  1, 0, writes)
OP(emit_vertex,   0, 0, writes)
OP(end_primitive, 0, 0, writes)
// The lanes go on as helpers, for derivatives, but write nothing more.
OP(discard_if,    1, 0, writes)         // a boolean
OP(ddx,           1, 1, pure | quad)
OP(ddy,           1, 1, pure | quad)

// Consecutive words at a byte offset that is a multiple of four. The immediate is an entry of the stage's table. Out of
// range, a load or an atomic gives zero and a store does nothing.
OP(load_constant, 1, many, pure)        // offset, into Bindings::constants
OP(load_uniform,  1, many, pure)        // offset
OP(load_storage,  1, many, reads)       // offset
OP(store_storage, many, 0, writes)      // offset, words
OP(atomic_storage, many, 1, reads | writes | varying)   // offset, value[, expected]; the immediate is an AtomicAccess
OP(storage_size,  0, 1, pure)
OP(load_shared,   1, many, reads)
OP(store_shared,  many, 0, writes)
OP(atomic_shared, many, 1, reads | writes | varying)
OP(memory_barrier, 0, 0, writes)
OP(barrier,       0, 0, writes)         // waits for the workgroup, and orders its shared memory

// The immediate is a TextureAccess, and texture.h lays out the operands.
OP(sample,        many, 4, pure | quad)
OP(sample_bias,   many, 4, pure | quad)
OP(sample_level,  many, 4, pure)
OP(sample_gradient, many, 4, pure)
OP(gather,        many, 4, pure)
OP(fetch,         many, 4, pure)        // at a level or, from a multisampled texture, a sample
OP(query_lod,     many, 2, pure | quad)
OP(texture_size,  1, 3, pure)           // level; the extents, then the layers of an array
OP(texture_levels, 0, 1, pure)
OP(load_image,    many, 4, reads)
OP(store_image,   many, 0, writes)
OP(atomic_image,  many, 1, reads | writes | varying)
OP(image_size,    0, 3, pure)

// Kernels: what a CPU runs once the whole pipeline is lowered. A kernel runs once for each item of a list, on a block
// of 16 lanes. An address is a 64-bit base, which must be the same in a block's lanes, plus a signed byte offset.
OP(arguments,     0, 1, pure)           // 64 bits: the address that all items share
OP(item,          0, 1, pure | per_block)       // 64 bits: the address of this item
OP(lane_index,    0, 1, pure | varying)
OP(lane_mask,     1, 1, pure | varying)         // bits, the same in all lanes: a boolean, true in lane i if bit i is set
OP(ballot,        1, 1, convergent | per_block) // a boolean: its bits, of the active lanes
OP(swap_lanes,    1, 1, pure | quad)            // the value of lane (index ^ immediate), active or not
OP(from_lane,     1, 1, pure | quad | per_block)        // the value of the immediate's lane, active or not
// Memory that nothing writes while the kernel runs. The address must be readable in every lane, active or not, wherever
// the instruction might be moved. The immediate is the bytes of one result: 1 or 2 (zero-extended), 4, or 8 (64 bits).
OP(read,          2, many, pure)        // base, offset, at any alignment; consecutive values
OP(read_table,    2, 1, pure)           // base, index: one of 16 words, by the index's low four bits
// Words of a window of 8 by 8, by the low six bits of 8 * row + column. Its offset and the stride of its rows are the same
// in all lanes. All of it must be readable.
OP(read_window,   many, many, pure | varying)   // base, offset, stride, an index for each result
// Each four lanes read 16 bytes at the first one's offset. Byte i of a lane's result is the one that the low four bits of
// byte i of its selector number, whose other bits must be zero.
OP(read_rows,     3, 1, pure | quad | varying)  // base, offset, selector
// Only active lanes touch memory, and the others load zero. Of lanes that store to one address, the highest wins.
OP(load_global,   2, many, reads)       // as read
OP(store_global,  many, 0, writes)      // base, offset, values; the immediate is the bytes of one
OP(atomic_global, many, 1, reads | writes | varying)    // base, offset, value[, expected]; an AtomicAccess
// 16 consecutive words, one a lane, at an offset that is the same in all lanes. A load may read those of inactive lanes,
// and a store may write them back as they were.
OP(load_block,    2, 1, reads | varying)        // base, offset
OP(store_block,   3, 0, writes)                 // base, offset, value
// Made by passes/kernel.h, for the back ends.
OP(scratch,       0, 1, pure | per_block)       // 64 bits: the address of memory that is this item's own
OP(only_lanes,    1, 0, writes)                 // a boolean, true in some lane: the next instruction acts in these alone

// clang-format on
