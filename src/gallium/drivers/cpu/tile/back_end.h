// One thread's way from binned primitives to a tile's pixels. A surface is loaded when the first fragment needs it, and
// stored only if something wrote it.
#pragma once

#include "gallium/drivers/cpu/geometry/bins.h"
#include "gallium/drivers/cpu/tile/depth_bounds.h"
#include "gallium/drivers/cpu/tile/tile_view.h"
#include "util/isa.h"

namespace tepui::cpu {

class BackEnd {
public:
    explicit BackEnd(Workspace& workspace) : workspace_(workspace) {}

    // `discard` is a mask of the surfaces that need no storing.
    void render(const Scene& scene, std::span<const Bins> batches, uint32_t tile, uint32_t discard);

private:
    struct alignas(64) Block {
        std::byte bytes[block_bytes];
    };
    struct CoarseDepth {
        bool known = false;                 // depth_bounds_
        size_t tested = 0, interval = 256;  // blocks: since they were found, and until they are found again
    };
    // Long enough to pay for a kernel's prologue, and to hold two triangles that cover the tile between them.
    static constexpr size_t items_per_run = 320;

    void begin(const Target& target, uint32_t tile);
    TileView view(uint32_t surface) const;
    void load(uint32_t surfaces);
    void clear(const Clear& clear);
    bool hides(const Primitive& primitive);
    void add(const BinEntry& entry);
    bool items_cover_tile() const;
    void shade();

    Workspace& workspace_;
    const Isa isa_ = host_isa();
    std::vector<Block> memory_;
    TileArguments arguments_;

    const Target* target_ = nullptr;
    uint32_t x_ = 0, y_ = 0, layer_ = 0, width_ = 0, height_ = 0;
    uint32_t loaded_ = 0, written_ = 0;

    CoarseDepth coarse_;
    DepthBounds depth_bounds_;

    std::vector<BinEntry> entries_;
    const Call* call_ = nullptr;
    std::array<FragmentItem, items_per_run + 256 * sample_count + 1> items_;
    size_t item_count_ = 0;
};

}  // namespace tepui::cpu
