// Three sweeps. The first labels values, and lets each instruction look through changes of sign, shifts and masks, and
// constant addends. The second combines pairs of instructions. SDWA and DPP come last, as they rule the rest out.
#include "compiler/aco/optimize/labels.h"
#include "compiler/machine/passes.h"

namespace tepui::aco {

void optimize(Program& program) {
    Labels labels(program);
    labels.sweep([&](Instr& instr) {
        fold_input_modifiers(labels, instr);
        fold_address_offset(labels, instr);
        find_bit_field(labels, instr);
        narrow_multiply(labels, instr);
        label_bits(labels, instr);
        for (const Operand& term : instr.operands.first(op_of(instr) == Op::v_add_f32 ? 2 : 0)) {
            if (term.is_value()) ++labels[term.id].sums;
        }
    });
    narrow_loads(labels);
    labels.sweep([&](Instr& instr) {
        if (is_salu(op_of(instr))) {
            while (combine_scalars(labels, instr)) {
            }
        } else if (op_of(instr) == Op::p_extract) {
            fold_extract_into_load(labels, instr);
        } else if (is_valu(op_of(instr)) && !fuse_multiply_add(labels, instr) && !pack_halves(labels, instr) &&
                   !fold_boolean_word(labels, instr)) {
            if (!combine_median(labels, instr)) combine_three_operands(labels, instr);
            fold_output_modifier(labels, instr);
        }
    });
    labels.sweep([&](Instr& instr) {
        if (has_short_form(op_of(instr)) && !fold_dpp(labels, instr)) fold_sdwa(labels, instr);
    });
    machine::remove_dead_code(program);
}

}  // namespace tepui::aco
