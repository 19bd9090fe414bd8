// One sweep, in which an instruction takes in the one that makes its source, mostly if nothing else needs that:
//
//     fadd (fmul a, b), c             =>   ffma a, b, c
//     fadd.sat (ffma a, b, c), -0     =>   ffma.sat a, b, c           signs likewise
//     fmul (fmul a, b), 2             =>   fmul.m2 a, b
//     sel 1.0, 0, (fsetp a, b)        =>   fset.bf a, b
//     sel a, b, (fsetp c, 0)          =>   fcmp a, b, c
//     psetp.and (fsetp a, b), p       =>   fsetp.and a, b, p
//     iadd (shl a, 2), b              =>   iscadd a, b, 2
//     lop.and (shr a, 8), 0xff        =>   bfe a, 0x808
//     lop (lop.pass_b ~a), b          =>   lop ~a, b
#include <bit>

#include "compiler/machine/passes.h"
#include "compiler/nv50/optimize/optimize.h"

namespace tepui::nv50 {
namespace {

using enum Op;
using isa::Logic;

bool is_negated(const Operand& operand) { return operand.get(modifier::neg) != 0; }
bool is_saturated(const Instr& instr) { return modifiers_of(instr)[mod::saturate]; }
bool is_exact(const Instr& instr) { return instr.get(field::exact) != 0; }
bool is_scaled(const Instr& product) { return modifiers_of(product)[mod::scale] != isa::Scale::none; }
bool is_long(const Operand& operand) { return operand.is_constant() && !fits_short_form(accepts::real, operand.id); }

// How selection applies a sign or saturates.
bool is_float_move(const Instr& instr) {
    return op_of(instr) == fadd && is_constant(instr.operands[1], 0) && is_negated(instr.operands[1]);
}

class Combiner {
public:
    Combiner(Program& program, bool fuses_exact)
        : program_(program),
          fuses_exact_(fuses_exact),
          definitions_(find_definitions(program)),
          uses_(machine::count_uses(program)),
          sums_(program.value_count()) {}

    void run() {
        for (const Block& block : program_.blocks) {
            for (Instr* instr : block.instrs) {
                instr->mark = block.loop_depth;
                for (size_t side = 0; side < 2 && op_of(*instr) == fadd; ++side) {
                    if (product_in(*instr, side) != nullptr) ++sums_[instr->operands[side].id];
                }
            }
        }
        for (const Block& block : program_.blocks) {
            for (Instr* instr : block.instrs) visit(*instr);
        }
    }

private:
    void visit(Instr& instr) {
        switch (op_of(instr)) {
        case fadd: return is_float_move(instr) ? absorb_move(instr) : is_exact(instr) ? fuse_exact(instr) : fuse(instr);
        case fmul: return scale(instr);
        case sel: return compare_and_select(instr);
        case psetp: return chain_comparison(instr);
        case iadd: return shift_and_add(instr);
        case lop: return simplify_logic(instr);
        default: return;
        }
    }

    // What makes an operand of `user`, unless taking it in would move work into a loop.
    Instr* source(const Instr& user, size_t i) const {
        Instr* made_by = user.operands[i].is_value() ? definitions_[user.operands[i].id] : nullptr;
        return made_by != nullptr && made_by->mark == user.mark ? made_by : nullptr;
    }
    Instr* sole_source(const Instr& user, size_t i) const {
        return user.operands[i].is_value() && uses_[user.operands[i].id] == 1 ? source(user, i) : nullptr;
    }
    Instr* sole_source(const Instr& user, size_t i, Op op) const {
        Instr* made_by = sole_source(user, i);
        return made_by != nullptr && op_of(*made_by) == op ? made_by : nullptr;
    }

    void release(const Operand& operand) {
        if (!operand.is_value() || --uses_[operand.id] != 0) return;
        for (const Operand& inner : definitions_[operand.id]->operands) {
            if (inner.is_value() && definitions_[operand.id]->defs.size() == 1) --uses_[inner.id];
        }
    }

    void replace(Instr& instr, Op op, std::initializer_list<Operand> operands, isa::Modifiers modifiers) {
        const std::span<Operand> fresh = program_.arena.copy(operands);
        for (const Operand& operand : fresh) {
            if (operand.is_value()) ++uses_[operand.id];
        }
        for (const Operand& operand : std::exchange(instr.operands, fresh)) release(operand);
        set_op(instr, op);
        instr.fields[0] = modifiers.bits;
    }

