// The passes that optimize() is made of. Each returns whether it changed the function; those that do not go through a
// Builder leave folding to simplify().
#pragma once

#include "compiler/ir/builder.h"

namespace tepui::passes {

// Copies the function through a Builder.
void simplify(ir::Function& function);

bool promote_locals(ir::Function& function);
bool lower_indexing(ir::Function& function);
bool remove_dead_code(ir::Function& function);
bool flatten_ifs(ir::Function& function);
bool unroll_loops(ir::Function& function);
bool unwrap_loops(ir::Function& function);
bool reassociate(ir::Function& function);
bool hoist_invariants(ir::Function& function);
bool sink_into_branches(ir::Function& function);

// The first step of lower_for_gpu.
void regroup_floats(ir::Function& function, bool free_uniforms);

// What lower_alu makes of one instruction.
ir::Value expand_compound(ir::Builder& builder, ir::Op op, std::span<const ir::Value> operands);

// Under TEPUI_DEBUG=validate, reports what `pass` has broken.
void check_after(const char* pass, const ir::Function& function);

}  // namespace tepui::passes
