// The passes of this back end on the machine IR in SSA form.
#pragma once

#include "compiler/ir3/compilation.h"

namespace tepui::ir3 {

// Joins instructions into one that does the work of both. It leaves dead code.
void combine(Program& program);

// Gives each operand a form that its instruction can encode, with immediates in the constant file and moves.
void fit_operands(Compilation& compilation);

// Gives each constant part of a vector a move of its own, which the scheduler can place. No value numbering may follow.
void load_constant_parts(Program& program);

}  // namespace tepui::ir3
