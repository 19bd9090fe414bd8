// Follows the most that a float can be where it cannot be negative or NaN, and drops the bounds that it cannot pass.
// Colours are clamped at each step from a texel to the framebuffer, and are mostly in range already:
//
//     %alpha = flesser (fgreater %a, 0), 1
//     %red = fmul (i2f (iand %texel, 255)), 1/255
//     %r = flesser (fgreater (fmul %red, %alpha), 0), 1      =>      %r = fmul %red, %alpha
#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/signature.h"
#include "compiler/passes/kernel.h"

namespace tepui::passes {
namespace {

using namespace ir;

// Arithmetic spreads it, and nothing is less than it.
constexpr float unknown = NAN;

class Ceilings {
public:
    explicit Ceilings(const Function& function) : function_(function), most_(function.values.size(), unknown) {
        for (const Instr& instr : function.instrs)
            if (instr.result_count == 1 && function.width(instr.result()) == Width::b32)
                most_[instr.first_result] = of(instr);
    }

    // Whether the instruction always gives its first operand.
    bool is_idle(const Instr& instr) const {
        if (instr.op != Op::flesser && instr.op != Op::fgreater) return false;
        const std::span<const Value> in = function_.operands(instr);
        if (instr.op == Op::flesser) return most(in[0]) <= exactly(in[1]);
        return most(in[0]) >= 0 && exactly(in[1]) == 0;
    }

private:
    float most(Value value) const { return most_[index(value)]; }
    float exactly(Value value) const { return constant_value(function_, value) ? most(value) : unknown; }

    float of_integer(const Instr& instr) const {
        if (function_.operands(instr).size() != 2) return unknown;
        const std::optional<uint64_t> k = constant_value(function_, function_.operands(instr)[1]);
        if (!k) return unknown;
        if (instr.op == Op::iand && *k <= INT32_MAX) return static_cast<float>(*k);
        if (instr.op == Op::ushr && *k % 32 != 0) return static_cast<float>(UINT32_MAX >> *k % 32);
        return instr.op == Op::permute_4x8 && (*k & 0x80808000) == 0x80808000 ? 255 : unknown;
    }

    // Rounding never reverses an order, so the same operation on the bounds gives a bound.
    float of(const Instr& instr) const {
        const std::span<const Value> in = function_.operands(instr);
        const auto finite = [&](size_t i) { return std::isfinite(most(in[i])) ? most(in[i]) : unknown; };
        const auto both = [&](size_t i, float bound) {
            return most(in[i]) >= 0 && most(in[i + 1]) >= 0 ? bound : unknown;
        };
        switch (instr.op) {
        case Op::constant:
            return instr.immediate >> 31 ? unknown : std::bit_cast<float>(static_cast<uint32_t>(instr.immediate));
        case Op::i2f: return of_integer(function_.definition(in[0]));
        case Op::fadd: return most(in[0]) + most(in[1]);
        case Op::fsub: return finite(1) <= exactly(in[0]) ? most(in[0]) : unknown;
        case Op::fmul: return finite(0) * finite(1);
        case Op::ffma: return std::fma(finite(0), finite(1), most(in[2]));
        case Op::flesser: return both(0, std::min(most(in[0]), most(in[1])));
        case Op::fgreater:
            if (!(most(in[1]) >= 0)) return unknown;
            return most(in[0]) >= 0 ? std::max(most(in[0]), most(in[1])) : INFINITY;
        case Op::select: return both(1, std::max(most(in[1]), most(in[2])));
        default: return unknown;
        }
    }

    const Function& function_;
    std::vector<float> most_;
};

}  // namespace

void fold_clamps(Function& function) {
    const Function source = std::move(function);
    function = {};
    const Ceilings ceilings(source);
    Builder builder(function);
    Rewriter rewriter(source, builder);
    while (const Instr* instr = rewriter.next())
        if (ceilings.is_idle(*instr)) rewriter.replace({rewriter.operands()[0]});
}

}  // namespace tepui::passes
