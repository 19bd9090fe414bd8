#include "compiler/ir/rules.h"

#include <charconv>
#include <utility>

#include "compiler/ir/signature.h"

namespace tepui::ir {
namespace {

constexpr std::string_view variable_names = "abcpqkl";
constexpr size_t first_boolean = variable_names.find('p'), k = variable_names.find('k'), l = variable_names.find('l');

using Bindings = std::array<Value, variable_names.size()>;

struct Term {
    enum Kind : uint8_t { operation, variable, literal };

    Kind kind = literal;
    Op op{};
    uint8_t name = 0;
    bool boolean = false;
    std::array<uint16_t, 3> operands{};
    uint64_t narrow = 0, wide = 0;  // a literal's bits, below 64 bits and at 64

    uint64_t bits(Width width) const { return width == Width::b64 ? wide : narrow & all_ones(width); }
};

struct ParsedRule {
    uint16_t pattern, replacement;
    bool exact;
    decltype(Rule::condition) condition;
};

class RuleSet {
public:
    RuleSet() {
        for (const Rule& rule : rule_table()) {
            std::string_view text = rule.text;
            const uint16_t pattern = parse(text);
            const bool exact = next_word(text) == "=>";
            const uint16_t replacement = parse(text);
            by_op_[static_cast<size_t>(terms_[pattern].op)].push_back({pattern, replacement, exact, rule.condition});
        }
    }

    const Term& term(uint16_t id) const { return terms_[id]; }
    std::span<const ParsedRule> rules_for(Op op) const { return by_op_[static_cast<size_t>(op)]; }

private:
    // Every opcode has a fixed number of operands, so the punctuation is only for people.
    static std::string_view next_word(std::string_view& text) {
        constexpr std::string_view punctuation = " (,)";
        text.remove_prefix(text.find_first_not_of(punctuation));
        const std::string_view word = text.substr(0, text.find_first_of(punctuation));
        text.remove_prefix(word.size());
        return word;
    }

    static Term parse_literal(std::string_view word) {
        if (word.find('.') != std::string_view::npos) {
            double number = 0;
            std::from_chars(word.begin(), word.end(), number);
            return {.narrow = float_bits(number, Width::b32), .wide = float_bits(number, Width::b64)};
        }
        int64_t number = 0;
        const bool hex = word.starts_with("0x");
        std::from_chars(word.begin() + (hex ? 2 : 0), word.end(), number, hex ? 16 : 10);
        return {.narrow = static_cast<uint64_t>(number), .wide = static_cast<uint64_t>(number)};
    }

    uint16_t parse(std::string_view& text) {
        const std::string_view word = next_word(text);
        Term term;
        if (word[0] < 'a') {
            term = parse_literal(word);
        } else if (word.size() == 1) {
            term = {.kind = Term::variable, .name = static_cast<uint8_t>(variable_names.find(word))};
        } else if (word == "true" || word == "false") {
            term = {.boolean = true, .narrow = word == "true"};
        } else {
            term = {.kind = Term::operation, .op = find_op(word).value()};
            for (uint32_t i = 0; i < info(term.op).operands; ++i) term.operands[i] = parse(text);
        }
        terms_.push_back(term);
        return terms_.size() - 1;
    }

    std::vector<Term> terms_;
    std::array<std::vector<ParsedRule>, static_cast<size_t>(Op::count)> by_op_;
};

class Matcher {
public:
    Matcher(const RuleSet& set, Builder& builder) : set_(set), builder_(builder), function_(builder.function()) {}

    bool all_relaxed = true;  // of the instructions that the last match looked into

    bool matches(const ParsedRule& rule, const Value* operands) {
        all_relaxed = true;
        bindings_.fill(Value::none);
        if (!match_operands(set_.term(rule.pattern), operands)) return false;
        return !rule.condition || rule.condition(bound_bits(k), bound_bits(l), function_.width(bindings_[k]));
    }

    // `width` is for a term that is made of literals alone.
    Value build(uint16_t id, Width width) {
        const Term& term = set_.term(id);
        if (term.kind == Term::variable) return bindings_[term.name];
        if (term.kind == Term::literal) return builder_.constant(term.bits(width), width);

        const OpInfo& row = info(term.op);
        std::array<Value, 3> operands{};
        for (const bool literals : {false, true}) {
            for (uint32_t i = 0; i < row.operands; ++i) {
                if ((set_.term(term.operands[i]).kind == Term::literal) != literals) continue;
                operands[i] = build(term.operands[i], width_of(row.types[i + 1], width));
                if (is_generic(row.types[i + 1])) width = function_.width(operands[i]);
            }
        }
        return builder_.alu(term.op, Values(operands.data(), row.operands));
    }

private:
    uint64_t bound_bits(size_t name) const {
        return bindings_[name] == Value::none ? 0 : function_.definition(bindings_[name]).immediate;
    }

    bool match_operands(const Term& term, const Value* operands) {
        const OpInfo& row = info(term.op);
        const Bindings before = bindings_;
        const auto match_in_order = [&](uint32_t first) {
            return match(term.operands[0], operands[first]) &&
                   (row.operands < 2 || match(term.operands[1], operands[1 - first])) &&
                   (row.operands < 3 || match(term.operands[2], operands[2]));
        };
        if (match_in_order(0)) return true;
        bindings_ = before;
        return row.is(OpInfo::commutative) && match_in_order(1);
    }

    bool match(uint16_t id, Value value) {
        const Term& term = set_.term(id);
        const Instr& instr = function_.definition(value);
        if (term.kind == Term::operation) {
            all_relaxed &= instr.relaxed;
            return instr.op == term.op && match_operands(term, function_.operands(instr).data());
        }
        const Width width = function_.width(value);
        if (term.kind == Term::literal) {
            return instr.op == Op::constant && instr.immediate == term.bits(width) &&
                   (!term.boolean || width == Width::b1);
        }
        Value& bound = bindings_[term.name];
        if (bound != Value::none) return bound == value;
        bound = value;
        return term.name >= k ? instr.op == Op::constant : term.name < first_boolean || width == Width::b1;
    }

    const RuleSet& set_;
    Builder& builder_;
    const Function& function_;
    Bindings bindings_{};
};

}  // namespace

Value apply_rules(Builder& builder, Op op, std::span<const Value> operands) {
    static const RuleSet& set = *new RuleSet;  // never destroyed: a host may still compile while it exits
    Matcher matcher(set, builder);
    for (const ParsedRule& rule : set.rules_for(op)) {
        if ((rule.exact || !builder.exact) && matcher.matches(rule, operands.data())) {
            const bool relaxed = std::exchange(builder.relaxed, builder.relaxed && matcher.all_relaxed);
            const Value result = matcher.build(rule.replacement, result_width(builder.function(), op, operands, 0));
            builder.relaxed = relaxed;
            return result;
        }
    }
    return Value::none;
}

}  // namespace tepui::ir
