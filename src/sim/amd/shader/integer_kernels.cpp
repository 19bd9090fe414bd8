// The vector ALU's arithmetic on integers and bits.
#include <algorithm>
#include <limits>

#include "sim/amd/shader/bit_operations.h"
#include "sim/amd/shader/kernel.h"

namespace tepui::sim::amd {
namespace {

using hw::amd::Opcode;
using u16 = uint16_t;
using i16 = int16_t;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;

// The function gives the exact value. Where that does not fit T, it wraps or is clamped, and the carry is set.
template <class T, class Function>
Kernel exact(Function) {
    return [](Alu& alu) {
        const Applied<Function> function(alu);
        if (!alu.clamp && !alu.wants_flags) {
            fill_lanes(alu.result.data(), alu.result_high.data(),
                       [function](unsigned lane) { return static_cast<T>(function(lane)); });
            return;
        }
        for (unsigned lane = 0; lane < wave_size; ++lane) {
            using Wide = decltype(function(lane));
            const Wide value = function(lane);
            const Wide clamped = std::clamp<Wide>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
            set_lane(alu.result.data(), alu.result_high.data(), lane, static_cast<T>(alu.clamp ? clamped : value));
            alu.flags[lane] = clamped != value ? ~0u : 0;
        }
    };
}

i64 u24(u32 value) { return value & 0xffffff; }
i64 i24(i32 value) { return extract_field(value, 0, 24); }

template <class T>
Kernel least() {
    return each([](T a, T b) { return std::min(a, b); });
}

template <class T>
Kernel greatest() {
    return each([](T a, T b) { return std::max(a, b); });
}

template <class T>
Kernel least_of_three() {
    return each([](T a, T b, T c) { return std::min(std::min(a, b), c); });
}

template <class T>
Kernel greatest_of_three() {
    return each([](T a, T b, T c) { return std::max(std::max(a, b), c); });
}

template <class T>
Kernel median() {
    return each([](T a, T b, T c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); });
}

template <class T>
Kernel sum() {
    return exact<T>([](T a, T b) { return i64{a} + b; });
}

template <class T>
Kernel difference() {
    return exact<T>([](T a, T b) { return i64{a} - b; });
}

template <class T>
Kernel reversed_difference() {
    return exact<T>([](T a, T b) { return i64{b} - a; });
}

template <class Factor, class T, class Wide = i64>
Kernel multiply_add() {
    return exact<T>([](Factor a, Factor b, T c) { return Wide{a} * b + c; });
}

// Of the fields of `width` bits; `masked` leaves out those that are zero in b.
i64 sum_of_differences(u32 a, u32 b, unsigned width, bool masked = false) {
    i64 total = 0;
    for (unsigned at = 0; at < 32; at += width) {
        const i64 first = extract_field(a, at, width), second = extract_field(b, at, width);
        if (second || !masked) total += std::max(first - second, second - first);
    }
    return total;
}

u32 permute_bytes(u32 a, u32 b, u32 selectors) {
    const u64 bytes = u64{a} << 32 | b;
    u32 result = 0;
    for (unsigned at = 0; at < 32; at += 8) {
        const unsigned selector = selectors >> at & 255;
        const u32 byte = selector < 8    ? bytes >> 8 * selector
                         : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                         : -u32{selector > 12};
        result |= (byte & 255) << at;
    }
    return result;
}

u32 average_bytes(u32 a, u32 b, u32 round_up) {
    u32 result = 0;
    for (unsigned at = 0; at < 32; at += 8)
        result |= ((a >> at & 255) + (b >> at & 255) + (round_up >> at & 1)) / 2 << at;
    return result;
}

// Counts the bits of the mask's half that belong to lower lanes.
template <unsigned FirstLane>
void count_lanes_below(Alu& alu) {
    for (unsigned lane = 0; lane < wave_size; ++lane)
        alu.result[lane] =
            std::popcount(alu.low[0][lane] & low_bits(std::max(lane, FirstLane) - FirstLane)) + alu.low[1][lane];
}

Kernel integer_comparison(Opcode opcode) {
    const bool is_unsigned = info(opcode).number & 8;
    switch (info(opcode).src[0]) {
    case hw::amd::Type::b16: return is_unsigned ? comparison<u16>() : comparison<i16>();
    case hw::amd::Type::b32: return is_unsigned ? comparison<u32>() : comparison<i32>();
    case hw::amd::Type::b64: return is_unsigned ? comparison<u64>() : comparison<i64>();
    default: return nullptr;
    }
}

}  // namespace

