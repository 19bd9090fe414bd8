// Chaitin's loop, with Briggs's optimism: build, coalesce, simplify, select, and spill what found no colour.
#include "compiler/machine/graph.h"
#include "compiler/nv50/allocate/steps.h"

namespace tepui::nv50 {
namespace {

void assign(AllocationState& state, const Web& web, const Coloring& coloring) {
    const auto register_of = [&](Value value) {
        const Place& place = web.places[value.id];
        return static_cast<Reg>((coloring.positions[place.node] + place.offset) * state.unit_of(value.type));
    };
    for (const Block& block : state.program.blocks) {
        for (Instr* instr : block.instrs) {
            for (Operand& operand : instr->operands) {
                if (operand.is_value()) operand.reg = register_of(operand.value());
            }
            for (Def& def : instr->defs) {
                if (!def.is_value()) continue;
                def.reg = register_of(def.value());
                int& used = state.result.used[state.program.file_of(def.type)];
                used = std::max(used, def.reg + def.type.bytes);
            }
        }
    }
}

}  // namespace

Definitions find_definitions(const Program& program) {
    Definitions definitions(program.value_count());
    for (const Block& block : program.blocks) {
        for (Instr* instr : block.instrs) {
            for (const Def& def : instr->defs) definitions[def.id] = instr;
        }
    }
    return definitions;
}

Result<Allocation> color_registers(Program& program, const RegisterRules& rules, const Pressure& limit) {
    AllocationState state{program, rules, limit};
    machine::normalize_phis(program);
    insert_constraints(state);
    // A preference is not worth a spill, so the second round only tries again with fewer of them.
    for (bool scarce = false;; scarce = true) {
        Web web = build_intervals(state);
        if (const std::vector<uint32_t> victims = thin_out(state, web); !victims.empty()) {
            spill_values(state, victims);
            continue;
        }
        coalesce(state, web, scarce);
        const Result<Coloring> coloring = color(state, web);
        if (coloring && coloring->victims.empty()) {
            assign(state, web, *coloring);
            return state.result;
        }
        if (!scarce) continue;
        if (!coloring) return coloring.error();
        spill_values(state, coloring->victims);
    }
}

}  // namespace tepui::nv50
