#pragma once

#include "compiler/ir/function.h"
#include "compiler/llvm/helper/emitter.h"

namespace tepui::jit {

// Emits the work that all items share, and then the loop over them.
void translate(Emitter& emitter, const ir::Function& function, uint32_t item_size);

}  // namespace tepui::jit
