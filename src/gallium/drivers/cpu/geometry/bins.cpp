#include "gallium/drivers/cpu/geometry/bins.h"

#include <algorithm>

namespace tepui::cpu {

void Binner::reset(const Target& target) {
    columns_ = target.columns;
    rows_ = target.rows;
    layers_ = target.layers;
    arena_.reset();
    entries_.clear();
}

// A counting sort, which keeps each tile's primitives in order.
size_t Binner::finish(Bins& bins) {
    uint32_t first = ~0U;
    uint32_t last = 0;
    for (const Entry& entry : entries_) {
        first = std::min(first, entry.tile);
        last = std::max(last, entry.tile);
    }
    bins.first_tile_ = entries_.empty() ? 0 : first;
    bins.tile_count_ = entries_.empty() ? 0 : last - first + 1;
    bins.starts_.assign(bins.tile_count_ + 2, 0);
    bins.primitives_.resize(entries_.size());

    uint32_t* const starts = bins.starts_.data();
    for (const Entry& entry : entries_) ++starts[entry.tile - first + 2];
    for (uint32_t i = 2; i < bins.tile_count_ + 2; ++i) starts[i] += starts[i - 1];
    for (const Entry& entry : entries_) bins.primitives_[starts[entry.tile - first + 1]++] = entry.primitive;
    entries_.clear();
    return std::exchange(bytes_, 0) + bins.bytes();
}

}  // namespace tepui::cpu
