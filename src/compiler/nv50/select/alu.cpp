// Selects arithmetic. A boolean is a predicate.
#include "compiler/ir/signature.h"
#include "compiler/nv50/select/selector.h"

namespace tepui::nv50 {
namespace {

using enum Op;
using I = ir::Op;
using isa::Compare;
using isa::Function;
using isa::Logic;
using isa::Rounding;
using T = isa::Type;

constexpr isa::Modifiers with_sign = mod::type(T::s32);

constexpr isa::Modifiers converting(T to, T from) { return mod::type(to) | mod::source_type(from); }

Operand inverted(const Operand& predicate) {
    return predicate.is_constant() ? constant(predicate.id ^ 1) : toggled(predicate);
}

class AluSelector {
public:
    AluSelector(Selector& selector, const ir::Instr& instr)
        : s_(selector), b_(selector.b), op_(instr.op), values_(selector.function.operands(instr)) {}

    Operand run() {
        if (s_.function.width(values_.back()) == ir::Width::b1) return of_booleans();
        if (op_ == I::ddx || op_ == I::ddy) return derivative();
        return op_ <= I::fge ? of_floats() : op_ < I::i2f ? of_integers() : conversion();
    }

private:
    Operand plain(size_t i) { return s_[values_[i]]; }
    const Operand& any(size_t i) const { return s_.modified(values_[i]); }

    // Products take signs, but not absolute values.
    Operand factor(size_t i) {
        Operand source = any(i);
        if (source.get(modifier::abs) == 0) return source;
        const uint32_t sign = source.get(modifier::neg);
        source.set(modifier::neg, 0);
        source = b_(fadd, {source, negated(constant(0))});
        return sign != 0 ? toggled(source) : source;
    }

    Operand of_booleans() {
        switch (op_) {
        case I::inot: return inverted(any(0));
        case I::iand: return b_(psetp, {any(0), any(1)});
        case I::ior: return b_(psetp, {any(0), any(1)}, mod::logic(Logic::bit_or));
        case I::ieq: return b_(psetp, {any(0), inverted(any(1))}, mod::logic(Logic::bit_xor));
        case I::select:
            return b_(psetp, {any(0), any(1), b_(psetp, {inverted(any(0)), any(2)})}, mod::combine(Logic::bit_or));
        default: return b_(psetp, {any(0), any(1)}, mod::logic(Logic::bit_xor));
        }
    }

    // Each lane takes its neighbour's value, and subtracts in the order of their places.
    Operand derivative() {
        constexpr uint32_t within_quad = 0x1c03, across = 0x99, down = 0xa5;
        if (s_.stage != ir::Stage::fragment) return constant(0);
        const Operand own = plain(0);
        const Operand other = b_(shfl, {own, constant(op_ == I::ddx ? 1 : 2), constant(within_quad)},
                                 mod::shuffle(isa::Shuffle::butterfly));
        return b_(fswzadd, {other, own, constant(op_ == I::ddx ? across : down)});
    }

    Operand special(Function function, const Operand& of) { return b_(mufu, {of}, mod::function(function)); }
    Operand rounded(Rounding how) {
        return b_(f2f, {any(0)}, converting(T::f32, T::f32) | mod::integral | mod::rounding(how));
    }
    Operand compare_floats(Compare how) { return b_(fsetp, {any(0), any(1)}, mod::compare(how)); }
    Operand one_if(Compare how) { return b_(fset, {any(0), constant(0)}, mod::compare(how) | mod::as_float); }

    Operand absolute() const {
        return any(0).is_constant() ? constant(any(0).id & ~sign_bit) : machine::signs::absolute(any(0));
    }

    Operand of_floats() {
        switch (op_) {
        case I::fneg: return negated(any(0));
        case I::fabs: return absolute();
        case I::fadd: return b_(fadd, {any(0), any(1)});
        case I::fsub: return b_(fadd, {any(0), negated(any(1))});
        case I::fmul: return b_(fmul, {factor(0), factor(1)});
        case I::ffma: return b_(ffma, {factor(0), factor(1), factor(2)});
        case I::fsat: return b_(fadd, {any(0), negated(constant(0))}, mod::saturate);
        case I::fmin: return b_(fmnmx, {any(0), any(1), constant(1)});
        case I::fmax: return b_(fmnmx, {any(0), any(1), constant(0)});
        case I::flesser: return b_(sel, {plain(0), plain(1), compare_floats(Compare::lt)});
        case I::fgreater: return b_(sel, {plain(0), plain(1), compare_floats(Compare::gt)});
        case I::ffloor: return rounded(Rounding::down);
        case I::fceil: return rounded(Rounding::up);
        case I::ftrunc: return rounded(Rounding::zero);
        case I::fround: return rounded(Rounding::even);
        case I::fsign: return b_(fadd, {one_if(Compare::gt), negated(one_if(Compare::lt))});
        case I::frcp: return special(Function::rcp, any(0));
        case I::frsq: return special(Function::rsq, any(0));
        case I::flog2: return special(Function::lg2, any(0));
        case I::fexp2: return special(Function::ex2, b_(rro, {any(0)}, mod::for_ex2));
        case I::fsin: return special(Function::sin, b_(rro, {any(0)}));
        case I::fcos: return special(Function::cos, b_(rro, {any(0)}));
        case I::fsqrt:
            if (s_.out.options.chip == Chip::gm20b) return special(Function::sqrt, any(0));
            return special(Function::rcp, special(Function::rsq, any(0)));
        case I::feq: return compare_floats(Compare::eq);
        case I::fne: return compare_floats(Compare::neu);
        case I::flt: return compare_floats(Compare::lt);
        default: return compare_floats(Compare::ge);
        }
    }

