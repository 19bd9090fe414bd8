// Images in memory. A block-linear one is a grid of blocks; a block is a column of GOBs, in one or more slices; and a
// GOB is 64 bytes by 8 rows, in sectors of 16 bytes by 2. The order is that of the Tegra X1 manual, section 20.1.
#pragma once

#include "sim/nvidia/machine.h"
#include "util/arithmetic.h"

namespace tepui::sim::nvidia {

struct SurfaceLayout {
    bool is_pitch = false;
    uint32_t row_bytes = 0, height = 1, depth = 1;
    uint32_t block_height = 0, block_depth = 0;  // the logarithms of their counts of GOBs

    uint32_t block_shift() const { return 9 + block_height + block_depth; }
    uint64_t blocks_across() const { return divide_up(row_bytes, nv::gob_width); }
    uint64_t blocks_down() const { return (height + (nv::gob_height << block_height) - 1) >> (3 + block_height); }
    uint64_t size() const {
        if (is_pitch) return uint64_t{row_bytes} * height;
        return blocks_across() * blocks_down() * divide_up(depth, 1U << block_depth) << block_shift();
    }
    // x counts bytes.
    uint64_t offset(uint32_t x, uint32_t y, uint32_t z) const {
        if (is_pitch) return uint64_t{y} * row_bytes + x;
        const uint64_t block =
            ((z >> block_depth) * blocks_down() + (y >> (3 + block_height))) * blocks_across() + x / 64;
        const uint32_t gob = (z & low_bits(block_depth)) << block_height | (y >> 3 & low_bits(block_height));
        return block << block_shift() | gob << 9 | (x & 32) << 3 | (y & 6) << 5 | (x & 16) << 1 | (y & 1) << 4 |
               (x & 15);
    }
    // How many bytes of a row lie side by side from x on.
    uint32_t run_from(uint32_t x) const { return is_pitch ? UINT32_MAX : 16 - x % 16; }
    // As the texture unit has them: no block is twice as high or as deep as the image.
    SurfaceLayout with_fitted_blocks() const;
};

// The samples of a pixel lie side by side, as the texels of a larger image.
struct SampleGrid {
    explicit SampleGrid(nv::SampleMode mode);
    uint32_t count() const { return 1U << (x_shift + y_shift); }
    uint32_t x(uint32_t pixel, uint32_t sample) const { return pixel << x_shift | (sample & 1) | (sample >> 1 & 2); }
    uint32_t y(uint32_t pixel, uint32_t sample) const { return pixel << y_shift | (sample >> 1 & 1); }

    uint32_t x_shift, y_shift;
};

// One unit's access to an image, for the length of a draw or a copy.
class Surface {
public:
    // Faults if the kind of the pages does not suit the layout, or if another unit's writes are not yet safe.
    Surface(Machine& machine, Unit unit, uint64_t address, const SurfaceLayout& layout, bool write);

    const SurfaceLayout& layout() const { return layout_; }
    uint8_t kind() const { return kind_; }
    std::byte* at(uint32_t x, uint32_t y, uint32_t z, uint32_t bytes) const {
        const uint64_t offset = layout_.offset(x, y, z);
        if (offset + bytes > bytes_.size()) overrun(offset);
        return &bytes_[offset];
    }
    void read_row(uint32_t x, uint32_t y, uint32_t z, std::span<std::byte> to) const;
    void write_row(uint32_t x, uint32_t y, uint32_t z, std::span<const std::byte> from) const;

private:
    [[noreturn]] void overrun(uint64_t offset) const;

    uint64_t address_;
    SurfaceLayout layout_;
    std::span<std::byte> bytes_;
    uint8_t kind_;
};

}  // namespace tepui::sim::nvidia
