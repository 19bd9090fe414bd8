// The coarse depth test: a bound on the depths in each 16 by 16 pixels of a tile, and the triangles that lie behind it.
// While only nearer fragments are written, bounds that are out of date are still bounds.
#pragma once

#include "gallium/drivers/cpu/scene.h"
#include "util/isa.h"

namespace tepui::cpu {

struct DepthBounds {
    static constexpr int32_t cell_size = 16, cells = tile_size / cell_size;

    // A fragment beyond this fails the tests `less` and `less_equal`.
    float farthest[cells][cells];
};

// clang-format off
TEPUI_DECLARE_FOR_EACH_ISA(
    // `planes` are those of the tile's depth surface.
    void find_depth_bounds(const std::byte* planes, uint32_t samples, Channel depth, DepthBounds& bounds);
    // The tile's position is in pixels. Depths are clamped to `max_depth`.
    bool is_hidden(const DepthBounds& bounds, const Primitive& primitive, int32_t tile_x, int32_t tile_y, float max_depth);
)
// clang-format on

}  // namespace tepui::cpu
