// A sample is inside where all three edge functions are not negative. A left or a bottom edge owns the samples on it.
//
// An edge function needs 47 bits. But between pixels it changes by multiples of `subpixels`, so its low bits never
// decide its sign, and within a tile and a square beyond it changes by less than 2^30, so clamping it at the tile's
// corner keeps every sign.
#include "gallium/drivers/cpu/tile/rasterizer.h"

#include "gallium/drivers/cpu/simd.h"

namespace tepui::cpu::TEPUI_ISA {
namespace {

constexpr int parts = 16 / width;  // vectors to a block
constexpr uint64_t each_sample = 0x0001'0001'0001'0001;

// Of the block that holds a pixel of the tile.
uint32_t key_of(uint32_t x, uint32_t y) { return (y / 4 * 16 + x / 4) * block_bytes; }

// Bits 4 * row + column of 4 by 4 places, up to a last column and row.
uint32_t places_up_to(int32_t column, int32_t row) { return ((2U << column) - 1) * 0x1111 & ((16U << 4 * row) - 1); }

// Works through the bounds in squares of 4 by 4 blocks. One test of all 16, at the corners where each edge function is
// greatest and least, finds the blocks that are outside and those that are whole. The others test their pixels.
template <int samples>
class Rasterizer {
public:
    Rasterizer(const Primitive& primitive, int32_t tile_x, int32_t tile_y)
        : primitive_(primitive), box_(bounds_in_tile(edges_of(primitive), tile_x, tile_y)) {
        const Edges& edges = edges_of(primitive);
#pragma GCC unroll 3
        for (int e = 0; e < 3; ++e) {
            const int32_t a = a_[e] = edges.y[e] - edges.y[(e + 1) % 3];
            const int32_t b = b_[e] = edges.x[(e + 1) % 3] - edges.x[e];
            const int32_t excluded = static_cast<int>(a < 0) | (static_cast<int>(a == 0) & (b < 0));
            int32_t most = INT32_MIN, fewest = INT32_MAX;
#pragma GCC unroll 4
            for (int s = 0; s < samples; ++s) {
                const int64_t x = tile_x * subpixels + (samples == 1 ? subpixels / 2 : sample_positions[s][0]);
                const int64_t y = tile_y * subpixels + (samples == 1 ? subpixels / 2 : sample_positions[s][1]);
                const int64_t value = (a * (x - edges.x[e]) + b * (y - edges.y[e]) - excluded) >> subpixel_bits;
                corner_[s][e] = static_cast<int32_t>(std::clamp<int64_t>(value, -(1 << 30), 1 << 30));
                most = std::max(most, corner_[s][e]);
                fewest = std::min(fewest, corner_[s][e]);
            }
            most_[e] = most + 3 * (std::max(a, 0) + std::max(b, 0));
            fewest_[e] = fewest + 3 * (std::min(a, 0) + std::min(b, 0));
#pragma GCC unroll 4
            for (int i = 0; i < parts; ++i) {
                const Ints lane = count_from(i * width);
                steps_[e][i] = (lane & 3) * a + (lane >> 2) * b;
            }
        }
    }

    FragmentItem* run(FragmentItem* items) const {
        for (int32_t y = box_.bottom & ~3; y <= box_.top; y += 16)
            for (int32_t x = box_.left & ~3; x <= box_.right; x += 16) items = add_square(x, y, items);
        return items;
    }

private:
    // Bit i is set if place i is inside, given what each edge function adds to these steps.
    static uint32_t inside(const Ints (&steps)[3][parts], int32_t e0, int32_t e1, int32_t e2) {
        uint32_t outside = 0;
#pragma GCC unroll 4
        for (int i = 0; i < parts; ++i)
            outside |= sign_bits((steps[0][i] + e0) | (steps[1][i] + e1) | (steps[2][i] + e2)) << i * width;
        return outside ^ 0xffff;
    }

