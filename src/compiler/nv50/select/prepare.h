// What is done on SSA before selection.
#pragma once

#include "compiler/ir/program.h"
#include "compiler/passes/gpu.h"

namespace tepui::nv50 {

// Drops the outputs that are not `wanted`, guards locals, and expands what Maxwell has no instruction for.
ir::Function prepare(const ir::Shader& shader, const passes::Slots& wanted);

}  // namespace tepui::nv50
