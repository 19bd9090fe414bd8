// The state that is compiled into shaders. What a program cannot observe is left out, so that it makes no variant.
#pragma once

#include "gallium/drivers/radeonsi/program.h"
#include "gallium/drivers/radeonsi/targets.h"

namespace tepui::radeonsi {

aco::FragmentKey fragment_key(const Program& program, const pipe::DrawState& state, const Targets& targets);
VertexKey vertex_key(const Program& program, const pipe::DrawState& state, const Targets& targets,
                     const FragmentInterface& fragment, ir::Primitive primitive);

}  // namespace tepui::radeonsi
