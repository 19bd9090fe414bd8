// Regroups float arithmetic for a machine on which a multiply-add costs what a sum does, and signs cost nothing:
//
//     x * (1 - t) + y * t          =>    x + (y - x) * t
//     (a * b + c * d) + e          =>    (e + a * b) + c * d
//     (p ? a * b : 0) + c          =>    p ? c + a * b : c
//     (x * a) * b, (y * a) * b     =>    x * (a * b), y * (a * b)
//     a + b < 0                    =>    a < -b
//
// The results may round differently, so exact instructions stay.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/signature.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr size_t longest_chain = 8;
constexpr double largest_start = 256;

// Patterns are matched in the source, where uses can be counted.
class Regrouper {
public:
    Regrouper(const Function& source, Builder& builder, bool free_uniforms)
        : source_(source),
          b_(builder),
          new_(source, builder),
          uses_(source.values.size()),
          free_uniforms_(free_uniforms) {
        for (const Value operand : source.operand_pool) ++uses_[index(operand)];
        for (const Instr& instr : source.instrs)
            for_each_factoring(instr, [&](Value, Value a, Value b) { ++factors_[std::minmax(a, b)]; });
    }

    void run() {
        while (const Instr* instr = new_.next()) {
            if (instr->exact) continue;
            Value better = Value::none;
            if (instr->op == Op::fadd) better = interpolation(*instr);
            if (better == Value::none && (instr->op == Op::fadd || instr->op == Op::fsub)) better = chain(*instr);
            if (better == Value::none && instr->op == Op::fadd) better = conditional_sum(*instr);
            if (instr->op == Op::fmul) better = common_factors(*instr);
            if (instr->op == Op::flt || instr->op == Op::fge) better = comparison(*instr);
            if (better != Value::none) new_.replace({better});
        }
    }

private:
    struct Term {
        Value value;
        bool negated;
    };

    // Of the instruction that makes a value, if that has this opcode and may change.
    std::span<const Value> operands_of(Value value, Op op) const {
        const Instr& instr = source_.definition(value);
        return instr.op == op && !instr.exact ? source_.operands(instr) : std::span<const Value>();
    }
    std::span<const Value> operands_of_sole(Value value, Op op) const {
        return uses_[index(value)] == 1 ? operands_of(value, op) : std::span<const Value>();
    }

    std::optional<double> number(Value value) const {
        const auto bits = constant_value(source_, value);
        return bits ? std::optional(float_value(*bits, source_.width(value))) : std::nullopt;
    }

    bool is_costly_uniform(Value value) const {
        if (free_uniforms_) return false;
        return source_.definition(value).op == Op::load_constant || source_.definition(value).op == Op::load_uniform;
    }

    Value interpolation(const Instr& sum) {
        const auto first = operands_of_sole(source_.operands(sum)[0], Op::fmul);
        const auto second = operands_of_sole(source_.operands(sum)[1], Op::fmul);
        for (const auto& [from, to] : {std::pair(first, second), std::pair(second, first)}) {
            for (size_t i = 0; i < 2 * from.size() && !to.empty(); ++i) {
                const Value x = from[i % 2], y = to[i / 2], t = to[1 - i / 2];
                const auto rest = operands_of(from[1 - i % 2], Op::fsub);
                if (rest.empty() || number(rest[0]) != 1.0 || rest[1] != t) continue;
                // Beside a large start, the difference would lose the end.
                if (std::abs(number(x).value_or(0)) > largest_start) continue;
                // One instruction may not be able to read both.
                if ((is_costly_uniform(x) || number(x)) && (is_costly_uniform(y) || number(y)) &&
                    !(number(x) && number(y)))
                    continue;
                const Value span = b_.alu(Op::fsub, {new_[y], new_[x]});
                return b_.alu(Op::fadd, {new_[x], b_.alu(Op::fmul, {span, new_[t]})});
            }
        }
        return Value::none;
    }

    // Lists the products that a value is the sum of, last first, if nothing else needs any of it.
    bool find_products(Term term, std::vector<Term>& products) const {
        while (products.size() < longest_chain) {
            if (!operands_of_sole(term.value, Op::fmul).empty()) return products.push_back(term), true;
            const Op op = source_.definition(term.value).op == Op::fsub ? Op::fsub : Op::fadd;
            const auto parts = operands_of_sole(term.value, op);
            if (parts.empty()) return false;
            Term rest{parts[0], term.negated}, last{parts[1], term.negated != (op == Op::fsub)};
            if (operands_of_sole(last.value, Op::fmul).empty()) std::swap(rest, last);
            if (operands_of_sole(last.value, Op::fmul).empty()) return false;
            products.push_back(last);
            term = rest;
        }
        return false;
    }

