#include "gallium/drivers/freedreno/surface.h"

#include <algorithm>

#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

constexpr uint64_t layer_alignment = 4096;
constexpr uint32_t min_tiled_width = 16;
constexpr uint64_t max_min_slice_size = 15 * layer_alignment;

struct Slices {
    uint64_t first = 0, least = 0;

    uint64_t at(uint32_t level) const { return std::max(first >> 2 * level, least); }
};

// A level's slices are a quarter of the size of those before, down to a least size, and all must be aligned. Rows are
// padded, so what they need shrinks more slowly. This tries each level as the last one that shrinks.
Slices choose_slices(std::span<const uint64_t> needed, uint32_t depth) {
    Slices best;
    uint64_t best_size = UINT64_MAX;
    for (uint32_t last = 0; last < needed.size(); ++last) {
        Slices slices;
        for (uint32_t level = 0; level <= last; ++level)
            slices.first = std::max(slices.first, needed[level] << 2 * level);
        slices.first = align_up(slices.first, layer_alignment << 2 * last);
        if (last + 1 < needed.size())
            slices.least = align_up(std::max(needed[last + 1], slices.first >> 2 * (last + 1)), layer_alignment);
        uint64_t size = 0;
        bool fits = slices.least <= max_min_slice_size;
        for (uint32_t level = 0; level < needed.size(); ++level) {
            size += slices.at(level) * minify(depth, level);
            fits &= slices.at(level) >= needed[level];
        }
        if (fits && size < best_size) std::tie(best, best_size) = std::pair(slices, size);
    }
    return best;
}

}  // namespace

// Copies view a texture as integers of the same size, so no other view may see its texels elsewhere. But the colour
// unit ignores the swap of a tiled surface, and texels of two bytes have tiles of their own if they have two channels.
bool can_tile(Format format) {
    const FormatInfo& info = format_info(format);
    return hardware_format(format).swap == Swap::wzyx && !(info.bytes == 2 && info.channels[1]);
}

SurfaceLayout::SurfaceLayout(const pipe::TextureDesc& desc, uint32_t bytes, bool tiled)
    : tiles_all(tiled && !format_info(desc.format).is_color()) {
    const uint32_t texel_size = bytes * desc.samples;
    const uint32_t tile_rows = texel_size == 1 ? 32 : 16;
    pitch_alignment = (tiled && texel_size <= 2 ? 128 : 64) * texel_size;
    const uint32_t first_pitch = align_up(desc.width * texel_size, pitch_alignment);

    std::array<uint64_t, max_levels> sizes{};
    for (uint32_t i = 0; i < desc.levels; ++i) {
        Level& level = levels[i];
        level.pitch = align_up(minify(first_pitch, i), pitch_alignment);
        level.tiled = tiles_all || (tiled && minify(desc.width, i) >= min_tiled_width);
        // GMEM is loaded and stored four rows at a time.
        const uint32_t row_alignment = level.tiled ? tile_rows : i + 1 == desc.levels ? 4 : 1;
        sizes[i] = uint64_t{level.pitch} * align_up(minify(desc.height, i), row_alignment);
    }

    // A level holds all its slices, and a layer all its levels.
    if (desc.dimension == ir::Dimension::d3) {
        const Slices slices = choose_slices(std::span(sizes).first(desc.levels), desc.depth);
        min_slice_size = slices.least;
        for (uint32_t i = 0; i < desc.levels; ++i) {
            levels[i].layer_size = slices.at(i);
            levels[i].offset = std::exchange(size, size + slices.at(i) * minify(desc.depth, i));
        }
        return;
    }
    for (uint32_t i = 0; i < desc.levels; ++i) levels[i].offset = std::exchange(size, size + sizes[i]);
    for (Level& level : levels) level.layer_size = align_up(size, layer_alignment);
    size = levels[0].layer_size * desc.depth;
}

Texture::Texture(const pipe::TextureDesc& desc, bool may_tile) : drm::Texture(desc) {
    const FormatInfo& info = format_info(desc.format);
    if (has_separate_stencil(desc.format)) {
        layout = {desc, sizeof(float), true};
        stencil_layout = {desc, 1, true};
    } else {
        const bool tiles = may_tile && desc.width >= min_tiled_width && desc.height > 1 && can_tile(desc.format);
        // The depth unit has no linear mode.
        layout = {desc, info.bytes, tiles || !info.is_color()};
    }
    row_stride = layout.levels[0].pitch;
    layer_stride = static_cast<ptrdiff_t>(layout.levels[0].layer_size);
}

Image Texture::image(uint32_t level, uint32_t layer, bool stencil) const {
    const SurfaceLayout& surface = layout_of(stencil);
    const SurfaceLayout::Level& place = surface.levels[level];
    return {
        .address = memory->address + (&surface == &layout ? 0 : layout.size) + place.offset + layer * place.layer_size,
        .layer_size = place.layer_size,
        .pitch = place.pitch,
        .width = minify(desc().width, level),
        .height = minify(desc().height, level),
        .tile_mode = place.tiled ? TileMode::tiled : TileMode::linear,
        .padded = place.tiled || (level + 1 == desc().levels && !surface.borrowed)};
}

}  // namespace tepui::freedreno
