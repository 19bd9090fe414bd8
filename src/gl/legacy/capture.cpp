#include "gl/legacy/capture.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "gl/legacy/shading.h"
#include "gl/render_state.h"

namespace tepui::gl::legacy {
namespace {

constexpr uint32_t view_planes = 6, first_depth_plane = 4;

uint32_t corners_of(GLenum mode) {
    const bool lines = mode <= GL_LINE_STRIP || mode == GL_LINES_ADJACENCY || mode == GL_LINE_STRIP_ADJACENCY;
    return mode == GL_POINTS ? 1 : lines ? 2 : 3;
}

float distance(const CapturedVertex& vertex, uint32_t plane) {
    if (plane >= view_planes) return vertex.clip_distances[plane - view_planes];
    return vertex.position[3] + (plane % 2 ? -1.0F : 1.0F) * vertex.position[plane / 2];
}

CapturedVertex between(const CapturedVertex& from, const CapturedVertex& to, float t) {
    using Numbers = std::array<float, sizeof(CapturedVertex) / sizeof(float)>;
    Numbers result = std::bit_cast<Numbers>(from);
    const auto goal = std::bit_cast<Numbers>(to);
    for (size_t i = 0; i < result.size(); ++i) result[i] += t * (goal[i] - result[i]);
    auto vertex = std::bit_cast<CapturedVertex>(result);
    vertex.edge_flag = from.edge_flag;
    return vertex;
}

std::vector<CapturedVertex> clip_by(const std::vector<CapturedVertex>& primitive, uint32_t plane) {
    std::vector<CapturedVertex> kept;
    for (size_t i = 0; i < primitive.size(); ++i) {
        const CapturedVertex &from = primitive[i], &to = primitive[(i + 1) % primitive.size()];
        const float here = distance(from, plane), there = distance(to, plane);
        if (here >= 0) kept.push_back(from);
        const bool has_edge = primitive.size() > 2 || i == 0;
        if (has_edge && (here >= 0) != (there >= 0)) kept.push_back(between(from, to, here / (here - there)));
    }
    return kept;
}

}  // namespace

Result<Captured> capture(Profile& profile, GLenum mode, const DrawCall& call) {
    Context& context = profile.context;
    Captured captured{corners_of(mode)};
    uint64_t primitives = uint64_t{call.count} * call.instances;
    if (const auto geometry = TRY(current_stages(context))[Stage::geometry]) {
        const ir::Shader& shader = *geometry->linked.code.shaders[Stage::geometry];
        captured.corners = corners_of(primitive_enum(shader.output_primitive));
        primitives = std::min<uint64_t>(primitives, UINT32_MAX) * shader.max_vertices;
    } else if (call.mode == GL_LINES || call.mode == GL_TRIANGLES) {
        primitives /= captured.corners;
    }
    const size_t primitive_size = captured.corners * sizeof(CapturedVertex);
    if (primitives > context.limits.buffer_size / primitive_size)
        return out_of_memory("{} primitives are too many", primitives);

    const size_t size = std::max<size_t>(primitives, 1) * primitive_size;
    const pipe::Feedback buffers{context.device->create_buffer(sizeof(uint32_t)),
                                 {{{context.device->create_buffer(size), 0, size}}}};
    TRY(profile.shaders->draw_special({Purpose::capture, buffers}, mode, call));

    uint32_t count = 0;
    std::memcpy(&count, MappedRange(context, *buffers.counter, {0, sizeof(count)}, pipe::Access::read).data(),
                sizeof(count));
    const MappedRange written(context, *buffers.buffers[0].buffer, {0, size}, pipe::Access::read);
    const auto* first = reinterpret_cast<const CapturedVertex*>(written.data());
    captured.vertices.assign(first, first + count);
    return captured;
}

std::vector<CapturedVertex> clip(const Context& context, std::vector<CapturedVertex> primitive) {
    const RenderState& state = *context.state;
    for (uint32_t plane = 0; plane < view_planes + plane_count; ++plane) {
        const bool clips = plane >= view_planes ? state.clip_distance[plane - view_planes]
                                                : plane < first_depth_plane || !state.depth_clamp;
        if (clips &&
            !std::ranges::all_of(primitive, [&](const CapturedVertex& vertex) { return distance(vertex, plane) >= 0; }))
            primitive = clip_by(primitive, plane);
    }
    return primitive;
}

Vec4 to_window(const Context& context, const Vec4& position) {
    const RenderState& state = *context.state;
    const auto fraction = [&](size_t i) { return position[3] != 0 ? 0.5 * position[i] / position[3] + 0.5 : 0.5; };
    const auto [near, far] = state.depth_range;
    return {static_cast<float>(state.viewport[0] + fraction(0) * state.viewport[2]),
            static_cast<float>(state.viewport[1] + fraction(1) * state.viewport[3]),
            static_cast<float>(near + std::clamp(fraction(2), 0.0, 1.0) * (far - near)), position[3]};
}

}  // namespace tepui::gl::legacy
