// Selection of whole shaders, each with what its stage exchanges with the hardware.
#pragma once

#include "compiler/aco/select/selector.h"

namespace tepui::aco {

Compilation select_vertex(const ir::Shader& vertex, const VertexKey& key, const Feedback& feedback,
                          const Options& options);
// The merged shader, and the copy shader.
std::pair<Compilation, Compilation> select_geometry(const ir::Shader& vertex, const ir::Shader& geometry,
                                                    const VertexKey& key, const Feedback& feedback,
                                                    const Options& options);
Compilation select_fragment(const ir::Shader& fragment, const FragmentKey& key, const Options& options);
Compilation select_compute(const ir::Shader& compute, const Options& options);

}  // namespace tepui::aco
