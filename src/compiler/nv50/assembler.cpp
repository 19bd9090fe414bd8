// Two passes over the lines: the first finds the labels, and the second reads each instruction in every form of its
// opcode until one fits. If none does, the complaint is that of the form which got furthest.
#include "compiler/nv50/assembler.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <unordered_map>

#include "compiler/machine/assembly_text.h"
#include "hw/nvidia/disassemble.h"
#include "hw/nvidia/encoding.h"
#include "hw/nvidia/form.h"

namespace tepui::nv50 {
namespace {

using namespace hw::nvidia;
using Kind = Field::Kind;
using Labels = std::unordered_map<std::string_view, uint32_t>;

bool is_word_character(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

// A line, or what is left of it.
struct Cursor {
    std::string_view rest;

    void skip_spaces() { rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r"), rest.size())); }
    bool at_end() {
        skip_spaces();
        return rest.empty();
    }
    bool eat_here(std::string_view text) {
        if (!rest.starts_with(text)) return false;
        rest.remove_prefix(text.size());
        return true;
    }
    bool eat(std::string_view text) {
        skip_spaces();
        return eat_here(text);
    }
    bool has_word(std::string_view text) const {
        return rest.starts_with(text) && (rest.size() == text.size() || !is_word_character(rest[text.size()]));
    }
    bool eat_word(std::string_view text) {
        skip_spaces();
        return has_word(text) && eat_here(text);
    }
    std::string_view name() {
        skip_spaces();
        size_t length = 0;
        while (length < rest.size() && (is_word_character(rest[length]) || rest[length] == '.')) ++length;
        const std::string_view found = rest.substr(0, length);
        rest.remove_prefix(length);
        return found;
    }
    template <class T, class... Base>
    std::optional<T> digits(Base... base) {
        T value{};
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value, base...);
        if (error != std::errc{}) return std::nullopt;
        rest.remove_prefix(end - rest.data());
        return value;
    }
    std::optional<uint64_t> magnitude() { return digits<uint64_t>(eat("0x") ? 16 : 10); }
    std::optional<uint32_t> integer() {
        Cursor ahead = *this;
        const bool negative = ahead.eat("-");
        const std::optional<uint64_t> value = ahead.magnitude();
        if (!value || *value > (negative ? 0x80000000 : 0xffffffff)) return std::nullopt;
        *this = ahead;
        return static_cast<uint32_t>(negative ? -*value : *value);
    }
    // R0 to RZ, or P0 to PT.
    std::optional<uint8_t> reg(std::string_view letter, std::string_view last, uint8_t last_number) {
        Cursor ahead = *this;
        if (!ahead.eat(letter)) return std::nullopt;
        const std::optional<unsigned> number = ahead.eat_here(last) ? last_number : ahead.digits<unsigned>(10);
        if (!number || *number > last_number) return std::nullopt;
        *this = ahead;
        return static_cast<uint8_t>(*number);
    }
};

// Reads what follows the mnemonic, as one form has it.
class FormReader {
public:
    FormReader(Cursor text, const Instruction& start, const Labels& labels, uint32_t address)
        : cursor(text), instruction(start), labels_(labels), address_(address) {}

    // Null, or what was expected.
    const char* run(const Form& form) {
        bool in_suffixes = true, first = true;
        for (const Field& field : form.fields) {
            if (field.kind == Kind::hidden) continue;
            if (field.kind == Kind::suffix) {
                if (!choice(field)) return "another suffix";
                continue;
            }
            if (std::exchange(in_suffixes, false) && !at_space()) return "a suffix of this instruction";
            const Cursor before = cursor;
            const char* missing = first || cursor.eat(",") ? operand(field) : "a comma and another operand";
            if (missing == nullptr) {
                first = false;
            } else if (field.optional) {
                cursor = before;
                instruction.slot(field.slot) = {};
            } else {
                return missing;
            }
        }
        if (in_suffixes && !at_space()) return "a suffix of this instruction";
        return cursor.at_end() ? nullptr : "the end of the instruction";
    }

    Cursor cursor;
    Instruction instruction;

private:
    bool at_space() const {
        return cursor.rest.empty() || cursor.rest[0] == ' ' || cursor.rest[0] == '\t' || cursor.rest[0] == '\r';
    }

    // The longest that is there.
    bool choice(const Field& field) {
        const Choice* best = nullptr;
        for (const Choice& choice : field.choices) {
            if (choice.text == nullptr || (*choice.text != 0 && !cursor.has_word(choice.text))) continue;
            if (best == nullptr || std::string_view(choice.text).size() > std::string_view(best->text).size())
                best = &choice;
        }
        if (best == nullptr) return false;
        cursor.eat_here(best->text);
        instruction.modifiers |= best->value;
        return true;
    }

    const char* operand(const Field& field) {
        cursor.skip_spaces();
        if (field.is_modifier()) return choice(field) ? nullptr : "one of its keywords";
        Operand& to = instruction.slot(field.slot);
        to.file = field.file();
        const bool decorated = to.file == File::gpr || to.file == File::constant || to.file == File::predicate;
        if (decorated) {
            to.negate = cursor.eat(to.file == File::predicate ? "!" : field.is_bits ? "~" : "-");
            to.absolute = cursor.eat("|");
        }
        if (const char* missing = bare_operand(field, to)) return missing;
        if (field.sets_flags && cursor.eat_here(".CC")) instruction.modifiers |= mod::sets_flags;
        if (cursor.eat_here(".H1") || cursor.eat_here(".B2"))
            to.select = 2;
        else if (cursor.eat_here(".B1"))
            to.select = 1;
        else if (cursor.eat_here(".B3"))
            to.select = 3;
        if (decorated) return !to.absolute || cursor.eat("|") ? nullptr : "a closing |";
        to.negate = cursor.eat_here(field.is_bits ? ".INV" : ".NEG");
        to.absolute = cursor.eat_here(".ABS");
        return nullptr;
    }

    template <class T, class U>
    static const char* store(T& to, std::optional<U> value, const char* what) {
        if (!value) return what;
        to = *value;
        return nullptr;
    }

    const char* bare_operand(const Field& field, Operand& to) {
        switch (field.kind) {
        case Kind::gpr: return store(to.reg, cursor.reg("R", "Z", rz), "a register");
        case Kind::predicate: return store(to.reg, cursor.reg("P", "T", pt), "a predicate");
        case Kind::real:
            return store(to.value, real(field.is_double || instruction[mod::source_type] == Type::f64), "a number");
        case Kind::constant: return constant(field, to);
        case Kind::address: return cursor.eat(field.prefix) ? place(to) : "an attribute";
        case Kind::special: return store(to.value, special(), "a special register");
        case Kind::target: return store(to.value, target(), "an address, or a label that is defined");
        case Kind::swizzle: return store(to.value, swizzle(), "four of PP, NP, PN and ZP");
        default: return store(to.value, cursor.integer(), "an integer of 32 bits");
        }
    }

    std::optional<uint32_t> real(bool is_double) {
        if (cursor.eat("0f")) return cursor.digits<uint32_t>(16);
        const uint32_t sign = cursor.eat("-") ? 0x80000000 : 0;
        if (sign == 0) cursor.eat("+");
        if (cursor.eat("QNAN")) return sign | (is_double ? 0x7ff80000 : 0x7fc00000);
        if (cursor.rest.starts_with('-')) return std::nullopt;
        // from_chars would take the dot of "1.NEG".
        const size_t length =
            std::min({cursor.rest.find(".NEG"), cursor.rest.find(".ABS"), cursor.rest.find(".H1"), cursor.rest.size()});
        Cursor number{cursor.rest.substr(0, length)};
        std::optional<uint32_t> bits;
        if (!is_double) {
            if (const auto value = number.digits<float>()) bits = std::bit_cast<uint32_t>(*value);
        } else if (const auto value = number.digits<double>(); value && std::bit_cast<uint64_t>(*value) << 32 == 0) {
            bits = static_cast<uint32_t>(std::bit_cast<uint64_t>(*value) >> 32);
        }
        cursor.rest.remove_prefix(length - number.rest.size());
        return bits ? std::optional(*bits | sign) : std::nullopt;
    }

    const char* place(Operand& to) {
        if (!cursor.eat("[")) return "an address in brackets";
        const std::optional<uint8_t> base = cursor.reg("R", "Z", rz);
        to.reg = base.value_or(rz);
        if (!base || cursor.eat("+") || cursor.rest.starts_with('-')) {
            if (const char* missing = store(to.value, cursor.integer(), "an offset")) return missing;
        }
        return cursor.eat("]") ? nullptr : "a closing ]";
    }

    const char* constant(const Field& field, Operand& to) {
        if (!cursor.eat("c[")) return "a constant";
        const std::optional<uint64_t> bank = cursor.magnitude();
        if (!bank || *bank > 31 || !cursor.eat("]")) return "a bank from 0 to 31";
        to.bank = static_cast<uint8_t>(*bank);
        if (const char* missing = place(to)) return missing;
        // Either half of the bank may be written with or without a sign.
        if (to.value + 0x8000 < 0x18000)
            to.value = field.is_signed ? static_cast<int16_t>(to.value) : to.value & 0xffff;
        return nullptr;
    }

    std::optional<uint32_t> special() {
        for (const SpecialName& known : special_names())
            if (cursor.eat_word(known.name)) return static_cast<uint32_t>(known.special);
        return cursor.eat("SR") ? cursor.digits<uint32_t>(10) : std::nullopt;
    }

    std::optional<uint32_t> target() {
        Cursor ahead = cursor;
        const auto label = labels_.find(ahead.name());
        if (label != labels_.end()) cursor = ahead;
        const std::optional<uint32_t> to = label != labels_.end() ? label->second : cursor.integer();
        return to ? std::optional(*to - (address_ + 8)) : std::nullopt;
    }

    std::optional<uint32_t> swizzle() {
        uint32_t value = 0;
        for (unsigned lane = 0; lane < 4; ++lane) {
            const auto* found = std::ranges::find(swizzle_names, cursor.rest.substr(0, 2));
            if (found == swizzle_names.end()) return std::nullopt;
            cursor.eat_here(*found);
            value = value << 2 | static_cast<uint32_t>(found - swizzle_names.begin());
        }
        return value;
    }

    const Labels& labels_;
    uint32_t address_;
};

std::string quoted(Cursor at) { return at.at_end() ? "the end" : machine::quoted(at.rest); }

std::optional<Opcode> opcode_named(std::string_view mnemonic) {
    for (unsigned i = 0; i < opcode_count; ++i) {
        if (std::ranges::equal(mnemonic, opcode_table[i].name, [](char upper, char lower) {
                return upper == (lower >= 'a' ? lower - 'a' + 'A' : lower);
            }))
            return static_cast<Opcode>(i);
    }
    return std::nullopt;
}

Result<uint64_t> read_instruction(Cursor cursor, const Labels& labels, uint32_t address) {
    if (cursor.eat_word(".word")) {
        const std::optional<uint64_t> word = cursor.magnitude();
        if (!word || !cursor.at_end()) return Failure{".word takes one number of 64 bits"};
        return *word;
    }
    Instruction start;
    if (cursor.eat("@")) {
        const bool negate = cursor.eat("!");
        const std::optional<uint8_t> guard = cursor.reg("P", "T", pt);
        if (!guard) return Failure{"expected a predicate, and found " + quoted(cursor)};
        start.guard = predicate(*guard, negate);
    }
    cursor.skip_spaces();
    std::string_view mnemonic = Cursor(cursor).name();
    mnemonic = mnemonic.substr(0, mnemonic.find('.'));
    if (mnemonic.ends_with("32I")) mnemonic.remove_suffix(3);
    const std::optional<Opcode> opcode = opcode_named(mnemonic);
    if (!opcode) return Failure{"no instruction is called " + quoted(cursor)};
    start.opcode = *opcode;
    cursor.eat_here(mnemonic);

    std::string complaint;
    size_t least_left = ~size_t{0};
    for (const Form& form : forms_of(*opcode)) {
        FormReader reader(cursor, start, labels, address);
        if (const char* missing = reader.run(form)) {
            if (reader.cursor.rest.size() + 1 >= least_left) continue;
            least_left = reader.cursor.rest.size() + 1;
            complaint = fmt::format("expected {}, and found {}", missing, quoted(reader.cursor));
            continue;
        }
        const Result<uint64_t> word = encode(reader.instruction, form);
        if (word) return *word;
        if (std::exchange(least_left, 0) != 0) complaint = word.error().message;
    }
    return Failure{fmt::format("{}: {}", mnemonic, complaint)};
}

// `spare` is the top bit of the control word, which no instruction owns.
Result<Control> read_control(Cursor cursor, bool& spare) {
    Control control;
    const auto number = [&](std::string_view name, unsigned most) -> Result<uint8_t> {
        const std::optional<uint64_t> value = cursor.magnitude();
        if (!value || *value > most) return Failure{fmt::format("{} is a number from 0 to {}", name, most)};
        return static_cast<uint8_t>(*value);
    };
    if (!cursor.eat("{")) return control;
    while (!cursor.eat("}")) {
        if (cursor.eat("stall=")) {
            control.stall = TRY(number("stall", 15));
        } else if (cursor.eat("read=")) {
            control.read = TRY(number("a barrier", no_barrier));
        } else if (cursor.eat("write=")) {
            control.write = TRY(number("a barrier", no_barrier));
        } else if (cursor.eat("reuse=")) {
            control.reuse = TRY(number("reuse", 15));
        } else if (cursor.eat("wait=")) {
            do control.wait |= 1 << TRY(number("a barrier", barrier_count - 1));
            while (cursor.eat(","));
        } else if (cursor.eat_word("yield")) {
            control.yield = true;
        } else if (cursor.eat_word("spare")) {
            spare = true;
        } else {
            return Failure{"expected stall=, read=, write=, wait=, reuse=, yield or }, and found " + quoted(cursor)};
        }
    }
    if (!cursor.at_end()) return Failure{"expected the end of the line, and found " + quoted(cursor)};
    return control;
}

struct Statement {
    size_t line;
    Cursor instruction, control;
};

class Assembler {
public:
    Result<std::vector<uint64_t>> run(std::string_view text) {
        const std::string plain = TRY(machine::plain_assembly(text, assembly_signature, assembly_version));
        TRY(machine::for_each_line(plain, [&](std::string_view line, size_t number) { return scan(number, line); }));
        CodeWriter writer;
        std::vector<size_t> spares;  // groups
        for (uint32_t i = 0; i < statements_.size(); ++i) {
            const Statement& statement = statements_[i];
            const Result<uint64_t> word = read_instruction(statement.instruction, labels_, address_of(i));
            if (!word) return machine::at_line(statement.line, word.error().message);
            bool spare = false;
            const Result<Control> control = read_control(statement.control, spare);
            if (!control) return machine::at_line(statement.line, control.error().message);
            writer.add(*word, *control);
            if (spare) spares.push_back(i / 3);
        }
        std::vector<uint64_t> words = writer.finish();
        for (const size_t group : spares) words[4 * group] |= uint64_t{1} << 63;
        return words;
    }

private:
    Result<void> scan(size_t line, std::string_view text) {
        Cursor cursor{text};
        for (Cursor ahead = cursor;; cursor = ahead) {
            const std::string_view label = ahead.name();
            if (label.empty() || !ahead.eat(":")) break;
            if (!labels_.emplace(label, address_of(static_cast<uint32_t>(statements_.size()))).second)
                return machine::at_line(line, fmt::format("the label {} is defined twice", quoted({label})));
        }
        if (cursor.at_end()) return {};
        const size_t end = std::min(cursor.rest.find('{'), cursor.rest.size());
        statements_.push_back({line, {cursor.rest.substr(0, end)}, {cursor.rest.substr(end)}});
        return {};
    }

    Labels labels_;
    std::vector<Statement> statements_;
};

}  // namespace

Result<std::vector<uint64_t>> assemble(std::string_view text) { return Assembler().run(text); }

}  // namespace tepui::nv50
