// Marks from the instructions that have an effect, so that phis which only feed each other go too.
#include "compiler/machine/passes.h"

namespace tepui::machine {

namespace {

bool has_effect(const Program& program, const Instr& instr) {
    if (instr.writes != 0 || program.has(instr, property::side_effects | property::terminator | property::fence))
        return true;
    return std::any_of(instr.defs.begin(), instr.defs.end(), [](const Def& def) { return !def.is_value(); });
}

}  // namespace

std::vector<uint32_t> count_uses(const Program& program) {
    std::vector<uint32_t> uses(program.value_count());
    for (const Block& block : program.blocks) {
        for (const Instr* instr : block.instrs) {
            for (const Operand& operand : instr->operands) {
                if (operand.is_value()) ++uses[operand.id];
            }
        }
    }
    return uses;
}

void remove_dead_code(Program& program) {
    std::vector<Instr*> definition(program.value_count()), pending;
    for (const Block& block : program.blocks) {
        for (Instr* instr : block.instrs) {
            for (const Def& def : instr->defs) definition[def.id] = instr;
            instr->mark = has_effect(program, *instr);
            if (instr->mark != 0) pending.push_back(instr);
        }
    }
    while (!pending.empty()) {
        const Instr* instr = pending.back();
        pending.pop_back();
        for (const Operand& operand : instr->operands) {
            Instr* source = operand.is_value() ? definition[operand.id] : nullptr;
            if (source != nullptr && std::exchange(source->mark, 1) == 0) pending.push_back(source);
        }
    }
    for (Block& block : program.blocks)
        std::erase_if(block.instrs, [](const Instr* instr) { return instr->mark == 0; });
}

}  // namespace tepui::machine
