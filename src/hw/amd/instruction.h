// One GFX9 instruction as plain data, to and from its words.
//
//                dst[0]   dst[1]  src[0]           src[1]         src[2]         src[3]  offset
//   ALU          result   carry   sources, as the opcode's row lists them                SOPK's and SOPP's immediate
//   VINTRP       result           i or j                                                 v_interp_mov's Parameter
//   SMEM         data             base, descriptor offset or none stored data            bytes
//   DS           data             address          data           second data            bytes, or two element counts
//   MUBUF MTBUF  data             descriptor       index, offset  scalar offset  data    bytes
//   MIMG         data             descriptor       address        sampler        data
//   FLAT GLOBAL  data             base or none     address                       data    bytes
//   EXP                           a register or none for each of the four; `compressed` takes the first two
//
// Implied operands are spelt out: VOPC's dst[0] is vcc in the 32-bit form too, and v_madak's src[2] is literal. An
// atomic with `glc` has a result, which for buffers and images is the register of its data.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hw/amd/opcode.h"

namespace tepui::hw::amd {

// An operand, in the hardware's 9-bit numbering. Wider values are named by their first register.
using Reg = uint16_t;

namespace reg {
constexpr Reg sgpr_count = 102;
constexpr Reg flat_scratch = 102, xnack_mask = 104, vcc = 106, vcc_hi = 107, ttmp0 = 108, m0 = 124;
constexpr Reg exec = 126, exec_hi = 127;
constexpr Reg zero = 128;  // the first inline constant
constexpr Reg vccz = 251, execz = 252, scc = 253, literal = 255;
constexpr Reg vgpr0 = 256;
constexpr Reg none = 0xffff;
}  // namespace reg

constexpr Reg sgpr(unsigned index) { return static_cast<Reg>(index); }
constexpr Reg vgpr(unsigned index) { return static_cast<Reg>(reg::vgpr0 + index); }
constexpr bool is_sgpr(Reg operand) { return operand < reg::zero; }  // VCC, M0 and EXEC too
constexpr bool is_vgpr(Reg operand) { return operand >= reg::vgpr0 && operand != reg::none; }
constexpr bool is_inline_integer(Reg operand) { return operand >= reg::zero && operand <= 208; }
constexpr bool is_inline_float(Reg operand) { return operand >= 240 && operand <= 248; }
constexpr bool is_inline_constant(Reg operand) { return is_inline_integer(operand) || is_inline_float(operand); }

// The inline constant that gives a source of this type these bits, if there is one.
std::optional<Reg> inline_constant(uint64_t bits, Type type);
uint64_t value_of_inline_constant(Reg constant, Type type);

// VOP1, VOP2 and VOPC opcodes have up to three longer forms. All other opcodes are `plain`, VOP3's own too.
enum class Form : uint8_t { plain, vop3, sdwa, dpp };

enum class OutputScale : uint8_t { none, mul2, mul4, div2 };
enum class SdwaSelect : uint8_t { byte0, byte1, byte2, byte3, word0, word1, dword };
enum class Unused : uint8_t { pad, sext, preserve };
enum class Parameter : uint8_t { p10, p20, p0 };

namespace dpp {
constexpr uint16_t quad_perm(unsigned a, unsigned b, unsigned c, unsigned d) { return a | b << 2 | c << 4 | d << 6; }
constexpr uint16_t row_shl = 0x100, row_shr = 0x110, row_ror = 0x120;  // plus 1 to 15
constexpr uint16_t wave_shl = 0x130, wave_rol = 0x134, wave_shr = 0x138, wave_ror = 0x13c;
constexpr uint16_t row_mirror = 0x140, row_half_mirror = 0x141, row_bcast15 = 0x142, row_bcast31 = 0x143;
}  // namespace dpp

namespace export_target {
constexpr uint8_t mrt0 = 0, mrtz = 8, null = 9, pos0 = 12, param0 = 32;
}

// The immediate of s_sendmsg.
namespace message {
constexpr uint16_t interrupt = 1, gs = 2, gs_done = 3, kind_mask = 15;
constexpr uint16_t gs_cut = 1 << 4, gs_emit = 2 << 4;
constexpr unsigned stream_shift = 8;
}  // namespace message

// The immediate of s_waitcnt. A counter at its default is not waited for.
struct WaitCounts {
    uint8_t vm = 63, exp = 7, lgkm = 15;

