// The sizes of operands, inline constants, and the rules that an instruction must keep beyond fitting its fields.
#include "hw/amd/instruction.h"

#include <algorithm>
#include <bit>

namespace tepui::hw::amd {
namespace {

using namespace property;

constexpr Reg first_negative = 193, first_float = 240;

// 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi).
constexpr struct {
    uint16_t half;
    uint32_t single;
    uint64_t wide;
} inline_floats[] = {
    {0x3800, 0x3f000000, 0x3fe0000000000000}, {0xb800, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f800000, 0x3ff0000000000000}, {0xbc00, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x40000000, 0x4000000000000000}, {0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x40800000, 0x4010000000000000}, {0xc400, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
};

unsigned image_data_dwords(const Instruction& instruction) {
    const Modifiers& mods = instruction.mods;
    const unsigned channels = info(instruction.opcode).has(gathers) ? 4 : std::max(std::popcount(mods.dmask), 1);
    return (mods.d16 ? (channels + 1) / 2 : channels) + mods.tfe;
}

unsigned address_dwords(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    const bool has_base = instruction.src[0] != reg::none;
    switch (row.encoding) {
    case Encoding::mimg:
        return 1 + row.has(with_offset) + row.has(with_bias) + row.has(with_compare) + row.has(with_gradients);
    case Encoding::flat: return 2;
    case Encoding::global: return has_base ? 1 : 2;
    case Encoding::scratch: return has_base ? 0 : 1;
    default: return instruction.mods.offen + instruction.mods.idxen;
    }
}

const char* why_invalid_operand(Reg operand, unsigned dwords, Type type) {
    if (operand == reg::none) return "an operand is missing";
    if (is_vgpr(operand)) {
        if (is_scalar(type)) return "a VGPR stands where a scalar is needed";
        return operand + dwords > vgpr(256) ? "there are only 256 VGPRs" : nullptr;
    }
    if (type >= Type::v32 && type <= Type::vn) return "a VGPR is needed";
    if (is_sgpr(operand)) {
        if (operand % std::min(dwords, 4u))
            return "scalar pairs start at an even register, longer runs at a multiple of 4";
        const Reg end = operand < reg::sgpr_count                    ? reg::sgpr_count
                        : operand >= reg::ttmp0 && operand < reg::m0 ? reg::m0
                        : operand >= reg::m0 && operand < reg::exec  ? reg::m0 + 1
                                                                     : (operand | 1) + 1;
        return operand + dwords > end ? "no such scalar register" : nullptr;
    }
    if (type == Type::mask || dwords > 2) return "a scalar register is needed";
    const bool known =
        is_inline_constant(operand) || operand == reg::literal || (operand >= reg::vccz && operand <= reg::scc);
    return known ? nullptr : "no such operand";
}

// One scalar value reaches the vector ALU in an instruction (the "constant bus").
bool overloads_constant_bus(const Instruction& instruction) {
    const bool reads_vcc_too = info(instruction.opcode).has(reads_vcc);
    Reg taken = reads_vcc_too ? reg::vcc : reg::none;
    unsigned taken_dwords = 2;
    for (unsigned index = 0; index < 3; ++index) {
        const Reg source = instruction.src[index];
        if (source >= reg::vgpr0 || is_inline_constant(source)) continue;
        if (instruction.opcode == Opcode::v_writelane_b32 && index == 1 && source == reg::m0) continue;
        if (taken != reg::none && (taken != source || taken_dwords != src_dwords(instruction, index))) return true;
        taken = source;
        taken_dwords = src_dwords(instruction, index);
    }
    return false;
}

const char* why_invalid_vector_alu(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    const Modifiers& mods = instruction.mods;
    if (overloads_constant_bus(instruction)) return "a vector instruction reads at most one scalar register or literal";
    if (row.encoding == Encoding::vop3p) return nullptr;
    for (unsigned index = 0; index < 3; ++index) {
        const bool takes_signs = is_float(row.src[index]) || (instruction.opcode == Opcode::v_cndmask_b32 && index < 2);
        if (((mods.neg | mods.abs) >> index & 1) && !takes_signs) return "neg and abs apply only to floats";
        if ((mods.sext >> index & 1) && is_float(row.src[index])) return "sext applies only to integers";
    }
    const bool floats = is_float(row.dst[0]) || is_float(row.src[0]);
    if (mods.omod != OutputScale::none && !is_float(row.dst[0])) return "only a float result can be scaled";
    if (mods.clamp && !floats && !row.has(saturates) && instruction.form != Form::sdwa) return "it cannot clamp";
    if (mods.op_sel && !row.has(selects_halves)) return "it has no op_sel";
    if (std::max({mods.dst_sel, mods.src_sel[0], mods.src_sel[1]}) > SdwaSelect::dword ||
        mods.dst_unused > Unused::preserve) {
        return "no such SDWA selection";
    }
    return nullptr;
}

const char* why_it_does_not_fit(const Instruction& instruction) {
    std::vector<uint32_t> words;
    encode(instruction, words);
    const std::optional<Instruction> back = decode(words);
    if (!back || back->form != instruction.form) return "this encoding takes no literal";
    if (!std::ranges::equal(back->dst, instruction.dst)) return "this encoding cannot write that register";
    if (!std::ranges::equal(back->src, instruction.src)) return "this encoding cannot read that operand";
    if (back->mods.offset != instruction.mods.offset) return "the offset or immediate is out of range";
    return back->mods == instruction.mods ? nullptr : "this encoding has no room for that modifier";
}

}  // namespace

uint64_t value_of_inline_constant(Reg constant, Type type) {
    const bool wide = dwords_of(type) == 2;
    if (is_inline_float(constant)) {
        // 16-bit integer operations get the low half of the 32-bit float.
        const auto& value = inline_floats[constant - first_float];
        return wide ? value.wide : type == Type::f16 || type == Type::pk_f16 ? value.half : value.single;
    }
    const int64_t value = constant < first_negative ? constant - reg::zero : first_negative - 1 - constant;
    return wide ? value : is_16bit(type) ? static_cast<uint16_t>(value) : static_cast<uint32_t>(value);
}

std::optional<Reg> inline_constant(uint64_t bits, Type type) {
    const int64_t value = dwords_of(type) == 2 ? static_cast<int64_t>(bits)
                          : is_16bit(type)     ? static_cast<int16_t>(bits)
                                               : static_cast<int32_t>(bits);
    if (value >= -16 && value <= 64) return value >= 0 ? reg::zero + value : first_negative - 1 - value;
    if (type == Type::b16) return std::nullopt;
    for (Reg constant = first_float; is_inline_float(constant); ++constant) {
        if (value_of_inline_constant(constant, type) == bits) return constant;
    }
    return std::nullopt;
}

unsigned dst_dwords(const Instruction& instruction, unsigned index) {
    const OpcodeInfo& row = info(instruction.opcode);
    if (!is_vmem(row.encoding) || row.dst[index] == Type::none) return dwords_of(row.dst[index]);
    if ((row.has(atomic) && !instruction.mods.glc) || instruction.mods.lds) return 0;
    if (row.encoding == Encoding::mimg) return image_data_dwords(instruction);
    return dwords_of(row.dst[index]) + instruction.mods.tfe;
}

unsigned src_dwords(const Instruction& instruction, unsigned index) {
    const OpcodeInfo& row = info(instruction.opcode);
    const Modifiers& mods = instruction.mods;
    if (row.src[index] == Type::vn) return index == 1 ? address_dwords(instruction) : image_data_dwords(instruction);
    if (row.encoding == Encoding::exp) {
        return mods.compressed ? index < 2 && (mods.dmask >> 2 * index & 3) : mods.dmask >> index & 1;
    }
    return dwords_of(row.src[index]);
}

bool has_form(Opcode opcode, Form form) {
    const OpcodeInfo& row = info(opcode);
    if (form == Form::plain) return true;
    if (row.encoding < Encoding::vop2 || row.encoding > Encoding::vopc || row.has(one_form)) return false;
    if (form == Form::vop3) return true;
    if (dwords_of(row.src[0]) == 2 || row.dst[0] == Type::f64) return false;
    return form == Form::dpp || !row.has(reads_dst);
}

const char* why_invalid(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    if (!has_form(instruction.opcode, instruction.form)) return "the opcode has no such form";
    for (unsigned index = 0; index < 2; ++index) {
        const unsigned dwords = dst_dwords(instruction, index);
        if (!dwords) continue;
        if (instruction.dst[index] >= reg::zero && instruction.dst[index] < reg::vgpr0)
            return "a result needs a register";
        if (const char* why = why_invalid_operand(instruction.dst[index], dwords, row.dst[index])) return why;
    }
    for (unsigned index = 0; index < 4; ++index) {
        const unsigned dwords = src_dwords(instruction, index);
        const bool may_be_absent = row.encoding == Encoding::smem ? index == 1
                                                                  : row.encoding >= Encoding::global &&
                                                                        row.encoding <= Encoding::scratch && index == 0;
        if (!dwords || (may_be_absent && instruction.src[index] == reg::none)) continue;
        if (const char* why = why_invalid_operand(instruction.src[index], dwords, row.src[index])) return why;
    }
    if (is_valu(row.encoding)) {
        if (const char* why = why_invalid_vector_alu(instruction)) return why;
    }
    return why_it_does_not_fit(instruction);
}

}  // namespace tepui::hw::amd
