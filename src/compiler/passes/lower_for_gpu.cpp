// Expands what GPUs lack into what they have: estimates of reciprocals, logarithms and powers of two.
#include <algorithm>
#include <cmath>

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/signature.h"
#include "compiler/passes/gpu.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr Op in_every_gpu[] = {Op::frcp, Op::frsq, Op::fexp2, Op::flog2, Op::fsin,
                               Op::fcos, Op::fmin, Op::fmax,  Op::fsat,  Op::f2u};

class Expander {
public:
    Expander(Builder& builder, std::span<const Op> native) : builder_(builder), native_(native) {}

    // Value::none if the instruction stays.
    Value expand(Op op, std::span<const Value> operands) {
        if (is_native(op) || std::ranges::count(in_every_gpu, op) != 0) return Value::none;
        const UInt a(builder_, operands.front()), b(builder_, operands.back());
        const Float x = a.as<Float>(), y = b.as<Float>();
        switch (op) {
        case Op::flesser: return builder_.exact ? Value::none : x.apply(Op::fmin, y).value;
        case Op::fgreater: return builder_.exact ? Value::none : x.apply(Op::fmax, y).value;
        case Op::fdiv: return x * reciprocal(y);
        case Op::fpow: return power(x, y);
        case Op::umul_high: return high_product(a, b);
        case Op::imul_high: return high_product(a.as<Int>(), b.as<Int>());
        case Op::udiv: return divide(a, b).quotient;
        case Op::umod: return divide(a, b).remainder;
        case Op::idiv: return divide(a.as<Int>(), b.as<Int>()).quotient;
        case Op::irem: return divide(a.as<Int>(), b.as<Int>()).remainder;
        default: return info(op).is(OpInfo::compound) ? expand_compound(builder_, op, operands) : Value::none;
        }
    }

private:
    template <class E>
    struct Division {
        E quotient, remainder;
    };

    bool is_native(Op op) const { return std::ranges::count(native_, op) != 0; }

    // GLSL defines a square root as the reciprocal of frsq. No context matters, so even exact results stay invariant.
    Float reciprocal(Float x) {
        const Function& function = builder_.function();
        const Instr& root = function.definition(x);
        return root.op == Op::fsqrt ? Float(builder_, function.operands(root)[0]).apply(Op::frsq) : x.apply(Op::frcp);
    }

    // Up to three products are quicker than two transcendentals.
    Float power(Float x, Float y) {
        const auto bits = builder_.constant_value(y);
        const double exponent = bits ? float_value(*bits, Width::b32) : 0;
        if (exponent == 0.5) return sqrt(x);
        if (exponent == -0.5) return x.apply(Op::frsq);
        if (exponent == -1) return x.apply(Op::frcp);
        if (exponent == 2) return x * x;
        if (exponent == 3) return x * x * x;
        if (exponent == 4) return (x * x) * (x * x);
        if (exponent == 5) return (x * x) * (x * x) * x;
        return (y * x.apply(Op::flog2)).apply(Op::fexp2);
    }

    UInt high_product(UInt a, UInt b) const {
        if (is_native(Op::umul_high)) return a.apply(Op::umul_high, b);
        const UInt a0 = a & 0xffffU, a1 = a >> 16U, b0 = b & 0xffffU, b1 = b >> 16U;
        const UInt middle = a1 * b0 + (a0 * b0 >> 16U);
        return a1 * b1 + (middle >> 16U) + ((a0 * b1 + (middle & 0xffffU)) >> 16U);
    }

    Int high_product(Int a, Int b) const {
        if (is_native(Op::imul_high)) return a.apply(Op::imul_high, b);
        return high_product(a.as<UInt>(), b.as<UInt>()).as<Int>() - ((a >> 31 & b) + (b >> 31 & a));
    }

    // Granlund and Montgomery, "Division by invariant integers using multiplication", 1994.
    UInt divide_by_constant(UInt a, uint32_t divisor) {
        const uint32_t shift = std::bit_width(divisor) - 1;
        if (std::has_single_bit(divisor)) return a >> shift;
        const uint64_t scale = uint64_t{1} << (32 + shift), factor = scale / divisor + 1;
        if (factor * divisor - scale <= uint64_t{1} << shift)
            return high_product(a, UInt(builder_, static_cast<uint32_t>(factor))) >> shift;
        // The factor needs 33 bits, and the sum stands for the highest.
        const uint64_t low_factor = (((uint64_t{2} << shift) - divisor) << 32) / divisor + 1;
        const UInt part = high_product(a, UInt(builder_, static_cast<uint32_t>(low_factor)));
        return (((a - part) >> 1U) + part) >> shift;
    }

    Int divide_by_constant(Int a, int32_t divisor) {
        const uint32_t magnitude = divisor < 0 ? 0U - divisor : divisor;
        const auto shift = static_cast<int32_t>(std::bit_width(magnitude) - 1);
        Int quotient;
        if (std::has_single_bit(magnitude)) {
            quotient = (a + (a >> 31 & static_cast<int32_t>(magnitude - 1))) >> shift;
        } else {
            const auto factor = static_cast<int32_t>((uint64_t{1} << (32 + shift)) / magnitude + 1);
            quotient = ((high_product(a, Int(builder_, factor)) + a) >> shift) - (a >> 31);
        }
        return divisor < 0 ? -quotient : quotient;
    }

    // Rodeheffer, "Software integer division", 2008: an estimate of 2^32 / b from below and one Newton step leave the
    // quotient at most two short.
    Division<UInt> divide(UInt a, UInt b) {
        if (const auto divisor = builder_.constant_value(b); divisor && *divisor != 0) {
            const UInt quotient = divide_by_constant(a, static_cast<uint32_t>(*divisor));
            return {quotient, a - quotient * b};
        }
        builder_.exact = true;
        UInt inverse = (to_float(b).apply(Op::frcp) * 0x1.fffffcp31F).apply<UInt>(Op::f2u);
        inverse = inverse + high_product(inverse, (0U - b) * inverse);
        UInt quotient = high_product(a, inverse), remainder = a - quotient * b;
        for (int step = 0; step < 2; ++step) {
            const Bool is_short = remainder >= b;
            quotient = select(is_short, quotient + 1U, quotient);
            remainder = min(remainder, remainder - b);
        }
        return {quotient, remainder};
    }

    Division<Int> divide(Int a, Int b) {
        if (const auto divisor = builder_.constant_value(b); divisor && *divisor != 0) {
            const Int quotient = divide_by_constant(a, static_cast<int32_t>(*divisor));
            return {quotient, a - quotient * b};
        }
        const auto [quotient, remainder] = divide(a.apply<UInt>(Op::iabs), b.apply<UInt>(Op::iabs));
        const auto with_sign = [](UInt magnitude, Int of) { return (magnitude.as<Int>() ^ of >> 31) - (of >> 31); };
        return {with_sign(quotient, a ^ b), with_sign(remainder, a)};
    }

    Builder& builder_;
    std::span<const Op> native_;
};

}  // namespace

void lower_for_gpu(Function& function, std::span<const Op> native, bool free_uniforms) {
    regroup_floats(function, free_uniforms);
    rewrite(function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        if (!info(instr.op).is(OpInfo::alu)) return;
        const Value result = Expander(builder, native).expand(instr.op, rewriter.operands());
        if (result != Value::none) rewriter.replace({result});
    });
    remove_dead_code(function);
    check_after("lower_for_gpu", function);
}

}  // namespace tepui::passes
