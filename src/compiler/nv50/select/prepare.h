// What is done on SSA before selection.
#pragma once

#include "compiler/nv50/nv50.h"
#include "compiler/passes/gpu.h"

namespace tepui::nv50 {

// Drops the outputs that are not `wanted`, guards locals and shared memory, and expands what Maxwell has no instruction
// for.
ir::Function prepare(const ir::Shader& shader, const passes::Slots& wanted, const ResourceKey& resources);

}  // namespace tepui::nv50
