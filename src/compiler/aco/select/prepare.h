// What is done on SSA before selection.
#pragma once

#include "compiler/ir/program.h"
#include "compiler/passes/gpu.h"

namespace tepui::aco {

using passes::Slots;
using passes::vertex_number_slot;

// Drops the outputs that are not `wanted`, leaves only locals of words that are never indexed past their end, and
// expands what GFX9 has no instruction for.
ir::Function prepare(const ir::Shader& shader, const Slots& wanted);

}  // namespace tepui::aco
