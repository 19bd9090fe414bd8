// Ends endless shaders.
#pragma once

#include "compiler/ir/function.h"

namespace tepui::cpu {

// The instructions that one invocation may run in a loop and those inside it: millions of iterations of a short one.
constexpr int32_t loop_budget = 1 << 29;

// Makes every loop spend from the budget. When that runs out all loops end, and a uint32_t flag becomes 1; while it is
// set, later invocations have no budget. The kernel's arguments hold the flag's address at `flag_pointer_offset`.
// The function is an optimised shader on its way into a kernel, or a kernel.
void limit_loops(ir::Function& function, int32_t flag_pointer_offset, int32_t budget = loop_budget);

}  // namespace tepui::cpu
