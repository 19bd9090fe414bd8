#include "gallium/drivers/radeonsi/formats.h"

#include <algorithm>
#include <bit>

#include "gallium/auxiliary/vertex_format.h"

namespace tepui::radeonsi {
namespace {

using amd::DataFormat;
using amd::NumberFormat;
using amd::Select;
using enum DataFormat;

// By the log2 of a channel's bytes, and the channels less one.
constexpr DataFormat array_formats[3][4] = {
    {d8, d8_8, invalid, d8_8_8_8},
    {d16, d16_16, invalid, d16_16_16_16},
    {d32, d32_32, d32_32_32, d32_32_32_32},
};

constexpr std::array only_x{Select::x, Select::zero, Select::zero, Select::one};

Select element(uint32_t index) { return static_cast<Select>(static_cast<uint32_t>(Select::x) + index); }

uint32_t widest_channel(const FormatInfo& info) { return std::ranges::max(info.channels, {}, &Channel::bits).bits; }

DataFormat color_data_format(const FormatInfo& info) {
    const uint32_t bits = widest_channel(info);
    switch (bits) {
    case 4: return d4_4_4_4;
    case 5: return d5_5_5_1;
    case 6: return d5_6_5;
    case 9: return d5_9_9_9;
    case 10: return d2_10_10_10;
    case 11: return d10_11_11;
    default: return array_formats[std::countr_zero(bits / 8)][8 * info.bytes / bits - 1];
    }
}

NumberFormat number_format(ChannelKind kind) {
    switch (kind) {
    case ChannelKind::snorm: return NumberFormat::snorm;
    case ChannelKind::uint: return NumberFormat::uint;
    case ChannelKind::sint: return NumberFormat::sint;
    case ChannelKind::floating: return NumberFormat::floating;
    default: return NumberFormat::unorm;
    }
}

TexelFormat describe(const FormatInfo& info) {
    if (const Channel depth = info.depth)
        return {depth.bits == 16 ? d16 : depth.bits == 24 ? d8_24 : d32, number_format(depth.kind), only_x};
    if (info.stencil) return {d8, NumberFormat::uint, only_x};
    // GL stores compressed images decoded. Of two sRGB channels, the hardware takes the second for alpha.
    if (!info.is_color() || info.is_compressed() || (info.srgb && info.bytes == 2)) return {};

    TexelFormat format{color_data_format(info), info.srgb ? NumberFormat::srgb : number_format(info.kind())};
    for (size_t c = 0; c < 4; ++c) {
        const auto is_lower = [&](Channel other) { return other && other.offset < info.channels[c].offset; };
        const Select missing = c == 3 ? Select::one : Select::zero;
        format.selects[c] = info.channels[c] ? element(std::ranges::count_if(info.channels, is_lower)) : missing;
    }
    return format;
}

amd::ColorSwap color_swap(const TexelFormat& format) {
    using enum amd::ColorSwap;
    switch (format.selects[0]) {
    case Select::x: return format.selects[3] == Select::y ? alternate : standard;
    case Select::z: return format.data == d5_6_5 ? standard_reversed : alternate;
    case Select::w: return standard_reversed;
    default: return alternate_reversed;  // alpha alone
    }
}

}  // namespace

const TexelFormat& texel_format(Format format) {
    static const auto table = [] {
        EnumArray<Format, TexelFormat> formats;
        for (const Format each : all<Format>) formats[each] = describe(format_info(each));
        return formats;
    }();
    return table[format];
}

bool supports(Format format, pipe::Usage usage) {
    const TexelFormat& texel = texel_format(format);
    const FormatInfo& info = format_info(format);
    if (texel.data == invalid) return false;
    const bool tiles = texel.data != d32_32_32, writable = tiles && texel.data != d5_9_9_9;
    switch (usage) {
    case pipe::Usage::sampled: return tiles;
    case pipe::Usage::render_target: return writable;
    case pipe::Usage::storage_image: return writable && info.is_color() && !info.srgb;
    case pipe::Usage::texel_buffer: return texel.data <= d32_32_32_32 && info.is_color() && !info.srgb;
    }
    return false;
}

amd::CbColorInfo color_info(Format format) {
    const TexelFormat& texel = texel_format(format);
    const FormatInfo& info = format_info(format);
    const bool normalized = info.kind() == ChannelKind::unorm || info.kind() == ChannelKind::snorm;
    return {.format = texel.data,
            .number_type = info.srgb ? amd::ColorNumber::srgb : static_cast<amd::ColorNumber>(texel.number),
            .comp_swap = color_swap(texel),
            .blend_clamp = normalized,
            .blend_bypass = info.is_integer(),
            .simple_float = true,
            .round_mode = !normalized};
}

aco::ExportFormat export_format(Format format, bool blended, bool needs_alpha) {
    using enum aco::ExportFormat;
    const FormatInfo& info = format_info(format);
    const ChannelKind kind = info.kind();
    const uint32_t bits = widest_channel(info);
    if (bits <= 16) {
        if (info.is_integer()) return kind == ChannelKind::uint ? uint16 : sint16;
        if (bits < 16 || kind == ChannelKind::floating) return fp16;
        if (!blended) return kind == ChannelKind::unorm ? unorm16 : snorm16;  // the blender takes neither
    }
    if (!info.channels[1]) return needs_alpha ? ar32 : r32;
    return info.channels[2] || needs_alpha ? abgr32 : gr32;
}

TexelFormat vertex_format(pipe::VertexFormat format) {
    using enum pipe::VertexType;
    const pipe::VertexType type = format.type;
    const bool is_signed = type == i8 || type == i16 || type == i32 || type == i2_10_10_10;
    TexelFormat fetch;
    uint32_t components = format.components;
    if (type == f10_11_11) {
        fetch.data = d10_11_11;
        components = std::min(components, 3U);
    } else if (type == i2_10_10_10 || type == u2_10_10_10) {
        fetch.data = d2_10_10_10;
    } else {
        // Three small channels are fetched as four: the range check is by index, and memory has a readable tail.
        const auto& formats = array_formats[std::countr_zero(aux::element_size(format) / components)];
        fetch.data = formats[components - 1] == invalid ? formats[3] : formats[components - 1];
    }

    if (type == f16 || type == f32 || type == f10_11_11) {
        fetch.number = NumberFormat::floating;
    } else if (format.conversion == pipe::VertexConversion::normalized) {
        fetch.number = is_signed ? NumberFormat::snorm : NumberFormat::unorm;
    } else if (format.conversion == pipe::VertexConversion::scaled) {
        fetch.number = is_signed ? NumberFormat::sscaled : NumberFormat::uscaled;
    } else {
        fetch.number = is_signed ? NumberFormat::sint : NumberFormat::uint;
    }

    fetch.selects = only_x;
    for (uint32_t c = 1; c < components; ++c) fetch.selects[c] = element(c);
    if (format.bgra) std::swap(fetch.selects[0], fetch.selects[2]);
    return fetch;
}

}  // namespace tepui::radeonsi
