#include "gl/pipe_state.h"

#include <algorithm>
#include <cmath>

#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

// Each list is in the order of its pipe enum.
constexpr GLenum blend_ops[] = {GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT, GL_MIN, GL_MAX};
constexpr GLenum stencil_ops[] = {GL_KEEP, GL_ZERO,   GL_REPLACE,   GL_INCR,
                                  GL_DECR, GL_INVERT, GL_INCR_WRAP, GL_DECR_WRAP};
constexpr GLenum fill_modes[] = {GL_FILL, GL_LINE, GL_POINT};
// clang-format off
constexpr GLenum blend_factors[] = {
    GL_ZERO,           GL_ONE,
    GL_SRC_COLOR,      GL_ONE_MINUS_SRC_COLOR,
    GL_SRC_ALPHA,      GL_ONE_MINUS_SRC_ALPHA,
    GL_DST_COLOR,      GL_ONE_MINUS_DST_COLOR,
    GL_DST_ALPHA,      GL_ONE_MINUS_DST_ALPHA,
    GL_CONSTANT_COLOR, GL_ONE_MINUS_CONSTANT_COLOR,
    GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA,
    GL_SRC1_COLOR,     GL_ONE_MINUS_SRC1_COLOR,
    GL_SRC1_ALPHA,     GL_ONE_MINUS_SRC1_ALPHA,
    GL_SRC_ALPHA_SATURATE,
};
// clang-format on

template <class Enum>
std::optional<Enum> position_in(std::span<const GLenum> names, GLenum name) {
    const auto found = std::ranges::find(names, name);
    return found != names.end() ? std::optional(static_cast<Enum>(found - names.begin())) : std::nullopt;
}

pipe::Compare to_compare(GLenum func) { return static_cast<pipe::Compare>(func - GL_NEVER); }

pipe::StencilFace make_stencil_face(const StencilState& stencil, const DrawTarget& target) {
    return {
        .compare = to_compare(stencil.func),
        .fail = *to_stencil_op(stencil.fail),
        .depth_fail = *to_stencil_op(stencil.depth_fail),
        .pass = *to_stencil_op(stencil.pass),
        .reference = static_cast<uint8_t>(std::clamp<int64_t>(stencil.reference, 0, low_bits(target.stencil_bits))),
        .compare_mask = static_cast<uint8_t>(stencil.value_mask),
        .write_mask = static_cast<uint8_t>(stencil.write_mask),
    };
}

pipe::BlendEquation make_equation(GLenum equation, GLenum source, GLenum destination) {
    return {*to_blend_op(equation), *to_blend_factor(source), *to_blend_factor(destination)};
}

// State without effect is left at its default, so that it makes no new variant of a shader.
pipe::TargetBlend make_target_blend(const RenderState& state, const TargetState& target) {
    pipe::TargetBlend blend{.write_mask = target.write_mask()};
    if (state.color_logic_op) {
        blend.logic_op = static_cast<pipe::LogicOp>(state.logic_op - GL_CLEAR);
    } else if (target.blend) {
        blend.enabled = true;
        blend.rgb = make_equation(target.equation_rgb, target.source_rgb, target.destination_rgb);
        blend.alpha = make_equation(target.equation_alpha, target.source_alpha, target.destination_alpha);
    }
    return blend;
}

// `alpha` is the factor that stands for the destination's alpha.
void replace_destination_alpha(pipe::BlendEquation& equation, pipe::BlendFactor alpha) {
    const auto complement = static_cast<pipe::BlendFactor>(static_cast<uint8_t>(alpha) ^ 1);
    for (pipe::BlendFactor* const factor : {&equation.source, &equation.destination}) {
        if (*factor == pipe::BlendFactor::dst_alpha) *factor = alpha;
        if (*factor == pipe::BlendFactor::one_minus_dst_alpha) *factor = complement;
    }
}

