// The text form of the IR, which README.md describes and parse.h reads.
#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace tepui::ir {

std::string to_string(const Function& function);
std::string to_string(const Shader& shader);
std::string to_string(const Program& program);

}  // namespace tepui::ir
