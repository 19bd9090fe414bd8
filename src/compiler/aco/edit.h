// Hand-written code in the place of compiled code. It takes over the shader's interface, and may use more registers.
#pragma once

#include "compiler/aco/aco.h"
#include "util/result.h"

namespace tepui::aco {

std::string assembly_of(const Binary& binary);
// A failure is the assembler's, and changes nothing.
Result<void> replace_code(Binary& binary, std::string_view text);

}  // namespace tepui::aco
