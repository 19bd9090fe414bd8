#include "hw/amd/disassemble.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hw/amd/syntax.h"

namespace tepui::hw::amd {
namespace {

std::optional<std::string> name_of(std::span<const NamedNumber> names, unsigned value) {
    for (const auto& [name, first, least, count] : names) {
        if (!count && value == first) return std::string(name);
        if (value - first - least < count) return fmt::format("{}{}", name, value - first);
    }
    return std::nullopt;
}

std::string wait_counts_text(uint16_t bits) {
    const WaitCounts counts = WaitCounts::unpack(bits), none;
    if (counts.pack() != bits || counts == none) return fmt::format("{:#x}", bits);
    std::string text;
    if (counts.vm != none.vm) text += fmt::format(" vmcnt({})", counts.vm);
    if (counts.exp != none.exp) text += fmt::format(" expcnt({})", counts.exp);
    if (counts.lgkm != none.lgkm) text += fmt::format(" lgkmcnt({})", counts.lgkm);
    return text.substr(1);
}

std::string message_text(uint16_t bits) {
    const unsigned kind = bits & message::kind_mask, operation = bits >> 4 & 15, stream = bits >> message::stream_shift;
    if (bits == message::interrupt) return fmt::format("sendmsg({})", message_names[kind]);
    if (bits == message::gs_done) return fmt::format("sendmsg({}, {})", message_names[kind], gs_operation_names[0]);
    if ((kind != message::gs && kind != message::gs_done) || operation == 0 || operation > 3 || stream > 3)
        return fmt::format("{:#x}", bits);
    return fmt::format("sendmsg({}, {}, {})", message_names[kind], gs_operation_names[operation], stream);
}

std::string source_text(const Instruction& instruction, unsigned index) {
    const OpcodeInfo& row = info(instruction.opcode);
    const Modifiers& mods = instruction.mods;
    if (mods.compressed) index /= 2;
    const Reg source = instruction.src[index];
    std::string text = source == reg::literal ? fmt::format("{:#x}", instruction.literal)
                                              : to_text(source, src_dwords(instruction, index));
    if (is_packed(row)) return text;
    const bool abs = mods.abs >> index & 1;
    if (mods.sext >> index & 1) text = fmt::format("sext({})", text);
    if (abs) text = fmt::format("|{}|", text);
    if (!(mods.neg >> index & 1)) return text;
    return is_inline_constant(source) && !abs ? fmt::format("neg({})", text) : "-" + text;
}

std::string slot_text(const Instruction& instruction, Slot slot, std::string_view label) {
    const Modifiers& mods = instruction.mods;
    const auto index = static_cast<unsigned>(slot);
    switch (slot) {
    case Slot::dst0:
    case Slot::dst1: return to_text(instruction.dst[index], dst_dwords(instruction, index));
    case Slot::number: return mods.offset < 10 ? fmt::format("{}", mods.offset) : fmt::format("{:#x}", mods.offset);
    case Slot::target: return label.empty() ? fmt::format("{}", static_cast<int16_t>(mods.offset)) : std::string(label);
    case Slot::hardware_register: {
        const HardwareRegister field = HardwareRegister::unpack(mods.offset);
        return fmt::format("hwreg({}, {}, {})", field.id, field.first_bit, field.bits);
    }
    case Slot::wait_counts: return wait_counts_text(mods.offset);
    case Slot::message: return message_text(mods.offset);
    case Slot::scalar_offset:
        return instruction.src[1] == reg::none ? fmt::format("{:#x}", mods.offset) : to_text(instruction.src[1], 1);
    case Slot::parameter: return std::string(mods.offset < 3 ? parameter_names[mods.offset] : "?");
    case Slot::attribute: return fmt::format("attr{}.{}", mods.attribute, "xyzw"[mods.channel % 4]);
    default: return source_text(instruction, index - 2);
    }
}

std::string suffix_text(const Instruction& instruction, const Suffix& suffix) {
    const Modifiers& mods = instruction.mods;
    const int32_t value = suffix.get(mods);
    switch (suffix.kind) {
    case Suffix::Kind::flag: return std::string(suffix.name);
    case Suffix::Kind::decimal: return fmt::format("{}:{}", suffix.name, value);
    case Suffix::Kind::hexadecimal: return fmt::format("{}:{:#x}", suffix.name, value);
    case Suffix::Kind::name:
        return fmt::format("{}:{}", suffix.name, std::cmp_less(value, suffix.names.size()) ? suffix.names[value] : "?");
    case Suffix::Kind::scale: return std::string(scale_names[value % 4]);
    case Suffix::Kind::format:
        return fmt::format("format:[BUF_DATA_FORMAT_{},BUF_NUM_FORMAT_{}]", data_format_names[mods.data_format % 16],
                           number_format_names[mods.number_format % 8]);
    case Suffix::Kind::dpp_control:
        if (value >= dpp::row_shl) return name_of(dpp_controls(), value).value_or("?");
        return fmt::format("quad_perm:[{},{},{},{}]", value & 3, value >> 2 & 3, value >> 4 & 3, value >> 6);
    case Suffix::Kind::bits: break;
    }
    std::string list;
    for (unsigned entry = 0; entry < list_length(instruction); ++entry)
        list += fmt::format("{}{}", entry ? "," : "", value >> list_bit(instruction, entry) & 1);
    return fmt::format("{}:[{}]", suffix.name, list);
}

std::string text_of(const Instruction& instruction, std::string_view label) {
    const OpcodeInfo& row = info(instruction.opcode);
    std::string text = fmt::format("{}{}", row.name, form_suffix(instruction.opcode, instruction.form));
    if (row.encoding == Encoding::exp) text += " " + name_of(export_targets(), instruction.mods.target).value_or("?");
    const char* separator = " ";
    for (const Slot slot : slots_of(instruction))
        text += std::exchange(separator, ", ") + slot_text(instruction, slot, label);

    Modifiers defaults = default_modifiers(instruction);
    if (row.encoding == Encoding::smem && instruction.src[1] == reg::none) defaults.offset = instruction.mods.offset;
    for (const Suffix& suffix : suffixes_of(instruction)) {
        if (suffix.always || suffix.get(instruction.mods) != suffix.get(defaults))
            text += " " + suffix_text(instruction, suffix);
    }
    return text;
}

// An assembler chooses for itself how to encode a constant.
bool has_usual_constants(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    for (unsigned index = 0; index < 3; ++index) {
        const Type type = row.src[index];
        if (is_inline_float(instruction.src[index]) && type == Type::b16) return false;
        if (instruction.src[index] != reg::literal) continue;
        if (is_16bit(type) && instruction.literal > 0xffff) return false;
        if (type != Type::k16 && type != Type::k32 && inline_constant(instruction.literal, type)) return false;
    }
    return true;
}

// Whether the text has room for every modifier that is set.
bool is_expressible(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    const Modifiers& mods = instruction.mods;
    if (slots_of(instruction).empty()) return mods == Modifiers{};
    if (mods.compressed && ((mods.dmask ^ mods.dmask >> 1) & 5)) return false;
    if (!is_valu(row.encoding)) return true;
    unsigned listed = 0;
    for (unsigned entry = 0; entry < list_length(instruction); ++entry) listed |= 1u << list_bit(instruction, entry);
    const unsigned unusual_high = mods.op_sel_hi ^ default_modifiers(instruction).op_sel_hi;
    return !((mods.op_sel | unusual_high | mods.neg | mods.abs | mods.sext) & ~listed);
}

// Whether the text says all that the words do. Much that the hardware ignores has no text.
bool text_gives_back(const Instruction& instruction, std::span<const uint32_t> words) {
    std::vector<uint32_t> again;
    encode(instruction, again);
    if (why_invalid(instruction) || !std::ranges::equal(again, words) || !has_usual_constants(instruction))
        return false;
    return is_expressible(instruction) && text_of(instruction, {}).find('?') == std::string::npos;
}

struct Line {
    size_t at, size;
    std::optional<Instruction> instruction;
    bool exact = false;

