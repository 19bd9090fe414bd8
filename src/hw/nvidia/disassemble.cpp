#include "hw/nvidia/disassemble.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "hw/nvidia/encoding.h"
#include "hw/nvidia/form.h"

namespace tepui::hw::nvidia {
namespace {

using Kind = Field::Kind;

std::string hexadecimal(uint32_t value, bool with_sign) {
    return with_sign && value >> 31 != 0 ? fmt::format("-{:#x}", -value) : fmt::format("{:#x}", value);
}

std::string register_name(uint8_t reg) { return reg == rz ? "RZ" : fmt::format("R{}", reg); }
std::string predicate_name(uint8_t reg) { return reg == pt ? "PT" : fmt::format("P{}", reg); }

std::string real(uint32_t bits, bool is_double) {
    const double value = is_double ? std::bit_cast<double>(uint64_t{bits} << 32) : std::bit_cast<float>(bits);
    const char sign = bits >> 31 != 0 ? '-' : '+';
    // nvdisasm calls every NaN the same, which would lose its bits.
    if (std::isnan(value))
        return !is_double && bits << 1 == 0xff800000 ? fmt::format("{}QNAN", sign) : fmt::format("0f{:08x}", bits);
    if (std::isinf(value)) return fmt::format("{}INF", sign);
    if (value == 0) return sign == '-' ? "-0.0" : "0";
    return std::abs(value) >= 1e9 ? fmt::format("{:.20e}", value) : fmt::format("{:.20g}", value);
}

std::string place(const Field& field, const Operand& operand) {
    const bool bare = field.kind == Kind::address && field.prefix.empty() && operand.value == 0;
    // nvdisasm shows the upper half of a constant bank as negative.
    const uint32_t value = field.kind == Kind::constant ? static_cast<int16_t>(operand.value) : operand.value;
    if (operand.reg == rz && field.bits && !bare) return fmt::format("[{}]", hexadecimal(value, true));
    if (value == 0) return fmt::format("[{}]", register_name(operand.reg));
    return fmt::format("[{}+{}]", register_name(operand.reg), hexadecimal(value, true));
}

std::string bare_operand(const Field& field, const Instruction& instruction, uint32_t address) {
    const Operand& operand = instruction.slot(field.slot);
    switch (field.kind) {
    case Kind::gpr: return register_name(operand.reg);
    case Kind::predicate: return predicate_name(operand.reg);
    case Kind::real: return real(operand.value, field.is_double || instruction[mod::source_type] == Type::f64);
    case Kind::constant: return fmt::format("c[{:#x}]{}", operand.bank, place(field, operand));
    case Kind::address: return std::string(field.prefix) + place(field, operand);
    case Kind::target: return hexadecimal(address + 8 + operand.value, true);
    case Kind::special:
        for (const SpecialName& known : special_names())
            if (static_cast<uint32_t>(known.special) == operand.value) return std::string(known.name);
        return fmt::format("SR{}", operand.value);
    case Kind::swizzle: {
        std::string text;
        for (int lane = 3; lane >= 0; --lane) text += swizzle_names[operand.value >> 2 * lane & 3];
        return text;
    }
    default: return hexadecimal(operand.value, field.is_signed);
    }
}

std::string operand_text(const Field& field, const Instruction& instruction, uint32_t address) {
    const Operand& operand = instruction.slot(field.slot);
    if (field.optional && (operand.file == File::immediate ? operand.value : operand.reg) == field.absent) return "";
    std::string text = bare_operand(field, instruction, address);
    if (field.sets_flags && instruction[mod::sets_flags]) text += ".CC";
    if (operand.select != 0) {
        const bool half =
            operand.select == 2 && (field.select.width == 1 || bytes_of(instruction[mod::source_type]) == 2);
        text += half ? ".H1" : fmt::format(".B{}", operand.select);
    }
    if (operand.file == File::immediate) {
        if (operand.negate) text += field.is_bits ? ".INV" : ".NEG";
        return operand.absolute ? text + ".ABS" : text;
    }
    if (operand.absolute) text = '|' + text + '|';
    if (operand.negate) text.insert(0, 1, operand.file == File::predicate ? '!' : field.is_bits ? '~' : '-');
    return text;
}

std::string chosen_text(const Field& field, Modifiers modifiers) {
    for (const Choice& choice : field.choices)
        if (choice.text != nullptr && choice.value.bits == (modifiers.bits & field.covers)) return choice.text;
    return "";
}

}  // namespace

std::string disassemble(uint64_t word, uint32_t address) {
    const std::optional<Decoded> decoded = decode(word);
    // Bits that the hardware ignores have no text.
    const bool has_text =
        decoded && !(decoded->instruction.opcode == Opcode::f2i && decoded->instruction[mod::integral]);
    if (!has_text) return fmt::format(".word {:#018x}", word);
    const Instruction& instruction = decoded->instruction;

    std::string text;
    if (instruction.guard != predicate(pt))
        text = fmt::format("@{}{} ", instruction.guard.negate ? "!" : "", predicate_name(instruction.guard.reg));
    for (const char c : info(instruction.opcode).name) text += c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
    const char* separator = " ";
    for (const Field& field : decoded->form->fields) {
        if (field.kind == Kind::hidden) continue;
        const std::string piece =
            field.is_modifier() ? chosen_text(field, instruction.modifiers) : operand_text(field, instruction, address);
        if (field.kind != Kind::suffix && !piece.empty()) text += std::exchange(separator, ", ");
        text += piece;
    }
    return text;
}

std::string to_string(const Control& control) {
    std::string text;
    for (unsigned barrier = 0; barrier < barrier_count; ++barrier)
        if ((control.wait >> barrier & 1) != 0) text += fmt::format("{}{}", text.empty() ? "wait=" : ",", barrier);
    if (!text.empty()) text += ' ';
    if (control.read != no_barrier) text += fmt::format("read={} ", control.read);
    if (control.write != no_barrier) text += fmt::format("write={} ", control.write);
    if (control.reuse != 0) text += fmt::format("reuse={} ", control.reuse);
    return text + fmt::format("{}stall={}", control.yield ? "yield " : "", control.stall);
}

std::string disassemble(std::span<const uint64_t> words) {
    std::string text = fmt::format("; {}{}\n", assembly_signature, assembly_version);
    for (uint32_t i = 0; i < words.size(); ++i) {
        if (i % 4 == 0) continue;
        text += fmt::format("/*{:04x}*/  {:<56} {{{}{}}}\n", 8 * i, disassemble(words[i], 8 * i),
                            to_string(control_at(words, i)), i % 4 == 1 && words[i - 1] >> 63 != 0 ? " spare" : "");
    }
    return text;
}

}  // namespace tepui::hw::nvidia
