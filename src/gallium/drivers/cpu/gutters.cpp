#include "gallium/drivers/cpu/gutters.h"

#include <algorithm>
#include <cstring>

namespace tepui::cpu {

void Gutters::note_write(uint32_t level, uint32_t first_layer, uint32_t layers) {
    const std::lock_guard lock(mutex_);
    const uint32_t end = std::min<uint64_t>(uint64_t{first_layer} + layers, texture_.level(level).depth);
    written_[level] = {std::min(written_[level].first, first_layer), std::max(written_[level].end, end)};
    any_written_ = true;
}

void Gutters::fill(uint32_t first_level, uint32_t levels) {
    if (!any_written_) return;
    const std::lock_guard lock(mutex_);
    for (uint32_t level = first_level; level < first_level + levels; ++level) {
        for (uint32_t layer = written_[level].first; layer < written_[level].end; ++layer) fill_layer(level, layer);
        written_[level] = {};
    }
    any_written_ = std::ranges::any_of(written_, &Layers::end);
}

void Gutters::fill_layer(uint32_t level, uint32_t layer) const {
    const Level& extent = texture_.level(level);
    const size_t bytes = format_info(texture_.desc().format).bytes, row_size = bytes * extent.width;
    const auto row = [first = texture_.texel(level, 0, 0, layer), &extent](ptrdiff_t y) {
        return first + y * extent.row_stride;
    };
    for (uint32_t y = 0; y < extent.height; ++y) {
        std::memcpy(row(y) - bytes, row(y) + row_size - bytes, bytes);
        std::memcpy(row(y) + row_size, row(y), bytes);
    }
    if (rows_of(texture_.desc()) == 0) return;
    std::memcpy(row(-1) - bytes, row(extent.height - 1) - bytes, row_size + 2 * bytes);
    std::memcpy(row(extent.height) - bytes, row(0) - bytes, row_size + 2 * bytes);
}

}  // namespace tepui::cpu
