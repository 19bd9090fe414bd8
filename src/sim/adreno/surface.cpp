// The tiled layout, as Mesa's fd6_tiled_memcpy.cc records it for chips with UBWC 2 or 3:
//
//   - a block of 256 bytes holds pixels with their coordinates' bits interleaved, y2 x4 x3 x2 y1 x1 y0 x0;
//   - a macrotile of 4 KiB holds 4 by 4 blocks, in an order made of exclusive ors;
//   - macrotiles lie in rows. Where the pitch would put vertical neighbours in one DRAM bank, the row's number flips
//     the bits of the address that choose the bank.
//
// How GMEM is arranged is not public, and nothing but the GPU can see it. Here it is linear.
#include "sim/adreno/surface.h"

#include <algorithm>
#include <bit>

#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {

using namespace hw::adreno;

namespace {

constexpr uint32_t log2_block_bytes = 8;
constexpr uint32_t macrotile_bytes = 4096;
constexpr uint32_t macrotile_blocks = 4;  // along each side
constexpr uint32_t least_alignment = 64;
constexpr uint32_t least_tiled_width = 16;

uint32_t log2_block_height(const ElementFormat& format, uint32_t samples) {
    const uint32_t pixel_bytes = format.bytes() * samples;
    if (pixel_bytes == 1 || (format.is_two_bytes() && samples == 1)) return 3;
    return pixel_bytes <= 16 ? 2 : 1;
}

}  // namespace

Surface::Surface(const SurfaceShape& shape, const ElementFormat& format, const AddressConfig& config)
    : shape_(shape), element_bytes_(format.bytes()), pixel_bytes_(format.bytes() * shape.samples) {
    const uint32_t columns = divide_up(shape.width, format.block_size());
    const uint32_t rows = divide_up(shape.height, format.block_size());
    if (shape.address % least_alignment != 0)
        fault("a surface at {:#x} is not aligned to {} bytes", shape.address, least_alignment);
    if (columns == 0 || rows == 0 || shape.depth == 0) return;

    size_ = (shape.depth - 1) * shape.layer_size;
    switch (shape.tile_mode) {
    case TileMode::linear: size_ += uint64_t{rows - 1} * shape.pitch + uint64_t{columns} * pixel_bytes_; return;
    case TileMode::gmem:
        if (shape.address + pixel_bytes_ > config.gmem_end)
            fault("a surface at {:#x} has GMEM's tile mode, outside GMEM", shape.address);
        window_x_ = config.window_x;
        window_y_ = config.window_y;
        shape_.layer_size = 0;
        size_ = config.gmem_end - shape.address;
        return;
    case TileMode::tiled: break;
    default: fault("there is no tile mode {}", static_cast<uint32_t>(shape.tile_mode));
    }

    if (!std::has_single_bit(pixel_bytes_)) fault("pixels of {} bytes cannot be tiled", pixel_bytes_);
    log2_block_height_ = log2_block_height(format, shape.samples);
    log2_block_width_ = log2_block_bytes - std::countr_zero(pixel_bytes_) - log2_block_height_;
    const uint32_t macrotile_height = macrotile_blocks << log2_block_height_;
    const uint32_t macrotile_pitch = macrotile_bytes / macrotile_height;
    if (shape.pitch % macrotile_pitch != 0 || shape.pitch < columns * pixel_bytes_)
        fault("a pitch of {} bytes is not a whole number of tiles, {} bytes each, that hold {} pixels", shape.pitch,
              macrotile_pitch, columns);
    size_ += uint64_t{align_up(rows, macrotile_height)} * shape.pitch;

    // Bit 0 of the row's number goes to the bit below the highest bank bit, and bit 1 to that bit itself.
    const uint32_t row_bytes = shape.pitch * std::min(macrotile_height, 16U);
    for (uint32_t bit = 0; bit < 2; bit++)
        if (row_bytes % (1U << (config.highest_bank_bit + bit)) == 0) bank_mask_ |= 1U << bit;
    bank_shift_ = config.highest_bank_bit - 1;
    if (pixel_bytes_ < 16) channel_mask_ = config.eight_channels ? 0b110 : 0b010;
}

uint64_t Surface::pixel_offset(uint32_t x, uint32_t y) const {
    if (shape_.tile_mode == TileMode::linear) return uint64_t{y} * shape_.pitch + uint64_t{x} * pixel_bytes_;
    if (shape_.tile_mode == TileMode::gmem) {
        // Only a helper invocation, or a read at an edge that is then weighted by nothing, lies outside the bin.
        const uint64_t offset = uint64_t{y - window_y_} * shape_.pitch + uint64_t{x - window_x_} * pixel_bytes_;
        return std::min(offset, size_ - pixel_bytes_);
    }

    const uint32_t block_x = x >> log2_block_width_, block_y = y >> log2_block_height_;
    x -= block_x << log2_block_width_;
    y -= block_y << log2_block_height_;
    const uint32_t pixel =
        (x & 1) | (y & 1) << 1 | (x & 2) << 1 | (x & ~3U) << 2 | (y & 2) << 2 | (y & 4) << log2_block_width_;

    uint32_t block = (block_x >> 1 << 3) ^ (block_x & 1) * 0b111 ^ (block_y & 1) * 0b110 ^ (block_y >> 1 & 1) * 0b011;
    block ^= (block_x ^ (block_y & 0b100)) & channel_mask_;
    const uint32_t row = block_y / macrotile_blocks;
    const uint32_t within_row = (block << log2_block_bytes) ^ (row & bank_mask_) << bank_shift_;
    return (uint64_t{row} * shape_.pitch * macrotile_blocks << log2_block_height_) + within_row +
           uint64_t{pixel} * pixel_bytes_;
}

Surface Surface::of(const TextureDescriptor& texture, uint32_t level, const AddressConfig& config) {
    if (texture.compressed) fault("UBWC compression is not simulated");
    const ElementFormat format(texture.format);
    const bool is_3d = texture.type == TextureType::three_d;

    SurfaceShape shape{.address = texture.address, .samples = 1U << static_cast<uint32_t>(texture.samples)};
    for (uint32_t each = 0;; each++) {
        shape.width = minify(texture.width, each);
        shape.height = minify(texture.height, each);
        shape.pitch = each == 0 ? texture.pitch : align_up(minify(texture.pitch, each), 64U << texture.pitch_align);
        const bool falls_back = each > 0 && shape.width < least_tiled_width && !texture.tile_all;
        shape.tile_mode = falls_back ? TileMode::linear : texture.tile_mode;
        shape.depth = is_3d ? minify(texture.depth, each) : texture.depth * (texture.type == TextureType::cube ? 6 : 1);
        shape.layer_size = texture.array_pitch;
        if (is_3d && each > 0)
            shape.layer_size = std::max<uint64_t>(shape.layer_size >> 2 * each, texture.min_layer_size);
        if (each == level) return {shape, format, config};

        uint32_t rows = divide_up(shape.height, format.block_size());
        if (shape.tile_mode == TileMode::tiled)
            rows = align_up(rows, log2_block_height(format, shape.samples) == 3 ? 32 : 16);
        shape.address += is_3d ? shape.layer_size * shape.depth : uint64_t{rows} * shape.pitch;
    }
}

}  // namespace tepui::sim::adreno
