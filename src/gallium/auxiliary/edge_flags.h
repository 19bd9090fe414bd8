// Edge flags, for hardware that can outline triangles but not leave out some of their edges.
#pragma once

#include "compiler/ir/program.h"

namespace tepui::aux {

// Takes a vertex shader that writes slot::edge_flag, and a fragment shader. Adds a geometry shader that marks what is
// to be seen of a triangle's edges, or of its corners, and has the fragment shader discard the rest. The triangle
// stays one, so its face, depth offset and provoking vertex are as they were. The program gains this many varyings:
constexpr uint32_t edge_marks = 3;
void hide_unflagged(ir::Program& program, bool corners);

}  // namespace tepui::aux
