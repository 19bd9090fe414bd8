// A varying of the program's own is not worth interpolating if it is a constant, or the same as another. The fragment
// shader gets the constant or the other's slot, and the slots that are left close up. Limits were checked before, so
// whether a program links does not depend on this.
#include <map>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/signature.h"
#include "compiler/link/linker.h"
#include "compiler/passes/steps.h"

namespace tepui::link {
namespace {

using ir::Op;

bool is_own(uint64_t slot) { return slot - ir::slot::generic < max_generic_slots; }

struct Fate {
    std::optional<uint64_t> constant;
    uint32_t slot = unassigned;
    bool stored = false;  // by the vertex shader; otherwise another's store serves
};
using Fates = std::array<Fate, ir::slot::count>;

// Returns whether any varying goes.
bool plan(const ir::Program& code, Fates& fates) {
    const ir::Function& vertex = code.shaders[Stage::vertex]->function;
    std::array<ir::Value, ir::slot::count> values;
    values.fill(ir::Value::none);
    for (const ir::Instr& instr : vertex.instrs) {
        if (instr.op == Op::store_output) values[instr.immediate] = vertex.operands(instr)[0];
    }
    for (const ir::FeedbackWord& word : code.feedback) fates[word.slot].stored = true;

    std::map<std::tuple<ir::Value, ir::Interpolation, ir::Sampling>, uint32_t> slots;
    uint32_t next = ir::slot::generic, slot = ir::slot::generic;
    for (; is_own(slot); ++slot) {
        Fate& fate = fates[slot];
        if (values[slot] != ir::Value::none && !fate.stored) {
            if ((fate.constant = ir::constant_value(vertex, values[slot]))) continue;
            const ir::Varying& how = code.shaders[Stage::fragment]->inputs[slot];
            fate.slot = slots.try_emplace({values[slot], how.interpolation, how.sampling}, next).first->second;
            if (fate.slot != next) continue;
        }
        fate = {.slot = next++, .stored = true};
    }
    return next != slot;
}

void follow(ir::Function& function, const Fates& fates, bool as_reader) {
    ir::rewrite(function, [&](ir::Builder& builder, ir::Rewriter& rewriter, const ir::Instr& instr) {
        if (!(as_reader ? reads_input(instr.op) : instr.op == Op::store_output) || !is_own(instr.immediate)) return;
        const Fate& fate = fates[instr.immediate];
        if (!as_reader && !fate.stored) return rewriter.replace();
        if (fate.constant) return rewriter.replace({builder.constant(*fate.constant)});
        rewriter.replace(builder.emit(instr.op, rewriter.operands(), fate.slot, instr.result_count));
    });
    passes::remove_dead_code(function);
}

}  // namespace

void share_varyings(Program& program) {
    ir::Program& code = program.code;
    if (program.separable || !program.has(Stage::vertex) || program.has(Stage::geometry) ||
        !program.has(Stage::fragment))
        return;
    Fates fates;
    if (!plan(code, fates)) return;
    ir::Shader& fragment = *code.shaders[Stage::fragment];
    follow(code.shaders[Stage::vertex]->function, fates, false);
    follow(fragment.function, fates, true);
    for (uint32_t slot = ir::slot::generic; is_own(slot); ++slot) {
        if (fates[slot].stored) fragment.inputs[fates[slot].slot] = fragment.inputs[slot];
    }
    for (ir::FeedbackWord& word : code.feedback) {
        if (is_own(word.slot)) word.slot = static_cast<uint16_t>(fates[word.slot].slot);
    }
}

}  // namespace tepui::link
