// Sets up, one at a time, what triangles.h leaves: points, lines, and triangles that are clipped or not filled.
#pragma once

#include "gallium/drivers/cpu/geometry/bins.h"
#include "gallium/drivers/cpu/geometry/clipper.h"

namespace tepui::cpu {

constexpr float max_point_size = 1024, max_line_width = 255;

class PrimitiveSetup {
public:
    PrimitiveSetup(const Call& call, uint32_t call_index, const Corners& corners, uint32_t id, uint32_t layer,
                   Binner& binner)
        : call_(call),
          raster_(*call.raster),
          corners_(corners),
          call_index_(call_index),
          id_(id),
          layer_(layer),
          binner_(binner) {}

    void point();
    // `stipple` counts the pixels since the strip's start.
    void line(uint32_t& stipple);
    void triangle();

private:
    void fill(const Outline& outline);
    void outline(const Outline& outline);
    bool set_facing(float area);
    void draw_point(const WindowVertex& center);
    void draw_line(const WindowVertex& from, const WindowVertex& to, uint32_t& stipple);
    void draw_aliased_line(const WindowVertex& from, const WindowVertex& to, uint32_t& stipple);
    void draw_smooth_line(const WindowVertex& from, const WindowVertex& to, uint32_t& stipple);
    void add_quad(const std::array<std::array<int32_t, 2>, 4>& points, const Bounds& within);
    void add();

    const Call& call_;
    const RasterState& raster_;
    const Corners& corners_;
    const uint32_t call_index_, id_, layer_;
    Binner& binner_;
    Edges edges_{};
    Primitive record_{};
    bool constant_ = false;  // the varyings of a point, which are its one vertex's
    uint32_t base_corner_ = 0;
};

}  // namespace tepui::cpu
