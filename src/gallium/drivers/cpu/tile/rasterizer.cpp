// A sample is inside where all three edge functions are not negative. A left or a bottom edge owns the samples on it.
//
// An edge function needs 47 bits. But between pixels it changes by multiples of `subpixels`, so its low bits never
// decide its sign, and within a tile it changes by less than 2^30, so clamping it at the tile's corner keeps every
// sign.
#include "gallium/drivers/cpu/tile/rasterizer.h"

#include "gallium/drivers/cpu/simd.h"

namespace tepui::cpu::TEPUI_ISA {
namespace {

constexpr int parts = 16 / width;  // vectors to a block
constexpr uint64_t each_sample = 0x0001'0001'0001'0001;

template <class T>
T least(T a, T b) {
    return a < b ? a : b;
}
template <class T>
T greatest(T a, T b) {
    return a > b ? a : b;
}

// How much each edge function grows from the first of 16 places to the others.
struct Steps {
    Ints of_edge[3][parts];

    // Bit i is set if place i is inside.
    uint32_t inside(int32_t e0, int32_t e1, int32_t e2) const {
        uint32_t outside = 0;
#pragma GCC unroll 4
        for (int i = 0; i < parts; ++i)
            outside |= sign_bits((of_edge[0][i] + e0) | (of_edge[1][i] + e1) | (of_edge[2][i] + e2)) << i * width;
        return outside ^ 0xffff;
    }
};

// Which of the four pixels from `first` on lie between `low` and `high`.
uint32_t span_bits(int32_t first, int32_t low, int32_t high) {
    return 0xfU << greatest(low - first, 0) & 0xfU >> greatest(first + 3 - high, 0);
}

template <int samples>
class Rasterizer {
public:
    Rasterizer(const Primitive& primitive, int32_t tile_x, int32_t tile_y)
        : primitive_(primitive),
          left_(greatest((primitive.low & 0xffff) - tile_x, 0)),
          right_(least((primitive.high & 0xffff) - tile_x, 63)),
          bottom_(greatest((primitive.low >> 16) - tile_y, 0)),
          top_(least((primitive.high >> 16) - tile_y, 63)) {
#pragma GCC unroll 3
        for (int e = 0; e < 3; ++e) {
            const int32_t a = a_[e] = primitive.y[e] - primitive.y[(e + 1) % 3];
            const int32_t b = b_[e] = primitive.x[(e + 1) % 3] - primitive.x[e];
            const int32_t excluded = static_cast<int>(a < 0) | (static_cast<int>(a == 0) & (b < 0));
#pragma GCC unroll 4
            for (int s = 0; s < samples; ++s) {
                const int64_t x = tile_x * subpixels + (samples == 1 ? subpixels / 2 : sample_positions[s][0]);
                const int64_t y = tile_y * subpixels + (samples == 1 ? subpixels / 2 : sample_positions[s][1]);
                const int64_t value = (a * (x - primitive.x[e]) + b * (y - primitive.y[e]) - excluded) >> subpixel_bits;
                corner_[s][e] = static_cast<int32_t>(least<int64_t>(greatest<int64_t>(value, -(1 << 30)), 1 << 30));
            }
#pragma GCC unroll 4
            for (int i = 0; i < parts; ++i) {
                const Ints lane = count_from(i * width);
                pixels_.of_edge[e][i] = (lane & 3) * a + (lane >> 2) * b;
            }
        }
    }

    FragmentItem* run(FragmentItem* items) const {
        return right_ / 4 - left_ / 4 < 3 ? test_every_block(items) : classify_rows(items);
    }

private:
    uint32_t row_bits(int32_t y) const {
        return (0xffffU << 4 * greatest(bottom_ - y, 0) & 0xffffU >> 4 * greatest(y + 3 - top_, 0));
    }

