// What is done to a shader on SSA, before instructions are selected.
#pragma once

#include "compiler/ir/program.h"
#include "compiler/passes/gpu.h"

namespace tepui::ir3 {

using passes::Slots;

// An input of a geometry shader and of the vertex shader before it, beyond the attributes.
constexpr uint32_t header_slot = 128;
// A geometry shader's output, in the place of one that is ignored.
constexpr uint32_t vertex_flags_slot = ir::slot::edge_flag;

// Leaves the wanted outputs, and the opcodes that selection knows.
ir::Function prepare(const ir::Shader& shader, const Slots& wanted);

// Both stages as functions of one vertex, which pass their data through load_shared and store_shared.
struct ChainedStages {
    ir::Function vertex, geometry;
    uint32_t vertex_words = 0;
};

ChainedStages prepare_geometry(const ir::Shader& vertex, const ir::Shader& geometry, const Slots& wanted);

}  // namespace tepui::ir3
