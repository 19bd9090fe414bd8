#pragma once

#include "compiler/llvm/protocol.h"

namespace tepui::jit {

// Links an ELF object of one function into a block that has the code first and its constants after it, and that runs at
// the start of any page.
Result<Bytes> flatten(std::span<const std::byte> object);

}  // namespace tepui::jit
