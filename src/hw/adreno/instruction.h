// One machine instruction of Adreno a3xx to a6xx, as plain data. encoding.h turns it into its 64 bits and back.
//
// Members that an instruction does not have keep their defaults. Operands lie as follows; `image`, `buffer` and
// `ubo` are an immediate or a register.
//
//     br, kill...            src: predicates, with `negate` for "!"; offset: instructions from this one to the target
//     mov                    dst, src[0], type, source_type, rounding. An immediate has all 32 bits
//     movs                   as mov, from the lane that src[1] gives: an immediate or a0.x
//     swz, gat, sct          dst and other_dst, src
//     bary.f, flat.b         src: {location, i and j}; flat.b has the location twice
//     sam...                 dst, write_mask, type; src: {coordinates, offsets then lod or bias, s2en indices}
//     ldg, ldl, ldp, ldlw    dst, count, offset in bytes; src: {address}
//     stg, stl, stp, stlw    count, offset in bytes; src: {address, value}
//     ldg.a, stg.a           as ldg and stg with the index last: address + ((index << shift) + offset) * type's size
//     ldlv                   dst, count; offset: the location
//     stc, ldg.k             constant (+ a1.x with `uses_a1`), count; src: {value} or {address}, the latter with offset
//     ldc                    dst, count; src: {ubo, vec4 index}; offset: the first component
//     ldc.k                  count vec4s to c[a1.x]; src: {ubo, vec4 index}
//     resinfo, resinfo.b     dst; src: {image}
//     ldib.b, stib.b         dst for a load; src: {image, coordinates, value to store}; count, dimensions, typed
//     atomic.b               src: {image, coordinates, value}. The value register is followed by the operands and
//                            takes the result: (result, operand), or (result, operand, compared); dst is unused
//     atomic, atomic.g       dst; src: {address, operand}; that of cmpxchg is the pair (operand, compared)
//     ldgb, ldib, stgb, stib, atomic.s    dst if any; src: {buffer, then the operands as the text has them}
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tepui::hw::adreno {

enum class Generation : uint8_t { a3xx = 3, a4xx, a5xx, a6xx };

enum class Opcode : uint8_t {
#define OP(name, ...) name,
#include "hw/adreno/opcodes.inc"
#undef OP
};

// A layout of the 64 bits, with its text. In order of category.
// clang-format off
enum class Form : uint8_t {
    flow, kill, jump, get_last, branch, branch_constant,
    move, move_lane, swizzle, gather, scatter, move_mask,
    alu, compare, varying,
    alu3, alu3_half, shift_mask, dot,
    special,
    sample, fetch, query, quad, quad_untyped, texture_cache, broadcast, quad_shuffle,
    load_global, load_indexed, load_global_constants, store_global, store_indexed, load_local, load_private,
    load_varying, store_local, store_private, store_constants, resource_info, load_buffer, store_buffer,
    atomic_local, atomic_buffer, atomic_global, shuffle, load_uniform, load_uniform_constants, identifier,
    image_info, load_image, store_image, atomic_image,
    barrier, sleep, instruction_cache, data_cache,
};
// clang-format on

enum class Category : uint8_t { flow, move, alu2, alu3, special, texture, memory, barrier };

constexpr Category category_of(Form form) {
    unsigned category = 0;
    for (const Form first :
         {Form::move, Form::alu, Form::alu3, Form::special, Form::sample, Form::load_global, Form::barrier})
        category += form >= first;
    return static_cast<Category>(category);
}

// Decides what (neg) and (abs) mean: on `bits`, (neg) is the complement.
enum class Kind : uint8_t { none, floating, unsigned_int, signed_int, bits };

struct OpcodeInfo {
    std::string_view mnemonic;
    Form form;
    Category category;
    uint8_t code;
    uint8_t sources;
    Kind kind;
    Generation first, last;
};

constexpr unsigned opcode_count = static_cast<unsigned>(Opcode::dcflu) + 1;
extern const std::array<OpcodeInfo, opcode_count> opcode_table;
inline const OpcodeInfo& info(Opcode opcode) { return opcode_table[static_cast<unsigned>(opcode)]; }

enum class Type : uint8_t { f16, f32, u16, u32, s16, s32, u8, u8_32 };
enum class Condition : uint8_t { lt, le, gt, ge, eq, ne };
enum class Rounding : uint8_t { zero, even, up, down };
enum class Atomic : uint8_t { add, sub, xchg, inc, dec, cmpxchg, min, max, bit_and, bit_or, bit_xor };
enum class Shuffle : uint8_t { none, butterfly, up, down, rotate_up = 6, rotate_down };

// Whether memory and texture instructions keep a value of this type in a half register. Moves also keep u8_32 there.
constexpr bool is_half(Type type) { return (static_cast<unsigned>(type) & 1) == 0; }

enum class File : uint8_t {
    none,
    gpr,                // `value` counts components: r2.y is 9. Shared, address and predicate registers included
    constant,           // likewise
    immediate,          // 11 bits with a sign in category 2, 12 without in shrm and its kin, 8 in category 6
    float_table,        // category 2's float immediates: `value` indexes `float_table`
    relative_gpr,       // r<a0.x + value>
    relative_constant,  // c<a0.x + value>
};

constexpr int first_shared = 48 * 4;  // r48.x to r55.w hold one value for the whole wave
constexpr int shared_end = 56 * 4;
constexpr int a0 = 61 * 4;  // a0.x and a1.x are half registers
constexpr int a1 = a0 + 1;
constexpr int p0 = 62 * 4;  // p0.x to p0.w count as full ones
constexpr int no_register = 63 * 4;

struct Operand {
    File file = File::none;
    bool half = false;  // immediates take the width of the instruction's other sources, if it has any
    bool negate = false;
    bool absolute = false;
    bool advances = false;  // (r): each repetition reads the next component
    bool last_use = false;  // (last)
    int32_t value = 0;

    explicit operator bool() const { return file != File::none; }
    bool operator==(const Operand&) const = default;
};

constexpr Operand gpr(int component, bool half = false) {
    return {.file = File::gpr, .half = half, .value = component};
}
constexpr Operand constant(int component, bool half = false) {
    return {.file = File::constant, .half = half, .value = component};
}
constexpr Operand immediate(int32_t value, bool half = false) {
    return {.file = File::immediate, .half = half, .value = value};
}

struct TableFloat {
    std::string_view text;
    float value;
};
extern const std::array<TableFloat, 12> float_table;

// The operand of category 2 or 4 that stands for this value, negated if need be.
std::optional<Operand> table_float(float value, bool half = false);

struct Instruction {
    Opcode opcode = Opcode::nop;

    bool sy = false;        // wait for textures and global memory
    bool ss = false;        // wait for special functions and local memory. Categories 5 and 6 lack it
    bool jp = false;        // lanes that branched apart may meet here
    bool ul = false;        // the last use of a0.x
    bool ei = false;        // the last read of a varying
    bool eq = false;        // helper lanes end here
    bool saturate = false;  // (sat)
    uint8_t repeat = 0;     // (rptN): N more issues, each to the next component of dst
    uint8_t nops = 0;       // (nopN): N idle slots follow. Categories 2 and 3, without a repeat

    Operand dst;
    std::array<Operand, 3> other_dst;
    std::array<Operand, 4> src;

    Type type = Type::u32;
    Type source_type = Type::u32;
    Condition condition = Condition::lt;
    Rounding rounding = Rounding::zero;
    int32_t offset = 0;
    uint16_t count = 1;  // components; lanes for getlast, brcst.active and movmsk; the index of brac

    // dp2acc and dp4acc
    bool mixed_signs = false;
    bool high_bytes = false;

    // Textures
    uint8_t write_mask = 0;
    uint8_t sampler = 0;
    uint8_t texture = 0;
    bool is_3d = false;        // .3d: three coordinates, for cubes too
    bool is_array = false;     // .a
    bool is_shadow = false;    // .s
    bool has_offsets = false;  // .o: src[1] begins with texel offsets
    bool projected = false;    // .p
    bool is_1d = false;        // .1d of isam
    bool is_vector = false;    // .v of isam

    // Descriptors
    bool bindless = false;
    uint8_t base = 0;  // the descriptor set, if bindless
    bool nonuniform = false;
    bool uses_a1 = false;

    // Memory
    Atomic atomic = Atomic::add;
    Shuffle shuffle = Shuffle::none;
    uint8_t dimensions = 1;
    uint8_t shift = 0;
    uint8_t constant = 0;
    bool typed = false;
    bool to_shared = false;  // .u of ldc

    // Barriers and caches
    bool global = false;
    bool local = false;
    bool reads = false;
    bool writes = false;
    bool wide = false;  // sleep.l, and .all of the cache instructions

    bool operator==(const Instruction&) const = default;
};

}  // namespace tepui::hw::adreno
