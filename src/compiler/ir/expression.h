// Typed values with operators, so that code which generates code reads like the arithmetic it emits:
//
//     const Float t = saturate((x - low) * scale);
//     when(any(t > 0.0F), [&] { color.set(fma(t, tint, color.get())); });
#pragma once

#include <bit>
#include <type_traits>

#include "compiler/ir/builder.h"

namespace tepui::ir {

// T is float, int32_t, uint32_t, bool, or uint64_t for an address.
template <class T>
struct Expr {
    static constexpr bool is_float = std::is_same_v<T, float>;
    static constexpr Width width = sizeof(T) == 1 ? Width::b1 : sizeof(T) == 4 ? Width::b32 : Width::b64;

    Builder* builder = nullptr;
    Value value = Value::none;

    Expr() = default;
    Expr(Builder& owner, Value of) : builder(&owner), value(of) {}
    Expr(Builder& owner, T literal) : Expr(owner, owner.constant(bits_of(literal), width)) {}
    operator Value() const { return value; }

    // The same bits as another type.
    template <class U>
    U as() const {
        return U(*builder, value);
    }

    // An operand beside an Expr: another, or a literal.
    class Arg {
    public:
        Arg(Expr expr) : value_(expr.value) {}
        Arg(T literal) : literal_(literal) {}
        Value in(Builder& owner) const { return value_ != Value::none ? value_ : Expr(owner, literal_).value; }

    private:
        Value value_ = Value::none;
        T literal_{};
    };

    template <class Result = Expr>
    Result apply(Op op) const {
        return Result(*builder, builder->alu(op, {value}));
    }
    template <class Result = Expr>
    Result apply(Op op, Arg b) const {
        return Result(*builder, builder->alu(op, {value, b.in(*builder)}));
    }

