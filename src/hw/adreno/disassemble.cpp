#include "hw/adreno/disassemble.h"

#include <fmt/core.h>

#include <vector>

#include "hw/adreno/encoding.h"
#include "hw/adreno/statistics.h"
#include "hw/adreno/syntax.h"

namespace tepui::hw::adreno {
namespace {

class Printer : public Notation {
public:
    explicit Printer(std::optional<size_t> label = {}) : label_(label) {}

    std::string take() { return std::move(out_); }

    void text(std::string_view text) override { out_ += text; }

    bool optional(std::string_view text, bool present) override {
        if (present) out_ += text;
        return present;
    }

    void flags(std::initializer_list<Flag> flags) override {
        for (const Flag& flag : flags) optional(flag.text, flag.value);
    }

    unsigned choice(std::string_view, std::span<const std::string_view> names, unsigned index) override {
        out_ += index < names.size() ? names[index] : "?";
        return index;
    }

    bool before(std::string_view, bool present) override { return present; }
    bool before_number(bool present) override { return present; }
    bool array_element(Operand&) override { return false; }

    int64_t integer(std::string_view, int64_t value, Range, bool hexadecimal) override {
        out_ += hexadecimal ? fmt::format("0x{:08x}", value) : fmt::format("{}", value);
        return value;
    }

    // The fewest digits that give the value back.
    float real(float value, bool) override {
        out_ += fmt::format("{:#}", value);
        return value;
    }

    int32_t target(int32_t offset) override {
        out_ += label_ ? fmt::format("l{}", *label_) : fmt::format("{}", offset);
        return offset;
    }

private:
    std::string out_;
    std::optional<size_t> label_;
};

std::string print(Instruction instruction, std::optional<size_t> label) {
    Printer printer(label);
    notate(printer, instruction);
    return printer.take();
}

std::optional<size_t> target_of(const Instruction& instruction, size_t index, size_t size) {
    const Form form = info(instruction.opcode).form;
    if (form < Form::jump || form > Form::branch_constant) return std::nullopt;
    const size_t target = index + instruction.offset;
    return target < size ? std::optional(target) : std::nullopt;
}

bool is_address(const Operand& operand) { return operand.file == File::gpr && operand.value >> 2 == a0 >> 2; }
bool is_predicate(const Operand& operand) { return operand.file == File::gpr && operand.value >> 2 == p0 >> 2; }

// The text has no way to give an address register or a predicate another width, nor a 16-bit immediate upper bits.
bool has_text(const Instruction& instruction) {
    const auto plain = [](const Operand& operand) {
        return is_address(operand) ? operand.half : !(is_predicate(operand) && operand.half);
    };
    bool result = plain(instruction.dst);
    for (const Operand& operand : instruction.other_dst) result &= plain(operand);
    for (const Operand& operand : instruction.src) result &= plain(operand);
    const Operand& source = instruction.src[0];
    if (instruction.opcode != Opcode::mov || source.file != File::immediate) return result;
    const bool narrow = is_half(instruction.source_type) && instruction.source_type != Type::u16;
    return result && !source.advances && !(narrow && source.value >> 16);
}

std::span<const uint64_t> without_padding(std::span<const uint64_t> program, Generation generation) {
    const unsigned alignment = program_alignment(generation);
    while (program.size() % alignment != 1 && !program.empty() && program.back() == 0)
        program = program.first(program.size() - 1);
    return program;
}

}  // namespace

std::string to_text(const Instruction& instruction) { return print(instruction, {}); }

std::string to_text(const Operand& operand) {
    Printer printer;
    Operand copy = operand;
    notate(printer, copy);
    return printer.take();
}

std::string disassemble(std::span<const uint64_t> program, Generation generation) {
    program = without_padding(program, generation);
    std::vector<bool> labelled(program.size());
    for (size_t index = 0; index < program.size(); ++index)
        if (const auto instruction = decode(program[index], generation))
            if (const auto target = target_of(*instruction, index, program.size())) labelled[*target] = true;

    std::string out;
    for (size_t index = 0; index < program.size(); ++index) {
        if (labelled[index]) out += fmt::format("l{}:\n", index);
        const uint64_t word = program[index];
        const std::optional<Instruction> instruction = decode(word, generation);
        if (!instruction) {
            out += fmt::format("    raw 0x{:016x}\n", word);
            continue;
        }
        const std::string text = print(*instruction, target_of(*instruction, index, program.size()));
        const Result<uint64_t> again = encode(*instruction, generation);
        const bool exact = again && *again == word && has_text(*instruction);
        out += exact ? fmt::format("    {}\n", text) : fmt::format("    raw 0x{:016x} ; {}\n", word, text);
    }
    return out;
}

std::string listing(std::span<const uint64_t> program, Generation generation) {
    return fmt::format("; {}{}\n{}; {}\n", assembly_signature, assembly_version, disassemble(program, generation),
                       to_text(statistics(program, generation)));
}

}  // namespace tepui::hw::adreno
