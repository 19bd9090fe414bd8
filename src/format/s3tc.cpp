// S3TC and RGTC, after EXT_texture_compression_s3tc and ARB_texture_compression_rgtc. A block holds two end points, and
// for each texel an index into the palette that lies between them.
#include <algorithm>
#include <climits>
#include <cstdlib>

#include "format/codecs.h"

namespace tepui::codecs {
namespace {

constexpr unsigned alpha = 3;

Texel from_565(uint32_t color) {
    const int r = color >> 11, g = color >> 5 & 63, b = color & 31;
    return {r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2, 255};
}

uint32_t to_565(const Texel& texel) {
    const auto narrow = [](int value, int largest) { return (value * largest + 127) / 255; };
    return narrow(texel[0], 31) << 11 | narrow(texel[1], 63) << 5 | narrow(texel[2], 31);
}

int distance(const Texel& a, const Texel& b) {
    int sum = 0;
    for (size_t c = 0; c < 3; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
    return sum;
}

// The value `step` of `steps` along the way from a to b, to the nearest integer.
int between(int a, int b, int step, int steps) {
    const int sum = a * (steps - step) + b * step;
    return (sum + (sum < 0 ? -steps : steps) / 2) / steps;
}

std::array<Texel, 4> color_palette(uint32_t first, uint32_t second, ThreeColors mode) {
    const bool four = first > second || mode == ThreeColors::never;
    std::array<Texel, 4> palette{from_565(first), from_565(second)};
    for (size_t c = 0; c < 4; ++c) {
        palette[2][c] = between(palette[0][c], palette[1][c], 1, four ? 3 : 2);
        palette[3][c] = four ? between(palette[0][c], palette[1][c], 2, 3) : 0;
    }
    if (mode != ThreeColors::with_transparency) palette[3][alpha] = 255;
    return palette;
}

std::array<int, 8> scalar_palette(int first, int second, bool is_signed) {
    const int steps = first > second ? 7 : 5, lowest = is_signed ? -127 : 0;
    std::array<int, 8> palette{std::max(first, lowest), std::max(second, lowest)};
    palette[6] = lowest;
    palette[7] = is_signed ? 127 : 255;
    for (int step = 1; step < steps; ++step) palette[step + 1] = between(palette[0], palette[1], step, steps);
    return palette;
}

template <class Cost>
uint64_t cheapest(unsigned count, Cost cost) {
    unsigned best = 0;
    for (unsigned i = 1; i < count; ++i)
        if (cost(i) < cost(best)) best = i;
    return best;
}

}  // namespace

void decode_bc1(uint64_t bits, ThreeColors mode, Tile& tile) {
    const std::array<Texel, 4> palette = color_palette(bits & 0xffff, bits >> 16 & 0xffff, mode);
    for (size_t i = 0; i < tile.size(); ++i) tile[i] = palette[bits >> (32 + 2 * i) & 3];
}

// The end points are the two visible texels that lie farthest apart.
uint64_t encode_bc1(const Tile& tile, ThreeColors mode) {
    const auto hidden = [&](const Texel& texel) {
        return mode == ThreeColors::with_transparency && texel[alpha] < 128;
    };
    Texel low{}, high{};
    int widest = -1;
    for (size_t i = 0; i < tile.size(); ++i) {
        for (size_t j = 0; j <= i; ++j) {
            if (hidden(tile[i]) || hidden(tile[j]) || distance(tile[i], tile[j]) <= widest) continue;
            low = tile[i];
            high = tile[j];
            widest = distance(low, high);
        }
    }
    uint32_t first = to_565(low), second = to_565(high);
    if ((first > second) == std::any_of(tile.begin(), tile.end(), hidden)) std::swap(first, second);

    const std::array<Texel, 4> palette = color_palette(first, second, mode);
    uint64_t bits = first | second << 16;
    for (size_t i = 0; i < tile.size(); ++i) {
        const auto cost = [&](unsigned entry) { return distance(palette[entry], tile[i]); };
        bits |= (hidden(tile[i]) ? 3 : cheapest(first > second ? 4 : 3, cost)) << (32 + 2 * i);
    }
    return bits;
}

void decode_bc2_alpha(uint64_t bits, Tile& tile) {
    for (size_t i = 0; i < tile.size(); ++i) tile[i][alpha] = static_cast<int>(bits >> 4 * i & 15) * 17;
}

uint64_t encode_bc2_alpha(const Tile& tile) {
    uint64_t bits = 0;
    for (size_t i = 0; i < tile.size(); ++i) bits |= static_cast<uint64_t>((tile[i][alpha] + 8) / 17) << 4 * i;
    return bits;
}

void decode_bc4(uint64_t bits, bool is_signed, unsigned channel, Tile& tile) {
    const auto end_point = [&](uint8_t byte) -> int { return is_signed ? static_cast<int8_t>(byte) : byte; };
    const std::array<int, 8> palette = scalar_palette(end_point(bits), end_point(bits >> 8), is_signed);
    for (size_t i = 0; i < tile.size(); ++i) tile[i][channel] = palette[bits >> (16 + 3 * i) & 7];
}

uint64_t encode_bc4(const Tile& tile, bool is_signed, unsigned channel) {
    int low = INT_MAX, high = INT_MIN;
    for (const Texel& texel : tile) {
        low = std::min(low, texel[channel]);
        high = std::max(high, texel[channel]);
    }
    const std::array<int, 8> palette = scalar_palette(high, low, is_signed);
    uint64_t bits = (high & 0xff) | (low & 0xff) << 8;
    for (size_t i = 0; i < tile.size(); ++i)
        bits |= cheapest(8, [&](unsigned entry) { return std::abs(palette[entry] - tile[i][channel]); })
                << (16 + 3 * i);
    return bits;
}

}  // namespace tepui::codecs
