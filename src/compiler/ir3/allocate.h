// Chooses how many registers a shader gets, and takes it through the shared schedulers, spiller and allocator.
#pragma once

#include "compiler/ir3/compilation.h"
#include "util/result.h"

namespace tepui::ir3 {

// Leaves a program without phis whose only copies are `move` and `swap`, and fills in the Binary's registers, wave size
// and private memory. Returns the register that is kept for the address of spills, if there are any.
Result<Reg> allocate(Compilation& compilation, const Options& options, bool checks);

}  // namespace tepui::ir3
