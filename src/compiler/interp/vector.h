// Arithmetic on the widest vectors of the instruction set that this is compiled for. Each function gives what the
// opcode table defines; where the set has no instruction for it, ir::evaluate does the work.
#pragma once

#ifdef __x86_64__
// GCC 12 warns of the undefined vectors in its own intrinsics (its bug 105593).
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#include "compiler/ir/opcode.h"

namespace tepui::interp::TEPUI_ISA {

#if defined(__AVX512F__)
constexpr unsigned vector_bytes = 64;
#define X86(name) _mm512_##name
using Native = __m512i;
#elif defined(__AVX2__)
constexpr unsigned vector_bytes = 32;
#define X86(name) _mm256_##name
using Native = __m256i;
#elif defined(__x86_64__)
constexpr unsigned vector_bytes = 16;
#define X86(name) _mm_##name
using Native = __m128i;
#else
constexpr unsigned vector_bytes = 16;
#endif

constexpr unsigned vector_lanes = vector_bytes / 4;

template <class T, unsigned Bytes = vector_bytes>
using Vector [[gnu::vector_size(Bytes), gnu::may_alias]] = T;

using F = Vector<float>;
using I = Vector<int32_t>;
using U = Vector<uint32_t>;
using Halves = Vector<uint16_t>;
using Bytes = Vector<uint8_t>;
using Doubles = Vector<double, 2 * vector_bytes>;
using Longs = Vector<uint64_t, 2 * vector_bytes>;

template <class Result = U, class Function>
inline Result make_lanes(Function function) {
    Result lanes;
    for (unsigned i = 0; i < vector_lanes; ++i) lanes[i] = function(i);
    return lanes;
}

inline U lane_numbers() {
    constexpr uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    U lanes;
    __builtin_memcpy(&lanes, numbers, sizeof lanes);
    return lanes;
}

inline U evaluate_lanes(ir::Op op, U a) {
    return make_lanes([&](unsigned i) {
        const uint64_t operand[] = {a[i]};
        return ir::evaluate(op, ir::Width::b32, operand);
    });
}

// The lanes' top bits.
inline uint32_t sign_bits(U a) {
#if defined(__AVX512F__)
    return _mm512_movepi32_mask(Native(a));
#elif defined(__x86_64__)
    return X86(movemask_ps)(F(a));
#else
    const U bits = a >> 31 << lane_numbers();
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

inline U blend(U mask, U yes, U no) { return (mask & yes) | (~mask & no); }

inline F fused_multiply_add(F a, F b, F c) {
#if defined(__FMA__)
    return X86(fmadd_ps)(a, b, c);
#elif defined(__x86_64__)
    // The product is exact as a double. Rounding the sum to odd makes the second rounding, to a float, harmless.
    const Doubles product = __builtin_convertvector(a, Doubles) * __builtin_convertvector(b, Doubles);
    const Doubles addend = __builtin_convertvector(c, Doubles);
    const Doubles sum = product + addend, virtual_addend = sum - product;
    const Doubles error = (product - (sum - virtual_addend)) + (addend - virtual_addend);
    const Longs inexact = Longs(error < 0 || error > 0) & 1;
    const Longs rounded_away = (Longs(sum) ^ Longs(error)) >> 63 & inexact;
    return __builtin_convertvector(Doubles((Longs(sum) - rounded_away) | inexact), F);
#else
    return make_lanes<F>([&](unsigned i) { return __builtin_fmaf(a[i], b[i], c[i]); });
#endif
}

inline F square_root(F a) {
#ifdef __x86_64__
    return X86(sqrt_ps)(a);
#else
    return make_lanes<F>([&](unsigned i) { return __builtin_sqrtf(a[i]); });
#endif
}

// As x86 numbers them.
enum class Rounding { nearest, down, up, toward_zero };

template <Rounding Mode>
inline F round(F a) {
#if defined(__AVX512F__)
    return _mm512_roundscale_ps(a, static_cast<int>(Mode));
#elif defined(__AVX2__)
    return _mm256_round_ps(a, static_cast<int>(Mode));
#else
    const U sign = U(a) & 0x80000000U;
    const F magnitude = F(U(a) ^ sign);
    const F whole = magnitude < 0x1p23F ? magnitude + 0x1p23F - 0x1p23F : magnitude;
    F result = F(U(whole) | sign);
    if (Mode == Rounding::down) result = result > a ? result - 1 : result;
    if (Mode == Rounding::up) result = result < a ? result + 1 : result;
    if (Mode == Rounding::toward_zero) result = whole > magnitude ? whole - 1 : whole;
    return F(U(result) | sign);
#endif
}

inline I truncate_to_int(F a) {
#ifdef __x86_64__
    return I(X86(cvttps_epi32)(a));
#else
    return __builtin_convertvector(F(U(a) & 0x7fffffffU) < 0x1p31F ? a : F{} - 0x1p31F, I);
#endif
}

inline I round_to_int(F a) {
#ifdef __x86_64__
    return I(X86(cvtps_epi32)(a));
#else
    return truncate_to_int(round<Rounding::nearest>(a));
#endif
}

#ifdef __F16C__
using PackedHalves = Vector<uint16_t, vector_bytes / 2>;

inline U to_half(F a) { return __builtin_convertvector(PackedHalves(X86(cvtps_ph)(a, 0)), U); }
inline F from_half(U a) {
    return X86(cvtph_ps)(Vector<long long, vector_bytes / 2>(__builtin_convertvector(a, PackedHalves)));
}
#else
inline U to_half(F a) { return evaluate_lanes(ir::Op::f2half, U(a)); }
inline F from_half(U a) { return F(evaluate_lanes(ir::Op::half2f, a)); }
#endif

// A double holds the quotient of two words closely enough to truncate to the right one.
inline U divide(U a, U b) {
    const U by_zero = U(b == 0);
    const Doubles quotient = __builtin_convertvector(a, Doubles) / __builtin_convertvector(b | by_zero, Doubles);
    return __builtin_convertvector(quotient, U) | by_zero;
}

inline U multiply_high(U a, U b) {
    return __builtin_convertvector(__builtin_convertvector(a, Longs) * __builtin_convertvector(b, Longs) >> 32, U);
}

inline U count_bits(U a) {
    a -= a >> 1 & 0x55555555U;
    a = (a & 0x33333333U) + (a >> 2 & 0x33333333U);
    return ((a + (a >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24;
}

inline U multiply_high_halves(U a, U b) {
#ifdef __x86_64__
    return U(X86(mulhi_epu16)(Native(a), Native(b)));
#else
    return (a & 0xffff) * (b & 0xffff) >> 16 | ((a >> 16) * (b >> 16) & 0xffff0000U);
#endif
}

inline U multiply_q15_halves(I a, I b) {
#ifdef __AVX2__
    return U(X86(mulhrs_epi16)(Native(a), Native(b)));
#else
    const auto low = [](I x) { return I(U(x) << 16) >> 16; };
    return (U((low(a) * low(b) + 0x4000) >> 15) & 0xffff) | U(((a >> 16) * (b >> 16) + 0x4000) >> 15) << 16;
#endif
}

inline U shift_halves_right(U a, U b) {
#ifdef __AVX512F__
    return U(Halves(a) >> (Halves(b) & 15));
#else
    return (a & 0xffff) >> (b & 15) | (a >> (b >> 16 & 15) & 0xffff0000U);
#endif
}

inline Bytes add_saturated(Bytes a, Bytes b) { return (a < ~b ? a : ~b) + b; }

// Within each 16 bytes. A selector with its top bit set gives zero.
inline U select_bytes(U a, U selectors) {
#ifdef __AVX2__
    return U(X86(shuffle_epi8)(Native(a), Native(selectors)));
#else
    Bytes selected;
    for (unsigned i = 0; i < vector_bytes; ++i)
        selected[i] = Bytes(selectors)[i] & 0x80 ? 0 : Bytes(a)[Bytes(selectors)[i] & 15];
    return U(selected);
#endif
}

inline U permute_bytes(U a, U selectors) {
#ifdef __AVX2__
    return select_bytes(a, (selectors & 0x83838383U) + (lane_numbers() & 3) * 0x04040404U);
#else
    U permuted{};
    for (unsigned shift = 0; shift < 32; shift += 8) {
        const uint32_t selector = selectors[0] >> shift;
        if ((selector & 0x80) == 0) permuted |= (a >> 8 * (selector & 3) & 0xff) << shift;
    }
    return permuted;
#endif
}

template <class T>
inline T load(const std::byte* address) {
    T value;
    __builtin_memcpy(&value, address, sizeof value);
    return value;
}

template <class T>
inline U gather(const std::byte* base, I offsets) {
#if defined(__AVX512F__)
    if constexpr (sizeof(T) == 4) return U(_mm512_i32gather_epi32(Native(offsets), base, 1));
#elif defined(__AVX2__)
    if constexpr (sizeof(T) == 4)
        return U(_mm256_i32gather_epi32(reinterpret_cast<const int*>(base), Native(offsets), 1));
#endif
    return make_lanes([&](unsigned i) { return load<T>(base + offsets[i]); });
}

inline U shuffle(U a, U index) {
#if defined(__AVX512F__)
    return U(_mm512_permutexvar_epi32(Native(index), Native(a)));
#elif defined(__AVX2__)
    return U(_mm256_permutevar8x32_epi32(Native(a), Native(index)));
#else
    return make_lanes([&](unsigned i) { return a[index[i]]; });
#endif
}

// One of 16 words in each lane.
inline U look_up(const std::byte* table, U index) {
#if defined(__AVX512F__)
    return shuffle(load<U>(table), index);
#else
    return gather<uint32_t>(table, I(index & 15) * 4);
#endif
}

// One of 8 by 8 words in each lane.
inline U look_up_window(const std::byte* corner, ptrdiff_t stride, U index) {
#if defined(__AVX512F__)
    const auto row = [&](int i) { return load<__m256i>(corner + i * stride); };
    const auto two_rows = [&](int i) { return _mm512_inserti64x4(_mm512_castsi256_si512(row(i)), row(i + 1), 1); };
    const auto among_four = [&](int i) {
        return U(_mm512_permutex2var_epi32(two_rows(i), Native(index), two_rows(i + 2)));
    };
    return (index & 32) != 0 ? among_four(4) : among_four(0);
#else
    return gather<uint32_t>(corner, I(index >> 3 & 7) * static_cast<int32_t>(stride) + I(index & 7) * 4);
#endif
}

// Four words for each four lanes, from the first one's offset.
inline U load_rows(const std::byte* base, I offsets) {
#if defined(__AVX2__)
    const auto two_rows = [&](int i) {
        return _mm256_set_m128i(load<__m128i>(base + offsets[i + 4]), load<__m128i>(base + offsets[i]));
    };
#endif
#if defined(__AVX512F__)
    return U(_mm512_inserti64x4(_mm512_castsi256_si512(two_rows(0)), two_rows(8), 1));
#elif defined(__AVX2__)
    return U(two_rows(0));
#else
    return load<U>(base + offsets[0]);
#endif
}

#undef X86

}  // namespace tepui::interp::TEPUI_ISA
