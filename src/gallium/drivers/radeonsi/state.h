// Fixed-function state as registers. Each function takes all that its registers depend on.
#pragma once

#include "gallium/drivers/radeonsi/chip.h"
#include "gallium/drivers/radeonsi/program.h"
#include "gallium/drivers/radeonsi/targets.h"

namespace tepui::radeonsi {

inline bool is_multisampled(const pipe::Rasterizer& rasterizer, const Targets& targets) {
    return rasterizer.multisample && targets.samples_log2 != 0;
}
inline bool is_stippled(const pipe::Rasterizer& rasterizer) { return rasterizer.line_stipple != 0xffff; }
bool is_dual_source(const pipe::Blend& blend, const Targets& targets);
bool uses_alpha_to_coverage(const pipe::DrawState& state, const Targets& targets);
bool blends(const pipe::Blend& blend, const Targets& targets, uint32_t index);

// What every submission starts with.
void emit_preamble(Stream& stream, const Gpu& gpu, uint64_t border_colors);

void emit_rasterizer(Stream& stream, const pipe::Rasterizer& rasterizer, const Targets& targets, const Chip& chip);
// `primitive` is what reaches the rasteriser.
void emit_primitive_state(Stream& stream, const pipe::DrawState& state, ir::Primitive primitive);
void emit_viewport(Stream& stream, const pipe::DrawState& state);
void emit_scissor(Stream& stream, const pipe::DrawState& state, bool even_if_unchanged);
void emit_depth_stencil(Stream& stream, const pipe::DepthStencil& state, const Targets& targets);
void emit_blend(Stream& stream, const pipe::DrawState& state, const Targets& targets, const FragmentInterface& shader);
void emit_multisampling(Stream& stream, const pipe::DrawState& state, const Targets& targets,
                        const FragmentInterface& shader);
void emit_varyings(Stream& stream, const aco::VertexExports& exports, const FragmentInterface& shader);

}  // namespace tepui::radeonsi
