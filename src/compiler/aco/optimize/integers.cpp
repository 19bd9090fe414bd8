// The rules for integers in the vector unit, and for the minima and maxima of floats, which work alike.
#include <bit>

#include "compiler/aco/optimize/labels.h"

namespace tepui::aco {
namespace {

using enum Op;

struct ThreeOperands {
    Op outer, inner, result;
};

// The result takes the inner operands, then the outer one. A shift's come the other way round.
constexpr ThreeOperands three_operand_forms[] = {
    {v_add_u32, v_mul_u32_u24, v_mad_u32_u24},  {v_add_u32, v_lshlrev_b32, v_lshl_add_u32},
    {v_add_u32, v_add_u32, v_add3_u32},         {v_add_u32, v_xor_b32, v_xad_u32},
    {v_lshlrev_b32, v_add_u32, v_add_lshl_u32}, {v_or_b32, v_lshlrev_b32, v_lshl_or_b32},
    {v_or_b32, v_and_b32, v_and_or_b32},        {v_or_b32, v_or_b32, v_or3_b32},
    {v_min_f32, v_min_f32, v_min3_f32},         {v_max_f32, v_max_f32, v_max3_f32},
    {v_min_i32, v_min_i32, v_min3_i32},         {v_max_i32, v_max_i32, v_max3_i32},
    {v_min_u32, v_min_u32, v_min3_u32},         {v_max_u32, v_max_u32, v_max3_u32},
};

struct Median {
    Op min, max, median;
    bool (*in_order)(uint32_t low, uint32_t high);
};

template <class T>
bool in_order_as(uint32_t low, uint32_t high) {
    return std::bit_cast<T>(low) <= std::bit_cast<T>(high);
}

constexpr Median medians[] = {
    {v_min_f32, v_max_f32, v_med3_f32, in_order_as<float>},
    {v_min_i32, v_max_i32, v_med3_i32, in_order_as<int32_t>},
    {v_min_u32, v_max_u32, v_med3_u32, in_order_as<uint32_t>},
};

unsigned bits_of_result(const Labels& labels, const Instr& instr) {
    const auto of = [&](size_t i) { return labels.bits_of(instr.operands[i]); };
    const auto shift = [&](size_t i, unsigned otherwise) {
        return instr.operands[i].is_constant() ? instr.operands[i].id % 32 : otherwise;
    };
    switch (op_of(instr)) {
    case v_and_b32:
    case s_and_b32:
    case v_min_u32:
    case s_min_u32: return std::min(of(0), of(1));
    case v_or_b32:
    case v_xor_b32:
    case v_cndmask_b32:
        return instr.operands[0].modifiers + instr.operands[1].modifiers != 0 ? 32 : std::max(of(0), of(1));
    case v_add_u32:
    case s_add_u32: return std::max(of(0), of(1)) + 1;
    case v_mul_u32_u24:
    case s_mul_i32: return of(0) + of(1);
    case v_lshlrev_b32: return of(1) + shift(0, 32);
    case s_lshl_b32: return of(0) + shift(1, 32);
    case v_lshrrev_b32: return of(1) - std::min(of(1), shift(0, 0));
    case v_bfe_u32: return shift(2, 32);
    case p_extract: return Extract::of(instr).is_signed ? 32 : Extract::of(instr).bits;
    case v_mbcnt_hi_u32_b32: return 6;
    default: return 32;
    }
}

// The mask, if the operand is 1 in its lanes and otherwise 0.
const Operand* mask_of_bit(const Labels& labels, const Operand& operand) {
    const Instr* choice = labels.sole_producer(operand, v_cndmask_b32);
    const bool is_bit = choice != nullptr && is_constant(choice->operands[0], 0) && is_constant(choice->operands[1], 1);
    return is_bit ? &choice->operands[2] : nullptr;
}

}  // namespace

void label_bits(Labels& labels, const Instr& instr) {
    if (!instr.defs.empty())
        labels[instr.defs[0].id].bits = static_cast<uint8_t>(std::min(bits_of_result(labels, instr), 32U));
}

// The full product takes four times as long.
bool narrow_multiply(Labels& labels, Instr& instr) {
    if (op_of(instr) != v_mul_lo_u32 ||
        std::max(labels.bits_of(instr.operands[0]), labels.bits_of(instr.operands[1])) > 24)
        return false;
    set_op(instr, v_mul_u32_u24);
    return true;
}

// A boolean that was made a word goes back to being a mask:
//
//     v_and_b32 %a, (v_subbrev_co_u32 0, 0, %mask)     =>     v_cndmask_b32 0, %a, %mask
//     v_add_u32 %a, (v_cndmask_b32 0, 1, %mask)        =>     v_addc_co_u32 0, %a, %mask
//     v_sub_u32 %a, (v_cndmask_b32 0, 1, %mask)        =>     v_subbrev_co_u32 0, %a, %mask
bool fold_boolean_word(Labels& labels, Instr& instr) {
    const auto carry = [&](Op op, const Operand& word, const Operand& bit) {
        const Operand* mask = mask_of_bit(labels, bit);
        return mask != nullptr && labels.combine(instr, *labels.producer(bit), op, {constant(0), word, *mask});
    };
    switch (op_of(instr)) {
    case v_and_b32:
        return either_way(instr, [&](const Operand& word, const Operand& ones) {
            const Instr* borrow = labels.producer(ones, v_subbrev_co_u32);
            return borrow != nullptr && is_constant(borrow->operands[0], 0) && is_constant(borrow->operands[1], 0) &&
                   labels.combine(instr, *borrow, v_cndmask_b32, {constant(0), word, borrow->operands[2]});
        });
    case v_add_u32:
        return either_way(instr,
                          [&](const Operand& word, const Operand& bit) { return carry(v_addc_co_u32, word, bit); });
    case v_sub_u32: return carry(v_subbrev_co_u32, instr.operands[0], instr.operands[1]);
    default: return false;
    }
}

// min(max(a, low), high) is the median of the three, if low <= high. So is max(min(a, high), low), but for NaN.
bool combine_median(Labels& labels, Instr& instr) {
    const Op op = op_of(instr);
    const Median* row = std::ranges::find_if(medians, [&](const Median& m) { return m.min == op || m.max == op; });
    if (row == std::end(medians) || (op == v_max_f32 && instr.get(field::exact) != 0)) return false;
    const auto is_bound = [](const Operand& operand) { return operand.is_constant() && operand.modifiers == 0; };
    return either_way(instr, [&](const Operand& outer_bound, const Operand& bounded) {
        const Instr* inner = labels.sole_producer(bounded, op == row->min ? row->max : row->min);
        if (inner == nullptr || !is_bound(outer_bound) || bounded.modifiers != 0 || has_output_modifiers(*inner))
            return false;
        return either_way(*inner, [&](const Operand& inner_bound, const Operand& value) {
            const Operand &low = op == row->min ? inner_bound : outer_bound,
                          &high = op == row->min ? outer_bound : inner_bound;
            if (!is_bound(inner_bound) || !row->in_order(low.id, high.id)) return false;
            if (row->median != v_med3_f32 || low.id != 0 || high.id != real(1).id)
                return labels.combine(instr, *inner, row->median, {low, value, high});
            labels.replace(instr, v_mul_f32, {high, value});
            instr.set(field::clamp, 1);
            return true;
        });
    });
}

bool combine_three_operands(Labels& labels, Instr& instr) {
    for (const ThreeOperands& form : three_operand_forms) {
        if (form.outer != op_of(instr)) continue;
        const auto join = [&](const Operand& other, const Operand& result) {
            const Instr* inner = labels.sole_producer(result, form.inner);
            if (inner == nullptr || result.modifiers != 0 || has_output_modifiers(*inner)) return false;
            const size_t first = form.inner == v_lshlrev_b32;
            return labels.combine(instr, *inner, form.result,
                                  {inner->operands[first], inner->operands[1 - first], other});
        };
        if (form.outer == v_lshlrev_b32 ? join(instr.operands[0], instr.operands[1]) : either_way(instr, join))
            return true;
    }
    return false;
}

}  // namespace tepui::aco
