// The form in which both CPU back ends take a kernel. All that could make them differ is decided here, once.
#pragma once

#include "compiler/passes/passes.h"

namespace tepui::passes {

constexpr uint32_t block_lanes = 16;
constexpr uint32_t block_bytes = 4 * block_lanes;

// Optimises a kernel and leaves it without compound opcodes, locals, or control flow that parts a block's lanes.
// Returns the bytes of `scratch` that an item needs.
uint32_t lower_kernel(ir::Function& function);

// For a fragment shader, before it becomes part of a kernel.
void delay_inputs(ir::Function& function);

// Moves locals to `scratch`, and returns its size.
uint32_t lower_locals(ir::Function& function);

// Drops the minima and maxima of floats that can have no effect. It follows lower_alu.
void fold_clamps(ir::Function& function);

// Turns control flow that parts a block's lanes into masks. No pass may follow: `only_lanes` must keep its place.
void predicate(ir::Function& function);

// Whether the results are words at a fixed offset from their base, which cost less to load at each use than to keep.
bool is_reloaded(const ir::Function& function, const ir::Instr& instr);

// When a kernel's instruction has to run.
enum class Placement : uint8_t {
    never,  // nothing needs it
    once,   // before the items: it is pure and uniform, and so is all that it depends on
    each_item,
};

// By instruction.
std::vector<Placement> place_instructions(const ir::Function& function, std::span<const Divergence> divergence);

}  // namespace tepui::passes
