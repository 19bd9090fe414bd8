#include "gallium/drivers/cpu/deferred_clear.h"

#include <algorithm>
#include <cstring>

#include "util/arithmetic.h"

namespace tepui::cpu {

DeferredClear::DeferredClear(const Texture& texture, bool zeroed)
    : texture_(texture),
      bytes_(format_info(texture.desc().format).bytes),
      columns_(divide_up(texture.desc().width, tile_size)),
      tiles_(size_t{columns_} * divide_up(texture.desc().height, tile_size), zeroed ? Tile::written : Tile::drawn),
      uniform_(zeroed ? whole_texel(bytes_) : TexelBits{}) {}

bool DeferredClear::clear(const MaskedTexel& texel) {
    const std::lock_guard lock(mutex_);
    const TexelBits whole = whole_texel(bytes_);
    TexelBits value;
    for (uint32_t word = 0; word < value.size(); ++word) {
        if ((texel.mask[word] | uniform_[word]) != whole[word]) return false;
        value[word] = texel.applied_to(value_[word], word);
    }
    const bool same = value == value_;
    for (Tile& tile : tiles_)
        if (tile != Tile::written || !same) tile = Tile::pending;
    value_ = value;
    uniform_ = whole;
    any_pending_ = true;
    return true;
}

void DeferredClear::spoil(const TexelBits& mask) {
    const std::lock_guard lock(mutex_);
    for (uint32_t word = 0; word < mask.size(); ++word) uniform_[word] &= ~mask[word];
}

void DeferredClear::settle(bool for_writing) {
    const std::lock_guard lock(mutex_);
    for (uint32_t row = 0; any_pending_ && row < tiles_.size() / columns_; ++row) {
        for (uint32_t column = 0; column < columns_; ++column) {
            const uint32_t first = column;
            for (; column < columns_ && tile(column, row) == Tile::pending; ++column) tile(column, row) = Tile::written;
            if (column != first) write_run(row, first, column);
        }
    }
    any_pending_ = false;
    if (!for_writing) return;
    std::fill(tiles_.begin(), tiles_.end(), Tile::drawn);
    uniform_ = {};
}

void DeferredClear::write_run(uint32_t row, uint32_t first_column, uint32_t end_column) const {
    const pipe::TextureDesc& desc = texture_.desc();
    const uint32_t x = first_column * tile_size;
    const size_t size = size_t{std::min(end_column * tile_size, desc.width) - x} * bytes_;
    std::byte* const first = texture_.texel(0, x, row * tile_size, 0);
    std::memcpy(first, value_.data(), bytes_);
    for (size_t done = bytes_; done < size; done *= 2) std::memcpy(first + done, first, std::min(done, size - done));
    for (uint32_t sample = 0; sample < desc.samples; ++sample) {
        for (uint32_t y = row * tile_size; y < std::min((row + 1) * tile_size, desc.height); ++y) {
            std::byte* const line = texture_.texel(0, x, y, 0, sample);
            if (line != first) std::memcpy(line, first, size);
        }
    }
}

}  // namespace tepui::cpu
