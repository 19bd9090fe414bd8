// Transcendental functions from IEEE arithmetic alone, so that every CPU gives the same bits. They are as exact as GLSL
// ES 3.10 demands of highp (section 4.5.1), take denormals for zero, and pass NaN on. The builder must be exact.
#pragma once

#include "compiler/ir/expression.h"

namespace tepui::passes {

ir::Float build_rsq(ir::Float x);
ir::Float build_exp2(ir::Float x);
ir::Float build_log2(ir::Float x);
ir::Float build_pow(ir::Float x, ir::Float y);
ir::Float build_sin(ir::Float x);
ir::Float build_cos(ir::Float x);

}  // namespace tepui::passes