    constexpr uint16_t pack() const { return (vm & 15) | exp << 4 | lgkm << 8 | (vm >> 4) << 14; }
    static constexpr WaitCounts unpack(uint32_t bits) {
        return {uint8_t((bits & 15) | (bits >> 14 & 3) << 4), uint8_t(bits >> 4 & 7), uint8_t(bits >> 8 & 15)};
    }
    bool operator==(const WaitCounts&) const = default;
};

// The immediate of s_getreg and s_setreg.
struct HardwareRegister {
    static constexpr uint8_t mode = 1;
    uint8_t id = 0, first_bit = 0, bits = 32;

    constexpr uint16_t pack() const { return id | first_bit << 6 | (bits - 1) << 11; }
    static constexpr HardwareRegister unpack(uint32_t word) {
        return {uint8_t(word & 63), uint8_t(word >> 6 & 31), uint8_t((word >> 11 & 31) + 1)};
    }
};

// All of an instruction but its opcode and operands. What an encoding has no field for keeps its default.
struct Modifiers {
    int32_t offset = 0;  // the immediate of SOPK and SOPP is held as 16 unsigned bits

    // Vector ALU. Masks have a bit a source. VOP3P's neg_lo is `neg` and its neg_hi is `abs`.
    uint16_t dpp_control = 0;
    uint8_t neg = 0, abs = 0, sext = 0;
    uint8_t op_sel = 0, op_sel_hi = 0;  // in VOP3, bit 3 of op_sel is the result's
    bool clamp = false;
    OutputScale omod = OutputScale::none;
    SdwaSelect dst_sel = SdwaSelect::dword, src_sel[2] = {SdwaSelect::dword, SdwaSelect::dword};
    Unused dst_unused = Unused::pad;
    uint8_t row_mask = 15, bank_mask = 15;
    bool bound_ctrl = false;
    uint8_t attribute = 0, channel = 0;

    // Memory
    bool glc = false, slc = false, gds = false, lds = false, tfe = false;
    bool offen = false, idxen = false;
    uint8_t data_format = 0, number_format = 0;
    uint8_t dmask = 0;  // also the channels that an export enables
    bool unorm = false, da = false, a16 = false, lwe = false, d16 = false;

    // Exports
    uint8_t target = 0;
    bool compressed = false, done = false, valid_mask = false;

    bool operator==(const Modifiers&) const = default;
};

struct Instruction {
    Opcode opcode = Opcode::s_nop;
    Form form = Form::plain;
    Reg dst[2] = {reg::none, reg::none};
    Reg src[4] = {reg::none, reg::none, reg::none, reg::none};
    uint32_t literal = 0;  // the value of sources that are reg::literal
    Modifiers mods;

    bool operator==(const Instruction&) const = default;
};

// How many registers an operand covers: 0 if the instruction, with these modifiers, has no such operand. The encoding
// does not hold the length of an image address, so that one is the least that the opcode can take.
unsigned dst_dwords(const Instruction& instruction, unsigned index);
unsigned src_dwords(const Instruction& instruction, unsigned index);

bool has_form(Opcode opcode, Form form);

// 1 or 2.
unsigned size_in_dwords(const Instruction& instruction);

// Appends the words of an instruction that `why_invalid` accepts.
void encode(const Instruction& instruction, std::vector<uint32_t>& code);

// The instruction at the start of `code`, or nothing for an unknown opcode or one that is cut short.
std::optional<Instruction> decode(std::span<const uint32_t> code);

// The rule of the instruction set that it breaks (a field too narrow, a misaligned register, two scalar sources in a
// vector instruction), or null.
const char* why_invalid(const Instruction& instruction);

}  // namespace tepui::hw::amd
