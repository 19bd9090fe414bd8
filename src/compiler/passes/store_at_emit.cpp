// A geometry shader's outputs become variables, which each emit stores.
#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/gpu.h"
#include "compiler/passes/passes.h"

namespace tepui::passes {

using namespace ir;

Function store_outputs_at_emit(const Shader& shader, const Slots& wanted) {
    Function function;
    Builder b(function);
    Rewriter rewriter(shader.function, b);
    const Slots stored = wanted & gather_usage(shader.function).outputs;
    const Variable<UInt> count(UInt(b, 0U));
    std::vector<std::optional<Variable<UInt>>> outputs(stored.size());
    for (size_t slot = 0; slot < stored.size(); ++slot) {
        if (stored[slot]) outputs[slot].emplace(UInt(b, 0U));
    }
    while (const Instr* instr = rewriter.next()) {
        if (instr->op == Op::store_output) {
            if (stored[instr->immediate]) outputs[instr->immediate]->set(UInt(b, rewriter.operands()[0]));
            rewriter.replace();
        } else if (instr->op == Op::emit_vertex) {
            const UInt number = count.get();
            when(number < shader.max_vertices, [&] {
                b.emit(Op::store_output, {number}, vertex_number_slot);
                for (size_t slot = 0; slot < stored.size(); ++slot) {
                    if (stored[slot]) b.emit(Op::store_output, {outputs[slot]->get()}, slot);
                }
                b.emit(Op::emit_vertex);
            });
            count.set(number + 1U);
            rewriter.replace();
        }
    }
    optimize(function);
    return function;
}

}  // namespace tepui::passes
