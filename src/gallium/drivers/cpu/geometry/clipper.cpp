#include "gallium/drivers/cpu/geometry/clipper.h"

#include <algorithm>
#include <cmath>

#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

constexpr uint32_t made_by_clipping = 3;

struct ClipVertex {
    std::array<double, 4> position;
    std::array<double, 3> weights;
    uint32_t corner;
    bool boundary;
};

// Inside where sign * (position[axis] - bound * w) >= 0, or else where a clip distance is.
struct ClipPlane {
    uint32_t axis = 0;
    double sign = 0, bound = 0;
    std::array<double, 3> distances{};

    double distance(const ClipVertex& v) const {
        if (sign != 0) return sign * (v.position[axis] - bound * v.position[3]);
        return distances[0] * v.weights[0] + distances[1] * v.weights[1] + distances[2] * v.weights[2];
    }

    // Always from the inside out, so that two triangles cut their shared edge at the same point.
    ClipVertex cut(const ClipVertex& inside, const ClipVertex& outside) const {
        const double span = distance(inside) - distance(outside);
        const double of_outside = distance(inside) / span;
        const double of_inside = -distance(outside) / span;
        ClipVertex v{.corner = made_by_clipping};
        for (int i = 0; i < 4; ++i) v.position[i] = inside.position[i] * of_inside + outside.position[i] * of_outside;
        for (int i = 0; i < 3; ++i) v.weights[i] = inside.weights[i] * of_inside + outside.weights[i] * of_outside;
        if (sign != 0) v.position[axis] = bound * v.position[3];
        return v;
    }
};

class Clipper {
public:
    Clipper(const RasterState& raster, const Corners& corners, uint32_t count) : raster_(raster), corners_(corners) {
        uint32_t shared_codes = ~0U;
        for (uint32_t i = 0; i < count; ++i) {
            codes_ |= corners.word(i, row::outcodes);
            shared_codes &= corners.word(i, row::outcodes);
            ClipVertex& v = polygon_[i] = {.corner = i};
            v.weights[i] = 1;
            const uint8_t edge_flag = corners.layout.row_of[ir::slot::edge_flag];
            v.boundary = edge_flag == row::none || corners.number(i, edge_flag) != 0;
            for (uint32_t axis = 0; axis < 4; ++axis) {
                v.position[axis] = corners.number(i, row::position + axis);
                if (!std::isfinite(v.position[axis])) return;
            }
        }
        if ((shared_codes & raster.reject_codes) == 0) count_ = count;
    }

    Outline run(bool to_viewport) {
        const uint32_t planes = codes_ & raster_.clip_codes;
        if (planes & outcode::near_far) clip_axis(2, -1, 1);
        for (const unsigned i : SetBits(planes >> outcode::first_distance)) clip_distance(i);
        if ((codes_ & outcode::guard_band) || (to_viewport && (codes_ & outcode::sides))) {
            for (uint32_t axis = 0; axis < 2; ++axis) {
                const double scale = raster_.projection.scale[axis];
                const double offset = raster_.projection.offset[axis];
                const double low = (guard_band_low - offset) / scale;
                const double high = (guard_band_high - offset) / scale;
                clip_axis(axis, to_viewport ? std::max(low, -1.0) : low, to_viewport ? std::min(high, 1.0) : high);
            }
        }
        Outline outline;
        for (uint32_t i = 0; i < count_; ++i) {
            if (!(polygon_[i].position[3] > 0)) continue;
            outline.vertices[outline.count] = project(polygon_[i]);
            outline.boundary[outline.count++] = polygon_[i].boundary;
        }
        return outline;
    }

private:
    void clip_axis(uint32_t axis, double low, double high) {
        clip({axis, 1, low});
        clip({axis, -1, high});
    }

    void clip_distance(uint32_t index) {
        ClipPlane plane;
        for (uint32_t i = 0; i < 3; ++i) {
            const float distance = corners_.number(i, corners_.layout.row_of[ir::slot::clip_distance + index]);
            if (std::isnan(distance)) count_ = 0;
            plane.distances[i] = std::clamp<double>(distance, -1e39, 1e39);
        }
        clip(plane);
    }

    void clip(const ClipPlane& plane) {
        const auto inside = [&](const ClipVertex& v) { return plane.distance(v) >= 0; };
        if (std::all_of(polygon_.begin(), polygon_.begin() + count_, inside)) return;
        const bool line = count_ == 2;
        std::array<ClipVertex, Outline::capacity> kept;
        uint32_t count = 0;
        for (uint32_t i = 0; i < count_ && count + 2 <= kept.size(); ++i) {
            const ClipVertex& from = polygon_[i];
            const ClipVertex& to = polygon_[(i + 1) % count_];
            if (inside(from)) kept[count++] = from;
            if (inside(from) == inside(to) || (line && i == 1)) continue;
            kept[count] = inside(from) ? plane.cut(from, to) : plane.cut(to, from);
            kept[count++].boundary = inside(from) || from.boundary;
        }
        std::copy_n(kept.begin(), count, polygon_.begin());
        count_ = count;
    }

    WindowVertex project(const ClipVertex& v) const {
        if (v.corner != made_by_clipping && !(corners_.word(v.corner, row::outcodes) & outcode::guard_band))
            return corners_.in_window(v.corner);
        const auto window = [&](int axis) {
            return v.position[axis] / v.position[3] * raster_.projection.scale[axis] + raster_.projection.offset[axis];
        };
        const auto snap = [&](int axis) {
            const double guarded = std::fmin(std::fmax(window(axis), guard_band_low), guard_band_high);
            return static_cast<int32_t>(std::lrint(guarded * subpixels));
        };
        return {snap(0),
                snap(1),
                static_cast<float>(window(2)),
                static_cast<float>(1 / v.position[3]),
                {static_cast<float>(v.weights[1]), static_cast<float>(v.weights[2])}};
    }

    const RasterState& raster_;
    const Corners& corners_;
    uint32_t codes_ = 0;
    std::array<ClipVertex, Outline::capacity> polygon_;
    uint32_t count_ = 0;
};

}  // namespace

WindowVertex Corners::in_window(uint32_t corner) const {
    return {static_cast<int32_t>(word(corner, row::fixed_x)),
            static_cast<int32_t>(word(corner, row::fixed_y)),
            number(corner, row::depth),
            number(corner, row::inverse_w),
            {static_cast<float>(corner == 1), static_cast<float>(corner == 2)}};
}

Outline clip_triangle(const RasterState& raster, const Corners& corners, bool to_viewport) {
    return Clipper(raster, corners, 3).run(to_viewport);
}

Outline clip_line(const RasterState& raster, const Corners& corners) { return Clipper(raster, corners, 2).run(true); }

}  // namespace tepui::cpu
