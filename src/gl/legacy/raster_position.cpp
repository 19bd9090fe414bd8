#include <algorithm>
#include <bit>
#include <cmath>

#include "gl/framebuffer/framebuffer.h"
#include "gl/legacy/capture.h"
#include "gl/legacy/render_mode.h"
#include "gl/render_state.h"

namespace tepui::gl {
namespace {

using namespace legacy;

// The current values, as a vertex that nothing has processed.
CapturedVertex current_vertex(const Profile& profile) {
    CapturedVertex vertex{.colors = {profile.current(attribute::color), profile.current(attribute::secondary_color)}};
    if (profile.clamps(profile.context.framebuffers->clamp_vertex_color))
        for (Vec4& color : vertex.colors) color = saturated(color);
    for (uint32_t unit = 0; unit < unit_count; ++unit)
        vertex.tex_coords[unit] = profile.current(attribute::tex_coord + unit);
    if (profile.state.fog.source == GL_FOG_COORD) vertex.fog_coord = profile.current(attribute::fog_coord)[0];
    return vertex;
}

// Text is drawn with a position for each string, which should not wait for the driver where matrices are all it takes.
bool needs_shading(const Profile& profile) {
    const Enables& enables = profile.state.enables;
    return profile.context.programs->current || profile.context.programs->pipeline || enables.lighting ||
           std::ranges::any_of(enables.units,
                               [](const UnitEnables& unit) { return unit.generate != std::array<bool, 4>{}; });
}

CapturedVertex transform(const Profile& profile, const Vec4& position) {
    const State& state = profile.state;
    const Vec4 eye = state.modelview.top * position;
    CapturedVertex vertex = current_vertex(profile);
    vertex.position = state.projection.top * eye;
    for (uint32_t i = 0; i < plane_count; ++i) vertex.clip_distances[i] = dot(state.transform.clip_planes[i], eye);
    for (uint32_t i = 0; i < unit_count; ++i)
        vertex.tex_coords[i] = state.texture_matrices[i].top * vertex.tex_coords[i];
    if (state.fog.source != GL_FOG_COORD) vertex.fog_coord = std::abs(eye[2]);
    return vertex;
}

Result<std::vector<CapturedVertex>> process(Profile& profile, const Vec4& position) {
    if (!needs_shading(profile)) return std::vector{transform(profile, position)};
    const Vertices point{.count = 1, .values = {std::bit_cast<pipe::Color>(position)}};
    const VertexSource source(profile, point);
    std::vector<CapturedVertex> vertices = TRY(capture(profile, GL_POINTS, make_call(GL_POINTS, 1))).vertices;
    vertices.resize(std::min<size_t>(vertices.size(), 1));
    return vertices;
}

void set_raster_position(Profile& profile, const Vec4& window, const CapturedVertex& vertex) {
    RasterPosition& raster = profile.state.raster;
    raster.valid = true;
    raster.window = window;
    raster.distance = vertex.fog_coord;
    raster.color = vertex.colors[0];
    raster.secondary_color = vertex.colors[1];
    raster.tex_coords = vertex.tex_coords;
    report_raster_position(profile);
}

}  // namespace

namespace api {

Status raster_pos(Context& context, Input values) {
    Profile& profile = profile_of(context);
    const std::vector<CapturedVertex> visible = clip(context, TRY(process(profile, expand_attribute(values, false))));
    profile.state.raster.valid = false;
    if (!visible.empty()) set_raster_position(profile, to_window(context, visible[0].position), visible[0]);
    return {};
}

void window_pos(Context& context, Input values) {
    Profile& profile = profile_of(context);
    Vec4 window = expand_attribute(values, false);
    const auto [near, far] = context.state->depth_range;
    window[2] = static_cast<float>(near + saturated(window)[2] * (far - near));
    set_raster_position(profile, window, current_vertex(profile));
}

}  // namespace api
}  // namespace tepui::gl
