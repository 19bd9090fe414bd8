#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "format/blocks.h"
#include "format/convert.h"
#include "format/describe.h"
#include "format/small_float.h"
#include "util/enum_array.h"

namespace tepui {
namespace {

using Bytes = std::vector<std::byte>;
using Floats = std::array<float, 4>;

Bytes bytes(std::initializer_list<int> values) {
    Bytes result;
    for (const int value : values) result.push_back(static_cast<std::byte>(value));
    return result;
}

Bytes random_bytes(size_t count) {
    std::mt19937 random(1);
    Bytes result(count);
    for (std::byte& byte : result) byte = static_cast<std::byte>(random());
    return result;
}

Rgba rgba(Floats values) { return std::bit_cast<Rgba>(values); }

std::vector<Format> plain_color_formats() {
    std::vector<Format> formats;
    for (const Format format : all<Format>)
        if (format_info(format).is_color() && !format_info(format).is_compressed()) formats.push_back(format);
    return formats;
}

TEST(Formats, AreDistinctAndTheirChannelsFit) {
    for (const Format format : all<Format>) {
        const FormatInfo& info = format_info(format);
        EXPECT_EQ(find_format(info), format) << format_name(format);
        for (const Channel channel : info.channels) EXPECT_LE(channel.offset + channel.bits, 8 * info.bytes);
    }
}

TEST(Formats, HaveTwins) {
    EXPECT_EQ(srgb_twin(Format::bgrx8_unorm), Format::bgrx8_srgb);
    EXPECT_EQ(linear_twin(Format::bc3_srgb), Format::bc3_unorm);
    EXPECT_EQ(srgb_twin(Format::r16_float), Format::r16_float);
    EXPECT_EQ(decoded_format(Format::etc2_rgb8_srgb), Format::rgbx8_srgb);
    EXPECT_EQ(decoded_format(Format::eac_rg11_snorm), Format::rg16_snorm);
}

TEST(SmallFloats, EveryHalfSurvivesARoundTrip) {
    for (uint32_t half = 0; half <= 0xffff; ++half) {
        const float value = half_to_float(half);
        ASSERT_EQ(std::isnan(value), (half & 0x7fff) > 0x7c00);
        if (!std::isnan(value)) {
            ASSERT_EQ(float_to_half(value), half);
        }
    }
}

TEST(SmallFloats, RoundToEvenAndOverflow) {
    const std::pair<float, uint16_t> halves[] = {{1, 0x3c00},     {1 + 0x1p-11F, 0x3c00}, {1 + 0x3p-11F, 0x3c02},
                                                 {65519, 0x7bff}, {65520, 0x7c00},        {0x1p-24F, 1},
                                                 {0x1p-25F, 0},   {0x1.01p-25F, 1},       {-0x1p-14F, 0x8400}};
    for (const auto& [value, half] : halves) EXPECT_EQ(float_to_half(value), half) << value;
    EXPECT_EQ(float_to_unsigned_float(-1, 11), 0U);
    EXPECT_EQ(unsigned_float_to_float(float_to_unsigned_float(1e9, 11), 11), 65024);
    EXPECT_EQ(unsigned_float_to_float(float_to_unsigned_float(1e9, 10), 10), 64512);
    EXPECT_EQ(float_to_unsigned_float(INFINITY, 10), 0x3e0U);
    EXPECT_EQ(rgb9e5_to_floats(floats_to_rgb9e5({1e9, -1, NAN})), (std::array<float, 3>{65408, 0, 0}));
    EXPECT_EQ(rgb9e5_to_floats(floats_to_rgb9e5({0.9999F, 0.5, 0.001F})), (std::array<float, 3>{1, 0.5, 0}));
}

TEST(Packing, GivesTheSpecifiedBits) {
    const struct {
        Format format;
        Rgba color;
        Bytes texel;
    } cases[] = {
        {Format::bgra8_unorm, rgba({2, 0.2F, -1, NAN}), bytes({0, 51, 255, 0})},
        {Format::rgba8_srgb, rgba({0.5, 0, 1, 0.2F}), bytes({188, 0, 255, 51})},
        {Format::rg8_snorm, rgba({-2, 1}), bytes({0x81, 0x7f})},
        {Format::b5g6r5_unorm, rgba({1, 0, 0, 0}), bytes({0, 0xf8})},
        {Format::a1b5g5r5_unorm, rgba({0, 0, 1, 1}), bytes({0x3f, 0})},
        {Format::rgb10a2_uint, {1, 0, 5000, 1}, bytes({1, 0, 0xf0, 0x7f})},
        {Format::rg8_sint, {static_cast<uint32_t>(-300), 300}, bytes({0x80, 0x7f})},
        {Format::rg11b10_float, rgba({1, 0, 1}), bytes({0xc0, 0x03, 0, 0x78})},
        {Format::a8_unorm, rgba({0, 0, 0, 1}), bytes({255})},
    };
    for (const auto& [format, color, expected] : cases) {
        Bytes texel(expected.size());
        pack_color(format_info(format), color, texel.data());
        EXPECT_EQ(texel, expected) << format_name(format);
    }
    Bytes texel(4);
    pack_depth_stencil(format_info(Format::d24_unorm_s8_uint), 0.25, 7, texel.data());
    EXPECT_EQ(texel, bytes({0, 0, 0x40, 7}));
}

TEST(Packing, KeepsEveryValueThatAFormatHolds) {
    constexpr size_t count = 200;
    for (const Format format : plain_color_formats()) {
        const FormatInfo& info = format_info(format);
        Bytes texels = random_bytes(count * info.bytes);
        std::vector<Rgba> first(count), second(count);
        unpack_colors(info, texels.data(), first);
        pack_colors(info, first, texels.data());
        unpack_colors(info, texels.data(), second);
        for (size_t i = 0; i < 4 * count; ++i) {
            const uint32_t word = first[i / 4][i % 4];
            if (info.is_integer() || !std::isnan(std::bit_cast<float>(word))) {
                ASSERT_EQ(second[i / 4][i % 4], word) << format_name(format);
            }
        }
    }
}

TEST(Converting, ShortCutsAgreeWithValuesAndStayInTheRow) {
    std::vector<FormatInfo> formats{describe::array("bgr", 8, ChannelKind::unorm)};
    for (const Format format : plain_color_formats())
        if (format_info(format).kind() == ChannelKind::unorm) formats.push_back(format_info(format));
    constexpr size_t count = 23;
    constexpr Swizzles luminance{Swizzle::x, Swizzle::x, Swizzle::x, Swizzle::one};
    for (const FormatInfo& from : formats) {
        const Bytes source = random_bytes(count * from.bytes);
        for (const FormatInfo& to : formats) {
            for (const Swizzles& swizzle : {identity_swizzle, luminance}) {
                Bytes row(count * to.bytes + 1, std::byte{42}), expected(to.bytes);
                RowConverter(to, from, swizzle)(row.data(), source.data(), count);
                ASSERT_EQ(row.back(), std::byte{42});
                for (size_t i = 0; i < count; ++i) {
                    pack_color(to, swizzled(unpack_color(from, &source[i * from.bytes]), swizzle, one_in(from)),
                               expected.data());
                    ASSERT_EQ(unpack_color(to, &row[i * to.bytes]), unpack_color(to, expected.data()));
                }
            }
        }
    }
}

TEST(Converting, ClampsIntegersAcrossSignedness) {
    Bytes to(2);
    RowConverter(format_info(Format::rg8_uint), format_info(Format::rg16_sint))(to.data(),
                                                                                bytes({0, 0x80, 0, 1}).data(), 1);
    EXPECT_EQ(to, bytes({0, 255}));
    RowConverter(format_info(Format::r16_sint), format_info(Format::r32_uint))(to.data(), bytes({0, 0, 0, 0x80}).data(),
                                                                               1);
    EXPECT_EQ(to, bytes({0xff, 0x7f}));
}

TEST(Converting, DepthAloneKeepsStencil) {
    Bytes to = bytes({0, 0, 0, 9});
    RowConverter(format_info(Format::d24_unorm_s8_uint), format_info(Format::d16_unorm))(to.data(),
                                                                                         bytes({255, 255}).data(), 1);
    EXPECT_EQ(to, bytes({255, 255, 255, 9}));
}

// The first row of one block.
Bytes decode_row(Format format, const Bytes& block) {
    Bytes row(size_t{4} * format_info(decoded_format(format)).bytes);
    decode_blocks(format, block.data(), row.data(), 0, 4, 1);
    return row;
}

TEST(Blocks, DecodeAsSpecified) {
    // Red and blue, with the indices 0, 1, 2, 3.
    EXPECT_EQ(decode_row(Format::bc1_rgba_unorm, bytes({0, 0xf8, 0x1f, 0, 0xe4, 0, 0, 0})),
              bytes({255, 0, 0, 255, 0, 0, 255, 255, 170, 0, 85, 255, 85, 0, 170, 255}));
    EXPECT_EQ(decode_row(Format::bc1_rgba_unorm, bytes({0x1f, 0, 0, 0xf8, 0xe4, 0, 0, 0})),
              bytes({0, 0, 255, 255, 255, 0, 0, 255, 128, 0, 128, 255, 0, 0, 0, 0}));
    // The indices 0, 2, 6, 7 of the palette that has the extremes.
    EXPECT_EQ(decode_row(Format::bc4_unorm, bytes({10, 60, 0x90, 0x0f, 0, 0, 0, 0})), bytes({10, 20, 0, 255}));
    // Two individual colours, side by side, with tables 0 and 1 and the small positive modifier.
    EXPECT_EQ(decode_row(Format::etc2_rgb8_unorm, bytes({0x1f, 0x20, 0x30, 0x04, 0, 0, 0, 0})),
              bytes({19, 36, 53, 255, 19, 36, 53, 255, 255, 5, 5, 255, 255, 5, 5, 255}));
    // 8 * 100 + 4 - 3 * 8 * 2 = 756, widened from 11 bits.
    EXPECT_EQ(decode_row(Format::eac_r11_unorm, bytes({100, 0x20, 0, 0, 0, 0, 0, 0})),
              bytes({0x8b, 0x5e, 0x8b, 0x5e, 0x8b, 0x5e, 0x8b, 0x5e}));
}

TEST(Blocks, EncodingKeepsARampOfAnySize) {
    constexpr uint32_t width = 7, height = 5;
    for (const Format format : all<Format>) {
        if (!can_encode(format)) continue;
        const FormatInfo& info = format_info(linear_twin(decoded_format(format)));
        Bytes texels(size_t{width} * height * info.bytes), decoded(texels.size()),
            blocks(compressed_size(format, width, height));
        for (size_t i = 0; i < size_t{width} * height; ++i) {
            const float ramp = static_cast<float>(i % width) / width;
            pack_color(info, rgba({ramp, 1 - ramp, 0.5, 1}), &texels[i * info.bytes]);
        }
        const ptrdiff_t stride = ptrdiff_t{width} * info.bytes;
        encode_blocks(format, texels.data(), stride, width, height, blocks.data());
        decode_blocks(format, blocks.data(), decoded.data(), stride, width, height);
        for (size_t i = 0; i < texels.size(); ++i)
            ASSERT_NEAR(static_cast<int>(decoded[i]), static_cast<int>(texels[i]), 16) << format_name(format);
    }
}

}  // namespace
}  // namespace tepui
