#include "gallium/drivers/freedreno/formats.h"

#include <algorithm>
#include <bit>

namespace tepui::freedreno {
namespace {

using enum DataFormat;

// By the size of a channel, their number, and ChannelKind.
constexpr DataFormat arrays[3][4][5] = {
    {{unorm_8, snorm_8, uint_8, sint_8, none},
     {unorm_8_8, snorm_8_8, uint_8_8, sint_8_8, none},
     {unorm_8_8_8, snorm_8_8_8, uint_8_8_8, sint_8_8_8, none},
     {unorm_8_8_8_8, snorm_8_8_8_8, uint_8_8_8_8, sint_8_8_8_8, none}},
    {{unorm_16, snorm_16, uint_16, sint_16, float_16},
     {unorm_16_16, snorm_16_16, uint_16_16, sint_16_16, float_16_16},
     {unorm_16_16_16, snorm_16_16_16, uint_16_16_16, sint_16_16_16, float_16_16_16},
     {unorm_16_16_16_16, snorm_16_16_16_16, uint_16_16_16_16, sint_16_16_16_16, float_16_16_16_16}},
    {{unorm_32, snorm_32, uint_32, sint_32, float_32},
     {unorm_32_32, snorm_32_32, uint_32_32, sint_32_32, float_32_32},
     {unorm_32_32_32, snorm_32_32_32, uint_32_32_32, sint_32_32_32, float_32_32_32},
     {unorm_32_32_32_32, snorm_32_32_32_32, uint_32_32_32_32, sint_32_32_32_32, float_32_32_32_32}},
};

DataFormat array_format(uint32_t bits, uint32_t count, ChannelKind kind) {
    return arrays[bits / 16][count - 1][static_cast<size_t>(kind) - static_cast<size_t>(ChannelKind::unorm)];
}

HardwareFormat translate(Format format) {
    const auto both = [](DataFormat data, Swap swap = Swap::wzyx) { return HardwareFormat{data, data, swap}; };
    switch (format) {
    case Format::none:
    case Format::ra8_unorm:
    case Format::a1b5g5r5_unorm: return {};
    case Format::a8_unorm: return both(a8_unorm);
    case Format::b5g6r5_unorm: return both(unorm_5_6_5, Swap::wxyz);
    case Format::a4b4g4r4_unorm: return both(unorm_4_4_4_4, Swap::xyzw);
    case Format::rgb10a2_unorm:
    case Format::rgb10x2_unorm: return {unorm_10_10_10_2, unorm_10_10_10_2_dest};
    case Format::bgr10a2_unorm:
    case Format::bgr10x2_unorm: return {unorm_10_10_10_2, unorm_10_10_10_2_dest, Swap::wxyz};
    case Format::rgb10a2_uint: return both(uint_10_10_10_2);
    case Format::rg11b10_float: return both(float_11_11_10);
    case Format::rgb9e5_float: return {float_9_9_9_e5};
    case Format::d16_unorm: return both(unorm_16);
    case Format::d24_unorm_x8:
    case Format::d24_unorm_s8_uint: return both(z24_unorm_s8_uint);
    case Format::d32_float:
    case Format::d32_float_s8x24_uint: return both(float_32);
    case Format::s8_uint: return both(uint_8);
    default: break;
    }
    const FormatInfo& info = format_info(format);
    if (info.is_compressed()) return {};
    const Channel red = info.channels[0];
    return both(array_format(red.bits, 8 * info.bytes / red.bits, red.kind), red.offset ? Swap::wxyz : Swap::wzyx);
}

}  // namespace

const HardwareFormat& hardware_format(Format format) {
    static const auto table = [] {
        EnumArray<Format, HardwareFormat> rows{};
        std::ranges::transform(all<Format>, rows.begin(), translate);
        return rows;
    }();
    return table[format];
}

bool is_supported(Format format, pipe::Usage usage) {
    const FormatInfo& info = format_info(format);
    const HardwareFormat& hardware = hardware_format(format);
    // Stencil comes with depth or not at all: the hardware cannot pair any two buffers.
    if (hardware.texture == none || format == Format::s8_uint) return false;
    const bool tiles = std::has_single_bit(info.bytes);
    switch (usage) {
    case pipe::Usage::sampled: return tiles;
    case pipe::Usage::render_target: return tiles && hardware.target != none;
    case pipe::Usage::storage_image: return tiles && hardware.target != none && info.is_color() && !info.srgb;
    case pipe::Usage::texel_buffer: return info.is_color();
    }
    return false;
}

DataFormat fetch_format(pipe::VertexFormat format) {
    using pipe::VertexType;
    constexpr DataFormat fixed[] = {fixed_32, fixed_32_32, fixed_32_32_32, fixed_32_32_32_32};
    const bool normalized = format.conversion == pipe::VertexConversion::normalized;
    const ChannelKind with_sign = normalized ? ChannelKind::snorm : ChannelKind::sint;
    const ChannelKind without = normalized ? ChannelKind::unorm : ChannelKind::uint;
    switch (format.type) {
    case VertexType::i8: return array_format(8, format.components, with_sign);
    case VertexType::u8: return array_format(8, format.components, without);
    case VertexType::i16: return array_format(16, format.components, with_sign);
    case VertexType::u16: return array_format(16, format.components, without);
    case VertexType::i32: return array_format(32, format.components, with_sign);
    case VertexType::u32: return array_format(32, format.components, without);
    case VertexType::f16: return array_format(16, format.components, ChannelKind::floating);
    case VertexType::f32: return array_format(32, format.components, ChannelKind::floating);
    case VertexType::fixed16_16: return fixed[format.components - 1];
    case VertexType::i2_10_10_10: return normalized ? snorm_10_10_10_2 : sint_10_10_10_2;
    case VertexType::u2_10_10_10: return normalized ? unorm_10_10_10_2 : uint_10_10_10_2;
    case VertexType::f10_11_11: return float_11_11_10;
    case VertexType::f64: break;
    }
    return none;
}

}  // namespace tepui::freedreno
