// Clears a texture by flagging its tiles. A tile that nothing draws to is written only when something reads it, and
// then only if it does not still hold the same value from the clear before.
#pragma once

#include "gallium/drivers/cpu/resource.h"
#include "gallium/drivers/cpu/texel_bits.h"

namespace tepui::cpu {

class DeferredClear {
public:
    enum class Tile : uint8_t {
        drawn,
        pending,  // has value(), which memory does not hold yet
        written,  // has value(), in memory too
    };

    DeferredClear(const Texture& texture, bool zeroed);

    // Fails if bits outside the mask differ between texels, as then there is no one value.
    bool clear(const MaskedTexel& texel);
    // Bits that something is about to write.
    void spoil(const TexelBits& mask);
    void settle(bool for_writing);

    const TexelBits& value() const { return value_; }
    Tile& tile(uint32_t column, uint32_t row) { return tiles_[row * columns_ + column]; }

private:
    void write_run(uint32_t row, uint32_t first_column, uint32_t end_column) const;

    const Texture& texture_;
    const uint32_t bytes_, columns_;
    std::mutex mutex_;  // contexts on several threads may sample one texture
    std::vector<Tile> tiles_;
    TexelBits value_{};
    TexelBits uniform_{};  // the bits that every texel shares with value_
    bool any_pending_ = false;
};

}  // namespace tepui::cpu
