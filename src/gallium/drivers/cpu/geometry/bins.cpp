#include "gallium/drivers/cpu/geometry/bins.h"

#include <algorithm>

namespace tepui::cpu {

void Bins::append_tile(uint32_t tile, std::vector<BinEntry>& to) const {
    const uint32_t i = tile - first_tile_;
    if (i >= tile_count_) return;
    for (const Run& run : std::span(runs_).subspan(starts_[i], starts_[i + 1] - starts_[i]))
        to.insert(to.end(), entries_.begin() + run.first, entries_.begin() + run.end);
}

void Binner::reset(const Target& target) {
    columns_ = target.columns;
    rows_ = target.rows;
    layers_ = target.layers;
    arena_.reset();
    runs_.clear();
    entries_.clear();
    last_tile_ = no_tile;
}

// A counting sort, which keeps each tile's runs in order.
size_t Binner::finish(Bins& bins) {
    uint32_t first = no_tile;
    uint32_t last = 0;
    for (const Run& run : runs_) {
        first = std::min(first, run.tile);
        last = std::max(last, run.tile);
    }
    bins.first_tile_ = runs_.empty() ? 0 : first;
    bins.tile_count_ = runs_.empty() ? 0 : last - first + 1;
    bins.starts_.assign(bins.tile_count_ + 2, 0);
    bins.runs_.resize(runs_.size());

    uint32_t* const starts = bins.starts_.data();
    for (const Run& run : runs_) ++starts[run.tile - first + 2];
    for (uint32_t i = 2; i < bins.tile_count_ + 2; ++i) starts[i] += starts[i - 1];
    runs_.push_back({no_tile, static_cast<uint32_t>(entries_.size())});
    for (size_t i = 0; i < bins.runs_.size(); ++i)
        bins.runs_[starts[runs_[i].tile - first + 1]++] = {runs_[i].first, runs_[i + 1].first};
    bins.entries_.assign(entries_.begin(), entries_.end());

    runs_.clear();
    entries_.clear();
    last_tile_ = no_tile;
    return std::exchange(bytes_, 0) + std::span(bins.starts_).size_bytes() + std::span(bins.runs_).size_bytes() +
           std::span(bins.entries_).size_bytes();
}

}  // namespace tepui::cpu
