// The rasteriser's first half: from clip space to the corners that remain, in the window.
#pragma once

#include "sim/reference/raster.h"

namespace tepui::sim {

struct Corner {
    std::array<double, 4> position;  // in clip space
    std::array<double, 3> weights;   // of the primitive's vertices
    bool edge;                       // as Vertex::edge
    bool original;                   // a vertex, which clipping did not make
    // In the window, x and y to 1/256 of a pixel.
    double x = 0, y = 0, z = 0, inverse_w = 1;
};

// None, or those of a point, a line or a convex polygon.
void clip(const RasterState& state, std::span<const Vertex> vertices, std::vector<Corner>& corners);

}  // namespace tepui::sim
