#include "gl/legacy/render_mode.h"

#include <algorithm>

#include "gl/legacy/capture.h"
#include "gl/legacy/shading.h"
#include "gl/render_state.h"

namespace tepui::gl {
namespace legacy {
namespace {

using Primitive = std::span<const CapturedVertex>;

void add_hit(RenderMode& state, float depth) {
    const auto [least, greatest] = state.hit.value_or(std::array{depth, depth});
    state.hit = {std::min(least, depth), std::max(greatest, depth)};
}

void write_hit(RenderMode& state) {
    if (!state.hit) return;
    state.selection.put(state.names.size());
    for (const double depth : *state.hit)
        state.selection.put(depth > 0 ? static_cast<GLuint>(std::min(depth, 1.0) * UINT32_MAX) : 0);
    for (const GLuint name : state.names) state.selection.put(name);
    state.hit.reset();
    ++state.hits;
}

void write_vertex(RenderMode& state, const Vec4& window, const Vec4& color, const Vec4& tex_coord) {
    const GLenum type = state.feedback_type;
    const auto write = [&](const Vec4& values, size_t count) {
        for (const float value : std::span(values).first(count)) state.feedback.put(value);
    };
    write(window, type == GL_2D ? 2 : type == GL_4D_COLOR_TEXTURE ? 4 : 3);
    write(color, type >= GL_3D_COLOR ? 4 : 0);
    write(tex_coord, type >= GL_3D_COLOR_TEXTURE ? 4 : 0);
}

// The vertices are in window coordinates.
void report(RenderMode& state, GLenum token, Primitive primitive) {
    if (primitive.empty()) return;
    if (state.mode == GL_SELECT) {
        for (const CapturedVertex& vertex : primitive) add_hit(state, vertex.position[2]);
        return;
    }
    state.feedback.put(static_cast<GLfloat>(token));
    if (token == GL_POLYGON_TOKEN) state.feedback.put(static_cast<GLfloat>(primitive.size()));
    for (const CapturedVertex& vertex : primitive)
        write_vertex(state, vertex.position, vertex.colors[0], vertex.tex_coords[0]);
}

bool faces_front(const RenderState& state, Primitive polygon) {
    double area = 0;
    for (size_t i = 0; i < polygon.size(); ++i) {
        const Vec4 &a = polygon[i].position, &b = polygon[(i + 1) % polygon.size()].position;
        area += double{a[0]} * b[1] - double{b[0]} * a[1];
    }
    return (area > 0) == (state.front_face == GL_CCW);
}

void report_polygon(Profile& profile, std::span<CapturedVertex> polygon) {
    const RenderState& state = *profile.context.state;
    const Key& key = profile.shaders->key();
    const bool front = faces_front(state, polygon);
    if (state.cull && state.cull_face != (front ? GL_BACK : GL_FRONT)) return;
    if (!front && key.two_sided)
        for (CapturedVertex& vertex : polygon) vertex.colors = vertex.back_colors;

    const GLenum fill = state.polygon_mode[!front];
    if (fill == GL_FILL) return report(*profile.render_mode, GL_POLYGON_TOKEN, polygon);
    for (size_t i = 0; i < polygon.size(); ++i) {
        if (key.edge_flags && polygon[i].edge_flag == 0) continue;
        const std::array edge{polygon[i], polygon[(i + 1) % polygon.size()]};
        const GLenum line = i == 0 ? GL_LINE_RESET_TOKEN : GL_LINE_TOKEN;
        report(*profile.render_mode, fill == GL_POINT ? GL_POINT_TOKEN : line,
               Primitive(edge).first(fill == GL_POINT ? 1 : 2));
    }
}

// Null unless the names are in use, which they are only while selecting.
RenderMode* selecting(Context& context) {
    RenderMode* state = profile_of(context).render_mode.get();
    return state && state->mode == GL_SELECT ? state : nullptr;
}

template <class T>
Status give_buffer(ReportBuffer<T>& buffer, bool in_use, GLsizei size, T* data) {
    if (in_use) return invalid_operation("the buffer is in use");
    TRY(check_not_negative("the size", size));
    buffer = {data, static_cast<size_t>(size), 0, true};
    return {};
}

// What glRenderMode returns.
GLint leave_mode(RenderMode& state) {
    write_hit(state);
    state.names.clear();
    const bool overflow =
        std::exchange(state.selection.used, 0) > state.selection.size || state.feedback.used > state.feedback.size;
    const size_t count = std::exchange(state.hits, 0) + std::exchange(state.feedback.used, 0);
    return overflow ? -1 : static_cast<GLint>(count);
}

}  // namespace

Status report_primitives(Profile& profile, GLenum mode, const DrawCall& call) {
    const Context& context = profile.context;
    const Captured captured = TRY(capture(profile, mode, call));
    const uint32_t corners = captured.corners;
    for (size_t first = 0; first + corners <= captured.vertices.size(); first += corners) {
        const Primitive given(&captured.vertices[first], corners);
        const CapturedVertex& provoking =
            context.state->provoking_vertex == GL_FIRST_VERTEX_CONVENTION ? given.front() : given.back();
        std::vector<CapturedVertex> primitive = clip(context, {given.begin(), given.end()});
        for (CapturedVertex& vertex : primitive) {
            vertex.position = to_window(context, vertex.position);
            if (!profile.shaders->key().flat) continue;
            vertex.colors = provoking.colors;
            vertex.back_colors = provoking.back_colors;
        }
        const GLenum line = first == 0 || mode == GL_LINES ? GL_LINE_RESET_TOKEN : GL_LINE_TOKEN;
        if (corners < 3) report(*profile.render_mode, corners == 1 ? GL_POINT_TOKEN : line, primitive);
        if (corners == 3) report_polygon(profile, primitive);
    }
    return {};
}

void report_pixels(Profile& profile, GLenum token) {
    RenderMode& state = *profile.render_mode;
    const RasterPosition& raster = profile.state.raster;
    if (state.mode != GL_FEEDBACK) return;
    state.feedback.put(static_cast<GLfloat>(token));
    write_vertex(state, raster.window, raster.color, raster.tex_coords[0]);
}

void report_raster_position(Profile& profile) {
    if (RenderMode* state = selecting(profile.context)) add_hit(*state, profile.state.raster.window[2]);
}

std::optional<Value> get_render_mode_state(const Profile& profile, GLenum name) {
    const RenderMode initial;
    const RenderMode& state = profile.render_mode ? *profile.render_mode : initial;
    switch (name) {
    case GL_RENDER_MODE: return state.mode;
    case GL_FEEDBACK_BUFFER_SIZE: return state.feedback.size;
    case GL_FEEDBACK_BUFFER_TYPE: return state.feedback_type;
    case GL_SELECTION_BUFFER_SIZE: return state.selection.size;
    case GL_NAME_STACK_DEPTH: return state.names.size();
    default: return std::nullopt;
    }
}

}  // namespace legacy

namespace api {

using namespace legacy;

Result<GLint> render_mode(Context& context, GLenum mode) {
    RenderMode& state = made(profile_of(context).render_mode);
    TRY(one_of("render mode", mode, {GL_RENDER, GL_SELECT, GL_FEEDBACK}));
    if ((mode == GL_SELECT && !state.selection.is_given) || (mode == GL_FEEDBACK && !state.feedback.is_given))
        return invalid_operation("{} has no buffer", enum_name(mode));
    state.mode = mode;
    return leave_mode(state);
}

Status feedback_buffer(Context& context, GLsizei size, GLenum type, GLfloat* buffer) {
    RenderMode& state = made(profile_of(context).render_mode);
    if (type < GL_2D || type > GL_4D_COLOR_TEXTURE) return bad_enum("type of feedback", type);
    TRY(give_buffer(state.feedback, state.mode == GL_FEEDBACK, size, buffer));
    state.feedback_type = type;
    return {};
}

void pass_through(Context& context, GLfloat token) {
    RenderMode* state = profile_of(context).render_mode.get();
    if (!state || state->mode != GL_FEEDBACK) return;
    state->feedback.put(GL_PASS_THROUGH_TOKEN);
    state->feedback.put(token);
}

Status select_buffer(Context& context, GLsizei size, GLuint* buffer) {
    RenderMode& state = made(profile_of(context).render_mode);
    return give_buffer(state.selection, state.mode == GL_SELECT, size, buffer);
}

void init_names(Context& context) {
    RenderMode* state = selecting(context);
    if (!state) return;
    write_hit(*state);
    state->names.clear();
}

Status push_name(Context& context, GLuint name) {
    RenderMode* state = selecting(context);
    if (!state) return {};
    if (state->names.size() == max_name_depth) return stack_overflow("the stack holds {} names", max_name_depth);
    write_hit(*state);
    state->names.push_back(name);
    return {};
}

Status pop_name(Context& context) {
    RenderMode* state = selecting(context);
    if (!state) return {};
    if (state->names.empty()) return stack_underflow("no name has been pushed");
    write_hit(*state);
    state->names.pop_back();
    return {};
}

Status load_name(Context& context, GLuint name) {
    RenderMode* state = selecting(context);
    if (!state) return {};
    if (state->names.empty()) return invalid_operation("no name has been pushed");
    write_hit(*state);
    state->names.back() = name;
    return {};
}

}  // namespace api
}  // namespace tepui::gl
