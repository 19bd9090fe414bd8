// Where a texture's levels and layers lie. The CPU never addresses a block-linear surface, so the order within a block
// does not appear here.
#pragma once

#include "gallium/drivers/nouveau/chip.h"
#include "gallium/drm/resource.h"

namespace tepui::nouveau {

struct Level {
    uint64_t offset;
    uint32_t width, height, depth;       // the samples of a pixel lie side by side, and each counts
    uint32_t block_height, block_depth;  // the logarithms of their counts of GOBs
};

struct Surface {
    std::array<Level, 15> levels{};
    uint64_t layer_stride = 0, size = 0;  // a volume is one layer
};

// A block is at most 2 ^ `highest` GOBs high.
Surface lay_out(const pipe::TextureDesc& desc, uint32_t highest = 4);

// Four samples are two by two.
constexpr uint32_t sample_shift(uint32_t samples) { return samples > 1; }
constexpr nv::SampleMode sample_mode(uint32_t samples) { return samples > 1 ? nv::SampleMode::x4 : nv::SampleMode::x1; }

struct Texture final : drm::Texture {
    Texture(const pipe::TextureDesc& desc, const Surface& layout) : drm::Texture(desc), surface(layout) {}
    void become(const drm::Texture& other) override { *this = static_cast<const Texture&>(other); }
    bool is_volume() const { return desc().dimension == ir::Dimension::d3; }
    // Staging textures and linear shared ones are. Of `surface`, these have only the first level's offset.
    bool is_pitch() const { return row_stride != 0; }

    Surface surface;
};

inline const Texture& own(const pipe::Texture& texture) { return static_cast<const Texture&>(texture); }

}  // namespace tepui::nouveau
