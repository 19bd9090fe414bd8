#include "compiler/aco/select/prepare.h"

#include "compiler/aco/select/builder.h"
#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/gpu.h"
#include "compiler/passes/passes.h"

namespace tepui::aco {
namespace {

using I = ir::Op;
using ir::UInt;

// A geometry shader's outputs become variables, which each emit stores. It drops the vertices that it has no room for.
ir::Function store_outputs_at_emit(const ir::Shader& shader, const Slots& wanted) {
    ir::Function function;
    ir::Builder b(function);
    ir::Rewriter rewriter(shader.function, b);
    const Slots stored = wanted & passes::gather_usage(shader.function).outputs;
    const ir::Variable<UInt> count(UInt(b, 0U));
    std::vector<std::optional<ir::Variable<UInt>>> outputs(stored.size());
    for (size_t slot = 0; slot < stored.size(); ++slot) {
        if (stored[slot]) outputs[slot].emplace(UInt(b, 0U));
    }
    while (const ir::Instr* instr = rewriter.next()) {
        if (instr->op == I::store_output) {
            if (stored[instr->immediate]) outputs[instr->immediate]->set(UInt(b, rewriter.operands()[0]));
            rewriter.replace();
        } else if (instr->op == I::emit_vertex) {
            const UInt number = count.get();
            when(number < shader.max_vertices, [&] {
                b.emit(I::store_output, {number}, vertex_number_slot);
                for (size_t slot = 0; slot < stored.size(); ++slot) {
                    if (stored[slot]) b.emit(I::store_output, {outputs[slot]->get()}, slot);
                }
                b.emit(I::emit_vertex);
            });
            count.set(number + 1U);
            rewriter.replace();
        }
    }
    return function;
}

}  // namespace

ir::Function prepare(const ir::Shader& shader, const Slots& wanted) {
    const bool emits = shader.stage == ir::Stage::geometry;
    ir::Function function;
    if (emits) {
        function = store_outputs_at_emit(shader, wanted);
        passes::optimize(function);
    }
    function = passes::drop_outputs_and_guard_locals(emits ? function : shader.function, wanted);
    if (shader.stage == ir::Stage::compute) passes::fold_bounds(function, shader.workgroup_size);
    passes::lower_for_gpu(function, native_ops());
    return function;
}

}  // namespace tepui::aco
