#include "compiler/aco/assemble/read_instruction.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/machine/assembly_text.h"
#include "hw/amd/disassemble.h"
#include "hw/amd/syntax.h"

namespace tepui::aco {
namespace {

using namespace hw::amd;

constexpr Form forms[] = {Form::plain, Form::vop3, Form::sdwa, Form::dpp};
constexpr double inline_reals[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, 0.15915494};

// The bits of a half, for zero or a number in the range of normal ones.
std::optional<uint32_t> to_half(double number) {
    const uint32_t sign = std::signbit(number) ? 0x8000 : 0;
    if (number == 0) return sign;
    int exponent = 0;
    const double fraction = std::frexp(std::abs(number), &exponent);
    const long bits = (exponent + 13) * 1024L + std::lround(fraction * 2048);
    return exponent >= -13 && bits < 0x7c00 ? std::optional(sign | static_cast<uint32_t>(bits)) : std::nullopt;
}

class Reader {
public:
    Reader(Opcode opcode, Form form, const Scanner& operands) : in_(operands), row_(info(opcode)) {
        hw_ = {.opcode = opcode, .form = form};
        mods_ = default_modifiers(hw_);
        if (form == Form::sdwa && row_.encoding != Encoding::vopc) mods_.dst_unused = Unused::preserve;  // as LLVM
    }

    size_t left() { return in_.rest().size(); }

    Result<WrittenInstruction> read() {
        if (row_.encoding == Encoding::exp) mods_.target = TRY(named_number("an export target", export_targets()));
        Instruction outline = hw_;
        outline.mods.glc = in_.rest().find("glc") != std::string_view::npos;
        bool first = true;
        for (const Slot slot : slots_of(outline)) {
            if (!std::exchange(first, false)) TRY(in_.expect(","));
            TRY(read_slot(slot));
        }
        TRY(read_suffixes());
        if (row_.encoding == Encoding::exp) TRY(enable_channels());
        if (row_.src[3] != Type::none && row_.encoding <= Encoding::mimg && dst_dwords(hw_, 0) != 0)
            hw_.dst[0] = hw_.src[3];  // an atomic's result replaces its data
        TRY(check_lengths());
        if (const char* why = why_invalid(hw_)) return Failure{why};
        return WrittenInstruction{hw_, label_};
    }

private:
    // ---- Words.

    Result<unsigned> choice(std::string_view what, std::span<const std::string_view> names) {
        for (unsigned index = 0; index < names.size(); ++index) {
            if (!names[index].empty() && in_.accept(names[index])) return index;
        }
        return in_.expected(what);
    }

    Result<uint16_t> named_number(std::string_view what, std::span<const NamedNumber> names) {
        for (const auto& [name, first, least, count] : names) {
            if (count == 0 && in_.accept(name)) return first;
            if (count != 0 && in_.accept_prefix(name)) return first + TRY(in_.integer(name, least, least + count - 1));
        }
        return in_.expected(what);
    }

    // "[a,b,c]"
    template <class Keep>
    Result<void> list(std::string_view what, unsigned length, int64_t most, const Keep& keep) {
        for (unsigned entry = 0; entry < length; ++entry) {
            TRY(in_.expect(entry == 0 ? "[" : ","));
            keep(entry, static_cast<unsigned>(TRY(in_.integer(what, 0, most))));
        }
        return in_.expect("]");
    }

    // ---- Operands.

    // `dwords` stays 0 for what has any length.
    Result<Reg> read_register(unsigned& dwords) {
        for (const NamedRegister& named : named_registers()) {
            if (!in_.accept(named.name)) continue;
            dwords = named.dwords;
            return named.first;
        }
        constexpr NamedNumber files[] = {
            {"v", reg::vgpr0, 0, 256}, {"s", 0, 0, reg::sgpr_count}, {"ttmp", reg::ttmp0, 0, reg::m0 - reg::ttmp0}};
        for (const NamedNumber& file : files) {
            Scanner after = in_;
            if (!after.accept_prefix(file.name)) continue;
            const bool is_run = after.accept("[");
            if (!after.at_number()) continue;
            in_ = after;
            const int64_t first = TRY(in_.integer("the register's number", 0, file.count - 1));
            const int64_t last =
                is_run && in_.accept(":") ? TRY(in_.integer("the last register", first, file.count - 1)) : first;
            if (is_run) TRY(in_.expect("]"));
            dwords = static_cast<unsigned>(last - first + 1);
            return file.first + first;
        }
        return in_.expected("a register");
    }

