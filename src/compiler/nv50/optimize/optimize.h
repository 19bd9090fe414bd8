// The passes over selected code, in their order.
#pragma once

#include "compiler/nv50/target.h"

namespace tepui::nv50 {

// peephole.cpp: makes one instruction of several. It leaves copies and dead code behind. With `fuses_exact`,
// exact arithmetic is fused too, by rules that see nothing but the expression.
void combine(Program& program, bool fuses_exact);

// predicate.cpp: turns selections into guards. It leaves dead code behind.
void predicate_selections(Program& program);

// legalize.cpp: gives each source a form that its place can encode, with a copy of its own if need be.
void legalize(Program& program);

// constants.cpp: lets instructions share those copies, wherever `limit` bytes of registers are not all taken.
void share_constants(Program& program, int limit);

// constants.cpp, after allocation: a multiply-add whose result has the register of its addend takes a factor that is a
// loaded constant as its immediate.
void fold_long_immediates(Program& program);

}  // namespace tepui::nv50
