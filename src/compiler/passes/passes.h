// The passes that front ends and drivers call. README.md says what each does, and why in this order.
#pragma once

#include <bitset>

#include "compiler/ir/program.h"

namespace tepui::passes {

// Everything that is good for every back end, until little changes: locals to SSA, simplification, unrolling,
// small branches to selects, dead code. It takes time linear in the function's size.
void optimize(ir::Function& function);

// Expands every compound ALU opcode.
void lower_alu(ir::Function& function);

// Makes a * b + c one ffma, where neither is exact.
void fuse_multiply_add(ir::Function& function);

// For whom a value is the same, among the lanes that are active where it is defined.
enum class Divergence : uint8_t { uniform, block, lane };

// By value. A kernel's `block` values are the same in the 16 lanes of an item; a shader has none.
std::vector<Divergence> analyze_divergence(const ir::Function& function);

// What a function's instructions touch. The masks have a bit for each entry of a table, or each SystemValue.
struct Usage {
    std::bitset<ir::slot::count> inputs, outputs;
    uint32_t system_values = 0;
    uint32_t textures = 0, images = 0, uniform_buffers = 0, storage_buffers = 0;
    bool discards = false;
    bool writes_memory = false;  // storage buffers or images
    bool has_barrier = false;
    bool has_loop = false;

    bool reads(ir::SystemValue value) const { return (system_values >> static_cast<unsigned>(value) & 1) != 0; }
};

Usage gather_usage(const ir::Function& function);

// Whether a fragment shader itself asks to run for each sample.
bool runs_per_sample(const ir::Shader& shader, const Usage& usage);

}  // namespace tepui::passes