Kernel integer_kernel(Opcode opcode) {
    using enum Opcode;
    if (info(opcode).encoding == hw::amd::Encoding::vopc) return integer_comparison(opcode);
    // clang-format off
    switch (opcode) {
    case v_nop: return [](Alu&) {};
    case v_mov_b32: return each([](u32 a) { return a; });
    case v_cndmask_b32: return each([](u32 a, u32 b, u32 mask) { return (a & ~mask) | (b & mask); });

    case v_add_u32: case v_add_co_u32: return sum<u32>();
    case v_sub_u32: case v_sub_co_u32: return difference<u32>();
    case v_subrev_u32: case v_subrev_co_u32: return reversed_difference<u32>();
    case v_add_i32: return sum<i32>();
    case v_sub_i32: return difference<i32>();
    case v_add_u16: case v_pk_add_u16: return sum<u16>();
    case v_sub_u16: case v_pk_sub_u16: return difference<u16>();
    case v_subrev_u16: return reversed_difference<u16>();
    case v_add_i16: case v_pk_add_i16: return sum<i16>();
    case v_sub_i16: case v_pk_sub_i16: return difference<i16>();
    case v_addc_co_u32: return exact<u32>([](u32 a, u32 b, bool carry) { return i64{a} + b + carry; });
    case v_subb_co_u32: return exact<u32>([](u32 a, u32 b, bool borrow) { return i64{a} - b - borrow; });
    case v_subbrev_co_u32: return exact<u32>([](u32 a, u32 b, bool borrow) { return i64{b} - a - borrow; });
    case v_add3_u32: return each([](u32 a, u32 b, u32 c) { return a + b + c; });
    case v_xad_u32: return each([](u32 a, u32 b, u32 c) { return (a ^ b) + c; });
    case v_lshl_add_u32: return each([](u32 a, u32 b, u32 c) { return (a << b % 32) + c; });
    case v_add_lshl_u32: return each([](u32 a, u32 b, u32 c) { return (a + b) << c % 32; });
    case v_sad_u8: return exact<u32>([](u32 a, u32 b, u32 c) { return sum_of_differences(a, b, 8) + c; });
    case v_sad_hi_u8: return exact<u32>([](u32 a, u32 b, u32 c) { return (sum_of_differences(a, b, 8) << 16) + c; });
    case v_sad_u16: return exact<u32>([](u32 a, u32 b, u32 c) { return sum_of_differences(a, b, 16) + c; });
    case v_sad_u32: return exact<u32>([](u32 a, u32 b, u32 c) { return sum_of_differences(a, b, 32) + c; });
    case v_msad_u8: return exact<u32>([](u32 a, u32 b, u32 c) { return sum_of_differences(a, b, 8, true) + c; });
    case v_lerp_u8: return each([](u32 a, u32 b, u32 c) { return average_bytes(a, b, c); });

    case v_mul_lo_u32: case v_mul_lo_u16: case v_pk_mul_lo_u16: return each([](u32 a, u32 b) { return a * b; });
    case v_mul_hi_u32: return each([](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; });
    case v_mul_hi_i32: return each([](i32 a, i32 b) -> u32 { return i64{a} * b >> 32; });
    case v_mul_u32_u24: return exact<u32>([](u32 a, u32 b) { return u24(a) * u24(b); });
    case v_mul_i32_i24: return exact<i32>([](i32 a, i32 b) { return i24(a) * i24(b); });
    case v_mul_hi_u32_u24: return each([](u32 a, u32 b) -> u32 { return u24(a) * u24(b) >> 32; });
    case v_mul_hi_i32_i24: return each([](i32 a, i32 b) -> u32 { return i24(a) * i24(b) >> 32; });
    case v_mad_u32_u24: return exact<u32>([](u32 a, u32 b, u32 c) { return u24(a) * u24(b) + c; });
    case v_mad_i32_i24: return exact<i32>([](i32 a, i32 b, i32 c) { return i24(a) * i24(b) + c; });
    case v_mad_u16: case v_mad_legacy_u16: case v_pk_mad_u16: return multiply_add<u16, u16>();
    case v_mad_i16: case v_mad_legacy_i16: case v_pk_mad_i16: return multiply_add<i16, i16>();
    case v_mad_u32_u16: return multiply_add<u16, u32>();
    case v_mad_i32_i16: return multiply_add<i16, i32>();
    case v_mad_u64_u32: return multiply_add<u32, u64, __int128>();
    case v_mad_i64_i32: return multiply_add<i32, i64, __int128>();

    case v_min_u32: return least<u32>();
    case v_min_i32: return least<i32>();
    case v_min_u16: case v_pk_min_u16: return least<u16>();
    case v_min_i16: case v_pk_min_i16: return least<i16>();
    case v_max_u32: return greatest<u32>();
    case v_max_i32: return greatest<i32>();
    case v_max_u16: case v_pk_max_u16: return greatest<u16>();
    case v_max_i16: case v_pk_max_i16: return greatest<i16>();
    case v_min3_u32: return least_of_three<u32>();
    case v_min3_i32: return least_of_three<i32>();
    case v_min3_u16: return least_of_three<u16>();
    case v_min3_i16: return least_of_three<i16>();
    case v_max3_u32: return greatest_of_three<u32>();
    case v_max3_i32: return greatest_of_three<i32>();
    case v_max3_u16: return greatest_of_three<u16>();
    case v_max3_i16: return greatest_of_three<i16>();
    case v_med3_u32: return median<u32>();
    case v_med3_i32: return median<i32>();
    case v_med3_u16: return median<u16>();
    case v_med3_i16: return median<i16>();

    case v_not_b32: return each([](u32 a) { return ~a; });
    case v_and_b32: return each([](u32 a, u32 b) { return a & b; });
    case v_or_b32: return each([](u32 a, u32 b) { return a | b; });
    case v_xor_b32: return each([](u32 a, u32 b) { return a ^ b; });
    case v_or3_b32: return each([](u32 a, u32 b, u32 c) { return a | b | c; });
    case v_and_or_b32: return each([](u32 a, u32 b, u32 c) { return (a & b) | c; });
    case v_lshl_or_b32: return each([](u32 a, u32 b, u32 c) { return a << b % 32 | c; });
    case v_lshlrev_b32: return each([](u32 a, u32 b) { return b << a % 32; });
    case v_lshrrev_b32: return each([](u32 a, u32 b) { return b >> a % 32; });
    case v_ashrrev_i32: return each([](u32 a, i32 b) { return b >> a % 32; });
    case v_lshlrev_b16: case v_pk_lshlrev_b16: return each([](u32 a, u16 b) { return b << a % 16; });
    case v_lshrrev_b16: case v_pk_lshrrev_b16: return each([](u32 a, u16 b) { return b >> a % 16; });
    case v_ashrrev_i16: case v_pk_ashrrev_i16: return each([](u32 a, i16 b) { return b >> a % 16; });
    case v_lshlrev_b64: return each([](u32 a, u64 b) { return b << a % 64; });
    case v_lshrrev_b64: return each([](u32 a, u64 b) { return b >> a % 64; });
    case v_ashrrev_i64: return each([](u32 a, i64 b) { return b >> a % 64; });
    case v_alignbit_b32: return each([](u32 a, u32 b, u32 c) -> u32 { return (u64{a} << 32 | b) >> c % 32; });
    case v_alignbyte_b32: return each([](u32 a, u32 b, u32 c) -> u32 { return (u64{a} << 32 | b) >> c % 4 * 8; });
    case v_bfe_u32: return each([](u32 a, u32 b, u32 c) { return extract_field(a, b, c % 32); });
    case v_bfe_i32: return each([](i32 a, u32 b, u32 c) { return extract_field(a, b, c % 32); });
    case v_bfi_b32: return each([](u32 mask, u32 b, u32 c) { return (mask & b) | (~mask & c); });
    case v_bfm_b32: return each([](u32 a, u32 b) { return low_bits(a % 32) << b % 32; });
    case v_bfrev_b32: return each([](u32 a) { return reverse_bits(a); });
    case v_bcnt_u32_b32: return each([](u32 a, u32 b) { return std::popcount(a) + b; });
    case v_mbcnt_lo_u32_b32: return count_lanes_below<0>;
    case v_mbcnt_hi_u32_b32: return count_lanes_below<32>;
    case v_ffbl_b32: return each([](u32 a) { return first_one_from_low(a); });
    case v_ffbh_u32: return each([](u32 a) { return first_one_from_high(a); });
    case v_ffbh_i32: return each([](u32 a) { return first_unlike_sign(a); });

    case v_perm_b32: return each([](u32 a, u32 b, u32 c) { return permute_bytes(a, b, c); });
    case v_pack_b32_f16: return each([](u16 a, u32 b) { return a | b << 16; });
    case v_cvt_pk_u16_u32: return each([](u32 a, u32 b) { return std::min(a, 0xffffu) | std::min(b, 0xffffu) << 16; });
    case v_cvt_pk_i16_i32:
        return each([](i32 a, i32 b) { return u16(std::clamp(a, -32768, 32767)) | std::clamp(b, -32768, 32767) << 16; });
    case v_sat_pk_u8_i16:
        return each([](i32 a) { return std::clamp<i32>(i16(a), 0, 255) | std::clamp(a >> 16, 0, 255) << 8; });
    default: return nullptr;
    }
    // clang-format on
}

}  // namespace tepui::sim::amd