    Result<Reg> constant(uint64_t bits, Type type) {
        const std::optional<Reg> known = inline_constant(bits, type);
        if (known && type != Type::k16 && type != Type::k32) return *known;
        const auto literal = static_cast<uint32_t>(is_16bit(type) ? bits & 0xffff : bits);
        if (std::ranges::count(hw_.src, reg::literal) != 0 && hw_.literal != literal)
            return Failure{"an instruction has room for one literal"};
        hw_.literal = literal;
        return reg::literal;
    }

    // The literal of a double is its high half.
    Result<Reg> real_constant(Type type) {
        const double number = TRY(in_.real());
        const auto* known = std::ranges::find(inline_reals, number);
        if (known != std::end(inline_reals) && type != Type::k16 && type != Type::k32 && type != Type::b16)
            return first_inline_float + (known - inline_reals);
        if (dwords_of(type) == 2) {
            const auto bits = std::bit_cast<uint64_t>(number);
            if (type == Type::f64 && static_cast<uint32_t>(bits) == 0) return constant(bits >> 32, type);
        } else if (is_16bit(type) || type == Type::pk_f16) {
            if (const std::optional<uint32_t> half = to_half(number)) return constant(*half, type);
        } else if (std::isfinite(static_cast<float>(number))) {
            return constant(std::bit_cast<uint32_t>(static_cast<float>(number)), type);
        }
        return Failure{fmt::format("{} does not fit this operand", number)};
    }

    Result<Reg> bare_source(unsigned index) {
        const Type type = row_.src[index];
        if (in_.at_real()) return real_constant(type);
        if (!in_.at_number()) return read_register(source_dwords_[index]);
        const int64_t most = is_16bit(type) ? UINT16_MAX : UINT32_MAX;
        const int64_t number = TRY(in_.integer("the constant", -most / 2 - 1, most));
        return constant(dwords_of(type) == 2 ? number : number & most, type);
    }

    Result<void> read_source(unsigned index) {
        struct Wrapper {
            std::string_view open, close;
            uint8_t& mask;
        };
        const Wrapper wrappers[] = {{"-", "", mods_.neg},
                                    {"neg(", ")", mods_.neg},
                                    {"|", "|", mods_.abs},
                                    {"abs(", ")", mods_.abs},
                                    {"sext(", ")", mods_.sext}};
        std::vector<std::string_view> closers;
        for (const Wrapper& wrapper : wrappers) {
            if (is_packed(row_) || in_.at_number() || (wrapper.mask >> index & 1) != 0 || !in_.accept(wrapper.open))
                continue;
            wrapper.mask |= 1 << index;
            if (!wrapper.close.empty()) closers.push_back(wrapper.close);
        }
        hw_.src[index] = TRY(bare_source(index));
        for (; !closers.empty(); closers.pop_back()) TRY(in_.expect(closers.back()));
        return {};
    }

    // ---- Immediates.

    Result<int32_t> short_immediate() { return TRY(in_.integer("the immediate", INT16_MIN, UINT16_MAX)) & 0xffff; }

    Result<int32_t> branch_target() {
        if (in_.at_number()) return short_immediate();
        label_ = in_.name();
        if (label_.empty()) return in_.expected("a label or an offset");
        return 0;
    }

    Result<int32_t> wait_counts() {
        WaitCounts counts;
        const std::pair<std::string_view, uint8_t&> counters[] = {
            {"vmcnt", counts.vm}, {"expcnt", counts.exp}, {"lgkmcnt", counts.lgkm}};
        do {
            const auto* named = std::ranges::find_if(counters, [&](const auto& it) { return in_.accept(it.first); });
            if (named == std::end(counters)) return in_.expected("vmcnt, expcnt or lgkmcnt");
            TRY(in_.expect("("));
            named->second = TRY(in_.integer(named->first, 0, named->second));
            TRY(in_.expect(")"));
        } while (in_.accept("&") || in_.accept(",") || !in_.at_end());
        return counts.pack();
    }

