// What generated code knows about a bound resource.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tepui::cpu {

// Zeros lie at this offset from the base of a buffer: reads that are out of range are sent there.
constexpr int32_t zeros_offset = -64;

// The base of a buffer that holds nothing.
const std::byte* no_memory();

struct BufferDescriptor {
    const std::byte* base;
    uint32_t offset, size;
};

// Of a texture, a texel buffer or an image. Levels and layers count from the view's first.
struct ViewDescriptor {
    using LevelTable = std::array<int32_t, 16>;

    const std::byte* base;
    uint32_t width, height, depth;  // the depth is the slices or the layers
    uint32_t last_level;
    uint32_t samples;
    int32_t sample_stride;
    float min_lod, max_lod, lod_bias, max_anisotropy;
    std::array<uint32_t, 4> border;  // a texel
    int32_t row_padding, row_mask;   // see RowStride
    LevelTable offset, layer_stride;
};

}  // namespace tepui::cpu
