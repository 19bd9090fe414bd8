// Arithmetic on uniform values is done once, not in every lane. So where %x diverges more than %u and %v do:
//
//     (%x * %u) * %v    =>    %x * (%u * %v)          and so for sums, and for the bitwise operations
//     %x / %u           =>    %x * (1 / %u)           as also where several divisions share a divisor
//
// Float results may round differently, so exact instructions stay.
#include <cmath>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/signature.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {
namespace {

using namespace ir;

// The operation that a chain of these adds up to, or Op::count.
Op family_of(Op op) {
    switch (op) {
    case Op::fadd:
    case Op::fsub: return Op::fadd;
    case Op::iadd:
    case Op::isub: return Op::iadd;
    case Op::fmul:
    case Op::imul:
    case Op::iand:
    case Op::ior:
    case Op::ixor: return op;
    default: return Op::count;
    }
}

class Reassociator {
public:
    Reassociator(const Function& source, Builder& builder)
        : source_(source),
          builder_(builder),
          rewriter_(source, builder),
          divergence_(analyze_divergence(source)),
          uses_(source.values.size()),
          divisions_(source.values.size()) {
        for (const Value operand : source.operand_pool) ++uses_[index(operand)];
        for (const Instr& instr : source.instrs) {
            if (instr.op == Op::fdiv && !instr.exact) ++divisions_[index(source.operands(instr)[1])];
        }
    }

    bool run() {
        bool changed = false;
        while (const Instr* instr = rewriter_.next()) {
            const Value better = instr->exact ? Value::none : instr->op == Op::fdiv ? divide(*instr) : regroup(*instr);
            if (better != Value::none) rewriter_.replace({better});
            changed |= better != Value::none;
            rewriter_.keep();
            for (uint32_t i = 0; i < instr->result_count; ++i) {
                set_level(rewriter_[instr->result(i)], divergence_[instr->first_result + i]);
            }
        }
        return changed;
    }

private:
    struct Term {
        Value value;
        bool negated;
    };

    Divergence level(Value value) const {
        if (builder_.constant_value(value)) return Divergence::uniform;
        return index(value) < levels_.size() ? levels_[index(value)] : Divergence::lane;
    }

    Value set_level(Value value, Divergence level) {
        levels_.resize(builder_.function().values.size(), Divergence::lane);
        levels_[index(value)] = level;
        return value;
    }

    // A very large or small constant is there to round or to keep within range, which depends on the order.
    bool is_extreme(Value value) const {
        const auto bits = builder_.constant_value(value);
        if (!bits) return false;
        const double magnitude = std::fabs(float_value(*bits, builder_.function().width(value)));
        return !(magnitude > 0x1p-20 && magnitude < 0x1p20);
    }

    Value divide(const Instr& instr) {
        const Value dividend = rewriter_.operands()[0], divisor = rewriter_.operands()[1];
        const bool shared = divisions_[index(source_.operands(instr)[1])] > 1;
        if (is_extreme(divisor) || (level(divisor) >= level(dividend) && !shared)) return Value::none;
        const Width width = source_.width(instr.result());
        const Value one = builder_.constant(float_bits(1, width), width);
        const Value reciprocal = set_level(builder_.alu(Op::fdiv, {one, divisor}), level(divisor));
        const Value regrouped = regroup(Op::fmul, source_.operands(instr)[0], false, {reciprocal, false});
        return regrouped != Value::none ? regrouped : builder_.alu(Op::fmul, {dividend, reciprocal});
    }

    Value regroup(const Instr& instr) {
        const Op family = family_of(instr.op);
        if (family == Op::count) return Value::none;
        const bool subtracts = instr.op != family;
        const std::span<const Value> operands = source_.operands(instr);
        const Value first = regroup(family, operands[0], false, {rewriter_[operands[1]], subtracts});
        return first != Value::none ? first : regroup(family, operands[1], subtracts, {rewriter_[operands[0]], false});
    }

    // Joins `outer` with the calmer operand of `chain`, a value of the source.
    Value regroup(Op family, Value chain, bool negated, Term outer) {
        const Function& function = builder_.function();
        const Instr& inner = function.definition(rewriter_[chain]);
        if (uses_[index(chain)] != 1 || family_of(inner.op) != family || inner.exact ||
            inner.relaxed != builder_.relaxed)
            return Value::none;
        Term busy{function.operands(inner)[0], negated};
        Term calm{function.operands(inner)[1], negated != (inner.op != family)};
        if (level(busy.value) < level(calm.value)) std::swap(busy, calm);

        const Divergence joined_level = std::max(level(calm.value), level(outer.value));
        const bool floats = is_float(info(family).types[0]);
        if (joined_level >= level(busy.value) || (floats && (is_extreme(calm.value) || is_extreme(outer.value)))) {
            return Value::none;
        }
        // At most two of the three are negated, so the whole never is.
        const Term joined = join(family, calm, outer);
        set_level(joined.value, joined_level);
        return join(family, busy, joined).value;
    }

    Term join(Op family, Term a, Term b) {
        if (a.negated == b.negated) return {builder_.alu(family, {a.value, b.value}), a.negated};
        if (a.negated) std::swap(a, b);
        return {builder_.alu(family == Op::fadd ? Op::fsub : Op::isub, {a.value, b.value}), false};
    }

    const Function& source_;
    Builder& builder_;
    Rewriter rewriter_;
    const std::vector<Divergence> divergence_;  // these three by value of the source
    std::vector<uint32_t> uses_, divisions_;
    std::vector<Divergence> levels_;  // by new value
};

}  // namespace

bool reassociate(Function& function) {
    const Function source = std::move(function);
    function = {};
    Builder builder(function);
    return Reassociator(source, builder).run();
}

}  // namespace tepui::passes
