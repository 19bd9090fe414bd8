// Each selects a whole shader, and fills in what of the Binary follows from that.
#pragma once

#include "compiler/nv50/compilation.h"

namespace tepui::nv50 {

void select_vertex(Compilation& out, const ir::Shader& shader, const VertexKey& key,
                   std::span<const ir::FeedbackWord> feedback);
void select_fragment(Compilation& out, const ir::Shader& shader, const FragmentKey& key);
void select_compute(Compilation& out, const ir::Shader& shader, const ComputeKey& key);

}  // namespace tepui::nv50
