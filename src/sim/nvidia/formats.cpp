#include "sim/nvidia/formats.h"

#include <algorithm>
#include <cstring>

#include "sim/node/fault.h"

namespace tepui::sim::nvidia {
namespace {

using Bits = std::array<uint8_t, 4>;

// The formats that follow each other from `first` with the same bits.
struct TargetRun {
    nv::ColorFormat first;
    Bits bits;
    std::initializer_list<Number> numbers;
    TargetFormat::Order order = TargetFormat::rgba;
};

TexelFormat texture_bits(nv::Components components, const Chip& chip) {
    using enum nv::Components;
    const auto etc = [&](Packing packing) {
        if (!chip.has_etc2()) fault("only Tegras have ETC2 and EAC");
        return TexelFormat{.packing = packing};
    };
    switch (components) {
    case r32g32b32a32: return {{32, 32, 32, 32}};
    case r32g32b32: return {{32, 32, 32}};
    case r16g16b16a16: return {{16, 16, 16, 16}};
    case r32g32: return {{32, 32}};
    case r32g8x24:
    case z32_float_s8: return {{32, 8, 24}};
    case r8g8b8a8: return {{8, 8, 8, 8}};
    case r10g10b10a2: return {{10, 10, 10, 2}};
    case r16g16: return {{16, 16}};
    case r24g8:
    case z24_x8:
    case z24_s8: return {{24, 8}};
    case r8g24:
    case s8_z24: return {{8, 24}};
    case r32:
    case z32_float: return {{32}};
    case r4g4b4a4: return {{4, 4, 4, 4}};
    case r1g5b5a5: return {{1, 5, 5, 5}};
    case r5g5b5a1: return {{5, 5, 5, 1}};
    case r5g6b5: return {{5, 6, 5}};
    case r8g8: return {{8, 8}};
    case r16:
    case z16: return {{16}};
    case r8: return {{8}};
    case r4g4: return {{4, 4}};
    case r11g11b10: return {{11, 11, 10}};
    case rgb9e5: return {.packing = Packing::shared_exponent};
    case bc1: return {.packing = Packing::bc1};
    case bc2: return {.packing = Packing::bc2};
    case bc3: return {.packing = Packing::bc3};
    case bc4: return {.packing = Packing::bc4};
    case bc5: return {.packing = Packing::bc5};
    case etc2_rgb: return etc(Packing::etc2_rgb);
    case etc2_rgb_a1: return etc(Packing::etc2_rgb_a1);
    case etc2_rgba: return etc(Packing::etc2_rgba);
    case eac_r: return etc(Packing::eac_r);
    case eac_rg: return etc(Packing::eac_rg);
    }
    fault("texture format {:#x} is not simulated", static_cast<unsigned>(components));
}

Bits vertex_bits(nv::VertexWidths widths) {
    using enum nv::VertexWidths;
    switch (widths) {
    case r32g32b32a32: return {32, 32, 32, 32};
    case r32g32b32: return {32, 32, 32};
    case r32g32: return {32, 32};
    case r32: return {32};
    case r16g16b16a16: return {16, 16, 16, 16};
    case r16g16b16: return {16, 16, 16};
    case r16g16: return {16, 16};
    case r16: return {16};
    case r8g8b8a8: return {8, 8, 8, 8};
    case r8g8b8: return {8, 8, 8};
    case r8g8: return {8, 8};
    case r8: return {8};
    case r10g10b10a2: return {10, 10, 10, 2};
    case r11g11b10: return {11, 11, 10};
    }
    fault("vertex format {:#x} is not simulated", static_cast<unsigned>(widths));
}

// Vertices have all of these, and textures number theirs alike.
Number number_of(nv::VertexType type, unsigned bits) {
    using enum Number;
    constexpr Number numbers[] = {snorm, unorm, sint, uint, uscaled, sscaled, floating};
    if (type < nv::VertexType::snorm || (type == nv::VertexType::floating && bits > 0 && bits < 10))
        fault("no channel of {} bits has type {}", bits, static_cast<unsigned>(type));
    return numbers[static_cast<unsigned>(type) - 1];
}

}  // namespace

TargetFormat TargetFormat::of(nv::ColorFormat format) {
    using enum nv::ColorFormat;
    using enum Number;
    static const TargetRun runs[] = {
        {rgba32_float, {32, 32, 32, 32}, {floating, sint, uint}},
        {rgbx32_float, {32, 32, 32, 32}, {floating, sint, uint}, rgbx},
        {rgba16_unorm, {16, 16, 16, 16}, {unorm, snorm, sint, uint, floating}},
        {rg32_float, {32, 32}, {floating, sint, uint}},
        {rgbx16_float, {16, 16, 16, 16}, {floating}, rgbx},
        {bgra8_unorm, {8, 8, 8, 8}, {unorm, srgb}, bgra},
        {rgb10a2_unorm, {10, 10, 10, 2}, {unorm, uint}},
        {rgba8_unorm, {8, 8, 8, 8}, {unorm, srgb, snorm, sint, uint}},
        {rg16_unorm, {16, 16}, {unorm, snorm, sint, uint, floating}},
        {bgr10a2_unorm, {10, 10, 10, 2}, {unorm}, bgra},
        {rg11b10_float, {11, 11, 10}, {floating}},
        {r32_sint, {32}, {sint, uint, floating}},
        {bgrx8_unorm, {8, 8, 8, 8}, {unorm, srgb}, bgrx},
        {b5g6r5_unorm, {5, 6, 5}, {unorm}, bgra},
        {bgr5a1_unorm, {5, 5, 5, 1}, {unorm}, bgra},
        {rg8_unorm, {8, 8}, {unorm, snorm, sint, uint}},
        {r16_unorm, {16}, {unorm, snorm, sint, uint, floating}},
        {r8_unorm, {8}, {unorm, snorm, sint, uint}},
        {a8_unorm, {8}, {unorm}, alpha},
        {bgr5x1_unorm, {5, 5, 5, 1}, {unorm}, bgrx},
        {rgbx8_unorm, {8, 8, 8, 8}, {unorm, srgb}, rgbx},
    };
    for (const TargetRun& run : runs) {
        const uint32_t index = static_cast<uint32_t>(format) - static_cast<uint32_t>(run.first);
        if (index < run.numbers.size()) return {{run.bits, run.numbers.begin()[index]}, run.order};
    }
    fault("colour format {:#x} is not simulated", static_cast<unsigned>(format));
}

Texel TargetFormat::load(const std::byte* data) const {
    Texel color = decode(texel, data);
    if (order == alpha) return {0, 0, 0, color[0]};
    if (order == bgra || order == bgrx) std::swap(color[0], color[2]);
    if (order == rgbx || order == bgrx) color[3] = texel.is_integer() ? 1 : as_bits(1);
    return color;
}

void TargetFormat::store(Texel color, std::byte* data, unsigned mask) const {
    if (order == alpha) return encode(texel, {color[3]}, data, mask >> 3);
    if (order == bgra || order == bgrx) {
        std::swap(color[0], color[2]);
        mask = (mask & 0b1010) | (mask & 1) << 2 | (mask >> 2 & 1);
    }
    encode(texel, color, data, mask);
}

TextureFormat::TextureFormat(const nv::TextureHeader& header, const Chip& chip)
    : texel(texture_bits(header.components, chip)), depth_channel(header.components == nv::Components::s8_z24) {
    const std::array types{header.r_type, header.g_type, header.b_type, header.a_type};
    for (unsigned i = 0; i < 4; ++i) {
        numbers[i] =
            i == 0 || texel.bits[i] ? number_of(static_cast<nv::VertexType>(types[i]), texel.bits[i]) : numbers[0];
        is_mixed |= numbers[i] != numbers[0];
    }
    texel.number = header.srgb && numbers[0] == Number::unorm ? Number::srgb : numbers[0];
    // Mesa has both luminance with alpha and two colours as this.
    if (header.components == nv::Components::r8g8 && header.w == nv::Source::g) texel.alpha = 1;
}

Texel TextureFormat::load(const std::byte* data, unsigned x, unsigned y) const {
    if (!is_mixed) return decode(texel, data, x, y);
    Texel channels = decode({texel.bits, Number::uint}, data);
    for (unsigned i = 0; i < 4; ++i)
        if (texel.bits[i]) channels[i] = decode_channel(numbers[i], texel.bits[i], channels[i]);
    return channels;
}

TexelFormat vertex_format(const nv::VertexAttribute& attribute) {
    const Bits bits = vertex_bits(attribute.widths);
    return {bits, number_of(attribute.type, bits[0])};
}

}  // namespace tepui::sim::nvidia
