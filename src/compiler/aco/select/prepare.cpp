#include "compiler/aco/select/prepare.h"

#include "compiler/aco/select/builder.h"
#include "compiler/passes/gpu.h"

namespace tepui::aco {
ir::Function prepare(const ir::Shader& shader, const Slots& wanted) {
    const bool emits = shader.stage == ir::Stage::geometry;
    ir::Function function;
    if (emits) function = passes::store_outputs_at_emit(shader, wanted);
    function = passes::drop_outputs_and_guard_locals(emits ? function : shader.function, wanted);
    if (shader.stage == ir::Stage::compute) passes::fold_bounds(function, shader.workgroup_size);
    passes::lower_for_gpu(function, native_ops());
    return function;
}

}  // namespace tepui::aco
