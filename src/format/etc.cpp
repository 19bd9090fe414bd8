// ETC2 and EAC, of which ETC1 is a subset. Bit positions and tables are those of OpenGL ES 3.0, appendix C.1. Blocks
// are big-endian, and number their texels column by column.
#include <algorithm>
#include <cstdlib>

#include "format/codecs.h"

namespace tepui::codecs {
namespace {

constexpr int intensities[8][2] = {{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}};
constexpr int distances[8] = {3, 6, 11, 16, 23, 32, 41, 64};
// The other four modifiers of a row are these, negated, minus one.
constexpr int8_t eac_modifiers[16][4] = {
    {2, 5, 8, 14}, {2, 6, 9, 12}, {1, 4, 7, 12}, {1, 3, 5, 12}, {2, 5, 7, 11}, {2, 6, 8, 10},
    {3, 6, 7, 10}, {2, 4, 7, 10}, {1, 5, 7, 9},  {1, 4, 7, 9},  {1, 3, 7, 9},  {1, 4, 6, 9},
    {2, 3, 6, 9},  {0, 1, 2, 9},  {3, 5, 7, 8},  {2, 4, 6, 8},
};

class Bits {
public:
    explicit Bits(uint64_t little_endian) : bits_(__builtin_bswap64(little_endian)) {}
    int operator()(unsigned high, unsigned low) const {
        return static_cast<int>(bits_ >> low & ((2U << (high - low)) - 1));
    }
    int operator()(unsigned bit) const { return (*this)(bit, bit); }

private:
    uint64_t bits_;
};

using Palette = std::array<Texel, 4>;

unsigned by_column(unsigned texel) { return texel % 4 * 4 + texel / 4; }

int extend(int value, int width) { return value << (8 - width) | value >> (2 * width - 8); }

Texel extend(int r, int g, int b, int width) { return {extend(r, width), extend(g, width), extend(b, width), 255}; }

Texel shifted(Texel texel, int amount) {
    for (size_t c = 0; c < 3; ++c) texel[c] = std::clamp(texel[c] + amount, 0, 255);
    return texel;
}

Palette intensity_palette(const Texel& base, int table, bool opaque) {
    const auto [small, large] = intensities[table];
    return {shifted(base, opaque ? small : 0), shifted(base, large), shifted(base, -small), shifted(base, -large)};
}

Palette t_palette(Bits bits) {
    const Texel first = extend(bits(60, 59) << 2 | bits(57, 56), bits(55, 52), bits(51, 48), 4);
    const Texel second = extend(bits(47, 44), bits(43, 40), bits(39, 36), 4);
    const int distance = distances[bits(35, 34) << 1 | bits(32)];
    return {first, shifted(second, distance), second, shifted(second, -distance)};
}

Palette h_palette(Bits bits) {
    const Texel first = extend(bits(62, 59), bits(58, 56) << 1 | bits(52), bits(51) << 3 | bits(49, 47), 4);
    const Texel second = extend(bits(46, 43), bits(42, 39), bits(38, 35), 4);
    const int distance = distances[bits(34) << 2 | bits(32) << 1 | (first >= second)];
    return {shifted(first, distance), shifted(first, -distance), shifted(second, distance), shifted(second, -distance)};
}

void decode_planar(Bits bits, Tile& tile) {
    const auto color = [](int r, int g, int b) { return Texel{extend(r, 6), extend(g, 7), extend(b, 6), 255}; };
    const Texel origin =
        color(bits(62, 57), bits(56) << 6 | bits(54, 49), bits(48) << 5 | bits(44, 43) << 3 | bits(41, 39));
    const Texel horizontal = color(bits(38, 34) << 1 | bits(32), bits(31, 25), bits(24, 19));
    const Texel vertical = color(bits(18, 13), bits(12, 6), bits(5, 0));
    for (int i = 0; i < 16; ++i) {
        for (size_t c = 0; c < 4; ++c) {
            const int sum = i % 4 * (horizontal[c] - origin[c]) + i / 4 * (vertical[c] - origin[c]) + 4 * origin[c];
            tile[i][c] = std::clamp((sum + 2) >> 2, 0, 255);
        }
    }
}

void paint(Bits bits, const Palette& first_half, const Palette& second_half, bool opaque, Tile& tile) {
    for (unsigned i = 0; i < 16; ++i) {
        const int index = bits(16 + by_column(i)) << 1 | bits(by_column(i));
        const bool second = (bits(32) ? i / 4 : i % 4) >= 2;
        tile[i] = !opaque && index == 2 ? Texel{} : (second ? second_half : first_half)[index];
    }
}

int eac_modifier(Bits bits, unsigned texel) {
    const unsigned low = 45 - 3 * by_column(texel);
    const int modifier = eac_modifiers[bits(51, 48)][bits(low + 1, low)];
    return bits(low + 2) ? modifier : -modifier - 1;
}

}  // namespace

void decode_etc2(uint64_t block, bool punch_through, Tile& tile) {
    const Bits bits(block);
    const bool opaque = !punch_through || bits(33);
    Texel first = extend(bits(63, 60), bits(55, 52), bits(47, 44), 4);
    Texel second = extend(bits(59, 56), bits(51, 48), bits(43, 40), 4);
    if (punch_through || bits(33)) {
        for (unsigned c = 0; c < 3; ++c) {
            const int base = bits(63 - 8 * c, 59 - 8 * c), sum = base + (bits(58 - 8 * c, 56 - 8 * c) ^ 4) - 4;
            // A sum that overflows selects one of the modes that ETC2 adds.
            if (sum < 0 || sum > 31) {
                if (c == 2) return decode_planar(bits, tile);
                const Palette palette = c == 0 ? t_palette(bits) : h_palette(bits);
                return paint(bits, palette, palette, opaque, tile);
            }
            first[c] = extend(base, 5);
            second[c] = extend(sum, 5);
        }
    }
    paint(bits, intensity_palette(first, bits(39, 37), opaque), intensity_palette(second, bits(36, 34), opaque), opaque,
          tile);
}

void decode_eac_alpha(uint64_t block, Tile& tile) {
    const Bits bits(block);
    for (unsigned i = 0; i < 16; ++i)
        tile[i][3] = std::clamp(bits(63, 56) + eac_modifier(bits, i) * bits(55, 52), 0, 255);
}

void decode_eac11(uint64_t block, bool is_signed, unsigned channel, Tile& tile) {
    const Bits bits(block);
    const int base = is_signed ? std::max<int>(static_cast<int8_t>(bits(63, 56)), -127) * 8 : bits(63, 56) * 8 + 4;
    const int multiplier = std::max(bits(55, 52) * 8, 1);
    for (unsigned i = 0; i < 16; ++i) {
        const int value = base + eac_modifier(bits, i) * multiplier;
        const int magnitude = is_signed ? std::min(std::abs(value), 1023) : std::clamp(value, 0, 2047);
        const int wide = magnitude << 5 | magnitude >> (is_signed ? 5 : 6);
        tile[i][channel] = value < 0 ? -wide : wide;
    }
}

}  // namespace tepui::codecs
