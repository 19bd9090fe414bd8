#include "sim/reference/blocks.h"

#include <algorithm>
#include <cstring>

namespace tepui::sim {
namespace {

using Rgba = std::array<float, 4>;
using Rgb = std::array<int, 3>;

uint64_t little_endian(const std::byte* data) {
    uint64_t word;
    std::memcpy(&word, data, sizeof word);
    return word;
}

uint64_t big_endian(const std::byte* data) { return __builtin_bswap64(little_endian(data)); }

int field(uint64_t word, unsigned low, unsigned bits) { return static_cast<int>(word >> low & ((1U << bits) - 1)); }

// To 8 bits, by repeating the top ones.
int widen(int value, int bits) { return value << (8 - bits) | value >> (2 * bits - 8); }

Rgba opaque(const Rgb& rgb, int change = 0) {
    Rgba color{0, 0, 0, 1};
    for (int i = 0; i < 3; ++i) color[i] = static_cast<float>(std::clamp(rgb[i] + change, 0, 255)) / 255;
    return color;
}

Rgba s3tc_color(uint64_t block, unsigned texel, bool has_transparent_mode) {
    const auto end = [&](unsigned low) {
        return opaque(
            {widen(field(block, low + 11, 5), 5), widen(field(block, low + 5, 6), 6), widen(field(block, low, 5), 5)});
    };
    const bool three_colors = has_transparent_mode && field(block, 0, 16) <= field(block, 16, 16);
    const int code = field(block, 32 + 2 * texel, 2);
    if (three_colors && code == 3) return {};
    const float share = code < 2 ? static_cast<float>(code) : three_colors ? 0.5F : static_cast<float>(code - 1) / 3;
    Rgba color = end(0);
    const Rgba other = end(16);
    for (int i = 0; i < 3; ++i) color[i] = color[i] * (1 - share) + other[i] * share;
    return color;
}

float rgtc_channel(uint64_t block, unsigned texel, bool is_signed) {
    const auto raw = [&](unsigned low) { return is_signed ? static_cast<int8_t>(block >> low) : field(block, low, 8); };
    const auto end = [&](unsigned low) {
        return std::max(static_cast<float>(raw(low)) / (is_signed ? 127.0F : 255.0F), -1.0F);
    };
    const int code = field(block, 16 + 3 * texel, 3), steps = raw(0) > raw(8) ? 7 : 5;
    if (code < 2) return end(8 * code);
    if (code > steps) return code == 7 ? 1 : is_signed ? -1 : 0;
    return (end(0) * static_cast<float>(steps + 1 - code) + end(8) * static_cast<float>(code - 1)) /
           static_cast<float>(steps);
}

constexpr int etc_distances[8] = {3, 6, 11, 16, 23, 32, 41, 64};

Rgb widen_nibbles(int red, int green, int blue) { return {red * 17, green * 17, blue * 17}; }

Rgba etc_t_mode(uint64_t block, int code) {
    if (code == 0)
        return opaque(
            widen_nibbles(field(block, 59, 2) << 2 | field(block, 56, 2), field(block, 52, 4), field(block, 48, 4)));
    const int distance = etc_distances[field(block, 34, 2) << 1 | field(block, 32, 1)];
    return opaque(widen_nibbles(field(block, 44, 4), field(block, 40, 4), field(block, 36, 4)), (2 - code) * distance);
}

Rgba etc_h_mode(uint64_t block, int code) {
    const Rgb first = widen_nibbles(field(block, 59, 4), field(block, 56, 3) << 1 | field(block, 52, 1),
                                    field(block, 51, 1) << 3 | field(block, 47, 3));
    const Rgb second = widen_nibbles(field(block, 43, 4), field(block, 39, 4), field(block, 35, 4));
    const int distance = etc_distances[field(block, 34, 1) << 2 | field(block, 32, 1) << 1 | (first >= second)];
    return opaque(code < 2 ? first : second, code % 2 ? -distance : distance);
}

Rgba etc_planar_mode(uint64_t block, int x, int y) {
    const auto color = [](int red, int green, int blue) { return Rgb{widen(red, 6), widen(green, 7), widen(blue, 6)}; };
    const Rgb origin = color(field(block, 57, 6), field(block, 56, 1) << 6 | field(block, 49, 6),
                             field(block, 48, 1) << 5 | field(block, 43, 2) << 3 | field(block, 39, 3));
    const Rgb across = color(field(block, 34, 5) << 1 | field(block, 32, 1), field(block, 25, 7), field(block, 19, 6));
    const Rgb down = color(field(block, 13, 6), field(block, 6, 7), field(block, 0, 6));
    Rgb rgb;
    for (int i = 0; i < 3; ++i)
        rgb[i] = (x * (across[i] - origin[i]) + y * (down[i] - origin[i]) + 4 * origin[i] + 2) >> 2;
    return opaque(rgb);
}

Rgba etc_color(uint64_t block, unsigned x, unsigned y, bool punch_through) {
    const unsigned texel = 4 * x + y;
    const int code = field(block, 16 + texel, 1) << 1 | field(block, texel, 1);
    const bool differential = punch_through || field(block, 33, 1), has_holes = punch_through && !field(block, 33, 1);
    const bool second_half = (field(block, 32, 1) ? y : x) >= 2;

    Rgb base;
    int overflowing = -1;  // the first channel whose sum does not fit chooses another mode
    for (int i = 2; i >= 0; --i) {
        const unsigned low = 56 - 8 * i;
        const int first = field(block, low + 3, 5), second = first + (field(block, low, 3) ^ 4) - 4;
        if (differential && (second < 0 || second > 31)) overflowing = i;
        base[i] = differential ? widen((second_half ? second : first) & 31, 5)
                               : 17 * field(block, low + (second_half ? 0 : 4), 4);
    }
    if (overflowing == 2) return etc_planar_mode(block, static_cast<int>(x), static_cast<int>(y));
    if (has_holes && code == 2) return {};
    if (overflowing >= 0) return overflowing == 0 ? etc_t_mode(block, code) : etc_h_mode(block, code);

    constexpr int modifiers[8][2] = {{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    const int change = has_holes && code == 0 ? 0 : modifiers[field(block, second_half ? 34 : 37, 3)][code % 2];
    return opaque(base, code < 2 ? change : -change);
}

int eac_modifier(uint64_t block, unsigned x, unsigned y) {
    // The magnitudes of the negative ones. Each positive one is less by one.
    constexpr uint8_t tables[16][4] = {
        {3, 6, 9, 15}, {3, 7, 10, 13}, {2, 5, 8, 13}, {2, 4, 6, 13}, {3, 6, 8, 12}, {3, 7, 9, 11},
        {4, 7, 8, 11}, {3, 5, 8, 11},  {2, 6, 8, 10}, {2, 5, 8, 10}, {2, 4, 8, 10}, {2, 5, 7, 10},
        {3, 4, 7, 10}, {1, 2, 3, 10},  {4, 6, 8, 9},  {3, 5, 7, 9},
    };
    const int code = field(block, 45 - 3 * (4 * x + y), 3), magnitude = tables[field(block, 48, 4)][code % 4];
    return code < 4 ? -magnitude : magnitude - 1;
}

float eac_alpha(uint64_t block, unsigned x, unsigned y) {
    return static_cast<float>(
               std::clamp(field(block, 56, 8) + field(block, 52, 4) * eac_modifier(block, x, y), 0, 255)) /
           255;
}

float eac_channel(uint64_t block, unsigned x, unsigned y, bool is_signed) {
    const int change = std::max(8 * field(block, 52, 4), 1) * eac_modifier(block, x, y);
    if (!is_signed) return static_cast<float>(std::clamp(8 * field(block, 56, 8) + 4 + change, 0, 2047)) / 2047;
    return static_cast<float>(
               std::clamp(8 * std::max<int>(static_cast<int8_t>(block >> 56), -127) + change, -1023, 1023)) /
           1023;
}

Rgba with_alpha(Rgba color, float alpha) {
    color[3] = alpha;
    return color;
}

}  // namespace

Rgba decode_block(Packing packing, bool is_signed, const std::byte* block, unsigned x, unsigned y) {
    const unsigned texel = 4 * y + x;
    const auto rgtc = [&](int half) { return rgtc_channel(little_endian(block + 8 * half), texel, is_signed); };
    const auto eac = [&](int half) { return eac_channel(big_endian(block + 8 * half), x, y, is_signed); };
    switch (packing) {
    case Packing::bc1: return s3tc_color(little_endian(block), texel, true);
    case Packing::bc2:
        return with_alpha(s3tc_color(little_endian(block + 8), texel, false),
                          static_cast<float>(field(little_endian(block), 4 * texel, 4)) / 15);
    case Packing::bc3: return with_alpha(s3tc_color(little_endian(block + 8), texel, false), rgtc(0));
    case Packing::bc4: return {rgtc(0), 0, 0, 1};
    case Packing::bc5: return {rgtc(0), rgtc(1), 0, 1};
    case Packing::etc2_rgb:
    case Packing::etc2_rgb_a1: return etc_color(big_endian(block), x, y, packing == Packing::etc2_rgb_a1);
    case Packing::etc2_rgba:
        return with_alpha(etc_color(big_endian(block + 8), x, y, false), eac_alpha(big_endian(block), x, y));
    case Packing::eac_r: return {eac(0), 0, 0, 1};
    case Packing::eac_rg: return {eac(0), eac(1), 0, 1};
    case Packing::plain:
    case Packing::shared_exponent: break;
    }
    __builtin_unreachable();
}

}  // namespace tepui::sim
