// Instruction selection for each stage.
#pragma once

#include "compiler/ir3/compilation.h"

namespace tepui::ir3 {

// The shares of the constant file, in vec4s. A vertex shader without a geometry shader has both of theirs.
constexpr uint32_t vertex_constants = 192, geometry_constants = 128, fragment_constants = 192, compute_constants = 256;

struct ChainedCompilations {
    Compilation vertex, geometry;
    uint32_t vertex_words = 0;
};

using Feedback = std::span<const ir::FeedbackWord>;

Compilation select_vertex(const ir::Shader& vertex, const VertexKey& key, Feedback feedback, const Options& options);
ChainedCompilations select_geometry(const ir::Shader& vertex, const ir::Shader& geometry, const VertexKey& key,
                                    Feedback feedback, const Options& options);
Compilation select_fragment(const ir::Shader& fragment, const FragmentKey& key, const Options& options);
Compilation select_compute(const ir::Shader& compute, const Options& options);

}  // namespace tepui::ir3
