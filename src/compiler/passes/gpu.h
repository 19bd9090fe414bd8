// What every GPU back end needs done on SSA. It runs on an optimised function, in the place of lower_alu.
#pragma once

#include <bitset>
#include <span>

#include "compiler/ir/program.h"

namespace tepui::passes {

using Slots = std::bitset<ir::slot::count>;

// Four bits for each four slots.
inline std::array<uint8_t, ir::slot::count / 4> masks_of(const Slots& slots) {
    std::array<uint8_t, ir::slot::count / 4> masks{};
    for (uint32_t i = 0; i < ir::slot::count; ++i) masks[i / 4] |= slots[i] << i % 4;
    return masks;
}

// Makes a geometry shader store the number of each vertex in this slot, and then all its `wanted` outputs, just before
// it emits the vertex. Those past Shader::max_vertices are dropped.
constexpr uint32_t vertex_number_slot = ir::slot::count;
ir::Function store_outputs_at_emit(const ir::Shader& shader, const Slots& wanted);

// Drops the outputs that are not `wanted`, and leaves only locals of words that are written before they are read and
// never indexed past their end.
ir::Function drop_outputs_and_guard_locals(const ir::Function& source, const Slots& wanted);

// Drops the unsigned comparisons and minima that the size of a workgroup, masks and shifts make needless.
void fold_bounds(ir::Function& function, std::span<const uint32_t, 3> workgroup_size);

// In the place of fold_bounds, where the hardware does not check: an access beyond the shader's shared memory gives
// zero and writes nothing.
void guard_shared_memory(ir::Function& function, const ir::Shader& compute);

// How many of a word's lowest bits are sure to be zero.
unsigned known_low_zeros(const ir::Function& function, ir::Value value);

// A GPU is taken to have frcp, frsq, fexp2, flog2, fsin, fcos, fmin, fmax, fsat and f2u, and the opcodes that are not
// compound. But these are expanded unless `native` lists them:
//
//     fdiv                        a product with frcp
//     fpow                        products for a small whole exponent; else fexp2 and flog2, which make 0^0 NaN
//     udiv, umod, idiv, irem      through frcp, or by umul_high and imul_high if the divisor is constant
//     umul_high                   four products of 16 bits
//     any other compound opcode   as lower_alu does
//
// flesser and fgreater become fmin and fmax, unless they are exact. Dividing an integer by zero gives any number.
// Sums of products that are not exact are regrouped into multiply-adds. With `free_uniforms`, a multiply-add
// can read two uniforms, and what is computed from uniforms alone costs nothing.
void lower_for_gpu(ir::Function& function, std::span<const ir::Op> native, bool free_uniforms = false);

// Turns into selects the branches that optimize() kept for their transcendentals, which are one instruction here.
void flatten_ifs_for_gpu(ir::Function& function);

}  // namespace tepui::passes
