#include "compiler/passes/kernel.h"

#include "compiler/ir/signature.h"

namespace tepui::passes {

using namespace ir;

uint32_t lower_kernel(Function& function) {
    optimize(function);
    const uint32_t scratch_size = lower_locals(function);
    lower_alu(function);
    fold_clamps(function);
    optimize(function);
    predicate(function);
    return scratch_size;
}

bool is_reloaded(const Function& function, const Instr& instr) {
    return instr.op == Op::read && instr.immediate == 4 && constant_value(function, function.operands(instr)[1]);
}

std::vector<Placement> place_instructions(const Function& function, std::span<const Divergence> divergence) {
    std::vector<Placement> placements(function.instrs.size(), Placement::never);
    const auto placement_of = [&](Value value) -> Placement& {
        return placements[function.values[index(value)].instr];
    };

    for (size_t i = function.instrs.size(); i-- > 0;) {
        const Instr& instr = function.instrs[i];
        if (!info(instr.op).is(OpInfo::pure)) placements[i] = Placement::each_item;
        if (placements[i] == Placement::never) continue;
        for (Value operand : function.operands(instr)) placement_of(operand) = Placement::each_item;
    }

    for (size_t i = 0; i < function.instrs.size(); ++i) {
        const Instr& instr = function.instrs[i];
        if (placements[i] == Placement::never || !info(instr.op).is(OpInfo::pure)) continue;
        bool invariant = divergence[instr.first_result] == Divergence::uniform;
        for (Value operand : function.operands(instr)) invariant &= placement_of(operand) == Placement::once;
        if (invariant) placements[i] = Placement::once;
    }
    return placements;
}

}  // namespace tepui::passes
