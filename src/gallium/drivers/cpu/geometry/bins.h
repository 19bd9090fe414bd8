// The primitives of one batch, sorted by the tiles that their bounds touch.
#pragma once

#include "gallium/drivers/cpu/scene.h"

namespace tepui::cpu {

constexpr int32_t pack_pixel(int32_t x, int32_t y) { return x | y << 16; }

class Bins {
public:
    std::span<const Primitive* const> of_tile(uint32_t tile) const {
        const uint32_t i = tile - first_tile_;
        if (i >= tile_count_) return {};
        return {&primitives_[starts_[i]], starts_[i + 1] - starts_[i]};
    }
    uint32_t first_tile() const { return first_tile_; }
    uint32_t end_tile() const { return first_tile_ + tile_count_; }
    size_t bytes() const { return starts_.size() * sizeof(uint32_t) + primitives_.size() * sizeof(void*); }

private:
    friend class Binner;
    uint32_t first_tile_ = 0, tile_count_ = 0;
    std::vector<uint32_t> starts_;
    std::vector<const Primitive*> primitives_;
};

// Owns the primitives that one thread sets up, until their tiles are rendered.
class Binner {
public:
    void reset(const Target& target);

    std::byte* allocate(size_t size) {
        bytes_ += size;
        return static_cast<std::byte*>(arena_.allocate(size, 16));
    }

    // A primitive on a layer that the target lacks is dropped.
    void add(const Primitive& primitive, uint32_t layer) {
        if (layer >= layers_) return;
        const uint32_t left = (primitive.low & 0xffffU) / tile_size;
        const uint32_t right = (primitive.high & 0xffffU) / tile_size;
        const uint32_t top = (primitive.high >> 16) / tile_size;
        for (uint32_t row = (primitive.low >> 16) / tile_size; row <= top; ++row)
            for (uint32_t column = left; column <= right; ++column)
                entries_.push_back({&primitive, (layer * rows_ + row) * columns_ + column});
    }

    // Sorts what was added since the last call into `bins`, and returns how much memory it takes.
    size_t finish(Bins& bins);

private:
    struct Entry {
        const Primitive* primitive;
        uint32_t tile;
    };

    uint32_t columns_ = 0, rows_ = 0, layers_ = 0;
    Arena arena_;
    size_t bytes_ = 0;
    std::vector<Entry> entries_;
};

}  // namespace tepui::cpu