    Operand binary(Op op, isa::Modifiers modifiers = {}) { return b_(op, {plain(0), plain(1)}, modifiers); }
    Operand least(uint32_t is_least, isa::Modifiers type) {
        return b_(imnmx, {plain(0), plain(1), constant(is_least)}, type);
    }
    Operand shift(Op op, isa::Modifiers type) {
        const Operand count = plain(1);
        return count.is_constant() ? b_(op, {plain(0), constant(count.id % 32)}, type) : binary(op, type | mod::wrap);
    }
    Operand reversed() { return b_(bfe, {plain(0), constant(32 << 8)}, mod::reverse); }

    // The position and the width, from operand `first` on.
    Operand bit_field(size_t first) { return b_.insert(plain(first), plain(first + 1), 8, 8); }

    Operand of_integers() {
        switch (op_) {
        case I::iadd: return binary(iadd);
        case I::isub: {
            const Operand less = plain(1);
            return b_(iadd, {plain(0), less.is_constant() ? constant(0 - less.id) : toggled(less)});
        }
        case I::imul: return b_.multiply_add(plain(0), plain(1), constant(0));
        case I::umul_high: return binary(imul, mod::high);
        case I::imul_high: return binary(imul, converting(T::s32, T::s32) | mod::high);
        case I::imin: return least(1, with_sign);
        case I::imax: return least(0, with_sign);
        case I::umin: return least(1, {});
        case I::umax: return least(0, {});
        case I::iabs: return b_(i2i, {machine::signs::absolute(plain(0))}, converting(T::s32, T::s32));
        case I::ieq: return binary(isetp, mod::compare(Compare::eq));
        case I::ine: return binary(isetp, mod::compare(Compare::ne));
        case I::ilt: return binary(isetp, mod::compare(Compare::lt) | with_sign);
        case I::ige: return binary(isetp, mod::compare(Compare::ge) | with_sign);
        case I::ult: return binary(isetp, mod::compare(Compare::lt));
        case I::uge: return binary(isetp, mod::compare(Compare::ge));
        case I::inot: return b_(lop, {constant(0), toggled(plain(0))}, mod::logic(Logic::pass_b));
        case I::iand: return binary(lop);
        case I::ior: return binary(lop, mod::logic(Logic::bit_or));
        case I::ixor: return binary(lop, mod::logic(Logic::bit_xor));
        case I::select: return b_(sel, {plain(1), plain(2), any(0)});
        case I::ishl: return shift(shl, {});
        case I::ishr: return shift(shr, with_sign);
        case I::ushr: return shift(shr, {});
        case I::bit_count: return b_(popc, {plain(0)});
        case I::bit_reverse: return reversed();
        case I::find_lsb: return b_(flo, {reversed()}, mod::reverse);
        case I::ufind_msb: return b_(flo, {plain(0)});
        case I::ifind_msb: return b_(flo, {plain(0)}, with_sign);
        case I::ubit_extract: return b_(bfe, {plain(0), bit_field(1)});
        case I::ibit_extract: return b_(bfe, {plain(0), bit_field(1)}, with_sign);
        default: return b_(bfi, {plain(1), bit_field(2), plain(0)});
        }
    }

    Operand conversion() {
        constexpr isa::Modifiers truncating = mod::rounding(Rounding::zero);
        switch (op_) {
        case I::i2f: return b_(i2f, {plain(0)}, converting(T::f32, T::s32));
        case I::u2f: return b_(i2f, {plain(0)}, converting(T::f32, T::u32));
        case I::f2i: return b_(f2i, {any(0)}, converting(T::s32, T::f32) | truncating);
        case I::f2i_round: return b_(f2i, {any(0)}, converting(T::s32, T::f32));
        case I::f2u: return b_(f2i, {any(0)}, converting(T::u32, T::f32) | truncating);
        case I::f2half: return b_(f2f, {any(0)}, converting(T::f16, T::f32));
        default: return b_(f2f, {plain(0)}, converting(T::f32, T::f16));
        }
    }

    Selector& s_;
    Builder& b_;
    const I op_;
    const std::span<const ir::Value> values_;
};

}  // namespace

Operand select_alu(Selector& s, const ir::Instr& instr) { return AluSelector(s, instr).run(); }

}  // namespace tepui::nv50
