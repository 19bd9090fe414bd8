#include "gallium/drivers/nouveau/surface.h"

#include <algorithm>
#include <bit>

#include "util/arithmetic.h"

namespace tepui::nouveau {
namespace {

uint32_t covering_shift(uint32_t count) { return std::bit_width(count - 1); }

}  // namespace

// The texture unit knows the blocks of the first level alone. It halves them for as long as they still cover a level.
Surface lay_out(const pipe::TextureDesc& desc, uint32_t highest) {
    const bool is_volume = desc.dimension == ir::Dimension::d3;
    // A block has at most 64 KiB, which is all that memory is aligned to.
    constexpr uint32_t deepest = 4;
    if (is_volume) highest = 2;
    Surface surface;
    for (uint32_t i = 0; i < desc.levels; ++i) {
        Level& level = surface.levels[i];
        level = {surface.layer_stride, minify(desc.width, i) << sample_shift(desc.samples),
                 minify(desc.height, i) << sample_shift(desc.samples), is_volume ? minify(desc.depth, i) : 1};
        level.block_height = std::min(covering_shift(divide_up(level.height, nv::gob_height)), highest);
        level.block_depth = std::min(covering_shift(level.depth), deepest);
        surface.layer_stride += uint64_t{align_up(level.width * format_info(desc.format).bytes, nv::gob_width)} *
                                align_up(level.height, nv::gob_height << level.block_height) *
                                align_up(level.depth, 1U << level.block_depth);
    }
    const Level& first = surface.levels[0];
    surface.layer_stride =
        align_up(surface.layer_stride, uint64_t{nv::gob_bytes} << (first.block_height + first.block_depth));
    surface.size = surface.layer_stride * (is_volume ? 1 : desc.depth);
    return surface;
}

}  // namespace tepui::nouveau