    // Not where two constants would each need a copy.
    const Instr* product_in(const Instr& sum, size_t side) const {
        const Instr* product = source(sum, side);
        const Operand& addend = sum.operands[1 - side];
        if (product == nullptr || op_of(*product) != fmul || is_exact(sum) || is_float_move(sum) ||
            is_saturated(*product) || is_scaled(*product) ||
            sum.operands[0].get(modifier::abs) + sum.operands[1].get(modifier::abs) != 0)
            return nullptr;
        if (addend.is_value()) return addend.id != sum.operands[side].id ? product : nullptr;
        return addend.is_constant() && std::ranges::any_of(product->operands, is_long) ? nullptr : product;
    }

    // A product is fused only if it then disappears, so that all its users see it rounded alike. Of two, the one with a
    // long constant is better left to FMUL32I.
    void fuse(Instr& sum) {
        const Instr* best = nullptr;
        size_t best_side = 0;
        for (const size_t side : {1, 0}) {
            const Instr* product = product_in(sum, side);
            if (product == nullptr || sums_[sum.operands[side].id] < uses_[sum.operands[side].id]) continue;
            if (best != nullptr && std::ranges::none_of(best->operands, is_long)) continue;
            best = product;
            best_side = side;
        }
        if (best == nullptr) return;
        --sums_[sum.operands[best_side].id];
        take_in(sum, best_side, *best);
    }

    // Whatever else uses the product. Only in x - floor(x) and x - x must both terms see it rounded.
    void fuse_exact(Instr& sum) {
        for (const size_t side : {1, 0}) {
            const Operand &term = sum.operands[side], &other = sum.operands[1 - side];
            if (!fuses_exact_ || !term.is_value() || term.get(modifier::abs) + other.get(modifier::abs) != 0) continue;
            const Instr &product = *definitions_[term.id],
                        *addend = other.is_value() ? definitions_[other.id] : nullptr;
            const bool is_related =
                addend == &product || (addend != nullptr && op_of(*addend) == f2f && addend->operands[0].id == term.id);
            if (op_of(product) == fmul && product.fields[0] == 0 && !is_related) return take_in(sum, side, product);
        }
    }

    void take_in(Instr& sum, size_t side, const Instr& product) {
        const Operand& factor = product.operands[1];
        replace(
            sum, ffma,
            {product.operands[0], is_negated(sum.operands[side]) ? negated(factor) : factor, sum.operands[1 - side]},
            modifiers_of(sum));
    }

    void absorb_move(Instr& move) {
        Instr* inner = sole_source(move, 0);
        const Operand& operand = move.operands[0];
        if (inner == nullptr || operand.get(modifier::abs) != 0) return;
        const Op op = op_of(*inner);
        const bool is_arithmetic = op == fadd || op == fmul || op == ffma;
        if (!is_arithmetic && op != ipa && op != mufu) return;
        if (op == ipa && modifiers_of(*inner)[mod::interpolation] == isa::Interpolation::constant) return;
        if (op == fadd && is_long(inner->operands[1]) && is_saturated(move)) return;
        if (is_exact(*inner) && is_negated(operand)) return;
        if (is_negated(operand)) {
            // A sum of zero would change its sign.
            if (!is_arithmetic || is_saturated(*inner) || (op != fmul && is_exact(move))) return;
            for (Operand& term : inner->operands.subspan(op == fadd ? 0 : 1)) term = negated(term);
        }
        if (is_saturated(move)) modify(*inner, mod::saturate, true);
        replace(move, copy, {operand.value()}, {});
    }

    void scale(Instr& outer) {
        constexpr float factors[] = {1, 0.5, 0.25, 0.125, 8, 4, 2};
        const Instr* inner = sole_source(outer, 0, fmul);
        const Operand& by = outer.operands[1];
        if (inner == nullptr || !by.is_constant() || is_exact(outer) || is_exact(*inner) || inner->fields[0] != 0 ||
            std::ranges::any_of(inner->operands, is_long))
            return;
        const float* found = std::ranges::find(factors, std::bit_cast<float>(by.id & ~sign_bit));
        if (found == std::end(factors)) return;
        const bool flips = is_negated(outer.operands[0]) != (by.id >= sign_bit);
        replace(outer, fmul, {inner->operands[0], flips ? negated(inner->operands[1]) : inner->operands[1]},
                modifiers_of(outer) | mod::scale(static_cast<isa::Scale>(found - factors)));
    }

    static bool is_comparison(const Instr* instr) {
        return instr != nullptr && (op_of(*instr) == fsetp || op_of(*instr) == isetp) && instr->operands.size() == 2;
    }

