// What is done on SSA before selection.
#pragma once

#include "compiler/ir/program.h"
#include "compiler/passes/gpu.h"

namespace tepui::aco {

using passes::Slots;

// A geometry shader stores this, then each of its outputs, just before it emits a vertex.
constexpr uint32_t vertex_number_slot = ir::slot::count;

// Drops the outputs that are not `wanted`, leaves only locals of words that are never indexed past their end, and
// expands what GFX9 has no instruction for.
ir::Function prepare(const ir::Shader& shader, const Slots& wanted);

}  // namespace tepui::aco
