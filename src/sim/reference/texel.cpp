#include "sim/reference/texel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/reference/blocks.h"
#include "util/arithmetic.h"

namespace tepui::sim {
namespace {

// Every float of less than 32 bits has an exponent of 5.
constexpr int small_bias = 15;

float unsigned_small_float(uint32_t value, unsigned mantissa_bits) {
    const uint32_t mantissa = value & low_bits(mantissa_bits), exponent = value >> mantissa_bits & 31;
    if (exponent == 0) return static_cast<float>(mantissa) * as_float((128 - small_bias - mantissa_bits) << 23);
    return as_float((exponent == 31 ? 255 : exponent - small_bias + 127) << 23 | mantissa << (23 - mantissa_bits));
}

// Of the magnitude.
uint32_t to_small_float(float value, unsigned mantissa_bits, bool toward_zero) {
    const uint32_t infinity = 31U << mantissa_bits, magnitude = as_bits(value) & 0x7fffffff;
    if (std::isnan(value)) return infinity | 1U << (mantissa_bits - 1);
    if (std::isinf(value)) return infinity;
    const int exponent = static_cast<int>(magnitude >> 23) - 127 + small_bias;
    const unsigned dropped = 23 - mantissa_bits + std::max(1 - exponent, 0);
    if (dropped > 24) return 0;
    const uint32_t significand = (magnitude & 0x7fffff) | 0x800000;
    const uint32_t rounding = toward_zero ? 0 : low_bits(dropped - 1) + (significand >> dropped & 1);
    const uint32_t result = (std::max(exponent - 1, 0) << mantissa_bits) + ((significand + rounding) >> dropped);
    return std::min(result, toward_zero ? infinity - 1 : infinity);
}

int32_t sign_extend(uint32_t value, unsigned bits) { return static_cast<int32_t>(value << (32 - bits)) >> (32 - bits); }

// To the nearest integer in the range. A NaN becomes 0.
uint32_t round_into(double value, double low, double high) {
    return std::isnan(value) ? 0 : static_cast<uint32_t>(std::llrint(std::clamp(value, low, high)));
}

// OpenGL 4.6, section 8.5.2.
uint32_t to_shared_exponent(const Texel& texel) {
    std::array<float, 3> rgb;
    for (int i = 0; i < 3; ++i) rgb[i] = as_float(texel[i]) > 0 ? std::min(as_float(texel[i]), 65408.0F) : 0;
    const float greatest = std::ranges::max(rgb);
    int exponent = greatest < 0x1p-16F ? 0 : std::ilogb(greatest) + 1 + small_bias;
    const auto mantissa = [&](float value) {
        return static_cast<uint32_t>(std::lround(std::ldexp(double{value}, small_bias + 9 - exponent)));
    };
    exponent += mantissa(greatest) == 512;
    return mantissa(rgb[0]) | mantissa(rgb[1]) << 9 | mantissa(rgb[2]) << 18 | static_cast<uint32_t>(exponent) << 27;
}

// Without a call for the commonest size.
void copy_texel(void* to, const void* from, unsigned bytes) {
    bytes == 4 ? std::memcpy(to, from, 4) : std::memcpy(to, from, bytes);
}

// Most texels are of this format, which has a short way.
bool is_four_bytes_unorm(const TexelFormat& format) {
    return std::bit_cast<uint32_t>(format.bits) == 0x08080808 && format.number == Number::unorm &&
           format.packing == Packing::plain;
}

constexpr auto unorm_bytes = [] {
    std::array<uint32_t, 256> values{};
    for (unsigned i = 0; i < 256; ++i) values[i] = std::bit_cast<uint32_t>(static_cast<float>(i / 255.0));
    return values;
}();

Number number_of(const TexelFormat& format, unsigned channel) {
    return format.number == Number::srgb && channel == format.alpha ? Number::unorm : format.number;
}

}  // namespace

float half_to_float(uint16_t half) {
    return as_float(as_bits(unsigned_small_float(half & 0x7fff, 10)) | (half & 0x8000U) << 16);
}

uint16_t float_to_half(float value, bool toward_zero) {
    return to_small_float(value, 10, toward_zero) | (as_bits(value) >> 16 & 0x8000);
}

float srgb_to_linear(float value) {
    return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

float linear_to_srgb(float value) {
    return value < 0.0031308F ? 12.92F * value : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
}

unsigned TexelFormat::bytes() const {
    switch (packing) {
    case Packing::plain: return (bits[0] + bits[1] + bits[2] + bits[3]) / 8;
    case Packing::shared_exponent: return 4;
    case Packing::bc1:
    case Packing::bc4:
    case Packing::etc2_rgb:
    case Packing::etc2_rgb_a1:
    case Packing::eac_r: return 8;
    default: return 16;
    }
}

uint32_t decode_channel(Number number, unsigned bits, uint32_t value) {
    const double most = low_bits(bits);
    switch (number) {
    case Number::unorm: return as_bits(static_cast<float>(value / most));
    case Number::srgb: return as_bits(srgb_to_linear(static_cast<float>(value / most)));
    case Number::snorm:
        return as_bits(static_cast<float>(std::max(sign_extend(value, bits) / std::floor(most / 2), -1.0)));
    case Number::uscaled: return as_bits(static_cast<float>(value));
    case Number::sscaled: return as_bits(static_cast<float>(sign_extend(value, bits)));
    case Number::uint: return value;
    case Number::sint: return sign_extend(value, bits);
    case Number::floating:
        return bits == 32 ? value : as_bits(bits == 16 ? half_to_float(value) : unsigned_small_float(value, bits - 5));
    }
    __builtin_unreachable();
}

uint32_t encode_channel(Number number, unsigned bits, uint32_t value) {
    const uint32_t mask = low_bits(bits);
    const double most = mask, half = mask >> 1;
    const float real = as_float(value);
    switch (number) {
    case Number::unorm: return round_into(real * most, 0, most);
    case Number::srgb: return round_into(linear_to_srgb(real) * most, 0, most);
    case Number::snorm: return round_into(real * half, -half, half) & mask;
    case Number::uscaled: return round_into(real, 0, most);
    case Number::sscaled: return round_into(real, -half - 1, half) & mask;
    case Number::uint: return std::min(value, mask);
    case Number::sint: return round_into(static_cast<int32_t>(value), -half - 1, half) & mask;
    case Number::floating:
        if (bits >= 16) return bits == 32 ? value : float_to_half(real);
        if (real < 0) return 0;
        if (!std::isfinite(real)) return to_small_float(real, bits - 5, false);
        return std::min(to_small_float(real, bits - 5, false), (31U << (bits - 5)) - 1);
    }
    __builtin_unreachable();
}

Texel decode(const TexelFormat& format, const std::byte* data, unsigned x, unsigned y) {
    const auto unorm = [&](unsigned i) { return unorm_bytes[static_cast<uint8_t>(data[i])]; };
    if (is_four_bytes_unorm(format)) return {unorm(0), unorm(1), unorm(2), unorm(3)};
    Texel texel{0, 0, 0, format.is_integer() ? 1 : as_bits(1)};
    if (format.is_compressed()) {
        const auto color = decode_block(format.packing, format.number == Number::snorm, data, x, y);
        for (unsigned i = 0; i < 4; ++i)
            texel[i] = as_bits(format.number == Number::srgb && i < 3 ? srgb_to_linear(color[i]) : color[i]);
        return texel;
    }
    std::array<uint32_t, 4> words{};
    copy_texel(words.data(), data, format.bytes());
    if (format.packing == Packing::shared_exponent) {
        const int exponent = static_cast<int>(words[0] >> 27) - small_bias - 9;
        for (unsigned i = 0; i < 3; ++i)
            texel[i] = as_bits(std::ldexp(static_cast<float>(words[0] >> 9 * i & 511), exponent));
        return texel;
    }
    // No channel spans two words.
    for (unsigned i = 0, low = 0; i < 4; low += format.bits[i++]) {
        const unsigned bits = format.bits[i];
        if (bits > 0)
            texel[i] = decode_channel(number_of(format, i), bits, words[low / 32] >> low % 32 & low_bits(bits));
    }
    return texel;
}

void encode(const TexelFormat& format, const Texel& texel, std::byte* data, unsigned mask) {
    if (is_four_bytes_unorm(format)) {
        for (const unsigned i : SetBits(mask & 0xf))
            data[i] = static_cast<std::byte>(round_into(as_float(texel[i]) * 255.0, 0, 255));
        return;
    }
    const unsigned bytes = format.bytes();
    std::array<uint32_t, 4> words{};
    if (mask != 0xf) std::memcpy(words.data(), data, bytes);
    if (format.packing == Packing::shared_exponent && mask & 7) words[0] = to_shared_exponent(texel);
    for (unsigned i = 0, low = 0; i < 4 && format.packing == Packing::plain; low += format.bits[i++]) {
        const unsigned bits = format.bits[i];
        if (bits == 0 || !(mask >> i & 1)) continue;
        words[low / 32] &= ~(low_bits(bits) << low % 32);
        words[low / 32] |= encode_channel(number_of(format, i), bits, texel[i]) << low % 32;
    }
    copy_texel(data, words.data(), bytes);
}

}  // namespace tepui::sim
