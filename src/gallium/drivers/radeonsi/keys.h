// The state that is compiled into shaders. What a program cannot observe is left out, so that it makes no variant.
#pragma once

#include "gallium/drivers/radeonsi/program.h"
#include "gallium/drivers/radeonsi/targets.h"

namespace tepui::radeonsi {

aco::FragmentKey fragment_key(const Program& program, const pipe::DrawState& state, const Targets& targets);
VertexKey vertex_key(const Program& program, const pipe::DrawState& state, const Targets& targets,
                     const FragmentInterface& fragment, ir::Primitive primitive);
// Whether the attributes leave that key as it is by default, as most do.
bool has_plain_attributes(const Program& program, const pipe::DrawState& state);

}  // namespace tepui::radeonsi