    Value chain(const Instr& sum) {
        Term addend{source_.operands(sum)[0], false}, rest{source_.operands(sum)[1], sum.op == Op::fsub};
        for (int side = 0; side < 2; ++side, std::swap(addend, rest)) {
            std::vector<Term> products;
            // A product is fused as it stands. A constant is often a tiny one, that is to keep the sum from zero.
            if (!operands_of_sole(addend.value, Op::fmul).empty() || number(addend.value) ||
                is_costly_uniform(addend.value) || !find_products(rest, products) || products.size() < 2)
                continue;
            Value total = addend.negated ? b_.alu(Op::fneg, {new_[addend.value]}) : new_[addend.value];
            for (auto term = products.rbegin(); term != products.rend(); ++term)
                total = b_.alu(term->negated ? Op::fsub : Op::fadd, {total, new_[term->value]});
            return total;
        }
        return Value::none;
    }

    // The ways to see a product of three as x * (a * b), where it is written (x * a) * b.
    template <class Visit>
    void for_each_factoring(const Instr& product, const Visit& visit) const {
        // Such a constant is there to keep within range, which depends on the order.
        const auto is_extreme = [&](Value value) {
            return std::abs(std::log2(std::abs(number(value).value_or(1)))) > 20;
        };
        for (size_t side = 0; side < 2 && product.op == Op::fmul && !product.exact; ++side) {
            const auto inner = operands_of_sole(source_.operands(product)[side], Op::fmul);
            const Value b = source_.operands(product)[1 - side];
            if (inner.empty() || is_extreme(b) || is_extreme(inner[0]) || is_extreme(inner[1])) continue;
            visit(inner[0], inner[1], b);
            visit(inner[1], inner[0], b);
        }
    }

    Value common_factors(const Instr& product) {
        std::array<Value, 3> best{Value::none};
        uint32_t most = 1;
        for_each_factoring(product, [&](Value x, Value a, Value b) {
            if (const uint32_t count = factors_[std::minmax(a, b)]; count > most) best = {x, a, b}, most = count;
        });
        if (best[0] == Value::none) return Value::none;
        return b_.alu(Op::fmul, {new_[best[0]], b_.alu(Op::fmul, {new_[best[1]], new_[best[2]]})});
    }

    // A constant is better added than selected too, as a selection may not have room for it.
    Value conditional_sum(const Instr& sum) {
        for (const size_t side : {0, 1}) {
            const auto choice = operands_of_sole(source_.operands(sum)[side], Op::select);
            if (choice.empty()) continue;
            const size_t taken = number(choice[1]) == 0.0 ? 2 : 1;
            const Value term = choice[taken], rest = new_[source_.operands(sum)[1 - side]];
            if (number(choice[3 - taken]) != 0.0 || (!number(term) && operands_of_sole(term, Op::fmul).empty()))
                continue;
            const Value total = b_.alu(Op::fadd, {rest, new_[term]});
            return b_.alu(Op::select, {new_[choice[0]], taken == 1 ? total : rest, taken == 1 ? rest : total});
        }
        return Value::none;
    }

    Value comparison(const Instr& compare) {
        const std::span<const Value> sides = source_.operands(compare);
        const size_t zero = number(sides[1]) == 0.0;
        const Op op = source_.definition(sides[1 - zero]).op == Op::fsub ? Op::fsub : Op::fadd;
        const auto terms = operands_of_sole(sides[1 - zero], op);
        if (number(sides[zero]) != 0.0 || terms.empty()) return Value::none;
        const Value a = new_[terms[0]], b = op == Op::fsub ? new_[terms[1]] : b_.alu(Op::fneg, {new_[terms[1]]});
        return zero == 1 ? b_.alu(compare.op, {a, b}) : b_.alu(compare.op, {b, a});
    }

    const Function& source_;
    Builder& b_;
    Rewriter new_;
    std::vector<uint32_t> uses_;
    bool free_uniforms_;
    std::map<std::pair<Value, Value>, uint32_t> factors_;  // how many products have these two
};

}  // namespace

void regroup_floats(Function& function, bool free_uniforms) {
    const Function source = std::exchange(function, {});
    Builder builder(function);
    Regrouper(source, builder, free_uniforms).run();
}

}  // namespace tepui::passes