    static constexpr Op pick(Op floating, Op signed_integer, Op other) {
        return is_float ? floating : std::is_signed_v<T> ? signed_integer : other;
    }

private:
    static uint64_t bits_of(T literal) {
        if constexpr (sizeof(T) == 4) {
            return std::bit_cast<uint32_t>(literal);
        } else {
            return literal;
        }
    }
};

using Float = Expr<float>;
using Int = Expr<int32_t>;
using UInt = Expr<uint32_t>;
using Bool = Expr<bool>;
using Address = Expr<uint64_t>;

template <class T>
using Arg = typename Expr<T>::Arg;

// Each function in its two forms: f(expr, expr or literal) and f(literal, expr).
#define TEPUI_BINARY(name, Result, body)                    \
    template <class T>                                      \
    Result name(Expr<T> a, Arg<T> second) {                 \
        const Expr<T> b(*a.builder, second.in(*a.builder)); \
        return body;                                        \
    }                                                       \
    template <class T>                                      \
    Result name(std::type_identity_t<T> a, Expr<T> b) {     \
        return name(Expr<T>(*b.builder, a), b);             \
    }
TEPUI_BINARY(operator+, Expr<T>, a.apply(a.pick(Op::fadd, Op::iadd, Op::iadd), b))
TEPUI_BINARY(operator-, Expr<T>, a.apply(a.pick(Op::fsub, Op::isub, Op::isub), b))
TEPUI_BINARY(operator*, Expr<T>, a.apply(a.pick(Op::fmul, Op::imul, Op::imul), b))
TEPUI_BINARY(operator/, Expr<T>, a.apply(a.pick(Op::fdiv, Op::idiv, Op::udiv), b))
TEPUI_BINARY(operator%, Expr<T>, a.apply(std::is_signed_v<T> ? Op::irem : Op::umod, b))
TEPUI_BINARY(operator&, Expr<T>, a.apply(Op::iand, b))
TEPUI_BINARY(operator|, Expr<T>, a.apply(Op::ior, b))
TEPUI_BINARY(operator^, Expr<T>, a.apply(Op::ixor, b))
TEPUI_BINARY(operator<<, Expr<T>, a.apply(Op::ishl, b))
TEPUI_BINARY(operator>>, Expr<T>, a.apply(std::is_signed_v<T> ? Op::ishr : Op::ushr, b))
// Of floats, these give the second operand if either is NaN.
TEPUI_BINARY(min, Expr<T>, a.apply(a.pick(Op::flesser, Op::imin, Op::umin), b))
TEPUI_BINARY(max, Expr<T>, a.apply(a.pick(Op::fgreater, Op::imax, Op::umax), b))
TEPUI_BINARY(operator==, Bool, a.template apply<Bool>(a.pick(Op::feq, Op::ieq, Op::ieq), b))
TEPUI_BINARY(operator!=, Bool, a.template apply<Bool>(a.pick(Op::fne, Op::ine, Op::ine), b))
TEPUI_BINARY(operator<, Bool, a.template apply<Bool>(a.pick(Op::flt, Op::ilt, Op::ult), b))
TEPUI_BINARY(operator>=, Bool, a.template apply<Bool>(a.pick(Op::fge, Op::ige, Op::uge), b))
TEPUI_BINARY(operator>, Bool, b < a)
TEPUI_BINARY(operator<=, Bool, b >= a)
#undef TEPUI_BINARY

// Without an exact match, C++20 would rather swap the operands, which needs a result of type bool.
template <class T>
Bool operator==(Expr<T> a, std::type_identity_t<T> b) {
    return a == Expr<T>(*a.builder, b);
}
template <class T>
Bool operator!=(Expr<T> a, std::type_identity_t<T> b) {
    return a != Expr<T>(*a.builder, b);
}

template <class T>
Expr<T> operator~(Expr<T> a) {
    return a.apply(Op::inot);
}
inline Bool operator!(Bool a) { return a.apply(Op::inot); }
inline Float operator-(Float a) { return a.apply(Op::fneg); }
inline Int operator-(Int a) { return 0 - a; }

template <class T>
Expr<T> select(Bool condition, Expr<T> a, Arg<T> b) {
    return {*a.builder, a.builder->alu(Op::select, {condition, a, b.in(*a.builder)})};
}
template <class T>
Expr<T> select(Bool condition, std::type_identity_t<T> a, Expr<T> b) {
    return select(condition, Expr<T>(*b.builder, a), b);
}
// NaN becomes `low`.
template <class T>
Expr<T> clamp(Expr<T> a, Arg<T> low, Arg<T> high) {
    return min(max(a, low), high);
}

inline Float fma(Float a, Float::Arg b, Float::Arg c) {
    return {*a.builder, a.builder->alu(Op::ffma, {a, b.in(*a.builder), c.in(*a.builder)})};
}
inline Float abs(Float a) { return a.apply(Op::fabs); }
inline Float floor(Float a) { return a.apply(Op::ffloor); }
inline Float sqrt(Float a) { return a.apply(Op::fsqrt); }
inline Float saturate(Float a) { return a.apply(Op::fsat); }
inline Float to_float(Int a) { return a.apply<Float>(Op::i2f); }
inline Float to_float(UInt a) { return a.apply<Float>(Op::u2f); }
inline Int truncate_to_int(Float a) { return a.apply<Int>(Op::f2i); }
inline Int round_to_int(Float a) { return a.apply<Int>(Op::f2i_round); }

// A value that control flow may change.
template <class E>
class Variable {
public:
    explicit Variable(E initial) : builder_(initial.builder), local_(builder_->add_local(E::width)) { set(initial); }

    E get() const { return E(*builder_, builder_->emit(Op::load_local, {builder_->constant(0)}, id())[0]); }
    void set(E value) const { builder_->emit(Op::store_local, {builder_->constant(0), value}, id()); }

private:
    uint64_t id() const { return static_cast<uint64_t>(local_); }
    Builder* builder_;
    LocalId local_;
};

template <class Then>
void when(Bool condition, Then then) {
    condition.builder->begin_if(condition);
    then();
    condition.builder->end_if();
}

template <class Then, class Else>
void when(Bool condition, Then then, Else otherwise) {
    condition.builder->begin_if(condition);
    then();
    condition.builder->begin_else();
    otherwise();
    condition.builder->end_if();
}

// In kernels.

inline UInt ballot(Bool a) { return {*a.builder, a.builder->emit(Op::ballot, {a})[0]}; }
inline Bool any(Bool a) { return ballot(a) != 0U; }

template <class E>
E read(Address base, Int::Arg offset) {
    Builder& builder = *base.builder;
    return E(builder, builder.emit(Op::read, {base, offset.in(builder)}, E::width == Width::b64 ? 8 : 4)[0]);
}
template <class E>
E load_block(Address base, Int::Arg offset) {
    return E(*base.builder, base.builder->emit(Op::load_block, {base, offset.in(*base.builder)})[0]);
}
inline void store_block(Address base, Int::Arg offset, Value value) {
    base.builder->emit(Op::store_block, {base, offset.in(*base.builder), value});
}
inline Address advance(Address base, Int::Arg offset) {
    Builder& builder = *base.builder;
    return base + Address(builder, builder.alu(Op::sign_extend, {offset.in(builder)}));
}

}  // namespace tepui::ir
