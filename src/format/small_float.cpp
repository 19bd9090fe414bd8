#include "format/small_float.h"

#include <algorithm>
#include <bit>

#include "util/arithmetic.h"

namespace tepui {
namespace {

constexpr uint32_t sign_bit = 1U << 31;
constexpr uint32_t infinity = 0xffU << 23;
constexpr uint32_t bias_difference = 127 - 15;

float power_of_two(int exponent) { return std::bit_cast<float>(static_cast<uint32_t>(exponent + 127) << 23); }

// These two work on magnitudes with five bits of exponent and `width` bits of mantissa.
float widen(uint32_t encoded, unsigned width) {
    const uint32_t exponent = encoded >> width, mantissa = encoded & low_bits(width);
    if (exponent == 0) return static_cast<float>(mantissa) * power_of_two(-14 - static_cast<int>(width));
    const uint32_t high = exponent == 31 ? infinity : (exponent + bias_difference) << 23;
    return std::bit_cast<float>(high | mantissa << (23 - width));
}

uint32_t narrow(uint32_t magnitude, unsigned width) {
    const uint32_t small_infinity = 31U << width;
    if (magnitude > infinity) return small_infinity | 1U << (width - 1);
    const uint32_t exponent = magnitude >> 23;
    uint32_t shift = 23 - width;
    if (exponent > bias_difference) {
        magnitude -= bias_difference << 23;
    } else {
        shift += bias_difference + 1 - exponent;
        if (shift > 24) return 0;
        magnitude = (magnitude & low_bits(23)) | 1U << 23;
    }
    return std::min((magnitude + low_bits(shift - 1) + (magnitude >> shift & 1)) >> shift, small_infinity);
}

}  // namespace

float half_to_float(uint16_t half) {
    return std::bit_cast<float>(std::bit_cast<uint32_t>(widen(half & 0x7fff, 10)) | (half & 0x8000U) << 16);
}

uint16_t float_to_half(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    return (bits & sign_bit) >> 16 | narrow(bits & ~sign_bit, 10);
}

float unsigned_float_to_float(uint32_t encoded, unsigned bits) { return widen(encoded, bits - 5); }

uint32_t float_to_unsigned_float(float value, unsigned bits) {
    const auto word = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = word & ~sign_bit, width = bits - 5;
    if (magnitude <= infinity && (word & sign_bit)) return 0;
    const uint32_t encoded = narrow(magnitude, width);
    return magnitude < infinity ? std::min(encoded, (31U << width) - 1) : encoded;
}

std::array<float, 3> rgb9e5_to_floats(uint32_t encoded) {
    const float scale = power_of_two(static_cast<int>(encoded >> 27) - 24);
    const auto channel = [&](unsigned offset) { return static_cast<float>(encoded >> offset & 511) * scale; };
    return {channel(0), channel(9), channel(18)};
}

// OpenGL 3.3, section 3.8.3, "Encoding of Special Internal Formats".
uint32_t floats_to_rgb9e5(std::array<float, 3> rgb) {
    for (float& value : rgb) value = value > 0 ? std::min(value, 65408.0F) : 0;
    const float largest = std::max({rgb[0], rgb[1], rgb[2]});
    int exponent = std::max(static_cast<int>(std::bit_cast<uint32_t>(largest) >> 23) - 127, -16) + 16;
    const auto mantissa = [&](float value) {
        return (static_cast<uint32_t>(value * power_of_two(25 - exponent)) + 1) / 2;
    };
    if (mantissa(largest) == 512) ++exponent;
    return mantissa(rgb[0]) | mantissa(rgb[1]) << 9 | mantissa(rgb[2]) << 18 | static_cast<uint32_t>(exponent) << 27;
}

}  // namespace tepui
