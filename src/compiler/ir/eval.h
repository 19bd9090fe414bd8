// The scalar functions that opcodes.inc defines opcodes with. Each has a result for every input.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace tepui::ir::eval {

#define TEPUI_LIBM(name, builtin)                                    \
    inline float name(float a) { return __builtin_##builtin##f(a); } \
    inline double name(double a) { return __builtin_##builtin(a); }
TEPUI_LIBM(fabs, fabs)
TEPUI_LIBM(sqrt, sqrt)
TEPUI_LIBM(floor, floor)
TEPUI_LIBM(ceil, ceil)
TEPUI_LIBM(trunc, trunc)
TEPUI_LIBM(round_even, rint)
#undef TEPUI_LIBM

inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }

// In double precision, so that the float does not depend on which variant of libm the CPU selects.
inline double exp2(double a) { return __builtin_exp2(a); }
inline double log2(double a) { return __builtin_log2(a); }
// GLSL leaves pow(-3.0, 2.0) undefined, but it runs as a product, and must not become NaN when a loop is unrolled.
inline double pow(double a, double b) { return __builtin_pow(a, b); }
inline double sin(double a) { return __builtin_sin(a); }
inline double cos(double a) { return __builtin_cos(a); }

// Two multiplications by normal powers of two, which span more than the exponents that GLSL defines.
template <class F>
F ldexp(F a, int32_t exponent) {
    using Bits = std::conditional_t<sizeof(F) == 4, uint32_t, uint64_t>;
    constexpr int32_t bias = std::numeric_limits<F>::max_exponent - 1, limit = 2 * (bias - 1);
    const auto power = [](int32_t n) {
        return std::bit_cast<F>(static_cast<Bits>(n + bias) << (std::numeric_limits<F>::digits - 1));
    };
    const int32_t n = exponent < -limit ? -limit : exponent > limit ? limit : exponent;
    return a * power(n >> 1) * power(n - (n >> 1));
}

template <class I>
std::make_unsigned_t<I> iabs(I a) {
    const std::make_unsigned_t<I> bits = a;
    return a < 0 ? 0 - bits : bits;
}

template <class I>
I idiv(I a, I b) {
    const std::make_unsigned_t<I> quotient = b == 0 ? -1 : iabs(a) / iabs(b);
    return (a ^ b) < 0 ? 0 - quotient : quotient;
}

template <class I>
I irem(I a, I b) {
    const std::make_unsigned_t<I> remainder = b == 0 ? iabs(a) : iabs(a) % iabs(b);
    return a < 0 ? 0 - remainder : remainder;
}

template <class T>
T mul_high(T a, T b) {
    using Signed = std::conditional_t<sizeof(T) == 8, __int128, int64_t>;
    using Unsigned = std::conditional_t<sizeof(T) == 8, unsigned __int128, uint64_t>;
    using Wide = std::conditional_t<std::is_signed_v<T>, Signed, Unsigned>;
    return static_cast<T>(static_cast<Wide>(a) * b >> 8 * sizeof(T));
}

inline bool invert(bool a) { return !a; }
template <class T>
T invert(T a) {
    return ~a;
}

inline uint32_t bit_count(uint32_t a) { return std::popcount(a); }
inline int32_t find_lsb(uint32_t a) { return a == 0 ? -1 : std::countr_zero(a); }
inline int32_t find_msb(uint32_t a) { return 31 - std::countl_zero(a); }

inline uint32_t bit_reverse(uint32_t a) {
    a = (a >> 1 & 0x55555555) | (a & 0x55555555) << 1;
    a = (a >> 2 & 0x33333333) | (a & 0x33333333) << 2;
    a = (a >> 4 & 0x0f0f0f0f) | (a & 0x0f0f0f0f) << 4;
    return __builtin_bswap32(a);
}

// A field that passes the end of the word is undefined in GLSL. Here the shifts wrap.
template <class T>
T bit_extract(T a, uint32_t offset, uint32_t bits) {
    return bits == 0 ? 0 : static_cast<T>(static_cast<uint32_t>(a) << (0 - offset - bits) % 32) >> (0 - bits) % 32;
}

inline uint32_t bit_insert(uint32_t base, uint32_t insert, uint32_t offset, uint32_t bits) {
    const uint32_t mask = bits == 0 ? 0 : ~0U >> (0 - bits) % 32 << offset % 32;
    return (base & ~mask) | (insert << offset % 32 & mask);
}

inline int32_t f2i(float a) { return fabs(a) < 0x1p31F ? static_cast<int32_t>(a) : INT32_MIN; }

// Like x86's F16C, these keep the top of a NaN's payload and make it quiet.
inline uint32_t to_half(float a) {
    const uint32_t sign = std::bit_cast<uint32_t>(a) >> 16 & 0x8000, bits = std::bit_cast<uint32_t>(fabs(a));
    if (a != a) return sign | 0x7e00 | (bits >> 13 & 0x3ff);
    if (fabs(a) >= 0x1p16F) return sign | 0x7c00;
    // The last place of 0.5 is worth as much as that of a denormal half, so the addition rounds.
    if (fabs(a) < 0x1p-14F) return sign | (std::bit_cast<uint32_t>(fabs(a) + 0.5F) & 0x7ff);
    return sign | (bits - ((127 - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
}

inline float from_half(uint32_t a) {
    const uint32_t sign = (a & 0x8000) << 16, magnitude = a & 0x7fff;
    uint32_t bits = (magnitude << 13) + ((127 - 15) << 23);
    if (magnitude < 0x400) bits = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    if (magnitude >= 0x7c00) bits |= magnitude > 0x7c00 ? 0x7fc00000 : 0x7f800000;
    return std::bit_cast<float>(sign | bits);
}

template <class Operation>
uint32_t halves(uint32_t a, uint32_t b, Operation operation) {
    const uint16_t low = operation(static_cast<uint16_t>(a), static_cast<uint16_t>(b));
    const uint16_t high = operation(static_cast<uint16_t>(a >> 16), static_cast<uint16_t>(b >> 16));
    return low | static_cast<uint32_t>(high) << 16;
}

inline uint32_t add_saturated_bytes(uint32_t a, uint32_t b) {
    uint32_t result = 0;
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        const uint32_t sum = (a >> shift & 0xff) + (b >> shift & 0xff);
        result |= (sum < 0xff ? sum : 0xff) << shift;
    }
    return result;
}

inline uint32_t permute_bytes(uint32_t a, uint32_t selectors) {
    uint32_t result = 0;
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        const uint32_t selector = selectors >> shift;
        if ((selector & 0x80) == 0) result |= (a >> 8 * (selector & 3) & 0xff) << shift;
    }
    return result;
}

}  // namespace tepui::ir::eval
