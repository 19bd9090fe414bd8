#include "sim/adreno/shader/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tepui::sim::adreno {
namespace {

using hw::adreno::Rounding;
using hw::adreno::Type;

bool rounds_away(Rounding rounding, bool negative) { return rounding == (negative ? Rounding::down : Rounding::up); }

// Drops the low bits of a magnitude.
uint64_t shift_rounding(uint64_t magnitude, unsigned shift, Rounding rounding, bool negative) {
    const uint64_t below_one = (uint64_t{1} << shift) - 1;
    if (rounding == Rounding::even) magnitude += below_one / 2 + (magnitude >> shift & 1);
    if (rounds_away(rounding, negative)) magnitude += below_one;
    return magnitude >> shift;
}

float round_to_precision(int64_t value, unsigned precision, Rounding rounding) {
    uint64_t magnitude = std::abs(value);
    const unsigned width = std::bit_width(magnitude);
    if (width > precision)
        magnitude = shift_rounding(magnitude, width - precision, rounding, value < 0) << (width - precision);
    return std::copysign(static_cast<float>(magnitude), static_cast<float>(value));
}

int64_t integer_of(uint32_t bits, Type type) {
    switch (type) {
    case Type::s32: return as_int(bits);
    case Type::s16: return as_int(sign_extend(bits, 16));
    case Type::u8:  // in spite of its name
    case Type::u8_32: return as_int(sign_extend(bits, 8));
    default: return bits;
    }
}

uint32_t integer_from(float value, Type type, Rounding rounding) {
    if (std::isnan(value)) return 0;
    if (rounding == Rounding::even) value = std::nearbyint(value);
    if (rounding == Rounding::up) value = std::ceil(value);
    if (rounding == Rounding::down) value = std::floor(value);
    const double range = hw::adreno::is_half(type) ? 0x1p16 : 0x1p32;
    const double least = type == Type::s16 || type == Type::s32 ? -range / 2 : 0;
    return static_cast<uint32_t>(static_cast<int64_t>(std::clamp<double>(value, least, least + range - 1)));
}

}  // namespace

uint32_t narrow_to_half(uint32_t bits, Rounding rounding) {
    const uint32_t sign = bits >> 16 & 0x8000, magnitude = bits & ~sign_bit;
    if (magnitude >= 0x7f800000) return sign | (magnitude > 0x7f800000 ? 0x7e00 : 0x7c00);
    const int exponent = static_cast<int>(magnitude >> 23) - 112;
    const uint64_t significand = magnitude >> 23 ? (magnitude & 0x7fffff) | 0x800000 : 0;
    const uint64_t half = exponent > 0 ? shift_rounding(magnitude - (112 << 23), 13, rounding, sign)
                                       : shift_rounding(significand, std::min(14 - exponent, 40), rounding, sign);
    const bool reaches_infinity = rounding == Rounding::even || rounds_away(rounding, sign);
    return sign | static_cast<uint32_t>(std::min<uint64_t>(half, reaches_infinity ? 0x7c00 : 0x7bff));
}

uint32_t convert(uint32_t bits, Type from, Type to, Rounding rounding) {
    if (from > Type::f32) {
        const int64_t value = integer_of(bits, from);
        if (to > Type::f32) return static_cast<uint32_t>(value);
        bits = as_bits(round_to_precision(value, to == Type::f16 ? 11 : 24, rounding));
    } else {
        bits = from == Type::f16 ? widen_half(bits) : flush_denormal(bits);
    }
    if (to == Type::f16) return narrow_to_half(bits, rounding);
    return to == Type::f32 ? bits : integer_from(as_float(bits), to, rounding);
}

}  // namespace tepui::sim::adreno
