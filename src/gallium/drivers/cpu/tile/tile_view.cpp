#include "gallium/drivers/cpu/tile/tile_view.h"

#include <algorithm>
#include <cwchar>

#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

constexpr uint32_t pixel_offset(uint32_t x, uint32_t y) {
    return (y / 4 * 16 + x / 4) * block_bytes + (y % 4 * 4 + x % 4) * 4;
}

template <bool to_tile, size_t size>
void move_bytes(std::byte* tile, std::byte* texture) {
    std::memcpy(to_tile ? tile : texture, to_tile ? texture : tile, size);
}

// Narrow texels are widened a row of a block at a time.
template <bool to_tile, class Narrow>
void move_four_narrow(std::byte* tile, std::byte* texture) {
    typedef Narrow Four __attribute__((vector_size(4 * sizeof(Narrow))));
    using Words = uint32_t __attribute__((vector_size(16)));
    Four narrow;
    if (to_tile) {
        std::memcpy(&narrow, texture, sizeof(narrow));
        *reinterpret_cast<Words*>(tile) = __builtin_convertvector(narrow, Words);
    } else {
        narrow = __builtin_convertvector(*reinterpret_cast<const Words*>(tile), Four);
        std::memcpy(texture, &narrow, sizeof(narrow));
    }
}

template <bool to_tile, uint32_t bytes>
void move_row(std::byte* tile, std::byte* texture, uint32_t width, uint32_t word_stride) {
    uint32_t x = 0;
    if constexpr (bytes <= 4) {
#pragma GCC unroll 4
        for (; x + 4 <= width; x += 4) {
            std::byte* const block = tile + x / 4 * block_bytes;
            if (bytes == 1) move_four_narrow<to_tile, uint8_t>(block, texture + x);
            if (bytes == 2) move_four_narrow<to_tile, uint16_t>(block, texture + x * 2);
            if (bytes == 4) move_bytes<to_tile, 16>(block, texture + x * 4);
        }
    }
    for (; x < width; ++x) {
        std::byte* const pixel = tile + pixel_offset(x, 0);
        if (to_tile && bytes < 4) std::memset(pixel, 0, 4);
        for (uint32_t word = 0; word < divide_up(bytes, 4); ++word)
            move_bytes<to_tile, std::min(bytes, 4U)>(pixel + word * word_stride, texture + x * bytes + word * 4);
    }
}

template <bool to_tile, uint32_t bytes>
void move_texels(const TileView& view) {
    const Surface& surface = view.surface;
    const ptrdiff_t stride = surface.texture->level(surface.level).row_stride;
    for (uint32_t sample = 0; sample < view.samples; ++sample) {
        std::byte* const plane = view.planes + plane_offset(0, sample, view.samples);
        std::byte* row =
            surface.texture->texel(surface.level, view.x, view.y, surface.first_layer + view.layer, sample);
        for (uint32_t y = 0; y < view.height; ++y, row += stride) {
            // The hardware's prefetchers do not follow so long a stride.
            constexpr uint32_t rows_ahead = 8;
            for (uint32_t line = 0; y + rows_ahead < view.height && line < view.width * bytes; line += 64)
                __builtin_prefetch(row + rows_ahead * stride + line, !to_tile);
            move_row<to_tile, bytes>(plane + pixel_offset(0, y), row, view.width, plane_offset(1, 0, view.samples));
        }
    }
}

template <bool to_tile>
void move_surface(const TileView& view) {
    switch (view.surface.bytes) {
    case 1: return move_texels<to_tile, 1>(view);
    case 2: return move_texels<to_tile, 2>(view);
    case 4: return move_texels<to_tile, 4>(view);
    case 8: return move_texels<to_tile, 8>(view);
    default: return move_texels<to_tile, 16>(view);
    }
}

}  // namespace

void TileView::load() const { move_surface<true>(*this); }

void TileView::store() const { move_surface<false>(*this); }

void TileView::fill(const TexelBits& value) const {
    static_assert(sizeof(wchar_t) == sizeof(uint32_t));
    for (uint32_t word = 0; word < divide_up(surface.bytes, 4); ++word) {
        std::wmemset(reinterpret_cast<wchar_t*>(planes + plane_offset(word, 0, samples)),
                     static_cast<wchar_t>(value[word]), samples * plane_bytes / 4);
    }
}

void TileView::fill(const MaskedTexel& texel, const Bounds& bounds) const {
    for (uint32_t plane = 0; plane < divide_up(surface.bytes, 4) * samples; ++plane) {
        for (int32_t row = bounds.bottom; row <= bounds.top; ++row) {
            for (int32_t column = bounds.left; column <= bounds.right; ++column) {
                auto& word = *reinterpret_cast<uint32_t*>(planes + plane * plane_bytes + pixel_offset(column, row));
                word = texel.applied_to(word, plane / samples);
            }
        }
    }
}

}  // namespace tepui::cpu
