// The commands that set RenderState, apart from glEnable.
#include "gl/render_state.h"

#include <algorithm>

#include "gl/get.h"
#include "gl/legacy_hooks.h"
#include "gl/pipe_state.h"

namespace tepui::gl {
namespace {

// NaN becomes 0.
template <class T>
T saturate(T value) {
    return value > 0 ? std::min(value, T{1}) : 0;
}

// Applications set the same state again and again, which must not cost the next draw anything.
template <class T>
void set(Context& context, T& field, const std::type_identity_t<T>& value, uint32_t dirty) {
    if (field == value) return;
    field = value;
    context.touch(dirty);
}

Status check_face(GLenum face) {
    if (face != GL_FRONT && face != GL_BACK && face != GL_FRONT_AND_BACK) return bad_enum("face", face);
    return {};
}

Status check_comparison(GLenum func) {
    if (func < GL_NEVER || func > GL_ALWAYS) return bad_enum("comparison", func);
    return {};
}

Status check_size(GLsizei width, GLsizei height) {
    if (width < 0 || height < 0) return invalid_value("the size {} x {} is negative", width, height);
    return {};
}

template <class Change>
Status change_stencil(Context& context, GLenum face, Change change) {
    TRY(check_face(face));
    if (face != GL_BACK) change(context.state->front);
    if (face != GL_FRONT) change(context.state->back);
    context.touch(Dirty::depth_stencil);
    return {};
}

using Targets = std::span<TargetState>;

Result<Targets> one_target(Context& context, GLuint index) {
    TRY(check_index("draw buffer", index, context.limits.shader.color_targets));
    return Targets(context.state->targets).subspan(index, 1);
}

Status set_equations(Context& context, Targets targets, GLenum rgb, GLenum alpha) {
    for (const GLenum equation : {rgb, alpha})
        if (!to_blend_op(equation)) return bad_enum("blend equation", equation);
    for (TargetState& target : targets) {
        set(context, target.equation_rgb, rgb, Dirty::blend);
        set(context, target.equation_alpha, alpha, Dirty::blend);
    }
    return {};
}

Status set_factors(Context& context, Targets targets, const std::array<GLenum, 4>& factors) {
    const bool dual_source = context.has(need::dual_source);
    for (const GLenum name : factors) {
        const std::optional<pipe::BlendFactor> factor = to_blend_factor(name);
        if (!factor || (is_dual_source(*factor) && !dual_source)) return bad_enum("blend factor", name);
    }
    for (TargetState& target : targets) {
        set(context, target.source_rgb, factors[0], Dirty::blend);
        set(context, target.destination_rgb, factors[1], Dirty::blend);
        set(context, target.source_alpha, factors[2], Dirty::blend);
        set(context, target.destination_alpha, factors[3], Dirty::blend);
    }
    return {};
}

void set_masks(Context& context, Targets targets, bool red, bool green, bool blue, bool alpha) {
    for (TargetState& target : targets) set(context, target.color_mask, {red, green, blue, alpha}, Dirty::blend);
}

}  // namespace

pipe::Rect scissor_rect(const RenderState& state) {
    // Far beyond any framebuffer, yet small enough that x + width cannot overflow.
    constexpr int64_t far = 1 << 28;
    if (!state.scissor_test) return {0, 0, far, far};
    const auto [x, y, width, height] = state.scissor;
    const auto hold = [=](int64_t value) { return static_cast<int32_t>(std::clamp<int64_t>(value, 0, far)); };
    return {hold(x), hold(y), hold(int64_t{x} + width) - hold(x), hold(int64_t{y} + height) - hold(y)};
}

GLenum* find_hint(Context& context, GLenum target) {
    RenderState& state = *context.state;
    switch (target) {
    case GL_LINE_SMOOTH_HINT: return context.is_desktop() ? &state.line_smooth_hint : nullptr;
    case GL_POLYGON_SMOOTH_HINT: return context.is_desktop() ? &state.polygon_smooth_hint : nullptr;
    case GL_TEXTURE_COMPRESSION_HINT: return context.is_desktop() ? &state.compression_hint : nullptr;
    case GL_GENERATE_MIPMAP_HINT: return context.is_core() ? nullptr : &state.mipmap_hint;
    case GL_FRAGMENT_SHADER_DERIVATIVE_HINT: return &state.derivative_hint;
    default: return context.legacy ? context.legacy->find_hint(target) : nullptr;
    }
}

namespace api {

Status hint(Context& context, GLenum target, GLenum mode) {
    GLenum* field = find_hint(context, target);
    if (!field) return bad_enum("hint", target);
    if (mode != GL_DONT_CARE && mode != GL_FASTEST && mode != GL_NICEST) return bad_enum("mode of a hint", mode);
    *field = mode;
    return {};
}

void primitive_restart_index(Context& context, GLuint index) { context.state->restart_index = index; }

Status viewport(Context& context, GLint x, GLint y, GLsizei width, GLsizei height) {
    TRY(check_size(width, height));
    const auto limit = static_cast<GLsizei>(context.limits.texture_2d_size);
    set(context, context.state->viewport, {x, y, std::min(width, limit), std::min(height, limit)}, Dirty::viewport);
    return {};
}

Status scissor(Context& context, GLint x, GLint y, GLsizei width, GLsizei height) {
    TRY(check_size(width, height));
    set(context, context.state->scissor, {x, y, width, height}, Dirty::viewport);
    return {};
}

void depth_range(Context& context, Input range) {
    set(context, context.state->depth_range, {saturate(range.as_double(0)), saturate(range.as_double(1))},
        Dirty::viewport);
}

Status cull_face(Context& context, GLenum face) {
    TRY(check_face(face));
    set(context, context.state->cull_face, face, Dirty::rasterizer);
    return {};
}

Status front_face(Context& context, GLenum winding) {
    if (winding != GL_CW && winding != GL_CCW) return bad_enum("winding", winding);
    set(context, context.state->front_face, winding, Dirty::rasterizer);
    return {};
}

Status provoking_vertex(Context& context, GLenum convention) {
    if (convention != GL_FIRST_VERTEX_CONVENTION && convention != GL_LAST_VERTEX_CONVENTION)
        return bad_enum("vertex convention", convention);
    set(context, context.state->provoking_vertex, convention, Dirty::rasterizer);
    return {};
}

Status polygon_mode(Context& context, GLenum face, GLenum mode) {
    TRY(check_face(face));
    if (context.is_core() && face != GL_FRONT_AND_BACK) return bad_enum("face in the core profile", face);
    if (mode != GL_POINT && mode != GL_LINE && mode != GL_FILL) return bad_enum("polygon mode", mode);
    if (face != GL_BACK) set(context, context.state->polygon_mode[0], mode, Dirty::rasterizer);
    if (face != GL_FRONT) set(context, context.state->polygon_mode[1], mode, Dirty::rasterizer);
    return {};
}

void polygon_offset(Context& context, GLfloat factor, GLfloat units) {
    set(context, context.state->offset_factor, factor, Dirty::rasterizer);
    set(context, context.state->offset_units, units, Dirty::rasterizer);
}

Status line_width(Context& context, GLfloat width) {
    if (!(width > 0)) return invalid_value("the width {} is not positive", width);
    if (width > 1 && context.is_core() && context.desc.forward_compatible)
        return invalid_value("a forward-compatible context has no wide lines");
    set(context, context.state->line_width, width, Dirty::rasterizer);
    return {};
}

Status point_size(Context& context, GLfloat size) {
    if (!(size > 0)) return invalid_value("the size {} is not positive", size);
    set(context, context.state->point_size, size, Dirty::rasterizer);
    return {};
}

Status point_parameter(Context& context, GLenum name, Input value) {
    switch (name) {
    case GL_POINT_FADE_THRESHOLD_SIZE:
        if (value.as_float() < 0) return invalid_value("the threshold {} is negative", value.as_float());
        context.state->point_fade_threshold = value.as_float();
        return {};
    case GL_POINT_SPRITE_COORD_ORIGIN:
        if (value.as_enum() != GL_LOWER_LEFT && value.as_enum() != GL_UPPER_LEFT)
            return invalid_value("{} is not a corner", enum_name(value.as_enum()));
        set(context, context.state->point_coord_origin, value.as_enum(), Dirty::rasterizer);
        return {};
    default:
        if (context.legacy) return context.legacy->set_point_parameter(name, value);
        return bad_enum("point parameter", name);
    }
}

void sample_coverage(Context& context, GLfloat value, GLboolean invert) {
    set(context, context.state->sample_coverage_value, saturate(value), Dirty::blend);
    set(context, context.state->sample_coverage_invert, invert != 0, Dirty::blend);
}

Status sample_maski(Context& context, GLuint word, GLbitfield mask) {
    TRY(check_index("mask word", word, 1));
    set(context, context.state->sample_mask_value, mask, Dirty::blend);
    return {};
}

void min_sample_shading(Context& context, GLfloat fraction) {
    set(context, context.state->min_sample_shading, saturate(fraction), Dirty::blend);
}

Status depth_func(Context& context, GLenum func) {
    TRY(check_comparison(func));
    set(context, context.state->depth_func, func, Dirty::depth_stencil);
    return {};
}

void depth_mask(Context& context, GLboolean write) {
    set(context, context.state->depth_mask, write != 0, Dirty::depth_stencil);
}

Status stencil_func_separate(Context& context, GLenum face, GLenum func, GLint reference, GLuint mask) {
    TRY(check_comparison(func));
    return change_stencil(context, face, [&](StencilState& stencil) {
        stencil.func = func;
        stencil.reference = reference;
        stencil.value_mask = mask;
    });
}

Status stencil_func(Context& context, GLenum func, GLint reference, GLuint mask) {
    return stencil_func_separate(context, GL_FRONT_AND_BACK, func, reference, mask);
}

Status stencil_op_separate(Context& context, GLenum face, GLenum fail, GLenum depth_fail, GLenum pass) {
    for (const GLenum op : {fail, depth_fail, pass})
        if (!to_stencil_op(op)) return bad_enum("stencil operation", op);
    return change_stencil(context, face, [&](StencilState& stencil) {
        stencil.fail = fail;
        stencil.depth_fail = depth_fail;
        stencil.pass = pass;
    });
}

Status stencil_op(Context& context, GLenum fail, GLenum depth_fail, GLenum pass) {
    return stencil_op_separate(context, GL_FRONT_AND_BACK, fail, depth_fail, pass);
}

Status stencil_mask_separate(Context& context, GLenum face, GLuint mask) {
    return change_stencil(context, face, [&](StencilState& stencil) { stencil.write_mask = mask; });
}

Status stencil_mask(Context& context, GLuint mask) { return stencil_mask_separate(context, GL_FRONT_AND_BACK, mask); }

Status blend_equation(Context& context, GLenum mode) {
    return set_equations(context, context.state->targets, mode, mode);
}

Status blend_equationi(Context& context, GLuint index, GLenum mode) {
    return set_equations(context, TRY(one_target(context, index)), mode, mode);
}

Status blend_equation_separate(Context& context, GLenum rgb, GLenum alpha) {
    return set_equations(context, context.state->targets, rgb, alpha);
}

Status blend_equation_separatei(Context& context, GLuint index, GLenum rgb, GLenum alpha) {
    return set_equations(context, TRY(one_target(context, index)), rgb, alpha);
}

Status blend_func(Context& context, GLenum source, GLenum destination) {
    return set_factors(context, context.state->targets, {source, destination, source, destination});
}

Status blend_funci(Context& context, GLuint index, GLenum source, GLenum destination) {
    return set_factors(context, TRY(one_target(context, index)), {source, destination, source, destination});
}

Status blend_func_separate(Context& context, GLenum source_rgb, GLenum destination_rgb, GLenum source_alpha,
                           GLenum destination_alpha) {
    return set_factors(context, context.state->targets, {source_rgb, destination_rgb, source_alpha, destination_alpha});
}

Status blend_func_separatei(Context& context, GLuint index, GLenum source_rgb, GLenum destination_rgb,
                            GLenum source_alpha, GLenum destination_alpha) {
    return set_factors(context, TRY(one_target(context, index)),
                       {source_rgb, destination_rgb, source_alpha, destination_alpha});
}

void blend_color(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    set(context, context.state->blend_color, {red, green, blue, alpha}, Dirty::blend);
}

void color_mask(Context& context, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha) {
    set_masks(context, context.state->targets, red, green, blue, alpha);
}

Status color_maski(Context& context, GLuint index, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha) {
    set_masks(context, TRY(one_target(context, index)), red, green, blue, alpha);
    return {};
}

Status logic_op(Context& context, GLenum op) {
    if (op < GL_CLEAR || op > GL_SET) return bad_enum("logical operation", op);
    set(context, context.state->logic_op, op, Dirty::blend);
    return {};
}

}  // namespace api
}  // namespace tepui::gl
