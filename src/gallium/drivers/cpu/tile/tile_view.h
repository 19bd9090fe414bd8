// Moves texels between a texture's rows and the planes of a tile (abi.h).
#pragma once

#include "gallium/drivers/cpu/scene.h"

namespace tepui::cpu {

// One surface of one tile.
struct TileView {
    std::byte* planes;
    const Surface& surface;
    uint32_t samples;
    uint32_t x, y, layer;    // of the tile, in the target
    uint32_t width, height;  // of its part that lies within the target

    void load() const;
    void store() const;
    void fill(const TexelBits& value) const;
    // `bounds` are pixels of the tile.
    void fill(const MaskedTexel& texel, const Bounds& bounds) const;
};

}  // namespace tepui::cpu
