// Where an a6xx finds each element of a surface.
#pragma once

#include <cstdint>

#include "hw/adreno/registers.h"
#include "sim/adreno/data_format.h"

namespace tepui::sim::adreno {

// What addressing depends on, besides the surface itself.
struct AddressConfig {
    uint32_t highest_bank_bit = 15;
    bool eight_channels = false;
    uint32_t window_x = 0, window_y = 0;  // the pixel that comes first in a surface in GMEM
    uint64_t gmem_end = 0;
};

struct SurfaceShape {
    uint64_t address = 0;
    hw::adreno::TileMode tile_mode{};
    uint32_t pitch = 0;                         // bytes from one row of elements to the next
    uint32_t width = 1, height = 1, depth = 1;  // in texels and layers; a cube has six layers
    uint32_t samples = 1;
    uint64_t layer_size = 0;
};

// One level. An element is a texel or a compressed block, and a pixel's samples lie side by side.
class Surface {
public:
    Surface() = default;
    // Faults on an address or a pitch that the tile mode does not allow.
    Surface(const SurfaceShape& shape, const ElementFormat& format, const AddressConfig& config);

    // A level of a texture or an image, counted from the descriptor's first. Not for the type `buffer`.
    static Surface of(const hw::adreno::TextureDescriptor& texture, uint32_t level, const AddressConfig& config);

    const SurfaceShape& shape() const { return shape_; }
    // The bytes from shape().address on that hold all of its elements.
    uint64_t size() const { return size_; }

    // `x` and `y` count elements, and lie within the shape.
    uint64_t offset(uint32_t x, uint32_t y, uint32_t layer = 0, uint32_t sample = 0) const {
        return layer * shape_.layer_size + pixel_offset(x, y) + uint64_t{sample} * element_bytes_;
    }

private:
    uint64_t pixel_offset(uint32_t x, uint32_t y) const;

    SurfaceShape shape_;
    uint64_t size_ = 0;
    uint32_t element_bytes_ = 0, pixel_bytes_ = 0;
    uint32_t window_x_ = 0, window_y_ = 0;
    uint32_t log2_block_width_ = 0, log2_block_height_ = 0;
    uint32_t bank_mask_ = 0, bank_shift_ = 0, channel_mask_ = 0;
};

}  // namespace tepui::sim::adreno
