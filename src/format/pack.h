// Between the texels of an uncompressed format and their values. Texels may have any alignment. Values that a channel
// cannot hold are clamped, and the rest round to the nearest even step.
#pragma once

#include <cstddef>
#include <span>

#include "format/format.h"

namespace tepui {

// Floats, or integers for an integer format, as their bits. An sRGB format's are linear.
using Rgba = std::array<uint32_t, 4>;

void unpack_colors(const FormatInfo& format, const std::byte* texels, std::span<Rgba> colors);
void pack_colors(const FormatInfo& format, std::span<const Rgba> colors, std::byte* texels);

// Packing one of depth and stencil keeps the other. A stencil value is cut to its low bits.
void unpack_depths(const FormatInfo& format, const std::byte* texels, std::span<double> depths);
void pack_depths(const FormatInfo& format, std::span<const double> depths, std::byte* texels);
void unpack_stencils(const FormatInfo& format, const std::byte* texels, std::span<uint32_t> stencils);
void pack_stencils(const FormatInfo& format, std::span<const uint32_t> stencils, std::byte* texels);

// These write all of one texel's bytes.
void pack_color(const FormatInfo& format, const Rgba& color, std::byte* texel);
void pack_depth_stencil(const FormatInfo& format, float depth, uint8_t stencil, std::byte* texel);

Rgba unpack_color(const FormatInfo& format, const std::byte* texel);

// What Swizzle::one, or a missing alpha, reads as.
constexpr uint32_t one_in(const FormatInfo& format) { return format.is_integer() ? 1 : 0x3f800000; }

float srgb_to_linear(float encoded);
float linear_to_srgb(float linear);

}  // namespace tepui
