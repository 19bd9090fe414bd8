// Vectors of the width that the including file is compiled for (util/isa.h), and the few operations that the compiler's
// vector extension lacks.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace tepui::cpu::TEPUI_ISA {

#if defined(__AVX512F__)
constexpr int width = 16;
#elif defined(__AVX2__)
constexpr int width = 8;
#else
constexpr int width = 4;
#endif

using Ints = int32_t __attribute__((vector_size(4 * width)));
using Words = uint32_t __attribute__((vector_size(4 * width)));
using Floats = float __attribute__((vector_size(4 * width)));
using Doubles = double __attribute__((vector_size(8 * width)));

inline Ints load(const void* words) {
    Ints result;
    std::memcpy(&result, words, sizeof(result));
    return result;
}

inline void store(void* words, Ints a) { std::memcpy(words, &a, sizeof(a)); }

// first, first + 1, ...
inline Ints count_from(int32_t first) {
    constexpr int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers) + first;
}

// Bit i is set if lane i is negative, or a comparison's true.
inline uint32_t sign_bits(Ints a) {
#if defined(__AVX512F__)
    return _mm512_movepi32_mask(__m512i(a));
#elif defined(__AVX2__)
    return _mm256_movemask_ps(__m256(a));
#elif defined(__x86_64__)
    return _mm_movemask_ps(__m128(a));
#else
    const Ints bits = (a >> 31) & Ints{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

// In each group of four lanes, interleaves runs of `run` lanes from one half of a's and of b's.
template <int run, int half, int... lane>
Ints interleave(Ints a, Ints b, std::integer_sequence<int, lane...> /*lanes*/) {
    return __builtin_shufflevector(
        a, b, (lane / 4 * 4 + half * 2 + lane % 4 / (2 * run) + lane % run + lane / run % 2 * width)...);
}

using Quad = int32_t __attribute__((vector_size(16), may_alias));
using FourRows = std::array<Ints, 4>;

// Within each group of four lanes.
inline FourRows transpose(const Ints* rows) {
    constexpr std::make_integer_sequence<int, width> all;
    const Ints low[2] = {interleave<1, 0>(rows[0], rows[1], all), interleave<1, 0>(rows[2], rows[3], all)};
    const Ints high[2] = {interleave<1, 1>(rows[0], rows[1], all), interleave<1, 1>(rows[2], rows[3], all)};
    return {interleave<2, 0>(low[0], low[1], all), interleave<2, 1>(low[0], low[1], all),
            interleave<2, 0>(high[0], high[1], all), interleave<2, 1>(high[0], high[1], all)};
}

// quad(0), quad(1), ... side by side.
template <class Make>
Ints join_quads(Make quad) {
    const auto two = [&](int i) { return __builtin_shufflevector(quad(i), quad(i + 1), 0, 1, 2, 3, 4, 5, 6, 7); };
#if defined(__AVX512F__)
    return __builtin_shufflevector(two(0), two(2), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#elif defined(__AVX2__)
    return two(0);
#else
    static_cast<void>(two);
    return quad(0);
#endif
}

// Lane i of the four rows is the four words at base + offsets[i]. That takes a fraction of four gathers' time.
inline FourRows load_transposed(const uint32_t* base, const uint32_t* offsets) {
    Ints columns[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i)
        columns[i] =
            join_quads([&](int group) { return *reinterpret_cast<const Quad*>(base + offsets[4 * group + i]); });
    return transpose(columns);
}

// Lane i of the four rows becomes four consecutive words at out + i * stride, for the first `count` lanes.
inline void store_transposed(const Ints* rows, std::byte* out, size_t stride, uint32_t count) {
    const FourRows columns = transpose(rows);
#pragma GCC unroll 16
    for (uint32_t i = 0; i < width; ++i) {
        if (i == count) return;
        std::memcpy(out + i * stride, reinterpret_cast<const std::byte*>(&columns[i % 4]) + i / 4 * 16, 16);
    }
}

// Stores the lanes of a mask one after another, and may fill the rest of a vector with anything.
inline void store_compressed(uint32_t* out, Ints a, uint32_t mask) {
#if defined(__AVX512F__)
    store(out, Ints(_mm512_maskz_compress_epi32(mask, __m512i(a))));
#elif defined(__AVX2__)
    // For each mask, the numbers of its lanes, four bits each.
    static constexpr auto lanes_of = [] {
        std::array<int32_t, 256> table{};
        for (uint32_t bits = 1; bits < table.size(); ++bits)
            table[bits] = table[bits & (bits - 1)] << 4 | __builtin_ctz(bits);
        return table;
    }();
    store(out, Ints(_mm256_permutevar8x32_epi32(__m256i(a), __m256i(lanes_of[mask] >> count_from(0) * 4))));
#else
    for (; mask != 0; mask &= mask - 1) *out++ = a[__builtin_ctz(mask)];
#endif
}

}  // namespace tepui::cpu::TEPUI_ISA
