// What is known of each GFX9 opcode. The rows are in opcodes.inc.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tepui::hw::amd {

enum class Opcode : uint16_t {
#define OP(name, ...) name,
#include "hw/amd/opcodes.inc"
#undef OP
    count
};
constexpr size_t opcode_count = static_cast<size_t>(Opcode::count);

// clang-format off
enum class Encoding : uint8_t {
    sop2, sopk, sop1, sopc, sopp, smem,
    vop2, vop1, vopc, vop3, vop3p, vintrp,
    ds, mubuf, mtbuf, mimg, flat, global, scratch, exp
};

constexpr bool is_salu(Encoding encoding) { return encoding <= Encoding::sopp; }
constexpr bool is_valu(Encoding encoding) { return encoding >= Encoding::vop2 && encoding <= Encoding::vintrp; }
constexpr bool is_vmem(Encoding encoding) { return encoding >= Encoding::mubuf && encoding <= Encoding::scratch; }

enum class Type : uint8_t {
    none,
    s32, s64, s128, s256, s512,    // scalar registers; as a source of the ALU also constants
    mask,                          // a bit a lane in a scalar pair, which the 32-bit encodings fix to VCC
    b16, b32, b64, f16, f32, f64,  // of the vector ALU: a result is a VGPR, a source is whatever its field can hold
    pk_b16, pk_f16,                // two halves
    v32, v64, v96, v128,           // VGPRs only
    vn,                            // as many VGPRs as the modifiers ask for
    k16, k32,                      // the literal, always
};
// clang-format on

constexpr bool is_float(Type type) { return (type >= Type::f16 && type <= Type::f64) || type == Type::pk_f16; }
constexpr bool is_scalar(Type type) { return type >= Type::s32 && type <= Type::mask; }
constexpr bool is_16bit(Type type) { return type == Type::b16 || type == Type::f16 || type == Type::k16; }
// 0 for none and 1 for vn.
unsigned dwords_of(Type type);

namespace property {
enum : uint32_t {
    // Registers that no field names. Vector instructions read EXEC without saying so.
    writes_scc = 1u << 0,
    reads_scc = 1u << 1,
    writes_exec = 1u << 2,
    reads_exec = 1u << 3,
    reads_vcc = 1u << 4,
    reads_m0 = 1u << 5,
    reads_dst = 1u << 6,  // accumulates into its result, or keeps a part of it

    branch = 1u << 7,  // `offset` counts dwords from the next instruction
    side_effect = 1u << 8,
    commutes = 1u << 9,         // the first two sources
    saturates = 1u << 10,       // an integer operation that honours `clamp`
    slow = 1u << 11,            // a quarter of the full rate, or less
    one_form = 1u << 12,        // has no VOP3, SDWA or DPP form
    selects_halves = 1u << 13,  // honours `op_sel`, and keeps the other half of a 16-bit result

    load = 1u << 14,
    store = 1u << 15,
    atomic = 1u << 16,
    bits8 = 1u << 17,  // of memory
    bits16 = 1u << 18,
    sign_extends = 1u << 19,
    formatted = 1u << 20,
    d16 = 1u << 21,  // values take half a register
    high_half = 1u << 22,
    paired = 1u << 23,  // two addresses: `offset` holds two bytes that count elements

    // An image address is, in order: offset, bias, reference, gradients, coordinates, level or clamp.
    with_offset = 1u << 24,
    with_bias = 1u << 25,
    with_compare = 1u << 26,
    with_gradients = 1u << 27,
    with_lod = 1u << 28,
    with_clamp = 1u << 29,
    gathers = 1u << 30,
    needs_quads = 1u << 31,  // takes derivatives across the lanes of a quad
};
}  // namespace property

struct OpcodeInfo {
    char name[32];
    Encoding encoding;
    uint16_t number;
    Type dst[2];
    Type src[4];
    uint32_t properties;

    // Any of them.
    constexpr bool has(uint32_t wanted) const { return (properties & wanted) != 0; }
};

extern const OpcodeInfo opcode_table[opcode_count];
inline const OpcodeInfo& info(Opcode opcode) { return opcode_table[static_cast<size_t>(opcode)]; }

std::optional<Opcode> find_opcode(std::string_view name);
std::optional<Opcode> find_opcode(Encoding encoding, unsigned number);

// What gives the same result from the first two sources exchanged: v_subrev for v_sub, v_cmp_gt for v_cmp_lt, and an
// opcode that commutes for itself.
std::optional<Opcode> swapped(Opcode opcode);
// The comparison (VOPC, SOPC or s_cmpk) that is true where this one is false, for NaN too.
std::optional<Opcode> inverted(Opcode opcode);

}  // namespace tepui::hw::amd