    Result<int32_t> send_message() {
        TRY(in_.expect("sendmsg("));
        unsigned bits = TRY(choice("a message", message_names));
        if (in_.accept(",")) bits |= TRY(choice("an operation", gs_operation_names)) * message::gs_cut;
        if (in_.accept(",")) bits |= TRY(in_.integer("the stream", 0, 3)) << message::stream_shift;
        TRY(in_.expect(")"));
        return bits;
    }

    Result<int32_t> hardware_register() {
        TRY(in_.expect("hwreg("));
        HardwareRegister field;
        field.id = in_.accept("HW_REG_MODE") ? HardwareRegister::mode : TRY(in_.integer("the register", 0, 63));
        if (in_.accept(",")) {
            field.first_bit = TRY(in_.integer("the first bit", 0, 31));
            TRY(in_.expect(","));
            field.bits = TRY(in_.integer("the number of bits", 1, 32));
        }
        TRY(in_.expect(")"));
        return field.pack();
    }

    Result<int32_t> immediate(Slot slot) {
        if (slot == Slot::target) return branch_target();
        if (slot == Slot::parameter) return TRY(choice("p10, p20 or p0", parameter_names));
        if (slot == Slot::scalar_offset) return TRY(in_.integer("the offset", INT32_MIN, INT32_MAX));
        if (slot == Slot::number || in_.at_number()) return short_immediate();
        return slot == Slot::wait_counts ? wait_counts() : slot == Slot::message ? send_message() : hardware_register();
    }

    Result<void> read_slot(Slot slot) {
        const auto index = static_cast<unsigned>(slot);
        if (slot <= Slot::dst1) {
            hw_.dst[index] = TRY(read_register(result_dwords_[index]));
        } else if (slot <= Slot::src3) {
            return read_source(index - static_cast<unsigned>(Slot::src0));
        } else if (slot == Slot::scalar_offset && !in_.at_number()) {
            return read_source(1);
        } else if (slot == Slot::attribute) {
            constexpr NamedNumber attributes[] = {{"attr", 0, 0, 64}};
            constexpr std::string_view channels[] = {".x", ".y", ".z", ".w"};
            mods_.attribute = TRY(named_number("an attribute", attributes));
            mods_.channel = TRY(choice("a channel", channels));
        } else {
            mods_.offset = TRY(immediate(slot));
        }
        return {};
    }

    // ---- Suffixes.

    // Takes what names the suffix, unless that is part of its value.
    bool starts(const Suffix& suffix) {
        const auto follows = [&](std::string_view text) { return in_.rest().starts_with(text); };
        if (suffix.kind == Suffix::Kind::scale) return std::ranges::any_of(scale_names, follows);
        if (suffix.kind == Suffix::Kind::dpp_control)
            return follows("quad_perm:") || std::ranges::any_of(dpp_controls(), follows, &NamedNumber::name);
        return in_.accept(suffix.name);
    }

    Result<int64_t> value_of(const Suffix& suffix) {
        using enum Suffix::Kind;
        if (suffix.kind == flag) return 1;
        if (suffix.kind == scale) return TRY(choice("a scale", scale_names));
        int64_t value = 0;
        if (suffix.kind == dpp_control) {
            if (!in_.accept("quad_perm:")) return TRY(named_number("a DPP control", dpp_controls()));
            TRY(list("a lane", 4, 3, [&](unsigned entry, unsigned lane) { value |= lane << 2 * entry; }));
            return value;
        }
        TRY(in_.expect(":"));
        if (suffix.kind == name) return TRY(choice("a selection", suffix.names));
        if (suffix.kind == format) {
            if (!in_.accept_prefix("[BUF_DATA_FORMAT_")) return in_.expected("[BUF_DATA_FORMAT_");
            value = TRY(choice("a data format", data_format_names));
            if (!in_.accept(",") || !in_.accept_prefix("BUF_NUM_FORMAT_")) return in_.expected(",BUF_NUM_FORMAT_");
            mods_.number_format = TRY(choice("a number format", number_format_names));
            TRY(in_.expect("]"));
            return value;
        }
        if (suffix.kind == bits) {
            value = suffix.get(mods_);
            TRY(list("a bit", list_length(hw_), 1, [&](unsigned entry, unsigned bit) {
                value = (value & ~(1 << list_bit(hw_, entry))) | bit << list_bit(hw_, entry);
            }));
            return value;
        }
        value = TRY(in_.integer(suffix.name, INT32_MIN, INT32_MAX));
        return suffix.name == "bound_ctrl" && value == 0 ? 1 : value;  // AMD's manuals spell the set bit so
    }

