// Where the levels and layers of a texture lie. The texture unit works out all levels from the first, so there is
// little to choose. Only the GPU touches texels, so their order within a tile is of no concern here.
#pragma once

#include "gallium/drivers/freedreno/formats.h"
#include "gallium/drm/resource.h"

namespace tepui::freedreno {

constexpr uint32_t max_levels = 15;

struct SurfaceLayout {
    struct Level {
        uint64_t offset = 0;
        uint64_t layer_size = 0;  // the distance to the next layer or slice
        uint32_t pitch = 0;
        bool tiled = false;
    };

    SurfaceLayout() = default;
    // `bytes` are those of one sample.
    SurfaceLayout(const pipe::TextureDesc& desc, uint32_t bytes, bool tiled);

    std::array<Level, max_levels> levels{};
    uint64_t size = 0;
    uint32_t pitch_alignment = 0;
    uint32_t min_slice_size = 0;  // of a 3D texture
    bool tiles_all = false;       // narrow levels too
    bool borrowed = false;        // another program laid it out, so the rows after its last are no padding
};

// One level of one surface, from some layer on.
struct Image {
    uint64_t address = 0, layer_size = 0;
    uint32_t pitch = 0, width = 0, height = 0;
    TileMode tile_mode = TileMode::linear;
    bool padded = false;  // to a multiple of four rows
};

bool can_tile(Format format);

struct Texture final : drm::Texture {
    // It has no memory yet.
    Texture(const pipe::TextureDesc& desc, bool may_tile);
    void become(const drm::Texture& other) override { *this = static_cast<const Texture&>(other); }

    uint64_t size() const { return layout.size + stencil_layout.size; }
    const SurfaceLayout& layout_of(bool stencil) const {
        return stencil && stencil_layout.size ? stencil_layout : layout;
    }
    Image image(uint32_t level, uint32_t layer, bool stencil = false) const;

    SurfaceLayout layout;
    SurfaceLayout stencil_layout;  // follows the other, if the format has a separate stencil
};

inline const Texture& own(const pipe::Texture& texture) { return static_cast<const Texture&>(texture); }

}  // namespace tepui::freedreno
