#include "sim/reference/clip.h"

#include <algorithm>
#include <cmath>

#include "util/arithmetic.h"

namespace tepui::sim {
namespace {

// In pixels. Beyond it the sides clip, so that the edge functions of `cover` fit 64 bits.
constexpr double guard_band = 0x1p20, least_w = 0x1p-100;

// Where a corner lies to a plane: inside from 0 up.
struct ClipPlane {
    std::array<double, 4> by_position{};  // of w and at most one other
    std::array<double, 3> by_weight{};

    double operator()(const Corner& corner) const {
        double sum = 0;
        for (int i = 0; i < 4; ++i) sum += by_position[i] * corner.position[i];
        for (int i = 0; i < 3; ++i) sum += by_weight[i] * corner.weights[i];
        return sum;
    }
};

// Always from the inside out, so that two triangles cut their shared edge at the same place.
Corner cut(const ClipPlane& plane, const Corner& inside, const Corner& outside, bool edge) {
    const double share = plane(inside) / (plane(inside) - plane(outside));
    Corner corner{.edge = edge, .original = false};
    for (int i = 0; i < 4; ++i) corner.position[i] = std::lerp(inside.position[i], outside.position[i], share);
    for (int i = 0; i < 3; ++i) corner.weights[i] = std::lerp(inside.weights[i], outside.weights[i], share);
    // Between huge coordinates, rounding would leave it far from the plane.
    for (int i = 0; i < 3; ++i)
        if (plane.by_position[i] != 0)
            corner.position[i] = -plane.by_position[3] * corner.position[3] / plane.by_position[i];
    return corner;
}

void clip_to(const ClipPlane& plane, bool polygon, std::vector<Corner>& corners) {
    const auto inside = [&](const Corner& corner) { return plane(corner) >= 0; };
    if (std::ranges::all_of(corners, inside)) return;
    if (std::ranges::none_of(corners, inside)) return corners.clear();
    if (!polygon) {
        const bool second_inside = inside(corners[1]);
        corners[!second_inside] = cut(plane, corners[second_inside], corners[!second_inside], true);
        return;
    }
    std::vector<Corner> kept;
    for (size_t i = 0; i < corners.size(); ++i) {
        const Corner &from = corners[i], &to = corners[(i + 1) % corners.size()];
        if (inside(from)) kept.push_back(from);
        if (inside(from) && !inside(to)) kept.push_back(cut(plane, from, to, true));
        if (!inside(from) && inside(to)) kept.push_back(cut(plane, to, from, from.edge));
    }
    corners = std::move(kept);
}

void clip_to_volume(const RasterState& state, std::span<const Vertex> vertices, std::vector<Corner>& corners) {
    const auto apply = [&](const ClipPlane& plane) { clip_to(plane, vertices.size() == 3, corners); };
    for (const unsigned which : SetBits(state.clip_distances)) {
        ClipPlane plane;
        for (size_t i = 0; i < vertices.size(); ++i)
            plane.by_weight[i] = std::isnan(vertices[i].distances[which])
                                     ? -1
                                     : std::clamp(vertices[i].distances[which], -0x1p127F, 0x1p127F);
        apply(plane);
    }
    if (state.clip_near) apply({{0, 0, 1, state.depth_from_zero ? 0.0 : 1.0}});
    if (state.clip_far) apply({{0, 0, -1, 1}});
    for (const int axis : {0, 1}) {
        const bool at_viewport = vertices.size() == 1 && state.clip_points_by_center;
        const double reach = at_viewport ? 1 : guard_band / 2 / std::max(std::abs(double{state.scale[axis]}), 1.0);
        for (const double sign : {-1, 1}) {
            ClipPlane plane{{0, 0, 0, reach}};
            plane.by_position[axis] = sign;
            apply(plane);
        }
    }
    apply({{0, 0, 0, 1}, {-least_w, -least_w, -least_w}});
}

// Whether it landed within the guard band.
bool project(const RasterState& state, Corner& corner) {
    const double w = corner.position[3], divisor = state.divide_by_w ? w : 1;
    const auto window = [&](int axis) {
        return corner.position[axis] / divisor * state.scale[axis] + state.translate[axis];
    };
    corner.x = std::rint(window(0) * 256) / 256;
    corner.y = std::rint(window(1) * 256) / 256;
    corner.z = static_cast<float>(window(2));
    corner.inverse_w = w == 0 ? 1 : 1 / w;
    return std::abs(corner.x) <= guard_band && std::abs(corner.y) <= guard_band;
}

}  // namespace

void clip(const RasterState& state, std::span<const Vertex> vertices, std::vector<Corner>& corners) {
    corners.clear();
    for (const unsigned which : SetBits(state.cull_distances))
        if (std::ranges::all_of(vertices, [&](const Vertex& vertex) { return vertex.distances[which] < 0; })) return;
    for (size_t i = 0; i < vertices.size(); ++i) {
        Corner& corner = corners.emplace_back(Corner{.edge = vertices[i].edge, .original = true});
        std::ranges::copy(vertices[i].position, corner.position.begin());
        corner.weights[i] = 1;
        if (!std::ranges::all_of(corner.position, [](double value) { return std::isfinite(value); }))
            return corners.clear();
    }
    if (state.clip) clip_to_volume(state, vertices, corners);
    if (!std::ranges::all_of(corners, [&](Corner& corner) { return project(state, corner); })) corners.clear();
}

}  // namespace tepui::sim
