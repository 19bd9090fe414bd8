// Texels and vertex elements: from their bits to what a shader sees, and back.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tepui::sim {

// Floats as their bits, or integers.
using Texel = std::array<uint32_t, 4>;

inline float as_float(uint32_t bits) { return __builtin_bit_cast(float, bits); }
inline uint32_t as_bits(float value) { return __builtin_bit_cast(uint32_t, value); }

// `scaled` is an integer read as a float. A float has 32 or 16 bits, or 11 or 10 and no sign.
enum class Number : uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, floating, srgb };

// From bc1 on, a block of 4 by 4. bc1 has one bit of alpha. bc4, bc5 and eac are signed if the number is snorm.
enum class Packing : uint8_t {
    plain,
    shared_exponent,
    bc1,
    bc2,
    bc3,
    bc4,
    bc5,
    etc2_rgb,
    etc2_rgb_a1,
    etc2_rgba,
    eac_r,
    eac_rg,
};

// Channels are in the order of memory, from the lowest bit. Swizzles are the GPU's own business.
struct TexelFormat {
    std::array<uint8_t, 4> bits{};  // of a plain format
    Number number = Number::unorm;
    Packing packing = Packing::plain;
    uint8_t alpha = 3;  // the channel that sRGB leaves linear

    bool is_integer() const { return number == Number::uint || number == Number::sint; }
    bool is_compressed() const { return packing >= Packing::bc1; }
    // Of a texel or a block.
    unsigned bytes() const;
};

// Channels that the format lacks read as (0, 0, 0, 1). x and y choose a texel of a block.
Texel decode(const TexelFormat& format, const std::byte* data, unsigned x = 0, unsigned y = 0);
// Writes the channels in `mask` of a format that is not compressed. Values are clamped to its range, integers too.
void encode(const TexelFormat& format, const Texel& texel, std::byte* data, unsigned mask = 0xf);

uint32_t decode_channel(Number number, unsigned bits, uint32_t value);
uint32_t encode_channel(Number number, unsigned bits, uint32_t value);

float half_to_float(uint16_t half);
uint16_t float_to_half(float value, bool toward_zero = false);
float srgb_to_linear(float value);
float linear_to_srgb(float value);

}  // namespace tepui::sim
