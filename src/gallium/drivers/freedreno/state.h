// The fixed-function units' state, each part as one group of registers.
#pragma once

#include "compiler/ir3/ir3.h"
#include "gallium/drivers/freedreno/targets.h"

namespace tepui::freedreno {

constexpr float max_point_size = 4092;

// The hardware has one fill mode. That of back faces counts only if front faces are culled.
void emit_rasterizer(Writer& out, const pipe::Rasterizer& rasterizer, const Targets& targets);
void emit_viewport(Writer& out, const pipe::DrawState& state);
void emit_depth_stencil(Writer& out, const pipe::DrawState& state, const Targets& targets);
void emit_blend(Writer& out, const pipe::DrawState& state, const Targets& targets);
// Which of the fragment shader's outputs count, and whether depth is tested before it.
void emit_fragment_outputs(Writer& out, const pipe::DrawState& state, const Targets& targets,
                           const ir3::FragmentInfo& fragment, bool tests_first, bool counting_samples);

bool blends_two_sources(const pipe::Blend& blend, const Targets& targets);
// Those that are attached and enabled.
uint32_t tested_aspects(const pipe::DepthStencil& state, const Targets& targets);
inline bool is_multisampled(const pipe::Rasterizer& rasterizer, const Targets& targets) {
    return rasterizer.multisample && targets.samples > 1;
}
// A mask of the fragment shader's outputs. Coverage comes from the first one's alpha, even if nothing is attached
// there.
inline uint8_t needed_colors(const pipe::DrawState& state, const Targets& targets) {
    return targets.colors() | (is_multisampled(state.rasterizer, targets) && state.blend.alpha_to_coverage);
}

}  // namespace tepui::freedreno
