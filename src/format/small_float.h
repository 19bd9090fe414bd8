// Floats of fewer than 32 bits. Encoding rounds to the nearest even value.
#pragma once

#include <array>
#include <cstdint>

namespace tepui {

float half_to_float(uint16_t half);
uint16_t float_to_half(float value);

// 10 or 11 bits, without a sign. Negative values become zero, and finite ones stay finite.
float unsigned_float_to_float(uint32_t encoded, unsigned bits);
uint32_t float_to_unsigned_float(float value, unsigned bits);

std::array<float, 3> rgb9e5_to_floats(uint32_t encoded);
uint32_t floats_to_rgb9e5(std::array<float, 3> rgb);

}  // namespace tepui
