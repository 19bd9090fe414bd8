#include "gallium/drivers/nouveau/formats.h"

#include <algorithm>
#include <bit>

#include "gallium/auxiliary/vertex_format.h"

namespace tepui::nouveau {
namespace {

using nv::ChannelType;
using nv::Source;

ChannelType type_of(ChannelKind kind) {
    switch (kind) {
    case ChannelKind::snorm: return ChannelType::snorm;
    case ChannelKind::uint: return ChannelType::uint;
    case ChannelKind::sint: return ChannelType::sint;
    case ChannelKind::floating: return ChannelType::floating;
    default: return ChannelType::unorm;
    }
}

nv::Components components_of(const FormatInfo& info) {
    using enum nv::Components;
    const uint32_t bits = std::ranges::max(info.channels, {}, &Channel::bits).bits;
    switch (bits) {
    case 4: return r4g4b4a4;
    case 5: return r1g5b5a5;
    case 6: return r5g6b5;
    case 9: return rgb9e5;
    case 10: return r10g10b10a2;
    case 11: return r11g11b10;
    case 8: return info.bytes == 1 ? r8 : info.bytes == 2 ? r8g8 : r8g8b8a8;
    case 16: return info.bytes == 2 ? r16 : info.bytes == 4 ? r16g16 : r16g16b16a16;
    default: return std::array{r32, r32g32, r32g32b32, r32g32b32a32}[info.bytes / 4 - 1];
    }
}

TextureFormat depth_stencil_format(const FormatInfo& info, bool read_stencil) {
    using enum nv::Components;
    constexpr ChannelType uint = ChannelType::uint;
    if (read_stencil && info.stencil)
        return {info.bytes == 4 ? r24g8 : r32g8x24,
                {uint, uint, uint, uint},
                {Source::g, Source::zero, Source::zero, Source::integer_one},
                Source::integer_one};
    const nv::Components components = info.depth.bits == 16   ? z16
                                      : info.depth.bits == 24 ? (info.stencil ? z24_s8 : z24_x8)
                                      : info.stencil          ? z32_float_s8
                                                              : z32_float;
    return {components,
            {type_of(info.depth.kind), uint, uint, uint},
            {Source::r, Source::zero, Source::zero, Source::float_one},
            Source::float_one};
}

}  // namespace

std::optional<TextureFormat> texture_format(Format format, bool read_stencil) {
    const FormatInfo& info = format_info(format);
    if (info.depth) return depth_stencil_format(info, read_stencil);
    // GL stores compressed images decoded, and stencil lives only beside depth.
    if (!info.is_color() || info.is_compressed()) return std::nullopt;
    TextureFormat result{.components = components_of(info),
                         .one = info.is_integer() ? Source::integer_one : Source::float_one};
    result.types.fill(type_of(info.kind()));
    for (size_t c = 0; c < 4; ++c) {
        const auto is_lower = [&](Channel other) { return other && other.offset < info.channels[c].offset; };
        const auto stored =
            static_cast<Source>(static_cast<int>(Source::r) + std::ranges::count_if(info.channels, is_lower));
        result.sources[c] = info.channels[c] ? stored : c == 3 ? result.one : Source::zero;
    }
    return result;
}

nv::ColorFormat color_format(Format format) {
#define AS(ours, theirs) \
    case Format::ours: return nv::ColorFormat::theirs
#define SAME(name) AS(name, name)
#define INTEGERS(name) \
    SAME(name##_uint); \
    SAME(name##_sint)
#define FIXED(name)     \
    SAME(name##_unorm); \
    SAME(name##_snorm); \
    INTEGERS(name)
    // clang-format off
    switch (format) {
    FIXED(r8); FIXED(rg8); FIXED(rgba8); FIXED(r16); FIXED(rg16); FIXED(rgba16);
    INTEGERS(r32); INTEGERS(rg32); INTEGERS(rgba32); INTEGERS(rgbx32);
    SAME(r16_float); SAME(rg16_float); SAME(rgba16_float); SAME(rgbx16_float);
    SAME(r32_float); SAME(rg32_float); SAME(rgba32_float); SAME(rgbx32_float);
    SAME(rgbx8_unorm); SAME(bgra8_unorm); SAME(bgrx8_unorm); SAME(a8_unorm);
    SAME(rgba8_srgb); SAME(rgbx8_srgb); SAME(bgra8_srgb); SAME(bgrx8_srgb);
    SAME(b5g6r5_unorm); SAME(rgb10a2_unorm); SAME(bgr10a2_unorm); SAME(rgb10a2_uint); SAME(rg11b10_float);
    AS(rgbx8_snorm, rgba8_snorm); AS(rgbx8_uint, rgba8_uint); AS(rgbx8_sint, rgba8_sint);
    AS(rgbx16_unorm, rgba16_unorm); AS(rgbx16_snorm, rgba16_snorm); AS(rgbx16_uint, rgba16_uint);
    AS(rgbx16_sint, rgba16_sint); AS(rgb10x2_unorm, rgb10a2_unorm); AS(bgr10x2_unorm, bgr10a2_unorm);
    default: return nv::ColorFormat::disabled;
    }
    // clang-format on
#undef FIXED
#undef INTEGERS
#undef SAME
#undef AS
}

nv::DepthFormat depth_format(Format format) {
    switch (format) {
    case Format::d16_unorm: return nv::DepthFormat::z16;
    case Format::d24_unorm_x8: return nv::DepthFormat::z24_x8;
    case Format::d24_unorm_s8_uint: return nv::DepthFormat::z24_s8;
    case Format::d32_float: return nv::DepthFormat::z32_float;
    default: return nv::DepthFormat::z32_float_s8;
    }
}

Kind kind_of(Format format) {
    const FormatInfo& info = format_info(format);
    if (!info.depth) return Kind::color;
    if (info.depth.bits == 32) return info.stencil ? Kind::z32_s8 : Kind::z32;
    return info.depth.bits == 16 ? Kind::z16 : Kind::z24_s8;
}

bool supports(Format format, pipe::Usage usage) {
    const FormatInfo& info = format_info(format);
    const bool renders = color_format(format) != nv::ColorFormat::disabled;
    if (!texture_format(format)) return false;
    switch (usage) {
    case pipe::Usage::sampled: return info.bytes != 12;
    case pipe::Usage::render_target: return renders || info.depth;
    case pipe::Usage::storage_image: return renders && !info.srgb;
    case pipe::Usage::texel_buffer: return info.is_color() && !info.srgb;
    }
    return false;
}

bool is_fetched_as_words(pipe::VertexFormat format) {
    return format.type == pipe::VertexType::f64 || format.type == pipe::VertexType::fixed16_16;
}

nv::VertexAttribute vertex_format(pipe::VertexFormat format) {
    using enum pipe::VertexType;
    using enum nv::VertexWidths;
    using Type = nv::VertexType;
    // By the logarithm of a component's bytes, and the components less one.
    constexpr nv::VertexWidths arrays[3][4] = {
        {r8, r8g8, r8g8b8, r8g8b8a8}, {r16, r16g16, r16g16b16, r16g16b16a16}, {r32, r32g32, r32g32b32, r32g32b32a32}};
    const pipe::VertexType type = format.type;
    nv::VertexAttribute result{.swap_r_and_b = format.bgra};
    if (type == f10_11_11)
        result.widths = r11g11b10;
    else if (type == i2_10_10_10 || type == u2_10_10_10)
        result.widths = r10g10b10a2;
    else
        result.widths = arrays[std::countr_zero(aux::element_size(format) / format.components)][format.components - 1];

    const bool is_signed = type == i8 || type == i16 || type == i32 || type == i2_10_10_10;
    constexpr Type conversions[3][2] = {
        {Type::uscaled, Type::sscaled}, {Type::unorm, Type::snorm}, {Type::uint, Type::sint}};
    const bool is_float = type == f16 || type == f32 || type == f10_11_11;
    result.type = is_float ? Type::floating : conversions[static_cast<size_t>(format.conversion)][is_signed];
    return result;
}

}  // namespace tepui::nouveau