    // Appends the block whose first pixel this is, unless it is empty.
    FragmentItem* test_block(int32_t x, int32_t y, uint32_t rows, FragmentItem* item) const {
        const int32_t moved[3] = {a_[0] * x + b_[0] * y, a_[1] * x + b_[1] * y, a_[2] * x + b_[2] * y};
        const uint32_t bounded = rows & span_bits(x, left_, right_) * 0x1111;
        uint64_t coverage = 0;
#pragma GCC unroll 4
        for (int s = 0; s < samples; ++s) {
            const int32_t* const at = corner_[s];
            coverage |= uint64_t{pixels_.inside(at[0] + moved[0], at[1] + moved[1], at[2] + moved[2]) & bounded}
                        << 16 * s;
        }
        *item = {key(x, y), 0, &primitive_, samples == 1 ? coverage * each_sample : coverage};
        return item + (coverage != 0);
    }

    static uint32_t key(int32_t x, int32_t y) { return (y * 4 + x / 4) * block_bytes; }

    FragmentItem* test_every_block(FragmentItem* items) const {
        for (int32_t y = bottom_ & ~3; y <= top_; y += 4) {
            const uint32_t rows = row_bits(y);
            for (int32_t x = left_ & ~3; x <= right_; x += 4) items = test_block(x, y, rows, items);
        }
        return items;
    }

    // Tests a row's 16 blocks at once, at the corners where each edge function is greatest and least.
    FragmentItem* classify_rows(FragmentItem* items) const {
        Steps blocks;
        int32_t most[3];
        int32_t fewest[3];
#pragma GCC unroll 3
        for (int e = 0; e < 3; ++e) {
            for (int i = 0; i < parts; ++i) blocks.of_edge[e][i] = count_from(i * width) * (4 * a_[e]);
            most[e] = fewest[e] = corner_[0][e];
            for (int s = 1; s < samples; ++s) {
                most[e] = greatest(most[e], corner_[s][e]);
                fewest[e] = least(fewest[e], corner_[s][e]);
            }
            most[e] += 3 * (greatest(a_[e], 0) + greatest(b_[e], 0));
            fewest[e] += 3 * (least(a_[e], 0) + least(b_[e], 0));
        }
        const uint32_t touched_columns = (2U << right_ / 4) - (1U << left_ / 4);
        const uint32_t whole_columns = ((1U << (right_ + 1) / 4) - 1) & ~0U << (left_ + 3) / 4;
        for (int32_t y = bottom_ & ~3; y <= top_; y += 4) {
            const auto inside = [&](const int32_t* at) {
                return blocks.inside(at[0] + b_[0] * y, at[1] + b_[1] * y, at[2] + b_[2] * y);
            };
            const uint32_t rows = row_bits(y);
            const uint32_t whole = inside(fewest) & whole_columns;
            for (uint32_t left = whole; left != 0; left &= left - 1)
                *items++ = {key(4 * __builtin_ctz(left), y), 0, &primitive_, rows * each_sample};
            for (uint32_t left = inside(most) & touched_columns & ~whole; left != 0; left &= left - 1)
                items = test_block(4 * __builtin_ctz(left), y, rows, items);
        }
        return items;
    }

    const Primitive& primitive_;
    const int32_t left_, right_, bottom_, top_;  // pixels of the tile, inclusive
    int32_t a_[3], b_[3];                        // an edge function's steps along x and y
    int32_t corner_[samples][3];                 // its value in the tile's first pixel
    Steps pixels_;
};

}  // namespace

[[gnu::flatten]] FragmentItem* rasterize(const Primitive& primitive, int32_t tile_x, int32_t tile_y,
                                         FragmentItem* items) {
    return Rasterizer<1>(primitive, tile_x, tile_y).run(items);
}

[[gnu::flatten]] FragmentItem* rasterize_samples(const Primitive& primitive, int32_t tile_x, int32_t tile_y,
                                                 FragmentItem* items) {
    return Rasterizer<sample_positions.size()>(primitive, tile_x, tile_y).run(items);
}

}  // namespace tepui::cpu::TEPUI_ISA
