// Around each layer of each level lies one more texel on every side, which holds that of the opposite edge. So the four
// texels of a linear filter are always neighbours in memory, even where the texture repeats.
//
// Gutters are filled when a draw needs them, for the layers that have been written since.
#pragma once

#include "gallium/drivers/cpu/resource.h"

namespace tepui::cpu {

class Gutters {
public:
    explicit Gutters(const Texture& texture) : texture_(texture) {}

    // Above, and as many below.
    static uint32_t rows_of(const pipe::TextureDesc& desc) { return desc.dimension == ir::Dimension::d1 ? 0 : 1; }

    void note_write(uint32_t level, uint32_t first_layer, uint32_t layers);
    void fill(uint32_t first_level, uint32_t levels);

private:
    struct Layers {
        uint32_t first = ~0U, end = 0;
    };

    void fill_layer(uint32_t level, uint32_t layer) const;

    const Texture& texture_;
    std::atomic<bool> any_written_ = false;
    std::mutex mutex_;  // contexts on several threads may sample one texture
    std::array<Layers, max_levels> written_;
};

}  // namespace tepui::cpu