    FragmentItem* add_square(int32_t x, int32_t y, FragmentItem* items) const {
        union {
            Ints vectors[3][parts];
            int32_t of_block[3][16];
        } moved;
#pragma GCC unroll 3
        for (int e = 0; e < 3; ++e)
            for (int i = 0; i < parts; ++i) moved.vectors[e][i] = steps_[e][i] * 4 + (a_[e] * x + b_[e] * y);
        const int32_t right = std::min(box_.right - x, 15), top = std::min(box_.top - y, 15);
        const uint32_t touched = inside(moved.vectors, most_[0], most_[1], most_[2]) & places_up_to(right / 4, top / 4);
        if (touched == 0) return items;
        const uint32_t whole = inside(moved.vectors, fewest_[0], fewest_[1], fewest_[2]) & touched;

        // The pixels within the bounds: 16 bits for each column of blocks, and for each row.
        uint64_t columns = (2U << right) - (1U << std::max(box_.left - x, 0));
        columns = (columns | columns << 24) & 0x0000'00ff'0000'00ff;
        columns = ((columns | columns << 12) & 0xf * each_sample) * 0x1111;
        const uint64_t rows = ~uint64_t{0} << 4 * std::max(box_.bottom - y, 0) & ~uint64_t{0} >> 4 * (15 - top);
        const auto bounded = [&](uint32_t block) {
            return columns >> block % 4 * 16 & rows >> block / 4 * 16 & 0xffff;
        };
        const auto key = [first = key_of(x, y)](uint32_t block) {
            return first + (block / 4 * 12 + block) * block_bytes;
        };

        for (uint32_t left = whole; left != 0; left &= left - 1) {
            const uint32_t block = __builtin_ctz(left);
            *items++ = {key(block), 0, &primitive_, bounded(block) * each_sample};
        }
        for (uint32_t left = touched ^ whole; left != 0; left &= left - 1) {
            const uint32_t block = __builtin_ctz(left);
            uint64_t coverage = 0;
#pragma GCC unroll 4
            for (int s = 0; s < samples; ++s) {
                const auto at = [&](int e) { return corner_[s][e] + moved.of_block[e][block]; };
                coverage |= (inside(steps_, at(0), at(1), at(2)) & bounded(block)) << 16 * s;
            }
            *items = {key(block), 0, &primitive_, samples == 1 ? coverage * each_sample : coverage};
            items += coverage != 0;
        }
        return items;
    }

    const Primitive& primitive_;
    const Bounds box_;
    int32_t a_[3], b_[3];          // an edge function's steps along x and y
    int32_t corner_[samples][3];   // its value in the tile's first pixel
    int32_t most_[3], fewest_[3];  // and its extremes in the first block
    Ints steps_[3][parts];         // how much it grows from a block's first pixel to the others
};

}  // namespace

[[gnu::flatten]] FragmentItem* unpack_stamp(const BinEntry& entry, FragmentItem* items) {
    const uint32_t covered = entry.stamp & 0xffff, x = entry.stamp >> 16 & 0xff, y = entry.stamp >> 24;
    // Each column of blocks, with the upper block in the high half.
    const uint32_t kept = (0xfU << x % 4 & 0xf) * 0x1111;
    const uint32_t sides[] = {(covered << x % 4 & kept) << y % 4 * 4, (covered >> (4 - x % 4) & ~kept) << y % 4 * 4};
#pragma GCC unroll 4
    for (uint32_t block = 0; block < 4; ++block) {
        const uint64_t coverage = sides[block % 2] >> block / 2 * 16 & 0xffff;
        *items = {key_of(x, y) + key_of(block % 2 * 4, block / 2 * 4), 0, entry.primitive, coverage * each_sample};
        items += coverage != 0;
    }
    return items;
}

[[gnu::flatten]] FragmentItem* rasterize(const Primitive& primitive, int32_t tile_x, int32_t tile_y,
                                         FragmentItem* items) {
    return Rasterizer<1>(primitive, tile_x, tile_y).run(items);
}

[[gnu::flatten]] FragmentItem* rasterize_samples(const Primitive& primitive, int32_t tile_x, int32_t tile_y,
                                                 FragmentItem* items) {
    return Rasterizer<sample_positions.size()>(primitive, tile_x, tile_y).run(items);
}

}  // namespace tepui::cpu::TEPUI_ISA
