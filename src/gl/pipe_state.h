// From RenderState to the values that a driver takes.
#pragma once

#include "gl/images.h"
#include "gl/render_state.h"

namespace tepui::gl {

// Nothing for an enum that is not of the kind.
std::optional<pipe::BlendOp> to_blend_op(GLenum equation);
std::optional<pipe::BlendFactor> to_blend_factor(GLenum factor);
std::optional<pipe::StencilOp> to_stencil_op(GLenum op);

constexpr bool is_dual_source(pipe::BlendFactor factor) {
    return factor >= pipe::BlendFactor::src1_color && factor <= pipe::BlendFactor::one_minus_src1_alpha;
}

pipe::Rasterizer make_rasterizer(const Context& context);
pipe::Viewport make_viewport(const RenderState& state);
pipe::DepthStencil make_depth_stencil(const RenderState& state, const DrawTarget& target);
pipe::Blend make_blend(const RenderState& state, const DrawTarget& target);

}  // namespace tepui::gl
