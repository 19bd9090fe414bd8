// Selects arithmetic on words, one opcode at a time: the optimiser finds the longer forms.
//
// A change of sign or a saturation is a product with 1.0 that has modifiers, and a difference of floats is a sum with
// one, so that the optimiser has few shapes to know.
#include <bit>
#include <cmath>

#include "compiler/aco/select/builder.h"

namespace tepui::aco {
namespace {

using enum Op;
using I = ir::Op;

constexpr Op absent = Op::phi;

struct Direct {
    Op vector = absent, scalar = absent;
    bool reversed = false;  // the vector form takes its operands the other way round
};

constexpr auto direct_table = [] {
    std::array<Direct, static_cast<size_t>(I::count)> table{};
    const std::pair<I, Direct> rows[] = {
        {I::fadd, {v_add_f32}},
        {I::fmul, {v_mul_f32}},
        {I::fmin, {v_min_f32}},
        {I::fmax, {v_max_f32}},
        {I::fsqrt, {v_sqrt_f32}},
        {I::frcp, {v_rcp_f32}},
        {I::frsq, {v_rsq_f32}},
        {I::fexp2, {v_exp_f32}},
        {I::flog2, {v_log_f32}},
        {I::ffloor, {v_floor_f32}},
        {I::fceil, {v_ceil_f32}},
        {I::ftrunc, {v_trunc_f32}},
        {I::fround, {v_rndne_f32}},
        {I::ffract, {v_fract_f32}},
        {I::fldexp, {v_ldexp_f32}},
        {I::feq, {v_cmp_eq_f32}},
        {I::fne, {v_cmp_neq_f32}},
        {I::flt, {v_cmp_lt_f32}},
        {I::fge, {v_cmp_ge_f32}},
        {I::i2f, {v_cvt_f32_i32}},
        {I::u2f, {v_cvt_f32_u32}},
        {I::f2i, {v_cvt_i32_f32}},
        {I::f2u, {v_cvt_u32_f32}},
        {I::f2half, {v_cvt_f16_f32}},
        {I::half2f, {v_cvt_f32_f16}},
        {I::iadd, {v_add_u32, s_add_u32}},
        {I::isub, {v_sub_u32, s_sub_u32}},
        {I::imul, {v_mul_lo_u32, s_mul_i32}},
        {I::umul_high, {v_mul_hi_u32, s_mul_hi_u32}},
        {I::imul_high, {v_mul_hi_i32, s_mul_hi_i32}},
        {I::imin, {v_min_i32, s_min_i32}},
        {I::imax, {v_max_i32, s_max_i32}},
        {I::umin, {v_min_u32, s_min_u32}},
        {I::umax, {v_max_u32, s_max_u32}},
        {I::ieq, {v_cmp_eq_u32, s_cmp_eq_u32}},
        {I::ine, {v_cmp_ne_u32, s_cmp_lg_u32}},
        {I::ilt, {v_cmp_lt_i32, s_cmp_lt_i32}},
        {I::ige, {v_cmp_ge_i32, s_cmp_ge_i32}},
        {I::ult, {v_cmp_lt_u32, s_cmp_lt_u32}},
        {I::uge, {v_cmp_ge_u32, s_cmp_ge_u32}},
        {I::inot, {v_not_b32, s_not_b32}},
        {I::iand, {v_and_b32, s_and_b32}},
        {I::ior, {v_or_b32, s_or_b32}},
        {I::ixor, {v_xor_b32, s_xor_b32}},
        {I::ishl, {v_lshlrev_b32, s_lshl_b32, true}},
        {I::ishr, {v_ashrrev_i32, s_ashr_i32, true}},
        {I::ushr, {v_lshrrev_b32, s_lshr_b32, true}},
        {I::bit_reverse, {v_bfrev_b32, s_brev_b32}},
        {I::find_lsb, {v_ffbl_b32, s_ff1_i32_b32}},
        // With only a scalar form. The vector unit takes more.
        {I::iabs, {absent, s_abs_i32}},
        {I::bit_count, {absent, s_bcnt1_i32_b32}},
    };
    for (const auto& [op, direct] : rows) table[static_cast<size_t>(op)] = direct;
    return table;
}();

constexpr I native[] = {I::ffract,   I::fsign,     I::fldexp,    I::umul_high,    I::imul_high,    I::bit_reverse,
                        I::find_lsb, I::ufind_msb, I::ifind_msb, I::ubit_extract, I::ibit_extract, I::bit_insert};

Operand select_word(Builder& b, const Operand& condition, const Operand& yes, const Operand& no) {
    if (!is_mask(condition) && !is_vector(yes) && !is_vector(no))
        return b(s_cselect_b32, {yes, no, b.to_scc(condition)});
    // A word of ones is what a borrow leaves of zero.
    if (is_constant(yes, ~0U) && is_constant(no, 0)) return b(v_subbrev_co_u32, {no, no, b.to_mask(condition)});
    return b(v_cndmask_b32, {no, yes, b.to_mask(condition)});
}

// The hardware counts from the top. Its -1, for a word without such a bit, has to stay.
Operand find_highest(Builder& b, const Operand& word, bool is_signed) {
    const Operand from_top = is_vector(word) ? b(is_signed ? v_ffbh_i32 : v_ffbh_u32, {word})
                                             : b(is_signed ? s_flbit_i32 : s_flbit_i32_b32, {word});
    return b.alu(I::ior, {b.alu(I::isub, {constant(31), from_top}), b.alu(I::ishr, {from_top, constant(31)})});
}

// The hardware takes the width modulo 32.
Operand unless_whole(Builder& b, const Operand& width, const Operand& part, const Operand& whole) {
    if (width.is_constant()) return width.id >= 32 ? whole : part;
    return select_word(b, b.alu(I::ult, {width, constant(32)}), part, whole);
}

Operand extract_bits(Builder& b, bool is_signed, const Operand& word, const Operand& first, const Operand& width) {
    if (!is_vector(word) && first.is_constant() && width.is_constant())
        return b(is_signed ? s_bfe_i32 : s_bfe_u32, {word, constant((first.id & 31) | (width.id & 63) << 16)});
    return unless_whole(b, width, b(is_signed ? v_bfe_i32 : v_bfe_u32, {word, first, width}), word);
}

Operand insert_bits(Builder& b, const Operand& base, const Operand& word, const Operand& first, const Operand& width) {
    const Operand mask = first.is_constant() && width.is_constant()
                             ? constant(((1U << width.id % 32) - 1) << first.id % 32)
                             : b(is_vector(first) || is_vector(width) ? v_bfm_b32 : s_bfm_b32, {width, first});
    return unless_whole(b, width, b(v_bfi_b32, {mask, b.alu(I::ishl, {word, first}), base}), word);
}

// The sum turns -0 into 0. Then a float is, as an integer, below, at or above zero.
Operand sign_of(Builder& b, const Operand& number) {
    // Zero times infinity is zero for v_mul_legacy_f32. This way takes NaN for negative.
    if (!b.exact) return b(v_med3_f32, {real(-1), b(v_mul_legacy_f32, {real(INFINITY), number}), real(1)});
    const Value plain = b(v_add_f32, {constant(0), number});
    return b(v_cvt_f32_i32, {b(v_med3_i32, {constant(~0U), plain, constant(1)})});
}

}  // namespace

std::span<const ir::Op> native_ops() { return native; }

bool has_scalar_form(ir::Op op) {
    return direct_table[static_cast<size_t>(op)].scalar != absent || op == I::select || op == I::ubit_extract ||
           op == I::ibit_extract || op == I::ufind_msb || op == I::ifind_msb;
}

Operand Builder::alu(ir::Op op, Operands operands) {
    Builder& b = *this;
    const Direct& direct = direct_table[static_cast<size_t>(op)];
    if (direct.scalar != absent && std::ranges::none_of(operands, is_vector)) return b(direct.scalar, operands);
    if (direct.reversed) return b(direct.vector, {operands[1], operands[0]});
    if (direct.vector != absent) return b(direct.vector, operands);

    constexpr float turns_per_radian = 0.159154937F;
    const Operand &x = operands.front(), &y = operands.back();
    switch (op) {
    case I::fneg: return b(v_mul_f32, {real(1), negated(x)});
    case I::fabs: return b(v_mul_f32, {real(1), absolute(x)});
    case I::fsat: {
        Instr& product = emit(v_mul_f32, {real(1), x});
        product.set(field::clamp, 1);
        return product.defs[0].value();
    }
    case I::fsub: return b(v_add_f32, {x, negated(y)});
    // v_mad_f32 rounds the product too, and is twice as fast as v_fma_f32.
    case I::ffma: return b(exact ? v_fma_f32 : v_mad_f32, operands);
    case I::flesser: return select_word(b, b(v_cmp_lt_f32, {x, y}), x, y);
    case I::fgreater: return select_word(b, b(v_cmp_gt_f32, {x, y}), x, y);
    case I::fsign: return sign_of(b, x);
    case I::fsin: return b(v_sin_f32, {b(v_mul_f32, {real(turns_per_radian), x})});
    case I::fcos: return b(v_cos_f32, {b(v_mul_f32, {real(turns_per_radian), x})});
    case I::f2i_round: return b(v_cvt_i32_f32, {b(v_rndne_f32, {x})});
    case I::iabs: return b(v_max_i32, {x, b(v_sub_u32, {constant(0), x})});
    case I::bit_count: return b(v_bcnt_u32_b32, {x, constant(0)});
    case I::ufind_msb:
    case I::ifind_msb: return find_highest(b, x, op == I::ifind_msb);
    case I::ubit_extract:
    case I::ibit_extract: return extract_bits(b, op == I::ibit_extract, x, operands[1], operands[2]);
    case I::bit_insert: return insert_bits(b, x, operands[1], operands[2], operands[3]);
    case I::select: return select_word(b, x, operands[1], operands[2]);
    default: return constant(0);  // the rest are for the kernels of the CPU driver, and no shader has them
    }
}

Operand Builder::multiply_add(const Operand& a, uint32_t factor, const Operand& addend) {
    const Operand product = std::has_single_bit(factor) ? alu(I::ishl, {a, constant(std::countr_zero(factor))})
                                                        : alu(I::imul, {a, constant(factor)});
    return is_constant(addend, 0) ? product : alu(I::iadd, {product, addend});
}

// A quad's lanes are top left, top right, bottom left and bottom right.
Value Builder::derivative(const Operand& word, bool vertical) {
    using amd::dpp::quad_perm;
    const Operand source = to_vector(word);
    const auto from = [&](uint16_t lanes) {
        Instr& instr = emit(v_mov_b32, {source});
        instr.set(field::dpp, 1);
        instr.set(field::quad_perm, lanes);
        return instr.defs[0].value();
    };
    const Value before = from(vertical ? quad_perm(0, 1, 0, 1) : quad_perm(0, 0, 2, 2));
    const Value after = from(vertical ? quad_perm(2, 3, 2, 3) : quad_perm(1, 1, 3, 3));
    return (*this)(v_add_f32, {after, negated(before)});
}

Value Builder::lane_index() {
    Builder& b = *this;
    return b(v_mbcnt_hi_u32_b32, {constant(~0U), b(v_mbcnt_lo_u32_b32, {constant(~0U), constant(0)})});
}

}  // namespace tepui::aco
