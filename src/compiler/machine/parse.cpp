#include <fmt/core.h>

#include <bit>
#include <charconv>

#include "compiler/machine/text.h"

namespace tepui::machine {

namespace {

constexpr uint32_t most_values = 1 << 20;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_part(char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '.'; }

// Takes a number from the front of the text.
std::optional<uint32_t> take_number(std::string_view& text) {
    const bool hex = text.starts_with("0x");
    uint32_t number = 0;
    const auto [end, error] =
        std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), number, hex ? 16 : 10);
    if (error != std::errc{}) return {};
    text.remove_prefix(end - text.data());
    return number;
}

// The number in a word such as v12, and what follows it.
std::optional<uint32_t> take_numbered(std::string_view& word, std::string_view prefix) {
    if (!word.starts_with(prefix) || word.size() == prefix.size() || !is_digit(word[prefix.size()])) return {};
    word.remove_prefix(prefix.size());
    return take_number(word);
}

class Parser {
public:
    explicit Parser(const Target& target) : target_(target), program_(target) {}

    Result<Program> run(std::string_view text) {
        for (size_t number = 1; !text.empty(); ++number) {
            const std::string_view line = text.substr(0, text.find('\n'));
            text.remove_prefix(std::min(text.size(), line.size() + 1));
            rest_ = line.substr(0, line.find(';'));
            if (Result<void> parsed = parse_line(); !parsed)
                return Failure{fmt::format("line {}: {}", number, parsed.error().message)};
        }
        TRY(finish());
        return std::move(program_);
    }

private:
    struct Edge {
        uint32_t from, to;
        bool linear;
    };

    char peek() {
        rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r")));
        return rest_.empty() ? '\0' : rest_[0];
    }

