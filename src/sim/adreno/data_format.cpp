#include "sim/adreno/data_format.h"

#include <algorithm>
#include <bit>

#include "sim/node/fault.h"

namespace tepui::sim::adreno {
namespace {

using hw::adreno::DataFormat;
using hw::adreno::Swap;
using enum DataFormat;

// Formats that differ only in their kind of number. The bits are those of R, G, B and A.
struct Family {
    std::array<uint8_t, 4> bits;
    DataFormat unorm = none, snorm = none, uint = none, sint = none, floating = none, fixed = none;
};

constexpr Family families[] = {
    {{8, 8, 8, 8}, unorm_8_8_8_8, snorm_8_8_8_8, uint_8_8_8_8, sint_8_8_8_8},
    {{8, 8, 8, 8}, unorm_8_8_8_x8},
    {{8, 8, 8, 8}, z24_unorm_s8_uint_as_r8g8b8a8},
    {{8, 8, 8}, unorm_8_8_8, snorm_8_8_8, uint_8_8_8, sint_8_8_8},
    {{8, 8}, unorm_8_8, snorm_8_8, uint_8_8, sint_8_8},
    {{8}, unorm_8, snorm_8, uint_8, sint_8},
    {{0, 0, 0, 8}, a8_unorm},
    {{32, 32, 32, 32},
     unorm_32_32_32_32,
     snorm_32_32_32_32,
     uint_32_32_32_32,
     sint_32_32_32_32,
     float_32_32_32_32,
     fixed_32_32_32_32},
    {{32, 32, 32}, unorm_32_32_32, snorm_32_32_32, uint_32_32_32, sint_32_32_32, float_32_32_32, fixed_32_32_32},
    {{32, 32}, unorm_32_32, snorm_32_32, uint_32_32, sint_32_32, float_32_32, fixed_32_32},
    {{32}, unorm_32, snorm_32, uint_32, sint_32, float_32, fixed_32},
    {{16, 16, 16, 16}, unorm_16_16_16_16, snorm_16_16_16_16, uint_16_16_16_16, sint_16_16_16_16, float_16_16_16_16},
    {{16, 16, 16}, unorm_16_16_16, snorm_16_16_16, uint_16_16_16, sint_16_16_16, float_16_16_16},
    {{16, 16}, unorm_16_16, snorm_16_16, uint_16_16, sint_16_16, float_16_16},
    {{16}, unorm_16, snorm_16, uint_16, sint_16, float_16},
    {{10, 10, 10, 2}, unorm_10_10_10_2, snorm_10_10_10_2, uint_10_10_10_2, sint_10_10_10_2},
    {{10, 10, 10, 2}, unorm_10_10_10_2_dest},
    {{24, 8}, z24_unorm_s8_uint, none, z24_uint_s8_uint},
    {{11, 11, 10}, none, none, none, none, float_11_11_10},
    {{5, 6, 5}, unorm_5_6_5},
    {{5, 5, 5, 1}, unorm_5_5_5_1},
    {{5, 5, 5, 1}, unorm_1_5_5_5},
    {{4, 4, 4, 4}, unorm_4_4_4_4},
};

// Their bits only say which components there are, and which border colour serves.
struct Packed {
    DataFormat format;
    TexelFormat texel;
};

constexpr Packed packed_formats[] = {
    {float_9_9_9_e5, {{9, 9, 9}, Number::floating, Packing::shared_exponent}},
    {dxt1, {{8, 8, 8, 8}, Number::unorm, Packing::bc1}},
    {dxt3, {{8, 8, 8, 8}, Number::unorm, Packing::bc2}},
    {dxt5, {{8, 8, 8, 8}, Number::unorm, Packing::bc3}},
    {rgtc1_unorm, {{8}, Number::unorm, Packing::bc4}},
    {rgtc1_unorm_fast, {{8}, Number::unorm, Packing::bc4}},
    {rgtc1_snorm, {{8}, Number::snorm, Packing::bc4}},
    {rgtc1_snorm_fast, {{8}, Number::snorm, Packing::bc4}},
    {rgtc2_unorm, {{8, 8}, Number::unorm, Packing::bc5}},
    {rgtc2_unorm_fast, {{8, 8}, Number::unorm, Packing::bc5}},
    {rgtc2_snorm, {{8, 8}, Number::snorm, Packing::bc5}},
    {rgtc2_snorm_fast, {{8, 8}, Number::snorm, Packing::bc5}},
    {etc1, {{8, 8, 8}, Number::unorm, Packing::etc2_rgb}},
    {etc2_rgb8, {{8, 8, 8}, Number::unorm, Packing::etc2_rgb}},
    {etc2_rgb8a1, {{8, 8, 8, 8}, Number::unorm, Packing::etc2_rgb_a1}},
    {etc2_rgba8, {{8, 8, 8, 8}, Number::unorm, Packing::etc2_rgba}},
    {etc2_r11_unorm, {{11}, Number::unorm, Packing::eac_r}},
    {etc2_r11_snorm, {{11}, Number::snorm, Packing::eac_r}},
    {etc2_rg11_unorm, {{11, 11}, Number::unorm, Packing::eac_rg}},
    {etc2_rg11_snorm, {{11, 11}, Number::snorm, Packing::eac_rg}},
};

// For each Swap, the channel of memory that holds R, G, B and A. A component keeps its width wherever it lies.
constexpr std::array<uint8_t, 4> swapped_channels[] = {{0, 1, 2, 3}, {2, 1, 0, 3}, {1, 2, 3, 0}, {3, 2, 1, 0}};

TexelFormat find_format(DataFormat format) {
    for (const Family& family : families) {
        if (format == none) break;
        if (format == family.unorm) return {family.bits, Number::unorm};
        if (format == family.snorm) return {family.bits, Number::snorm};
        if (format == family.uint) return {family.bits, Number::uint};
        if (format == family.sint) return {family.bits, Number::sint};
        if (format == family.floating) return {family.bits, Number::floating};
        if (format == family.fixed) return {family.bits, Number::sscaled};
    }
    const Packed* packed = std::ranges::find(packed_formats, format, &Packed::format);
    if (packed == std::end(packed_formats))
        fault("the simulator does not have format {:#x}", static_cast<unsigned>(format));
    return packed->texel;
}

using Floats = float __attribute__((vector_size(16)));
using Integers = int32_t __attribute__((vector_size(16)));

// To nearest even: beyond 2^23 a float has no fraction. A NaN gives 0.
Texel to_unorm8(const Texel& texel) {
    Floats value = std::bit_cast<Floats>(texel);
    value = value > 0 ? value : 0;
    value = value < 1 ? value : 1;
    return std::bit_cast<Texel>(value * 255 + 0x1p23F);
}

}  // namespace

ElementFormat::ElementFormat(DataFormat format, Swap swap, bool srgb) : format_(format), memory_(find_format(format)) {
    if (format == unorm_1_5_5_5) swap = swap == Swap::wzyx ? Swap::zyxw : Swap::xyzw;
    channel_ = swapped_channels[static_cast<unsigned>(swap)];
    const std::array<uint8_t, 4> bits = memory_.bits;
    for (unsigned component = 0; component < 4; ++component) memory_.bits[channel_[component]] = bits[component];
    memory_.alpha = channel_[3];
    if (srgb && memory_.number == Number::unorm) memory_.number = Number::srgb;
    bytes_ = memory_.bytes();
    is_fixed_ = memory_.number == Number::sscaled;
    is_unorm8_ = bytes_ == 4 && bits[0] == 8 && memory_.number == Number::unorm;
}

ElementFormat ElementFormat::scaled() const {
    ElementFormat result = *this;
    if (is_integer()) result.memory_.number = memory_.number == Number::uint ? Number::uscaled : Number::sscaled;
    return result;
}

Texel ElementFormat::load(const std::byte* element, uint32_t x, uint32_t y) const {
    if (is_unorm8_) {
        const auto at = [&](unsigned component) { return static_cast<int32_t>(element[channel_[component]]); };
        return std::bit_cast<Texel>(__builtin_convertvector(Integers{at(0), at(1), at(2), at(3)}, Floats) / 255);
    }
    Texel value{0, 0, 0, is_integer() ? 1 : as_bits(1)};
    const Texel channels = decode(memory_, element, x, y);
    for (unsigned component = 0; component < 4; ++component) {
        if (!bits(component)) continue;
        const uint32_t channel = channels[channel_[component]];
        value[component] = is_fixed_ ? as_bits(as_float(channel) * 0x1p-16F) : channel;
    }
    return value;
}

void ElementFormat::store(const Texel& value, std::byte* element, uint32_t mask) const {
    if (is_unorm8_) {
        const Texel bytes = to_unorm8(value);
        for (unsigned component = 0; component < 4; ++component)
            if (mask >> component & 1) element[channel_[component]] = static_cast<std::byte>(bytes[component]);
        return;
    }
    if (memory_.is_compressed()) fault("a compressed format cannot be written");
    Texel channels{};
    unsigned written = 0;
    for (unsigned component = 0; component < 4; ++component) {
        channels[channel_[component]] = value[component];
        written |= (mask >> component & 1) << channel_[component];
    }
    encode(memory_, channels, element, written);
}

std::array<std::byte, 16> ElementFormat::bits_of(uint32_t mask) const {
    ElementFormat raw = *this;
    raw.memory_.number = Number::uint;
    raw.is_unorm8_ = false;
    std::array<std::byte, 16> element{};
    raw.store({~0U, ~0U, ~0U, ~0U}, element.data(), mask);
    return element;
}

}  // namespace tepui::sim::adreno