    static isa::Modifiers test_of(const Instr& comparison, bool opposite) {
        isa::Modifiers modifiers = modifiers_of(comparison);
        if (opposite) modifiers.set(mod::compare, opposite_of(modifiers[mod::compare], op_of(comparison) == fsetp));
        return modifiers;
    }

    void compare_and_select(Instr& choice) {
        const Instr* test = source(choice, 2);
        if (!is_comparison(test)) return;
        const bool of_floats = op_of(*test) == fsetp, opposite = is_negated(choice.operands[2]);
        const Operand a = choice.operands[0], b = choice.operands[1], x = test->operands[0], y = test->operands[1];
        for (const Operand& truth : {real(1), constant(~0U)}) {
            const bool straight = is_constant(a, truth.id) && is_constant(b, 0);
            if (!straight && !(is_constant(a, 0) && is_constant(b, truth.id))) continue;
            return replace(choice, of_floats ? fset : iset, {x, y},
                           test_of(*test, opposite == straight) | mod::as_float(truth.id != ~0U));
        }
        // FCMP has room for a float, where SEL would need a copy.
        const bool saves = uses_[choice.operands[2].id] == 1;
        const bool against_zero = is_constant(y, 0);
        const Operand& tested = against_zero ? x : y;
        if (!saves || !(against_zero || is_constant(x, 0)) || !tested.is_value() || tested.get(modifier::abs) != 0)
            return;
        isa::Modifiers modifiers = test_of(*test, opposite);
        if (against_zero == is_negated(tested)) modifiers.set(mod::compare, mirror_of(modifiers[mod::compare]));
        replace(choice, of_floats ? fcmp : icmp, {a, b, tested.value()}, modifiers);
    }

    void chain_comparison(Instr& logic) {
        for (size_t side = logic.operands.size(); side-- > 0 && logic.operands.size() < 3;) {
            const Instr* test = sole_source(logic, side);
            if (!is_comparison(test)) continue;
            const isa::Modifiers modifiers = test_of(*test, is_negated(logic.operands[side]));
            if (logic.operands.size() == 1)
                return replace(logic, op_of(*test), {test->operands[0], test->operands[1]}, modifiers);
            return replace(logic, op_of(*test), {test->operands[0], test->operands[1], logic.operands[1 - side]},
                           modifiers | mod::combine(modifiers_of(logic)[mod::logic]));
        }
    }

    void shift_and_add(Instr& sum) {
        for (size_t side = 0; side < 2 && sum.fields[0] == 0; ++side) {
            const Instr* shift = sole_source(sum, side, shl);
            const Operand& other = sum.operands[1 - side];
            if (shift == nullptr || !shift->operands[1].is_constant() || !shift->operands[0].is_value() ||
                (other.is_constant() && !fits_short_form(accepts::integer, other.id)))
                continue;
            const Operand& shifted = shift->operands[0];
            return replace(sum, iscadd,
                           {is_negated(sum.operands[side]) ? toggled(shifted) : shifted, other, shift->operands[1]},
                           {});
        }
    }

    void simplify_logic(Instr& instr) {
        const isa::Modifiers modifiers = modifiers_of(instr);
        for (size_t side = 0; side < 2 && modifiers[mod::logic] != Logic::pass_b; ++side) {
            const Instr* inner = sole_source(instr, side, lop);
            if (inner != nullptr && modifiers_of(*inner)[mod::logic] == Logic::pass_b &&
                !is_negated(instr.operands[side]))
                return replace(instr, lop, {inner->operands[1], instr.operands[1 - side]}, modifiers);
        }
        const Instr* shift = sole_source(instr, 0, shr);
        const Operand& mask = instr.operands[1];
        if (shift == nullptr || modifiers[mod::logic] != Logic::bit_and || !mask.is_constant() ||
            !shift->operands[1].is_constant() || !std::has_single_bit(mask.id + 1))
            return;
        const uint32_t first = shift->operands[1].id, width = std::popcount(mask.id);
        if (first + width <= 32) replace(instr, bfe, {shift->operands[0], constant(width << 8 | first)}, {});
    }

    Program& program_;
    const bool fuses_exact_;
    const Definitions definitions_;
    std::vector<uint32_t> uses_;
    std::vector<uint32_t> sums_;  // by product: how many of its uses could take it in
};

}  // namespace

void combine(Program& program, bool fuses_exact) { Combiner(program, fuses_exact).run(); }

}  // namespace tepui::nv50
