#pragma once

#include "compiler/ir/program.h"
#include "util/result.h"

namespace tepui::ir {

// Checks nesting, scope, counts and widths. It is safe on any bytes, and passes are safe on what it accepts. Slots and
// entries are left open, as they mean something else before linking. If one instruction is at fault, `culprit` is
// set to its index.
Result<void> validate(const Function& function, size_t* culprit = nullptr);

// Linked ones: slots, entries and opcodes must also be ones that a driver has.
Result<void> validate(const Shader& shader);
Result<void> validate(const Program& program);

}  // namespace tepui::ir