uint32_t make_sample_mask(const RenderState& state, uint32_t samples) {
    uint32_t mask = state.sample_mask ? state.sample_mask_value : ~0U;
    if (state.sample_coverage) {
        const uint32_t covered = low_bits(std::lround(state.sample_coverage_value * static_cast<float>(samples)));
        mask &= state.sample_coverage_invert ? ~covered : covered;
    }
    return mask;
}

}  // namespace

std::optional<pipe::BlendOp> to_blend_op(GLenum equation) { return position_in<pipe::BlendOp>(blend_ops, equation); }

std::optional<pipe::BlendFactor> to_blend_factor(GLenum factor) {
    return position_in<pipe::BlendFactor>(blend_factors, factor);
}

std::optional<pipe::StencilOp> to_stencil_op(GLenum op) { return position_in<pipe::StencilOp>(stencil_ops, op); }

pipe::Rasterizer make_rasterizer(const Context& context) {
    const RenderState& state = *context.state;
    uint8_t clip_distances = 0;
    for (size_t i = 0; i < state.clip_distance.size(); ++i) clip_distances |= state.clip_distance[i] << i;
    return {
        .discard = state.rasterizer_discard,
        .front_is_ccw = state.front_face == GL_CCW,
        .cull_front = state.cull && state.cull_face != GL_BACK,
        .cull_back = state.cull && state.cull_face != GL_FRONT,
        .fill_front = *position_in<pipe::FillMode>(fill_modes, state.polygon_mode[0]),
        .fill_back = *position_in<pipe::FillMode>(fill_modes, state.polygon_mode[1]),
        .offset_fill = state.offset_fill,
        .offset_line = state.offset_line,
        .offset_point = state.offset_point,
        .provoking_first = state.provoking_vertex == GL_FIRST_VERTEX_CONVENTION,
        .depth_clamp = state.depth_clamp,
        .multisample = state.multisample,
        .program_point_size = state.program_point_size || context.is_es(),
        .point_coord_y_down = state.point_coord_origin == GL_UPPER_LEFT,
        .clip_points_by_center = context.is_desktop(),
        .clip_distances = clip_distances,
        .offset_factor = state.offset_factor,
        .offset_units = state.offset_units,
        .line_width = std::min(state.line_width, context.limits.line_width),
        .point_size = std::min(state.point_size, context.limits.point_size),
    };
}

pipe::Viewport make_viewport(const RenderState& state) {
    const auto at = [&](size_t i) { return static_cast<float>(state.viewport[i]); };
    return {
        at(0), at(1), at(2), at(3), static_cast<float>(state.depth_range[0]), static_cast<float>(state.depth_range[1])};
}

pipe::DepthStencil make_depth_stencil(const RenderState& state, const DrawTarget& target) {
    pipe::DepthStencil result;
    if (state.depth_test) result = {true, state.depth_mask, to_compare(state.depth_func)};
    if (state.stencil_test) {
        result.stencil_test = true;
        result.front = make_stencil_face(state.front, target);
        result.back = make_stencil_face(state.back, target);
    }
    return result;
}

pipe::Blend make_blend(const RenderState& state, const DrawTarget& target) {
    pipe::Blend blend{.constant = state.blend_color};
    for (const unsigned i : SetBits(target.colors)) blend.targets[i] = make_target_blend(state, state.targets[i]);
    for (const unsigned i : SetBits(target.opaque | target.intensity))
        replace_destination_alpha(blend.targets[i].rgb,
                                  target.opaque >> i & 1 ? pipe::BlendFactor::one : pipe::BlendFactor::dst_color);
    if (target.samples > 1) {
        blend.alpha_to_coverage = state.alpha_to_coverage && !(target.integers & 1);
        blend.alpha_to_one = state.alpha_to_one && !(target.integers & 1);
        blend.sample_shading =
            state.sample_shading && state.min_sample_shading * static_cast<float>(target.samples) > 1;
        blend.sample_mask = make_sample_mask(state, target.samples);
    }
    return blend;
}

}  // namespace tepui::gl
