// Fixed-function state as methods. The groups may be coarse, because Stream drops what changes nothing.
#pragma once

#include "gallium/drivers/nouveau/program.h"
#include "gallium/drivers/nouveau/stream.h"

namespace tepui::nouveau {

inline bool is_multisampled(const pipe::DrawState& state, const pipe::Framebuffer& framebuffer) {
    return state.rasterizer.multisample && framebuffer.samples > 1;
}
inline bool has_outlines(const pipe::Rasterizer& rasterizer) {
    return rasterizer.fill_front != pipe::FillMode::fill || rasterizer.fill_back != pipe::FillMode::fill;
}
bool is_dual_source(const pipe::Blend& blend);

// A rectangle within the framebuffer.
nv::Scissor clipped(const pipe::Rect& rect, const pipe::Framebuffer& framebuffer);

void emit_framebuffer(Stream& stream, drm::Batch& batch, const pipe::Framebuffer& framebuffer, const Chip& chip);
void emit_rasterizer(Stream& stream, const pipe::Rasterizer& rasterizer, const Shader& last_vertex_stage);
void emit_viewport(Stream& stream, const pipe::DrawState& state, const pipe::Framebuffer& framebuffer);
void emit_depth_stencil(Stream& stream, const pipe::DepthStencil& state, const pipe::Framebuffer& framebuffer);
void emit_blend(Stream& stream, const pipe::DrawState& state, const pipe::Framebuffer& framebuffer,
                const nv50::FragmentInfo& shader);

}  // namespace tepui::nouveau
