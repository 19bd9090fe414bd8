#include "gallium/auxiliary/texel_code.h"

#include <cassert>

#include "format/pack.h"
#include "util/arithmetic.h"

namespace tepui::aux {
namespace {

using namespace ir;

// Coefficients from the highest power down.
Float polynomial(Float x, std::initializer_list<float> coefficients) {
    Float sum;
    for (const float coefficient : coefficients)
        sum = sum.builder ? fma(sum, x, coefficient) : Float(*x.builder, coefficient);
    return sum;
}

UInt unsigned_field(Channel channel, UInt word) {
    const uint32_t shift = channel.offset % 32;
    if (shift + channel.bits == 32) return word >> shift;
    if (channel.bits == 8 && shift != 0 && shift % 8 == 0) return word.apply(Op::permute_4x8, 0x80808000 | shift / 8);
    return word >> shift & low_bits(channel.bits);
}

Int signed_field(Channel channel, UInt word) {
    return (word << (32 - channel.offset % 32 - channel.bits)).as<Int>() >> (32 - channel.bits);
}

// Multiplying is within one unit in the last place, which only a field as wide as a float's mantissa would notice.
Float normalize(Float value, uint32_t bits) {
    const auto one = static_cast<float>(low_bits(bits));
    return bits > 16 ? value / one : value * (1 / one);
}

// The bits above the 23rd are not zero. Adding 2^23 leaves the rounded product in the mantissa.
UInt round_unorm(Float value, uint32_t bits) {
    return fma(saturate(value), static_cast<float>(low_bits(bits)), 0x1p23F).as<UInt>();
}

// An unsigned float of 10 or 11 bits is a half without its sign and the end of its mantissa.
UInt pack_small_float(Float value, uint32_t bits) {
    const uint32_t dropped = 15 - bits;
    const float largest = 0x1p16F - static_cast<float>(32U << dropped);
    const Float limited = select(value == __builtin_inff(), value, min(largest, max(0.0F, value)));
    const UInt half = limited.apply<UInt>(Op::f2half) & 0x7fffU;
    return min(half + (1U << dropped) / 2, 0x7fffU) >> dropped;
}

Channels unpack_shared_exponent(const FormatInfo& format, UInt word) {
    const Float scale = (((word >> 27U) + (127U - 24)) << 23U).as<Float>();
    Channels color;
    for (size_t i = 0; i < 3; ++i)
        color[i] = (to_float(unsigned_field(format.channels[i], word).as<Int>()) * scale).as<UInt>();
    color[3] = UInt(*word.builder, one_in(format));
    return color;
}

}  // namespace

// Both curves are minimax fits, to a fiftieth of an 8-bit step or better. They reach a little past 1, and are cut
// there.
Float srgb_to_linear(Float encoded) {
    const Float curve = polynomial(
        encoded, {-0.116632933F, 0.401880819F, -0.618536688F, 0.805999022F, 0.491392459F, 0.0350394F, 0.000858083258F});
    return select(encoded <= 0.04045F, encoded * (1 / 12.92F), min(curve, 1.0F));
}

Float linear_to_srgb(Float linear) {
    const Float curve = polynomial(sqrt(sqrt(saturate(linear))),
                                   {0.0784787268F, -0.329046843F, 1.11755975F, 0.1978089F, -0.0648003033F});
    return select(linear <= 0.0031308F, linear * 12.92F, min(curve, 1.0F));
}

UInt unpack_channel(Channel channel, const Words& words) {
    const UInt word = words[channel.offset / 32];
    const auto field = [&] { return unsigned_field(channel, word); };
    switch (channel.kind) {
    case ChannelKind::unorm:
        return normalize(channel.bits < 32 ? to_float(field().as<Int>()) : to_float(word), channel.bits).as<UInt>();
    case ChannelKind::snorm:
        return max(normalize(to_float(signed_field(channel, word)), channel.bits - 1), -1.0F).as<UInt>();
    case ChannelKind::sint: return signed_field(channel, word).as<UInt>();
    case ChannelKind::floating:
        if (channel.bits == 32) return word;
        if (channel.bits == 16) return (word >> (channel.offset % 32U)).apply(Op::half2f);
        return (field() << (15U - channel.bits)).apply(Op::half2f);
    default: return field();
    }
}

UInt pack_channel(Channel channel, UInt value) {
    const uint32_t mask = low_bits(channel.bits);
    const auto largest = static_cast<int32_t>(mask >> 1);
    const auto real = value.as<Float>();
    switch (channel.kind) {
    case ChannelKind::unorm:
        if (channel.bits <= 16) return round_unorm(real, channel.bits) & mask;
        return round_to_int(saturate(real) * static_cast<float>(mask)).as<UInt>();
    case ChannelKind::snorm:
        return round_to_int(clamp(real, -1.0F, 1.0F) * static_cast<float>(largest)).as<UInt>() & mask;
    case ChannelKind::sint: return clamp(value.as<Int>(), -largest - 1, largest).as<UInt>() & mask;
    case ChannelKind::floating:
        if (channel.bits == 32) return value;
        return channel.bits == 16 ? value.apply(Op::f2half) : pack_small_float(real, channel.bits);
    default: return min(value, mask);
    }
}

Channels unpack_color(const FormatInfo& format, const Words& words) {
    if (format.layout == Layout::shared_exponent) return unpack_shared_exponent(format, words[0]);
    Channels color;
    for (size_t i = 0; i < 4; ++i) {
        if (!format.channels[i]) {
            color[i] = UInt(*words[0].builder, i == 3 ? one_in(format) : 0);
            continue;
        }
        color[i] = unpack_channel(format.channels[i], words);
        if (format.srgb && i < 3) color[i] = srgb_to_linear(color[i].as<Float>()).as<UInt>();
    }
    return color;
}

Words pack_color(const FormatInfo& format, const Channels& color) {
    assert(format.layout == Layout::plain);
    Words words;
    for (size_t i = 0; i < 4; ++i) {
        const Channel channel = format.channels[i];
        if (!channel) continue;
        if (!words[0].builder) words.fill(UInt(*color[i].builder, 0U));
        const UInt value = format.srgb && i < 3 ? linear_to_srgb(color[i].as<Float>()).as<UInt>() : color[i];
        const uint32_t shift = channel.offset % 32;
        const bool shift_masks = channel.kind == ChannelKind::unorm && shift >= 8;
        const UInt bits = shift_masks ? round_unorm(value.as<Float>(), channel.bits) : pack_channel(channel, value);
        words[channel.offset / 32] = words[channel.offset / 32] | bits << shift;
    }
    return words;
}

}  // namespace tepui::aux
