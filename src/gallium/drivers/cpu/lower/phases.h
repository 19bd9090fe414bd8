// Makes a compute shader resumable, so that the blocks of a workgroup can wait for each other at its barriers.
#pragma once

#include "compiler/ir/function.h"

namespace tepui::cpu {

// A block's state is an array of 16-word rows, one word a lane. It starts as zeros. The first row says where each lane
// goes on, and holds this once the lane has finished.
constexpr uint32_t finished = ~0U;

// Removes the barriers: each run of the function now ends at the next one. The function's item holds the address of its
// state at `state_pointer_offset`. Returns the state's size in bytes.
size_t split_at_barriers(ir::Function& function, int32_t state_pointer_offset);

}  // namespace tepui::cpu
