// The state of rasterisation and of the per-fragment operations, as GL's queries show it. It is plain data, so that
// glPushAttrib can copy it.
#pragma once

#include "gl/context.h"

namespace tepui::gl {

struct StencilState {
    GLenum func = GL_ALWAYS, fail = GL_KEEP, depth_fail = GL_KEEP, pass = GL_KEEP;
    GLint reference = 0;
    GLuint value_mask = ~0U, write_mask = ~0U;
};

struct TargetState {
    bool blend = false;
    GLenum equation_rgb = GL_FUNC_ADD, equation_alpha = GL_FUNC_ADD;
    GLenum source_rgb = GL_ONE, destination_rgb = GL_ZERO, source_alpha = GL_ONE, destination_alpha = GL_ZERO;
    std::array<bool, 4> color_mask{true, true, true, true};

    uint8_t write_mask() const { return color_mask[0] | color_mask[1] << 1 | color_mask[2] << 2 | color_mask[3] << 3; }
};

struct RenderState {
    bool primitive_restart = false, primitive_restart_fixed_index = false;
    GLuint restart_index = 0;

    std::array<GLint, 4> viewport{}, scissor{};
    std::array<double, 2> depth_range{0, 1};
    bool scissor_test = false, depth_clamp = false;
    std::array<bool, ir::max_clip_distances> clip_distance{};

    bool rasterizer_discard = false, cull = false;
    GLenum cull_face = GL_BACK, front_face = GL_CCW, provoking_vertex = GL_LAST_VERTEX_CONVENTION;
    std::array<GLenum, 2> polygon_mode{GL_FILL, GL_FILL};  // front, back
    bool offset_fill = false, offset_line = false, offset_point = false;
    float offset_factor = 0, offset_units = 0;
    float line_width = 1, point_size = 1, point_fade_threshold = 1;
    GLenum point_coord_origin = GL_UPPER_LEFT;
    bool program_point_size = false, line_smooth = false, polygon_smooth = false;

    bool multisample = true, alpha_to_coverage = false, alpha_to_one = false;
    bool sample_coverage = false, sample_coverage_invert = false, sample_mask = false, sample_shading = false;
    float sample_coverage_value = 1, min_sample_shading = 0;
    GLbitfield sample_mask_value = ~0U;

    bool depth_test = false, depth_mask = true, stencil_test = false;
    GLenum depth_func = GL_LESS;
    StencilState front, back;

    std::array<TargetState, ir::max_color_targets> targets;
    std::array<float, 4> blend_color{};
    bool dither = true, color_logic_op = false;
    GLenum logic_op = GL_COPY;
    bool framebuffer_srgb = false;  // starts out set in ES; a change touches Dirty::framebuffer
    bool seamless_cube = false;     // always set in ES 3; a change touches Dirty::textures

    GLenum line_smooth_hint = GL_DONT_CARE, polygon_smooth_hint = GL_DONT_CARE, compression_hint = GL_DONT_CARE,
           derivative_hint = GL_DONT_CARE, mipmap_hint = GL_DONT_CARE;
};

// The scissor box, or all of any framebuffer while the test is off.
pipe::Rect scissor_rect(const RenderState& state);

// False while conditional rendering discards draws, clears and blits.
bool render_condition_passes(Context& context);

}  // namespace tepui::gl