    // In dwords. Before the code, it wraps to past the code.
    std::optional<size_t> target() const {
        if (!exact || !info(instruction->opcode).has(property::branch)) return std::nullopt;
        return at + size + static_cast<int16_t>(instruction->mods.offset);
    }
};

}  // namespace

std::string to_text(Reg first, unsigned dwords) {
    for (const NamedRegister& named : named_registers()) {
        if (named.first == first && (!named.dwords || named.dwords == dwords)) return std::string(named.name);
    }
    if (is_inline_float(first)) return std::string(inline_float_names[first - first_inline_float]);
    if (is_inline_integer(first))
        return fmt::format("{}", static_cast<int64_t>(value_of_inline_constant(first, Type::b64)));
    const bool is_trap = first >= reg::ttmp0 && first < reg::m0;
    if (!is_vgpr(first) && !is_trap && first >= reg::sgpr_count) return fmt::format("?{}", first);
    const char* file = is_vgpr(first) ? "v" : is_trap ? "ttmp" : "s";
    const unsigned index = first - (is_vgpr(first) ? reg::vgpr0 : is_trap ? reg::ttmp0 : 0);
    return dwords > 1 ? fmt::format("{}[{}:{}]", file, index, index + dwords - 1) : fmt::format("{}{}", file, index);
}

std::string to_text(const Instruction& instruction) { return text_of(instruction, {}); }

std::string disassemble(std::span<const uint32_t> code) {
    std::vector<Line> lines;
    std::vector<bool> starts(code.size() + 1), labelled(code.size() + 1);
    for (size_t at = 0; at < code.size(); at += lines.back().size) {
        Line& line = lines.emplace_back(Line{at, 1, decode(code.subspan(at))});
        starts[at] = true;
        if (!line.instruction) continue;
        line.size = size_in_dwords(*line.instruction);
        line.exact = text_gives_back(*line.instruction, code.subspan(at, line.size));
    }
    starts.back() = true;
    const auto has_label = [&](std::optional<size_t> target) {
        return target && *target < starts.size() && starts[*target];
    };
    for (const Line& line : lines) {
        if (has_label(line.target())) labelled[*line.target()] = true;
    }

    // A label is named for its offset in bytes.
    const auto label = [](size_t at) { return fmt::format("L{:x}", 4 * at); };
    std::string text;
    for (const Line& line : lines) {
        if (labelled[line.at]) text += label(line.at) + ":\n";
        if (line.exact) {
            text += fmt::format("    {}\n",
                                text_of(*line.instruction, has_label(line.target()) ? label(*line.target()) : ""));
            continue;
        }
        text += fmt::format("    .long {:#010x}", code[line.at]);
        if (line.size == 2) text += fmt::format(", {:#010x}", code[line.at + 1]);
        text += line.instruction ? fmt::format("  ; {}\n", to_text(*line.instruction)) : "\n";
    }
    if (labelled.back()) text += label(code.size()) + ":\n";
    return text;
}

std::string listing(std::span<const uint32_t> code) {
    return fmt::format("; {}{}\n{}", assembly_signature, assembly_version, disassemble(code));
}

}  // namespace tepui::hw::amd
