// Expands each compound opcode into simple ones. Apart from the transcendentals, the result is the same to the bit.
#include "compiler/ir/rewrite.h"
#include "compiler/ir/signature.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/steps.h"
#include "compiler/passes/transcendental.h"

namespace tepui::passes {
namespace {

using namespace ir;

// The opcodes that exist at several widths.
class Generic {
public:
    Generic(Builder& builder, Width width) : builder_(builder), width_(width) {}

    Value expand(Op op, Value a, Value b) {
        switch (op) {
        case Op::fmin:
        case Op::fmax:
            return alu(Op::select, {alu(Op::fne, {b, b}), a, alu(op == Op::fmin ? Op::flesser : Op::fgreater, {a, b})});
        case Op::fsat: return alu(Op::flesser, {alu(Op::fgreater, {a, real(0)}), real(1)});
        case Op::ffract: return alu(Op::fsub, {a, alu(Op::ffloor, {a})});
        case Op::fsign: {
            const Value otherwise = alu(Op::select, {alu(Op::flt, {a, real(0)}), real(-1), real(0)});
            return alu(Op::select, {alu(Op::flt, {real(0), a}), real(1), otherwise});
        }
        case Op::frcp: return alu(Op::fdiv, {real(1), a});
        case Op::frsq: return alu(Op::fdiv, {real(1), alu(Op::fsqrt, {a})});
        case Op::fldexp: return ldexp(a, Int(builder_, b));
        case Op::imul_high: {
            const Value excess = alu(Op::iadd, {alu(Op::iand, {sign(a), b}), alu(Op::iand, {sign(b), a})});
            return alu(Op::isub, {alu(Op::umul_high, {a, b}), excess});
        }
        case Op::umod: return alu(Op::isub, {a, alu(Op::imul, {alu(Op::udiv, {a, b}), b})});
        case Op::idiv: return divide(a, b);
        case Op::irem: return alu(Op::isub, {a, alu(Op::imul, {divide(a, b), b})});
        default: return Value::none;
        }
    }

private:
    Value alu(Op op, Values operands) { return builder_.alu(op, operands); }
    Value real(double number) { return builder_.constant(float_bits(number, width_), width_); }
    Value sign(Value a) { return alu(Op::ishr, {a, builder_.constant(bit_size(width_) - 1)}); }

    Value divide(Value a, Value b) {
        const Value quotient = alu(Op::udiv, {alu(Op::iabs, {a}), alu(Op::iabs, {b})});
        const Value negative = sign(alu(Op::ixor, {a, b}));
        return alu(Op::isub, {alu(Op::ixor, {quotient, negative}), negative});
    }

    Value ldexp(Value a, Int exponent) {
        const bool wide = width_ == Width::b64;
        const int32_t bias = wide ? 1023 : 127;
        const auto power = [&](Int n) {
            const Value biased = wide ? alu(Op::zero_extend, {n + bias}) : Value(n + bias);
            return alu(Op::ishl, {biased, builder_.constant(wide ? 52 : 23)});
        };
        const Int n = clamp(exponent, -2 * (bias - 1), 2 * (bias - 1));
        return alu(Op::fmul, {alu(Op::fmul, {a, power(n >> 1)}), power(n - (n >> 1))});
    }

    Builder& builder_;
    Width width_;
};

// Of a number without two adjacent bits at its top, which therefore does not round up to the next power of two.
Int float_exponent(UInt a) { return max((to_float(a).as<Int>() >> 23) - 127, -1); }

Int find_msb(UInt a) { return float_exponent(a & ~(a >> 1U)); }

UInt bit_reverse(UInt a) {
    for (const auto& [shift, mask] : {std::pair{1U, 0x55555555U}, {2U, 0x33333333U}, {4U, 0x0f0f0f0fU}}) {
        a = (a >> shift & mask) | (a & mask) << shift;
    }
    return a.apply(Op::permute_4x8, 0x00010203U);
}

template <class E>
E bit_extract(UInt a, UInt offset, UInt bits) {
    const UInt at_top = a << (0U - offset - bits);
    return select(bits == 0U, 0, at_top.as<E>() >> (0U - bits).as<E>());
}

UInt bit_insert(UInt base, UInt insert, UInt offset, UInt bits) {
    const UInt mask = select(bits == 0U, 0U, ~0U >> (0U - bits) << offset);
    return (base & ~mask) | (insert << offset & mask);
}

Int to_unsigned(Float a) { return select(a >= 0x1p31F, truncate_to_int(a - 0x1p31F) ^ INT32_MIN, truncate_to_int(a)); }

Value expand_32(Builder& builder, Op op, std::span<const Value> operands) {
    const auto word = [&](size_t i) { return UInt(builder, operands[i]); };
    const UInt a = word(0);
    const Float x = a.as<Float>();
    switch (op) {
    case Op::frsq: return build_rsq(x);
    case Op::fexp2: return build_exp2(x);
    case Op::flog2: return build_log2(x);
    case Op::fpow: return build_pow(x, word(1).as<Float>());
    case Op::fsin: return build_sin(x);
    case Op::fcos: return build_cos(x);
    case Op::bit_reverse: return bit_reverse(a);
    case Op::find_lsb: return float_exponent(a & (0U - a));
    case Op::ufind_msb: return find_msb(a);
    case Op::ifind_msb: return find_msb(a ^ (a.as<Int>() >> 31).as<UInt>());
    case Op::ubit_extract: return bit_extract<UInt>(a, word(1), word(2));
    case Op::ibit_extract: return bit_extract<Int>(a, word(1), word(2));
    case Op::bit_insert: return bit_insert(a, word(1), word(2), word(3));
    case Op::f2u: return to_unsigned(x);
    default: return Value::none;
    }
}

}  // namespace

Value expand_compound(Builder& builder, Op op, std::span<const Value> operands) {
    const Width width = alu_width(builder.function(), op, operands);
    builder.exact = true;  // the expansions depend on how each step rounds
    const Value result = width == Width::b32 ? expand_32(builder, op, operands) : Value::none;
    return result != Value::none ? result : Generic(builder, width).expand(op, operands.front(), operands.back());
}

void lower_alu(Function& function) {
    rewrite(function, [](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        if (info(instr.op).is(OpInfo::compound))
            rewriter.replace({expand_compound(builder, instr.op, rewriter.operands())});
    });
    remove_dead_code(function);
    check_after("lower_alu", function);
}

}  // namespace tepui::passes
