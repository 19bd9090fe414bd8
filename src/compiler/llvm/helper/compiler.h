#pragma once

#include "compiler/llvm/helper/emitter.h"
#include "compiler/llvm/protocol.h"

namespace tepui::jit {

Target choose_target(const Options& options);

// A lowered kernel as a flat block of code.
Result<Bytes> generate_code(const ir::Function& function, uint32_t item_size, Target target);

}  // namespace tepui::jit
