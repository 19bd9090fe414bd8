// From checked trees to SSA. Linking a program is two calls:
//
//     link::Program program = TRY(link::link(TRY(glsl::lower(units)), options));
#pragma once

#include "compiler/ir/module.h"
#include "util/result.h"

namespace tepui::glsl {

struct Unit;

// Joins the units of each stage, in any order, and gives one module a stage, in the order of the pipeline. A failure is
// a link error, as the info log should have it.
Result<std::vector<ir::Module>> lower(std::span<const Unit* const> units);

}  // namespace tepui::glsl
