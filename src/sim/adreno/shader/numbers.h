// The number formats of the ALUs, on bits.
#pragma once

#include <cstdint>

#include "hw/adreno/instruction.h"
#include "sim/reference/texel.h"

namespace tepui::sim::adreno {

constexpr uint32_t sign_bit = 0x80000000;

inline int32_t as_int(uint32_t bits) { return static_cast<int32_t>(bits); }
inline uint32_t sign_extend(uint32_t bits, unsigned width) { return as_int(bits << (32 - width)) >> (32 - width); }

// The ALUs have no 32-bit denormals.
inline uint32_t flush_denormal(uint32_t bits) { return bits & 0x7f800000 ? bits : bits & sign_bit; }

// NaN gives 0.
inline float saturate(float value) { return value > 0 ? (value < 1 ? value : 1) : 0; }

inline uint32_t widen_half(uint32_t half) {
    const uint32_t magnitude = half & 0x7fff;
    const uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224 << 23 : 112 << 23);
    const uint32_t small = as_bits(static_cast<float>(as_int(magnitude)) * 0x1p-24F);
    return (half & 0x8000) << 16 | (magnitude < 0x400 ? small : normal);
}

uint32_t narrow_to_half(uint32_t bits, hw::adreno::Rounding rounding);

// What `cov` makes of a value. Half values are in the low 16 bits.
uint32_t convert(uint32_t bits, hw::adreno::Type from, hw::adreno::Type to, hw::adreno::Rounding rounding);

}  // namespace tepui::sim::adreno
