// The rules are those of AMD's addrlib for GFX9. A tiled slice is a grid of blocks of 4 or 64 KiB, which holds all the
// levels. The smaller ones lie along the longer side of level 0, and those that fit half a block share one, the tail:
//
//     +-------+
//     |   0   |
//     +---+-+-+
//     | 1 |2|
//     |   +-+
//     +---+3|4 tail
#include "gallium/drivers/radeonsi/surface.h"

#include <bit>

#include "util/arithmetic.h"

namespace tepui::radeonsi {
namespace {

using hw::amd::SwizzleMode;

constexpr uint32_t linear_row_alignment = 256;

struct Extent {
    uint32_t width, height, depth;
};

bool is_volume(const pipe::TextureDesc& desc) { return desc.dimension == ir::Dimension::d3; }
bool has_large_blocks(SwizzleMode mode) {
    using enum SwizzleMode;
    return (mode >= z_64kb && mode <= r_64kb) || mode >= z_64kb_x;
}
uint32_t block_bytes(SwizzleMode mode) { return has_large_blocks(mode) ? 64 << 10 : 4 << 10; }

// Whether a block spans several slices.
bool is_thick(const pipe::TextureDesc& desc, SwizzleMode mode) {
    return is_volume(desc) && (mode == SwizzleMode::z_4kb_x || mode == SwizzleMode::z_64kb_x);
}

Extent block_extent(const pipe::TextureDesc& desc, uint32_t texel_bytes, SwizzleMode mode) {
    if (is_thick(desc, mode)) {
        constexpr Extent kibibyte[] = {{16, 8, 8}, {8, 8, 8}, {8, 8, 4}, {8, 4, 4}, {4, 4, 4}};
        const auto [width, height, depth] = kibibyte[std::countr_zero(texel_bytes)];
        return has_large_blocks(mode) ? Extent{4 * width, 4 * height, 4 * depth} : Extent{width, 2 * height, 2 * depth};
    }
    const uint32_t pixels_log2 = std::countr_zero(block_bytes(mode) / texel_bytes / desc.samples);
    const uint32_t width_log2 = (pixels_log2 + (std::countr_zero(desc.samples) % 2 == 0)) / 2;
    return {1U << width_log2, 1U << (pixels_log2 - width_log2), 1};
}

// The last level that has a place of its own in the grid: the tail's first, if there is one.
uint32_t last_placed_level(const pipe::TextureDesc& desc, SwizzleMode mode, Extent block) {
    const bool thick = is_thick(desc, mode);
    Extent tail = block;
    (thick && !has_large_blocks(mode) ? tail.height : tail.width) /= 2;
    // Levels halve from their size in whole blocks.
    Extent level{desc.width, desc.height, thick ? desc.depth : 1};
    for (uint32_t i = 0;; ++i) {
        const bool in_tail = level.width <= tail.width && level.height <= tail.height && level.depth <= tail.depth;
        if (in_tail || i + 1 == desc.levels) return i;
        level = {minify(align_up(level.width, block.width), 1), minify(align_up(level.height, block.height), 1),
                 minify(align_up(level.depth, block.depth), 1)};
    }
}

// Levels lie below each other, at the pitch of the first.
Plane lay_out_linear(const pipe::TextureDesc& desc, uint32_t texel_bytes) {
    const uint32_t pitch = align_up(desc.width, linear_row_alignment / texel_bytes);
    uint32_t rows = 0;
    for (uint32_t level = 0; level < desc.levels; ++level) rows += divide_up(desc.height, 1U << level);
    return {.epitch = (desc.levels > 1 ? rows : pitch) - 1, .size = uint64_t{pitch} * rows * desc.depth * texel_bytes};
}

Plane choose_plane(const pipe::TextureDesc& desc, uint32_t texel_bytes, bool color) {
    if (color && desc.height == 1 && desc.samples == 1 && !is_volume(desc)) return lay_out_linear(desc, texel_bytes);
    // The mip chain of a deep volume grows along z, which only thick blocks can do.
    const bool deep = is_volume(desc) && desc.levels > 1 && desc.depth >= std::max(desc.width, desc.height);
    const bool display = color && !deep;
    const Plane small = lay_out_plane(desc, texel_bytes, display ? SwizzleMode::d_4kb_x : SwizzleMode::z_4kb_x);
    const Plane large = lay_out_plane(desc, texel_bytes, display ? SwizzleMode::d_64kb_x : SwizzleMode::z_64kb_x);
    // Large blocks spread over more memory channels, which is worth half as much memory again.
    return 2 * large.size <= 3 * small.size ? large : small;
}

}  // namespace

Plane lay_out_plane(const pipe::TextureDesc& desc, uint32_t texel_bytes, SwizzleMode mode) {
    if (mode == SwizzleMode::linear) return lay_out_linear(desc, texel_bytes);
    const Extent block = block_extent(desc, texel_bytes, mode);
    Extent grid{divide_up(desc.width, block.width), divide_up(desc.height, block.height),
                divide_up(desc.depth, block.depth)};
    const uint32_t last = last_placed_level(desc, mode, block);
    const bool tall = grid.width < grid.height && (!is_thick(desc, mode) || grid.height >= grid.depth);
    const bool grows_down = desc.levels > 1 && (last == 0 || !tall);
    if (last > 0) {
        // Level 3 lies beyond level 2, even where level 1 is a single block across.
        uint32_t& side = grows_down ? grid.height : grid.width;
        side += std::max(divide_up(side, 2), last > 2 ? 2U : 1U);
    }
    return {.mode = mode,
            .epitch = (grows_down ? grid.height * block.height : grid.width * block.width) - 1,
            .size = uint64_t{grid.width} * grid.height * grid.depth * block_bytes(mode)};
}

std::optional<Plane> lay_out_at_pitch(const pipe::TextureDesc& desc, SwizzleMode mode, uint32_t pitch) {
    pipe::TextureDesc widened = desc;
    widened.width = pitch;
    const Plane plane = lay_out_plane(widened, format_info(desc.format).bytes, mode);
    return plane.epitch + 1 == pitch ? std::optional(plane) : std::nullopt;
}

Surface lay_out(const pipe::TextureDesc& desc) {
    const FormatInfo& format = format_info(desc.format);
    const uint32_t depth_bytes = format.depth.bits == 16 ? 2 : 4;
    Surface surface{choose_plane(desc, format.depth ? depth_bytes : format.bytes, format.is_color())};
    surface.size = surface.main.size;
    surface.stencil = surface.main;
    if (format.depth && format.stencil) {
        surface.stencil = lay_out_plane(desc, 1, surface.main.mode);
        surface.stencil.offset = surface.main.size;
        surface.size += surface.stencil.size;
    }
    return surface;
}

}  // namespace tepui::radeonsi