    Result<void> read_suffixes() {
        std::vector<Suffix> unused = suffixes_of(hw_);
        while (!in_.at_end()) {
            const auto suffix = std::ranges::find_if(unused, [&](const Suffix& it) { return starts(it); });
            if (suffix == unused.end()) return in_.expected("a modifier of this instruction, each once,");
            if (!suffix->set(mods_, TRY(value_of(*suffix))))
                return Failure{fmt::format("{} is out of range", suffix->name)};
            unused.erase(suffix);
        }
        if (std::ranges::count(unused, Suffix::Kind::dpp_control, &Suffix::kind) != 0)
            return in_.expected("a DPP control, such as quad_perm:[0,1,2,3],");
        return {};
    }

    // ---- What follows from the whole.

    Result<void> enable_channels() {
        for (unsigned i = 0; i < 4; ++i) mods_.dmask |= (hw_.src[i] != reg::none) << i;
        if (!mods_.compressed) return {};
        if (hw_.src[0] != hw_.src[1] || hw_.src[2] != hw_.src[3])
            return Failure{"a compressed export names each register twice"};
        hw_.src[1] = hw_.src[2];
        hw_.src[2] = hw_.src[3] = reg::none;
        source_dwords_ = {source_dwords_[0], source_dwords_[2]};
        return {};
    }

    Result<void> check_lengths() const {
        const auto check = [](Reg first, unsigned written, unsigned needed) -> Result<void> {
            if (written == 0 || written == needed) return {};
            return Failure{fmt::format("{} stands where {} registers belong", to_text(first, written), needed)};
        };
        for (unsigned i = 0; i < 2; ++i) TRY(check(hw_.dst[i], result_dwords_[i], dst_dwords(hw_, i)));
        for (unsigned i = 0; i < 4; ++i) {
            const unsigned least = src_dwords(hw_, i), written = source_dwords_[i];
            const bool is_open_ended = row_.encoding == Encoding::mimg && i == 1;
            TRY(check(hw_.src[i], written, is_open_ended ? std::max(least, written) : least));
        }
        return {};
    }

    Scanner in_;
    const OpcodeInfo& row_;
    Instruction hw_;
    Modifiers& mods_ = hw_.mods;
    std::string_view label_;
    std::array<unsigned, 2> result_dwords_{};
    std::array<unsigned, 4> source_dwords_{};
};

}  // namespace

// If no form fits, the one that was read furthest gives the message.
Result<WrittenInstruction> read_instruction(std::string_view mnemonic, const Scanner& operands) {
    std::optional<Opcode> opcode = find_opcode(mnemonic);
    std::string_view suffix;
    if (const size_t last = mnemonic.rfind('_'); !opcode && last != std::string_view::npos) {
        opcode = find_opcode(mnemonic.substr(0, last));
        suffix = mnemonic.substr(last);
    }
    Failure failure{fmt::format("there is no instruction {}", machine::quoted(mnemonic))};
    size_t least_left = SIZE_MAX;
    for (const Form form : forms) {
        if (!opcode || !has_form(*opcode, form) || (!suffix.empty() && suffix != form_suffix(*opcode, form))) continue;
        Reader reader(*opcode, form, operands);
        Result<WrittenInstruction> written = reader.read();
        if (written) return written;
        if (reader.left() >= least_left) continue;
        least_left = reader.left();
        failure = {fmt::format("{}: {}", mnemonic, written.error().message)};
    }
    return failure;
}

}  // namespace tepui::aco
