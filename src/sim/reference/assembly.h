// From a run of vertices to primitives.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace tepui::sim {

enum class Topology : uint8_t {
    points,
    lines,
    line_strip,
    line_loop,
    triangles,
    triangle_strip,
    triangle_fan,
    quads,
    quad_strip,
    polygon,
    lines_adjacency,
    line_strip_adjacency,
    triangles_adjacency,
    triangle_strip_adjacency,
};

// The vertices are in the order that a geometry shader and transform feedback see. The winding is that of the run's
// first primitive, and the provoking vertex comes first or last, as asked.
struct Primitive {
    std::array<uint32_t, 6> vertices{};
    uint8_t count = 0;
    uint8_t edges = 0b111;     // bit i: the edge from vertex i is not a diagonal of a quad or a polygon
    bool continues = false;    // a line that goes on from the one before, and its stipple too
    bool second_half = false;  // a triangle of the same quad or polygon as the one before

    // Without the adjacent vertices.
    Primitive drawn() const;
};

// Appends the primitives of the vertices numbered from `first`. Call it once for each run between restarts.
void assemble(Topology topology, uint32_t first, uint32_t count, bool provoking_first, std::vector<Primitive>& out);

}  // namespace tepui::sim
