// The primitives of one batch, sorted by the tiles that their bounds touch.
#pragma once

#include "gallium/drivers/cpu/scene.h"

namespace tepui::cpu {

struct BinEntry {
    const Primitive* primitive;  // null for a clear
    uint32_t call;
    // A triangle within 4 by 4 pixels of one tile is rasterised already: the coverage of those pixels | x << 16 | y <<
    // 24, from the tile's corner. Zero for all else.
    uint32_t stamp;
};

// Neighbours in a mesh mostly share a tile. So the entries stay as they came, and only their runs are sorted.
class Bins {
public:
    void append_tile(uint32_t tile, std::vector<BinEntry>& to) const;
    uint32_t first_tile() const { return first_tile_; }
    uint32_t end_tile() const { return first_tile_ + tile_count_; }

private:
    friend class Binner;
    struct Run {
        uint32_t first, end;
    };

    uint32_t first_tile_ = 0, tile_count_ = 0;
    std::vector<uint32_t> starts_;  // by tile, in runs_
    std::vector<Run> runs_;
    std::vector<BinEntry> entries_;
};

// Owns the primitives that one thread sets up, until their tiles are rendered.
class Binner {
public:
    void reset(const Target& target);

    std::byte* allocate(size_t size) {
        bytes_ += size;
        return static_cast<std::byte*>(arena_.allocate(size, 16));
    }

    // The bounds are as in Edges. An entry on a layer that the target lacks is dropped.
    [[gnu::always_inline]] void add(const BinEntry& entry, uint32_t low, uint32_t high, uint32_t layer) {
        if (layer >= layers_) return;
        const uint32_t left = (low & 0xffff) / tile_size, right = (high & 0xffff) / tile_size;
        for (uint32_t row = (low >> 16) / tile_size; row <= (high >> 16) / tile_size; ++row) {
            for (uint32_t column = left; column <= right; ++column) {
                const uint32_t tile = (layer * rows_ + row) * columns_ + column;
                if (std::exchange(last_tile_, tile) != tile)
                    runs_.push_back({tile, static_cast<uint32_t>(entries_.size())});
                entries_.emplace_back() = entry;
            }
        }
    }

    // Moves what was added since the last call into `bins`, and returns how much memory it takes.
    size_t finish(Bins& bins);

private:
    static constexpr uint32_t no_tile = ~0U;
    struct Run {
        uint32_t tile, first;
    };

    uint32_t columns_ = 0, rows_ = 0, layers_ = 0, last_tile_ = no_tile;
    Arena arena_;
    size_t bytes_ = 0;
    std::vector<Run> runs_;
    std::vector<BinEntry> entries_;
};

}  // namespace tepui::cpu
