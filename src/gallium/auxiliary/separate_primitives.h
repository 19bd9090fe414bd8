// Turns any primitive, quads and polygons too, into a list of points, lines or triangles that share nothing.
#pragma once

#include <cstdint>
#include <vector>

namespace tepui::aux {

enum class Shape : uint8_t {
    points,
    lines,
    line_loop,
    line_strip,
    triangles,
    triangle_strip,
    triangle_fan,
    quads,
    quad_strip,
    polygon
};

// Points, lines or triangles.
constexpr Shape separated(Shape shape) {
    return shape == Shape::points ? shape : shape < Shape::triangles ? Shape::lines : Shape::triangles;
}

// Appends the indices for `count` vertices from `first` on. Each piece keeps the winding and the provoking vertex of
// the primitive that it is part of.
void separate_primitives(Shape shape, uint32_t first, uint32_t count, bool provoking_first,
                         std::vector<uint32_t>& indices);

// Whether an edge of such a triangle runs through the inside of a quad or polygon. Vertices count from zero.
bool is_inner_edge(Shape shape, uint32_t count, uint32_t from, uint32_t to);

}  // namespace tepui::aux
