// The rules for the scalar unit, which also works on masks.
#include <bit>
#include <optional>

#include "compiler/aco/optimize/labels.h"

namespace tepui::aco {
namespace {

using enum Op;

bool leaves_scc_unused(const Labels& labels, const Instr& instr) { return labels.is_unused(instr.defs.back()); }

// Which bit, of a word that has exactly one.
std::optional<Operand> single_bit(const Labels& labels, const Operand& word) {
    if (word.is_constant() && std::has_single_bit(word.id)) return constant(std::countr_zero(word.id));
    const Instr* shift = labels.producer(word, s_lshl_b32);
    if (shift != nullptr && is_constant(shift->operands[0], 1)) return shift->operands[1];
    return std::nullopt;
}

//     s_abs_i32 (s_sub_u32 %a, %b)     =>     s_absdiff_i32 %a, %b
bool absolute_difference(Labels& labels, Instr& instr) {
    if (const Instr* difference = labels.sole_producer(instr.operands[0], s_sub_u32)) {
        labels.replace(instr, s_absdiff_i32, difference->operands);
        return true;
    }
    const Instr* sum = labels.sole_producer(instr.operands[0], s_add_u32);
    return sum != nullptr && either_way(*sum, [&](const Operand& word, const Operand& addend) {
               if (addend.is_constant()) labels.replace(instr, s_absdiff_i32, {word, constant(0 - addend.id)});
               return addend.is_constant();
           });
}

//     s_cmp_lg_u32 (s_and_b32 %a, (s_lshl_b32 1, %b)), 0     =>     s_bitcmp1_b32 %a, %b
//     s_cmp_eq_u32 (s_and_b32 (s_lshr_b32 %a, %b), 1), 0     =>     s_bitcmp0_b32 %a, %b
bool test_bit(Labels& labels, Instr& instr) {
    return either_way(instr, [&](const Operand& masked, const Operand& expected) {
        const Instr* conjunction = labels.producer(masked, s_and_b32);
        return conjunction != nullptr && either_way(*conjunction, [&](Operand word, const Operand& mask) {
                   std::optional<Operand> bit = single_bit(labels, mask);
                   const bool expects_one = expected.tag == mask.tag && expected.id == mask.id;
                   if (!bit || (!expects_one && !is_constant(expected, 0))) return false;
                   const Instr* shift = labels.producer(word, s_lshr_b32);
                   if (shift == nullptr) shift = labels.producer(word, s_ashr_i32);
                   if (shift != nullptr && is_constant(mask, 1)) word = shift->operands[0], bit = shift->operands[1];
                   labels.replace(instr, (op_of(instr) == s_cmp_eq_u32) == expects_one ? s_bitcmp1_b32 : s_bitcmp0_b32,
                                  {word, *bit});
                   return true;
               });
    });
}

//     s_or_b32 %a, (s_lshl_b32 1, %b)     =>     s_bitset1_b32 %b, %a
//     s_and_b32 %a, 0xfffffeff            =>     s_bitset0_b32 8, %a
//
// It works in place, so it has to save more than the copy that it may cost: the shift, or a literal.
bool update_bit(Labels& labels, Instr& instr) {
    const Op op = op_of(instr);
    const auto update = [&](const Operand& word, const Operand& given) {
        if (op == s_and_b32 && !given.is_constant()) return false;
        const std::optional<Operand> bit = single_bit(labels, op == s_and_b32 ? constant(~given.id) : given);
        const bool saves = given.is_constant()
                               ? is_literal(op, 1, given) && word.is_value() && labels[word.id].uses == 1
                               : labels.sole_producer(given) != nullptr;
        if (!bit || !saves) return false;
        labels.replace(instr, op == s_or_b32 ? s_bitset1_b32 : s_bitset0_b32, {*bit, word});
        instr.defs = instr.defs.first(1);
        instr.defs[0].tied = 1;
        return true;
    };
    if (!leaves_scc_unused(labels, instr)) return false;
    return op == s_andn2_b32 ? update(instr.operands[0], instr.operands[1]) : either_way(instr, update);
}

//     s_and_b64 %a, (s_not_b64 %b)     =>     s_andn2_b64 %a, %b
bool fold_not(Labels& labels, Instr& instr, Op inversion, Op result) {
    return either_way(instr, [&](const Operand& plain, const Operand& inverted) {
        const Instr* inner = labels.producer(inverted, inversion);
        if (inner != nullptr) labels.replace(instr, result, {plain, inner->operands[0]});
        return inner != nullptr;
    });
}

//     s_not_b64 (v_cmp_lt_f32 %a, %b)     =>     v_cmp_nlt_f32 %a, %b
bool invert_comparison(Labels& labels, Instr& instr) {
    const Instr* compare = labels.sole_producer(instr.operands[0]);
    if (compare == nullptr || !is_valu(op_of(*compare)) || !leaves_scc_unused(labels, instr)) return false;
    const std::optional<amd::Opcode> opposite = amd::inverted(to_amd(op_of(*compare)));
    if (opposite) labels.replace(instr, from_amd(*opposite), compare->operands);
    return opposite.has_value();
}

//     s_add_u32 (s_lshl_b32 %a, 2), %b     =>     s_lshl2_add_u32 %a, %b
bool shift_and_add(Labels& labels, Instr& instr) {
    constexpr Op by_shift[] = {s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32, s_lshl4_add_u32};
    return leaves_scc_unused(labels, instr) && either_way(instr, [&](const Operand& shifted, const Operand& addend) {
               const Instr* shift = labels.sole_producer(shifted, s_lshl_b32);
               if (shift == nullptr || !shift->operands[1].is_constant() ||
                   shift->operands[1].id - 1 >= std::size(by_shift))
                   return false;
               labels.replace(instr, by_shift[shift->operands[1].id - 1], {shift->operands[0], addend});
               return true;
           });
}

}  // namespace

bool combine_scalars(Labels& labels, Instr& instr) {
    switch (op_of(instr)) {
    case s_abs_i32: return absolute_difference(labels, instr);
    case s_cmp_eq_u32:
    case s_cmp_lg_u32: return test_bit(labels, instr);
    case s_and_b32: return fold_not(labels, instr, s_not_b32, s_andn2_b32) || update_bit(labels, instr);
    case s_or_b32: return update_bit(labels, instr) || fold_not(labels, instr, s_not_b32, s_orn2_b32);
    case s_andn2_b32: return update_bit(labels, instr);
    case s_and_b64: return fold_not(labels, instr, s_not_b64, s_andn2_b64);
    case s_or_b64: return fold_not(labels, instr, s_not_b64, s_orn2_b64);
    case s_not_b64: return invert_comparison(labels, instr);
    case s_add_u32: return shift_and_add(labels, instr);
    default: return false;
    }
}

}  // namespace tepui::aco