    bool accept(std::string_view token) {
        peek();
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    Failure expected(std::string_view what) const { return {fmt::format("expected {} at '{}'", what, rest_)}; }
    static Failure unknown(std::string_view what, std::string_view word) {
        return {fmt::format("'{}' is no {}", word, what)};
    }

    std::string_view word() {
        peek();
        const std::string_view found =
            rest_.substr(0, std::find_if_not(rest_.begin(), rest_.end(), is_word_part) - rest_.begin());
        rest_.remove_prefix(found.size());
        return found;
    }

    Result<uint32_t> number(uint32_t most = ~0U) {
        peek();
        const std::optional<uint32_t> found = take_number(rest_);
        if (!found || *found > most) return expected(fmt::format("a number up to {}", most));
        return *found;
    }

    Result<void> parse_line() {
        if (peek() == '\0') return {};
        std::string_view label = rest_;
        const std::optional<uint32_t> block = take_numbered(label, "b");
        if (block && (label.starts_with(":") || label.starts_with(" ["))) {
            if (*block != program_.blocks.size()) return expected(fmt::format("b{}", program_.blocks.size()));
            rest_ = label;
            TRY(parse_heading(program_.add_block()));
        } else {
            if (program_.blocks.empty()) program_.add_block();
            program_.blocks.back().instrs.push_back(TRY(parse_instr()));
        }
        if (peek() != '\0') return expected("the end of the line");
        return {};
    }

    // A list of fields in brackets. `special` may take an item that is not one of them.
    template <class Special>
    Result<void> parse_fields(std::string_view brackets, std::span<const Field> fields, uint64_t* words,
                              const Special& special) {
        if (!accept(brackets.substr(0, 1))) return {};
        do {
            const std::string_view name = word();
            const bool has_value = accept(":");
            const auto field =
                std::find_if(fields.begin(), fields.end(), [&](const Field& f) { return f.name == name; });
            if (field != fields.end()) {
                uint64_t& bits = words[field->shift / 64];
                bits = field->with(bits, has_value ? TRY(number(field->get(~uint64_t{0}))) : 1);
            } else if (!TRY(special(name))) {
                return unknown("field", name);
            }
        } while (accept(","));
        if (!accept(brackets.substr(1))) return expected(brackets.substr(1));
        return {};
    }

    Result<void> parse_heading(uint32_t b) {
        uint64_t flags = 0;
        TRY(parse_fields("[]", target_.block_flags, &flags, [&](std::string_view name) -> Result<bool> {
            if (name == "depth") program_.blocks[b].loop_depth = TRY(number());
            return name == "depth";
        }));
        program_.blocks[b].flags = static_cast<uint32_t>(flags);
        if (!accept(":")) return expected(":");
        while (peek() != '\0') {
            const bool logical = accept("logical"), linear = !logical && accept("linear");
            if (!accept("->")) return expected("->");
            do {
                if (!accept("b")) return expected("a block");
                const uint32_t to = TRY(number());
                if (!linear) edges_.push_back({b, to, false});
                if (!logical) edges_.push_back({b, to, true});
            } while (accept(","));
        }
        return {};
    }

    Result<Type> parse_type() {
        const std::string_view name = word();
        for (size_t kind = 0; kind < target_.kinds.size(); ++kind) {
            std::string_view unit = name;
            const std::optional<uint32_t> size = take_numbered(unit, target_.kinds[kind].name);
            if (size && (unit == "b" ? *size < 256 : unit.empty() && *size < 64)) {
                return Type{static_cast<uint8_t>(kind), static_cast<uint8_t>(unit.empty() ? 4 * *size : *size)};
            }
        }
        return unknown("type", name);
    }

    Result<Reg> parse_register() {
        const std::string_view name = word();
        for (const NamedReg& named : target_.named_regs) {
            if (named.name == name) return named.reg;
        }
        for (const File& file : target_.files) {
            std::string_view rest = name;
            const std::optional<uint32_t> dword = take_numbered(rest, file.name);
            const uint32_t byte = take_numbered(rest, ".").value_or(0);
            if (dword && rest.empty() && *dword < file.bytes / 4U && byte < 4)
                return static_cast<Reg>(4 * *dword + byte);
        }
        return unknown("register", name);
    }

    template <class Item>
    Result<void> parse_place(Item& item) {
        item.fixed = accept("@");
        if (item.fixed || accept("#")) item.reg = TRY(parse_register());
        return {};
    }

    Result<uint32_t> parse_value() {
        const uint32_t id = TRY(number(most_values));
        if (id == 0) return Failure{"values count from 1"};
        if (id >= program_.types.size()) program_.types.resize(id + 1);
        return id;
    }

    Result<Def> parse_def() {
        Def def;
        if (accept("%")) {
            def.id = TRY(parse_value());
            if (!accept(":")) return expected("a type");
        }
        def.type = TRY(parse_type());
        if (def.is_value()) program_.types[def.id] = def.type;
        TRY(parse_place(def));
        uint64_t modifiers = 0;
        TRY(parse_fields("{}", target_.modifiers, &modifiers, [&](std::string_view name) -> Result<bool> {
            def.early |= name == "early";
            if (name != "tied" && name != "prefers") return name == "early";
            (name == "tied" ? def.tied : def.prefers) = static_cast<uint8_t>(TRY(number(Def::none - 1)));
            return true;
        }));
        def.modifiers = static_cast<uint16_t>(modifiers);
        return def;
    }

    Result<uint32_t> parse_constant() {
        const bool negative = accept("-");
        const std::string_view digits = word();
        if (digits.find('.') != std::string_view::npos) {
            float value = 0;
            if (std::from_chars(digits.begin(), digits.end(), value).ptr != digits.end())
                return unknown("number", digits);
            return std::bit_cast<uint32_t>(negative ? -value : value);
        }
        std::string_view rest = digits;
        const std::optional<uint32_t> value = take_number(rest);
        if (!value || !rest.empty()) return unknown("number", digits);
        return negative ? -*value : *value;
    }

    Result<Operand> parse_operand() {
        Operand operand;
        if (accept("after %")) {
            operand = Operand::after({TRY(parse_value())});
        } else if (accept("%")) {
            operand = Value{TRY(parse_value())};
            TRY(parse_place(operand));
        } else if (accept("undef:")) {
            operand.type = TRY(parse_type());
        } else if (peek() == '-' || is_digit(peek()) || rest_.starts_with("ext:")) {
            operand = accept("ext:") ? Operand::external(TRY(number())) : Operand::constant(TRY(parse_constant()));
            if (accept(":")) operand.type.bytes = static_cast<uint8_t>(TRY(number(255)));
        } else {
            const Type type = TRY(parse_type());
            if (!accept("@")) return expected("@");
            operand = Operand::physical(type, TRY(parse_register()));
        }
        uint64_t modifiers = 0;
        TRY(parse_fields("{}", target_.modifiers, &modifiers, [](std::string_view) -> Result<bool> { return false; }));
        operand.modifiers = static_cast<uint16_t>(modifiers);
        return operand;
    }

    Result<uint8_t> parse_classes() {
        uint8_t bits = 0;
        if (accept("none")) return bits;
        do {
            const std::string_view name = word();
            const std::span<const std::string_view> names = target_.memory_classes;
            const auto found = std::find(names.begin(), names.end(), name);
            if (found == names.end()) return unknown("class of memory", name);
            bits |= 1 << (found - names.begin());
        } while (accept("+"));
        return bits;
    }

    Result<Opcode> parse_opcode() {
        const std::string_view name = word();
        for (Opcode op = 0; op < pseudo::count + target_.ops.size(); ++op) {
            if (target_.info(op).name == name) return op;
        }
        return unknown("opcode", name);
    }

    Result<Instr*> parse_instr() {
        std::vector<Def> defs;
        std::vector<Operand> operands;
        if (rest_.find('=') != std::string_view::npos) {
            do defs.push_back(TRY(parse_def()));
            while (accept(","));
            if (!accept("=")) return expected("=");
        }
        const Opcode op = TRY(parse_opcode());
        if (peek() != '\0' && peek() != '[') {
            do operands.push_back(TRY(parse_operand()));
            while (accept(","));
        }
        Instr* instr = program_.create(op, defs, operands);
        TRY(parse_fields("[]", target_.fields, instr->fields, [&](std::string_view name) -> Result<bool> {
            if (name != "reads" && name != "writes") return false;
            (name == "reads" ? instr->reads : instr->writes) = TRY(parse_classes());
            return true;
        }));
        return instr;
    }

    // Edges and operands may name what comes later.
    Result<void> finish() {
        for (const auto& [from, to, linear] : edges_) {
            if (to >= program_.blocks.size()) return Failure{fmt::format("there is no b{}", to)};
            linear ? program_.add_linear_edge(from, to) : program_.add_logical_edge(from, to);
        }
        for (const Block& block : program_.blocks) {
            for (const Instr* instr : block.instrs) {
                for (Operand& operand : instr->operands) {
                    if (operand.is_value() || operand.tag == Operand::Tag::after)
                        operand.type = program_.types[operand.id];
                }
            }
        }
        return {};
    }

    const Target& target_;
    Program program_;
    std::vector<Edge> edges_;
    std::string_view rest_;  // of the line
};

}  // namespace

Result<Program> parse_program(const Target& target, std::string_view text) { return Parser(target).run(text); }

}  // namespace tepui::machine
