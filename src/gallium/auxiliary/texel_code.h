// Emits the code that packs and unpacks the texels of an uncompressed format.
#pragma once

#include "compiler/ir/expression.h"
#include "format/format.h"

namespace tepui::aux {

// A texel's bits: the first word_count() are set. A texel smaller than a word is in its low bits.
using Words = std::array<ir::UInt, 4>;
// R, G, B and A: floats, or integers for an integer format, as their bits. An sRGB format's are linear.
using Channels = std::array<ir::UInt, 4>;

constexpr uint32_t word_count(const FormatInfo& format) { return (format.bytes + 3U) / 4; }

ir::UInt unpack_channel(Channel channel, const Words& words);
// The channel's bits, in the low ones of a word. Values that it cannot hold are clamped.
ir::UInt pack_channel(Channel channel, ir::UInt value);

// Bits that belong to no channel are ignored by the one, and zero from the other. A shared exponent is only unpacked.
Channels unpack_color(const FormatInfo& format, const Words& words);
Words pack_color(const FormatInfo& format, const Channels& color);

ir::Float srgb_to_linear(ir::Float encoded);
ir::Float linear_to_srgb(ir::Float linear);

}  // namespace tepui::aux
