// Clips lines and triangles, in double precision so that huge coordinates keep their shape.
#pragma once

#include <bit>

#include "gallium/drivers/cpu/geometry/planes.h"

namespace tepui::cpu {

using WindowVertex = WindowVertexOf<int32_t, float>;

// The shaded vertices of one primitive. A line repeats its second as the third, and a point its only one.
struct Corners {
    const uint32_t* vertices;
    const VertexLayout& layout;
    std::array<uint32_t, 3> offsets;

    uint32_t word(uint32_t corner, uint32_t row) const { return vertices[offsets[corner] + row * lanes]; }
    float number(uint32_t corner, uint32_t row) const { return std::bit_cast<float>(word(corner, row)); }
    WindowVertex in_window(uint32_t corner) const;
};

// What is left of a primitive.
struct Outline {
    // Each plane adds one vertex to a convex polygon. Rounding can make it concave, so there is room to spare.
    static constexpr uint32_t capacity = 32;

    std::array<WindowVertex, capacity> vertices;
    std::array<bool, capacity> boundary;  // whether the edge from this vertex to the next is drawn in line mode
    uint32_t count = 0;
};

// `to_viewport` clips to the viewport's sides, where otherwise the guard band would do.
Outline clip_triangle(const RasterState& raster, const Corners& corners, bool to_viewport);
Outline clip_line(const RasterState& raster, const Corners& corners);

}  // namespace tepui::cpu
