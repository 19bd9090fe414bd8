// The rules for floats. With denormals flushed, v_mad_f32 gives the same bits as a product and a sum, so even exact
// instructions fuse.
#include "compiler/aco/optimize/labels.h"

namespace tepui::aco {
namespace {

using enum Op;

// Applies the neg and abs of `outer` to an operand.
Operand with_signs_of(const Operand& outer, Operand operand) {
    if (outer.get(modifier::abs) != 0) operand = absolute(operand);
    return outer.get(modifier::neg) != 0 ? negated(operand) : operand;
}

bool is_plain_constant(const Operand& operand, float number) {
    return is_constant(operand, real(number).id) && operand.modifiers == 0;
}

bool takes_signs(const Instr& instr, size_t index) {
    return op_of(instr) == v_cndmask_b32 ? index < 2 : amd::is_float(row_of(op_of(instr)).src[index]);
}

}  // namespace

//     %1 = v_mul_f32 1.0, %0{neg}
//     %3 = v_max_f32 %1, %2            =>     %3 = v_max_f32 %0{neg}, %2
bool fold_input_modifiers(Labels& labels, Instr& instr) {
    if (!is_valu(op_of(instr))) return false;
    bool changed = false;
    for (size_t i = 0; i < instr.operands.size(); ++i) {
        const Instr* move = labels.producer(instr.operands[i], v_mul_f32);
        if (move == nullptr || !is_plain_constant(move->operands[0], 1) || has_output_modifiers(*move) ||
            !takes_signs(instr, i))
            continue;
        labels.set_operand(instr, i, with_signs_of(instr.operands[i], move->operands[1]));
        changed = true;
    }
    return changed;
}

//     %2 = v_add_f32 %0, %1
//     %3 = v_mul_f32 2.0, %2 [clamp]     =>     %3 = v_add_f32 %0, %1 [clamp, omod:1]
//
// A scaled result loses the sign of zero, so that is not for exact instructions. A negated product needs no modifier.
bool fold_output_modifier(Labels& labels, Instr& instr) {
    if (op_of(instr) != v_mul_f32 || instr.get(field::omod) != 0) return false;
    return either_way(instr, [&](const Operand& factor, const Operand& result) {
        constexpr float scales[] = {1, 2, 4, 0.5F};  // by omod
        const auto omod = static_cast<uint32_t>(
            std::ranges::find_if(scales, [&](float scale) { return is_plain_constant(factor, scale); }) - scales);
        const Instr* inner = omod < std::size(scales) ? labels.sole_producer(result) : nullptr;
        if (inner == nullptr || !is_valu(op_of(*inner))) return false;
        const amd::OpcodeInfo& row = row_of(op_of(*inner));
        if (row.dst[0] != amd::Type::f32 || row.encoding == amd::Encoding::vintrp) return false;
        if (omod != 0 && (has_output_modifiers(*inner) || instr.get(field::exact) != 0)) return false;

        std::vector<Operand> operands(inner->operands.begin(), inner->operands.end());
        if (result.modifiers != 0) {
            if (op_of(*inner) != v_mul_f32 || result.get(modifier::abs) != 0 || inner->get(field::clamp) != 0)
                return false;
            operands[1] = negated(operands[1]);
        }
        instr.set(field::omod, omod | inner->get(field::omod));
        instr.set(field::clamp, instr.get(field::clamp) | inner->get(field::clamp));
        labels.replace(instr, op_of(*inner), operands);
        return true;
    });
}

//     %3 = v_mul_f32 %0, %1
//     %4 = v_add_f32 %3{neg}, %2     =>     %4 = v_mad_f32 %0{neg}, %1, %2
//
// A product with several users fuses if all are sums, since it then goes.
bool fuse_multiply_add(Labels& labels, Instr& instr) {
    if (op_of(instr) != v_add_f32) return false;
    const auto fuse = [&](size_t side, bool only_if_sole) {
        const Operand term = instr.operands[side], addend = instr.operands[1 - side];
        const Instr* product = labels.producer(term, v_mul_f32);
        if (product == nullptr || !labels.is_in_this_block(term) || has_output_modifiers(*product)) return false;
        const Label& label = labels[term.id];
        if (only_if_sole ? label.uses != 1 : label.sums < label.uses) return false;
        const Operand first = with_signs_of(term, product->operands[0]);
        const Operand second = term.get(modifier::abs) != 0 ? absolute(product->operands[1]) : product->operands[1];
        if (!labels.combine(instr, *product, v_mad_f32, {first, second, addend})) return false;
        --labels[term.id].sums;
        if (addend.is_value() && labels[addend.id].sums != 0) --labels[addend.id].sums;
        return true;
    };
    // In a chain of sums the second term is the new one.
    return fuse(1, true) || fuse(0, true) || fuse(1, false) || fuse(0, false);
}

//     %1 = v_mov_b32 %0 [dpp, quad_perm:245]
//     %3 = v_add_f32 %1, %2{neg}                 =>     %3 = v_add_f32 %0, %2{neg} [dpp, quad_perm:245]
bool fold_dpp(Labels& labels, Instr& instr) {
    const Op op = op_of(instr);
    if (instr.get(field::dpp) != 0 || has_output_modifiers(instr) || !amd::has_form(to_amd(op), amd::Form::dpp) ||
        instr.defs.size() != 1 || instr.defs[0].type != v1 || !std::ranges::all_of(instr.operands, is_vector)) {
        return false;
    }
    const size_t choices = row_of(op).has(amd::property::commutes) ? 2 : 1;
    for (size_t i = 0; i < choices; ++i) {
        const Label& label = labels[instr.operands[i].id];
        const Instr& move = *label.definition;
        if (op_of(move) != v_mov_b32 || move.get(field::dpp) == 0 || label.uses != 1 ||
            label.stretch != labels[instr.defs[0].id].stretch) {
            continue;
        }
        std::swap(instr.operands[0], instr.operands[i]);
        instr.set(field::dpp, 1);
        instr.set(field::quad_perm, move.get(field::quad_perm));
        labels.set_operand(instr, 0, with_signs_of(instr.operands[0], move.operands[0]));
        return true;
    }
    return false;
}

}  // namespace tepui::aco
