#include "sim/amd/data_format.h"

#include <algorithm>
#include <cstring>

#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using hw::amd::DataFormat;
using hw::amd::NumberFormat;

TexelFormat layout_of(DataFormat data) {
    using enum DataFormat;
    const auto packed = [](Packing packing) { return TexelFormat{.packing = packing}; };
    switch (data) {
    case s8_16:  // stencil, whose name tells the HTILE of which depth it shares
    case s8_32:
    case d8: return {{8}};
    case d16: return {{16}};
    case d8_8: return {{8, 8}};
    case d32: return {{32}};
    case d16_16: return {{16, 16}};
    case d10_11_11: return {{11, 11, 10}};
    case d11_11_10: return {{10, 11, 11}};
    case d10_10_10_2: return {{2, 10, 10, 10}};
    case d2_10_10_10: return {{10, 10, 10, 2}};
    case d8_8_8_8: return {{8, 8, 8, 8}};
    case d32_32: return {{32, 32}};
    case d16_16_16_16: return {{16, 16, 16, 16}};
    case d32_32_32: return {{32, 32, 32}};
    case d32_32_32_32: return {{32, 32, 32, 32}};
    case d5_6_5: return {{5, 6, 5}};
    case d1_5_5_5: return {{5, 5, 5, 1}};
    case d5_5_5_1: return {{1, 5, 5, 5}};
    case d4_4_4_4: return {{4, 4, 4, 4}};
    case d4_4: return {{4, 4}};
    case d8_24: return {{24, 8}};
    case d24_8: return {{8, 24}};
    case x24_8_32: return {{32, 8, 24}};
    case d5_9_9_9: return packed(Packing::shared_exponent);
    case etc2_rgb: return packed(Packing::etc2_rgb);
    case etc2_rgba: return packed(Packing::etc2_rgba);
    case etc2_r: return packed(Packing::eac_r);
    case etc2_rg: return packed(Packing::eac_rg);
    case etc2_rgba1: return packed(Packing::etc2_rgb_a1);
    case bc1: return packed(Packing::bc1);
    case bc2: return packed(Packing::bc2);
    case bc3: return packed(Packing::bc3);
    case bc4: return packed(Packing::bc4);
    case bc5: return packed(Packing::bc5);
    default: fault("data format {} is invalid or not simulated", static_cast<unsigned>(data));
    }
}

Number number_of(NumberFormat number) {
    switch (number) {
    case NumberFormat::unorm: return Number::unorm;
    case NumberFormat::snorm: return Number::snorm;
    case NumberFormat::uscaled: return Number::uscaled;
    case NumberFormat::sscaled: return Number::sscaled;
    case NumberFormat::uint: return Number::uint;
    case NumberFormat::sint: return Number::sint;
    case NumberFormat::floating: return Number::floating;
    case NumberFormat::srgb: return Number::srgb;
    }
    fault("number format {} is invalid", static_cast<unsigned>(number));
}

Number depth_stencil_number(unsigned bits) {
    return bits == 8 ? Number::uint : bits == 24 ? Number::unorm : Number::floating;
}

constexpr auto unorm8_values = [] {
    std::array<float, 256> values{};
    for (int i = 0; i < 256; ++i) values[i] = static_cast<float>(i / 255.0);
    return values;
}();

// Adding 2^52 leaves the nearest integer, or the even one, in the low bits.
uint8_t to_unorm8(float value) {
    return __builtin_bit_cast(uint64_t, (value > 0 ? std::min(value, 1.0F) : 0) * 255.0 + 0x1p52);
}

}  // namespace

ElementFormat::ElementFormat(DataFormat data, NumberFormat number) : texel_(layout_of(data)), number_(number) {
    texel_.number = number_of(number);
    bytes_ = texel_.bytes();
    components_ = texel_.packing == Packing::plain ? 4 - std::ranges::count(texel_.bits, 0) : 4;
    const bool all_bytes = texel_.bits[0] == 8 && bytes_ == components_;
    if (data == DataFormat::d8_24 || data == DataFormat::d24_8 || data == DataFormat::x24_8_32) {
        kind_ = Kind::depth_stencil;
        components_ = 2;
    } else if (texel_.bits[0] == 32 && (is_integer() || number == NumberFormat::floating)) {
        kind_ = Kind::words;
    } else if (all_bytes && number == NumberFormat::unorm) {
        kind_ = Kind::unorm_bytes;
    } else if (number == NumberFormat::floating && texel_.packing == Packing::plain &&
               std::ranges::any_of(texel_.bits, [](unsigned bits) { return bits > 0 && bits < 10; })) {
        fault("data format {} holds no floats", static_cast<unsigned>(data));
    }
}

Components ElementFormat::load(const void* element, uint32_t x, uint32_t y) const {
    const auto* data = static_cast<const std::byte*>(element);
    Components value{0, 0, 0, is_integer() ? 1 : as_bits(1)};
    switch (kind_) {
    case Kind::general: return decode(texel_, data, x, y);
    case Kind::words:
        for (size_t i = 0; i < components_; ++i) std::memcpy(&value[i], data + 4 * i, 4);
        break;
    case Kind::unorm_bytes:
        for (size_t i = 0; i < components_; ++i) value[i] = as_bits(unorm8_values[static_cast<uint8_t>(data[i])]);
        break;
    case Kind::depth_stencil: {
        const Texel raw = decode({texel_.bits, Number::uint}, data);
        for (unsigned i = 0; i < 2; ++i) value[i] = decode_channel(depth_stencil_number(bits(i)), bits(i), raw[i]);
    }
    }
    return value;
}

void ElementFormat::store(const Components& value, void* element, uint32_t mask) const {
    auto* data = static_cast<std::byte*>(element);
    switch (kind_) {
    case Kind::general:
        if (texel_.is_compressed()) fault("a store to a compressed format");
        return encode(texel_, value, data, mask);
    case Kind::words:
        for (const size_t i : SetBits(mask & low_bits(components_))) std::memcpy(data + 4 * i, &value[i], 4);
        return;
    case Kind::unorm_bytes:
        for (const size_t i : SetBits(mask & low_bits(components_))) data[i] = std::byte{to_unorm8(as_float(value[i]))};
        return;
    case Kind::depth_stencil: {
        Texel raw{};
        for (unsigned i = 0; i < 2; ++i) raw[i] = encode_channel(depth_stencil_number(bits(i)), bits(i), value[i]);
        return encode({texel_.bits, Number::uint}, raw, data, mask & 3);
    }
    }
}

}  // namespace tepui::sim::amd
