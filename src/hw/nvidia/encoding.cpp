#include "hw/nvidia/encoding.h"

#include <fmt/core.h>

#include "hw/nvidia/form.h"

namespace tepui::hw::nvidia {
namespace {

constexpr Bits guard_bits{16, 3}, guard_negate{19, 1};

// Writes one form. Its reasons are static, because the compiler asks often and only wants to know whether it fits.
class Writer {
public:
    Writer(const Instruction& instruction, const Form& form) : instruction_(instruction), form_(form) {}

    // Null, or what is wrong.
    const char* run() {
        for (const Field& field : form_.fields) {
            if (const char* fault = field.is_modifier() ? modifier(field) : operand(field)) return fault;
        }
        slot = Instruction::slots;
        if ((instruction_.modifiers.bits & ~covered_) != 0) return "the form lacks one of its modifiers";
        for (unsigned i = 0; i < Instruction::slots; ++i)
            if (instruction_.slot(i) && (slots_ >> i & 1) == 0) return "it has too many operands";
        const Operand& guard = instruction_.guard;
        if (form_.guarded)
            word |= guard_bits.place(guard.reg) | guard_negate.place(guard.negate);
        else if (guard != predicate(pt))
            return "it cannot have a predicate";
        word |= form_.pattern;
        if (form_.never != 0 && (word & form_.never) == form_.never) return "these operands cannot be combined";
        return nullptr;
    }

    uint64_t word = 0;
    unsigned slot = Instruction::slots;  // that is at fault

private:
    const char* modifier(const Field& field) {
        if (field.is_only_text()) return nullptr;
        slot = Instruction::slots;
        const uint64_t wanted = instruction_.modifiers.bits & field.covers;
        for (size_t i = 0; i < field.choices.size() && i >> field.bits.size() == 0; ++i) {
            if (field.choices[i].text == nullptr || field.choices[i].value.bits != wanted) continue;
            word |= field.bits.place(i);
            covered_ |= field.covers;
            return nullptr;
        }
        return "no form has this combination of modifiers";
    }

    // False if it does not fit, or if another operand has put something else there.
    bool put(Bits bits, uint64_t value) {
        if (value >> bits.size() != 0 || ((word ^ bits.place(value)) & bits.mask() & written_) != 0) return false;
        word |= bits.place(value);
        written_ |= bits.mask();
        return true;
    }

    bool put_value(const Field& field, uint32_t value) {
        if ((value & Bits::ones(field.shift)) != 0) return false;
        if (!field.is_signed || !field.bits) return put(field.bits, value >> field.shift);
        const int64_t scaled = static_cast<int32_t>(value) >> field.shift, half = int64_t{1} << (field.bits.size() - 1);
        return scaled >= -half && scaled < half && put(field.bits, scaled & Bits::ones(field.bits.size()));
    }

    const char* operand(const Field& field) {
        slot = field.slot;
        slots_ |= 1U << slot;
        if (field.sets_flags) {
            word |= field.sets_flags.place(instruction_[mod::sets_flags]);
            covered_ |= mod::sets_flags.mask();
        }
        const Operand& from = instruction_.slot(slot);
        const bool is_register = field.kind == Field::Kind::gpr || field.kind == Field::Kind::predicate;
        if (!from) return (is_register || field.optional) && put(field.bits, field.absent) ? nullptr : "is missing";
        if (from.file != field.file()) return "is of the wrong kind";
        if (!put(field.negate, from.negate)) return "cannot be negated";
        if (!put(field.absolute, from.absolute)) return "cannot take its absolute value";
        const unsigned unit = field.select.width == 1 ? 2 : 1;
        if (from.select % unit != 0 || !put(field.select, from.select / unit)) return "has no such part";
        if (is_register)
            return from.reg >= field.bias && put(field.bits, from.reg - field.bias) ? nullptr : "is tied to another";
        if (field.index ? !put(field.index, from.reg) : from.reg != rz) return "cannot have a register";
        if (!put(field.bank, from.bank)) return "has no such bank";
        return put_value(field, from.value) ? nullptr : "does not fit its field";
    }

    const Instruction& instruction_;
    const Form& form_;
    uint64_t written_ = 0, covered_ = 0;
    unsigned slots_ = 0;
};

Operand read_operand(const Field& field, uint64_t word) {
    Operand operand{
        .file = field.file(),
        .bank = static_cast<uint8_t>(field.bank.take(word)),
        .select = static_cast<uint8_t>(field.select.take(word) * (field.select.width == 1 ? 2 : 1)),
        .negate = field.negate.take(word) != 0,
        .absolute = field.absolute.take(word) != 0,
    };
    uint64_t value = field.bits.take(word);
    if (operand.file == File::gpr || operand.file == File::predicate) {
        operand.reg = static_cast<uint8_t>(value + field.bias);
        return operand;
    }
    if (field.index) operand.reg = static_cast<uint8_t>(field.index.take(word));
    if (field.is_signed && field.bits && value >> (field.bits.size() - 1) != 0) value |= ~Bits::ones(field.bits.size());
    operand.value = static_cast<uint32_t>(value << field.shift);
    return operand;
}

std::optional<Instruction> read(const Form& form, uint64_t word) {
    Instruction instruction{.opcode = form.opcode};
    if (form.guarded) instruction.guard = predicate(guard_bits.take(word), guard_negate.take(word) != 0);
    for (const Field& field : form.fields) {
        if (!field.is_modifier()) {
            instruction.slot(field.slot) = read_operand(field, word);
            instruction.modifiers |= mod::sets_flags(field.sets_flags.take(word) != 0);
        } else if (!field.is_only_text()) {
            const uint64_t index = field.bits.take(word);
            if (index >= field.choices.size() || field.choices[index].text == nullptr) return std::nullopt;
            instruction.modifiers |= field.choices[index].value;
        }
    }
    return instruction;
}

}  // namespace

std::optional<uint64_t> encode(const Instruction& instruction) {
    for (const Form& form : forms_of(instruction.opcode)) {
        Writer writer(instruction, form);
        if (writer.run() == nullptr) return writer.word;
    }
    return std::nullopt;
}

Result<uint64_t> encode(const Instruction& instruction, const Form& form) {
    Writer writer(instruction, form);
    const char* fault = writer.run();
    if (fault == nullptr) return writer.word;
    if (writer.slot == Instruction::slots) return Failure{fault};
    if (writer.slot < Instruction::first_source) return Failure{fmt::format("result {} {}", writer.slot + 1, fault)};
    return Failure{fmt::format("source {} {}", writer.slot - Instruction::first_source + 1, fault)};
}

std::optional<Decoded> decode(uint64_t word) {
    for (const Form& form : all_forms()) {
        if ((word & form.mask) != form.pattern || (form.never != 0 && (word & form.never) == form.never)) continue;
        if (const auto instruction = read(form, word)) return Decoded{*instruction, &form};
    }
    return std::nullopt;
}

void CodeWriter::add(uint64_t word, Control control) {
    if (words_.size() % 4 == 0) words_.push_back(0);
    const size_t place = words_.size() % 4;
    words_[words_.size() - place] |= control.pack() << 21 * (place - 1);
    words_.push_back(word);
}

std::vector<uint64_t> CodeWriter::finish() {
    const uint64_t nop = encode(Instruction{}).value_or(0);
    while (words_.size() % 4 != 0) add(nop, {.stall = 0});
    return std::move(words_);
}

}  // namespace tepui::hw::nvidia
