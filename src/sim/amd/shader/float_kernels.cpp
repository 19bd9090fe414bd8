// The vector ALU's arithmetic on floats, and its conversions. Transcendental results are the nearest float, where
// silicon is within a unit in the last place.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "sim/amd/shader/bit_operations.h"
#include "sim/amd/shader/kernel.h"
#include "sim/reference/texel.h"

namespace tepui::sim::amd {
namespace {

using hw::amd::Opcode;
using u32 = uint32_t;
using i32 = int32_t;

constexpr float least_normal_half = 0x1p-14F, half_below_one = 1 - 0x1p-11F;

float flushed(float value) {
    const u32 bits = as_bits(value);
    return as_float(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

// A NaN loses to a number, and -0 is less than 0.
template <class T>
T minimum(T a, T b) {
    return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b;
}

template <class T>
T maximum(T a, T b) {
    return a > b || std::isnan(b) || (a == b && !std::signbit(a)) ? a : b;
}

float median(float a, float b, float c) {
    if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return minimum(minimum(a, b), c);
    return maximum(minimum(a, b), minimum(maximum(a, b), c));
}

// Zero times anything is zero.
float legacy_product(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }

// Rounded to odd, so that the later rounding to a half is the only one that shows.
float fused_for_half(float a, float b, float c) {
    const float product = a * b, sum = product + c;  // the product of halves is exact
    const float from_c = sum - product, error = (product - (sum - from_c)) + (c - from_c);
    if (!std::isfinite(sum) || error == 0 || as_bits(sum) & 1) return sum;
    return as_float(as_bits(sum) + ((error > 0) == (sum > 0) ? 1 : -1));
}

template <class T>
T fraction(T value, T greatest = 1 - std::numeric_limits<T>::epsilon() / 2) {
    return std::min(value - std::floor(value), greatest);
}

template <class T>
T mantissa(T value) {
    int exponent = 0;
    return std::frexp(value, &exponent);
}

template <class T>
i32 exponent(T value) {
    return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0;
}

// Angles are in turns. Folding into a quarter turn makes the zeros exact.
float sine(double turns) {
    const double near = turns - std::rint(turns);
    const double folded = std::abs(near) > 0.25 ? std::copysign(0.5, near) - near : near;
    return static_cast<float>(turns == 0 ? turns : std::sin(folded * 2 * std::numbers::pi));
}

// Toward zero, and clamped. A NaN gives 0.
template <class T>
T to_integer(double value) {
    using Limits = std::numeric_limits<T>;
    return std::isnan(value) ? 0 : static_cast<T>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

u32 normalized(Number number, float value) { return encode_channel(number, 16, as_bits(value)); }

// Every pixel's colour passes through this, so it is written without branches.
u32 half_toward_zero(float value) {
    const i32 magnitude = as_bits(value) & 0x7fffffff;
    const auto where = [](bool condition, i32 first, i32 second) { return second ^ ((first ^ second) & -condition); };
    const bool tiny = magnitude < 0x38800000;
    const auto denormal = static_cast<i32>(as_float(magnitude & -tiny) * 0x1p24F);
    const i32 finite = where(tiny, denormal, where(magnitude > 0x477fe000, 0x7bff, (magnitude - 0x38000000) >> 13));
    return where(magnitude >= 0x7f800000, where(magnitude > 0x7f800000, 0x7e00, 0x7c00), finite) |
           (as_bits(value) >> 16 & 0x8000);
}

struct CubeCoordinates {
    float face, s, t, twice_major;
};

CubeCoordinates cube(float x, float y, float z) {
    if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y)) return {z < 0 ? 5.F : 4.F, z < 0 ? -x : x, -y, 2 * z};
    if (std::abs(y) >= std::abs(x)) return {y < 0 ? 3.F : 2.F, x, y < 0 ? -z : z, 2 * y};
    return {x < 0 ? 1.F : 0.F, x < 0 ? z : -z, -y, 2 * x};
}

// The classes are signalling and quiet NaN, then from minus infinity to infinity.
template <class T>
bool is_in_classes(T value, u32 classes, T least_normal = std::numeric_limits<T>::min()) {
    if (std::isnan(value)) {
        using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, u32>;
        return classes >> (std::bit_cast<Bits>(value) >> (std::numeric_limits<T>::digits - 2) & 1) & 1;
    }
    const unsigned size = std::isinf(value) ? 3 : std::abs(value) >= least_normal ? 2 : value != 0;
    return classes >> (std::signbit(value) ? 5 - size : 6 + size) & 1;
}

template <class Function>
Kernel predicate(Function) {
    return [](Alu& alu) {
        const Applied<Function> function(alu);
        for (unsigned lane = 0; lane < wave_size; ++lane) alu.flags[lane] = function(lane) ? ~0u : 0;
    };
}

// A division is v_div_scale, a refined reciprocal, v_div_fmas and v_div_fixup. Nothing is scaled here; instead the
// last step divides anew wherever the unscaled sequence may have left the normal range.
void leave_unscaled(Alu& alu) {
    std::copy_n(alu.low[0], wave_size, alu.result.begin());
    if (alu.high[0]) std::copy_n(alu.high[0], wave_size, alu.result_high.begin());
    alu.flags = {};
}

template <class T>
T fixed_quotient(T quotient, T denominator, T numerator) {
    const auto moderate = [](T value) {
        return std::isnormal(value) && std::abs(std::ilogb(value)) < std::numeric_limits<T>::max_exponent / 4;
    };
    const T direct = numerator / denominator;
    return moderate(denominator) && moderate(numerator) ? std::copysign(quotient, direct) : direct;
}

Kernel float_comparison(Opcode opcode) {
    const bool of_class = info(opcode).src[1] == hw::amd::Type::b32;
    switch (info(opcode).src[0]) {
    case hw::amd::Type::f16:
        if (of_class) return predicate([](float a, u32 b) { return is_in_classes(a, b, least_normal_half); });
        return comparison<float>();
    case hw::amd::Type::f32:
        return of_class ? predicate([](float a, u32 b) { return is_in_classes(a, b); }) : comparison<float>();
    case hw::amd::Type::f64:
        return of_class ? predicate([](double a, u32 b) { return is_in_classes(a, b); }) : comparison<double>();
    default: return nullptr;
    }
}

// clang-format off
Kernel conversion(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
    case v_cvt_f16_f32: case v_cvt_f32_f16: return each([](float a) { return a; });
    case v_cvt_f32_f64: return each([](double a) { return static_cast<float>(a); });
    case v_cvt_f64_f32: return each([](float a) { return double{a}; });
    case v_cvt_f32_i32: return each([](i32 a) { return static_cast<float>(a); });
    case v_cvt_f32_u32: return each([](u32 a) { return static_cast<float>(a); });
    case v_cvt_f64_i32: return each([](i32 a) { return static_cast<double>(a); });
    case v_cvt_f64_u32: return each([](u32 a) { return static_cast<double>(a); });
    case v_cvt_f16_i16: return each([](int16_t a) { return static_cast<float>(a); });
    case v_cvt_f16_u16: return each([](uint16_t a) { return static_cast<float>(a); });
    case v_cvt_f32_ubyte0: return each([](u32 a) { return static_cast<float>(a & 255); });
    case v_cvt_f32_ubyte1: return each([](u32 a) { return static_cast<float>(a >> 8 & 255); });
    case v_cvt_f32_ubyte2: return each([](u32 a) { return static_cast<float>(a >> 16 & 255); });
    case v_cvt_f32_ubyte3: return each([](u32 a) { return static_cast<float>(a >> 24); });
    case v_cvt_off_f32_i4: return each([](i32 a) { return static_cast<float>(extract_field(a, 0, 4)) / 16; });
    case v_cvt_i32_f32: return each([](float a) { return to_integer<i32>(a); });
    case v_cvt_u32_f32: return each([](float a) { return to_integer<u32>(a); });
    case v_cvt_i32_f64: return each([](double a) { return to_integer<i32>(a); });
    case v_cvt_u32_f64: return each([](double a) { return to_integer<u32>(a); });
    case v_cvt_i16_f16: return each([](float a) { return to_integer<int16_t>(a); });
    case v_cvt_u16_f16: return each([](float a) { return to_integer<uint16_t>(a); });
    case v_cvt_flr_i32_f32: return each([](float a) { return to_integer<i32>(std::floor(a)); });
    case v_cvt_rpi_i32_f32: return each([](float a) { return to_integer<i32>(std::floor(a + 0.5)); });
    case v_cvt_norm_i16_f16: return each_active([](float a) { return normalized(Number::snorm, a); });
    case v_cvt_norm_u16_f16: return each_active([](float a) { return normalized(Number::unorm, a); });
    case v_cvt_pknorm_i16_f32: case v_cvt_pknorm_i16_f16:
        return each_active([](float a, float b) { return normalized(Number::snorm, a) | normalized(Number::snorm, b) << 16; });
    case v_cvt_pknorm_u16_f32: case v_cvt_pknorm_u16_f16:
        return each_active([](float a, float b) { return normalized(Number::unorm, a) | normalized(Number::unorm, b) << 16; });
    case v_cvt_pkrtz_f16_f32:
        return each([](float a, float b) { return half_toward_zero(a) | half_toward_zero(b) << 16; });
    case v_cvt_pk_u8_f32:
        return each_active([](float a, u32 byte, u32 c) {
            return (c & ~(255u << byte % 4 * 8)) | u32{to_integer<uint8_t>(std::rint(a))} << byte % 4 * 8;
        });
    default: return nullptr;
    }
}

Kernel double_kernel(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
    case v_add_f64: return each([](double a, double b) { return a + b; });
    case v_mul_f64: return each([](double a, double b) { return a * b; });
    case v_fma_f64: case v_div_fmas_f64:
        return each_active([](double a, double b, double c) { return std::fma(a, b, c); });
    case v_min_f64: return each_active([](double a, double b) { return minimum(a, b); });
    case v_max_f64: return each_active([](double a, double b) { return maximum(a, b); });
    case v_trunc_f64: return each_active([](double a) { return std::trunc(a); });
    case v_ceil_f64: return each_active([](double a) { return std::ceil(a); });
    case v_floor_f64: return each_active([](double a) { return std::floor(a); });
    case v_rndne_f64: return each_active([](double a) { return std::rint(a); });
    case v_fract_f64: return each_active([](double a) { return fraction(a); });
    case v_rcp_f64: return each_active([](double a) { return 1 / a; });
    case v_rsq_f64: return each_active([](double a) { return 1 / std::sqrt(a); });
    case v_sqrt_f64: return each_active([](double a) { return std::sqrt(a); });
    case v_ldexp_f64: return each_active([](double a, i32 b) { return std::ldexp(a, b); });
    case v_frexp_mant_f64: return each_active([](double a) { return mantissa(a); });
    case v_frexp_exp_i32_f64: return each_active([](double a) { return exponent(a); });
    case v_div_fixup_f64: return each_active([](double a, double b, double c) { return fixed_quotient(a, b, c); });
    default: return conversion(opcode);
    }
}

}  // namespace

Kernel float_kernel(Opcode opcode) {
    using enum Opcode;
    if (info(opcode).encoding == hw::amd::Encoding::vopc) return float_comparison(opcode);
    switch (opcode) {
    case v_add_f32: case v_add_f16: case v_pk_add_f16: return each([](float a, float b) { return a + b; });
    case v_sub_f32: case v_sub_f16: return each([](float a, float b) { return a - b; });
    case v_subrev_f32: case v_subrev_f16: return each([](float a, float b) { return b - a; });
    case v_mul_f32: case v_mul_f16: case v_pk_mul_f16: return each([](float a, float b) { return a * b; });
    case v_mul_legacy_f32: return each([](float a, float b) { return legacy_product(a, b); });
    case v_mad_f32: case v_mac_f32: case v_madmk_f32: case v_madak_f32:
    case v_mad_mix_f32: case v_mad_mixlo_f16: case v_mad_mixhi_f16:
        return each([](float a, float b, float c) { return flushed(a * b) + c; });
    case v_mad_legacy_f32: return each([](float a, float b, float c) { return flushed(legacy_product(a, b)) + c; });
    case v_mad_f16: case v_mad_legacy_f16: case v_mac_f16: case v_madmk_f16: case v_madak_f16:
        return each_active([](float a, float b, float c) { return half_to_float(float_to_half(a * b)) + c; });
    case v_fma_f32: case v_div_fmas_f32: return each_active([](float a, float b, float c) { return std::fma(a, b, c); });
    case v_fma_f16: case v_fma_legacy_f16: case v_pk_fma_f16:
        return each_active([](float a, float b, float c) { return fused_for_half(a, b, c); });

    case v_min_f32: case v_min_f16: case v_pk_min_f16: return each([](float a, float b) { return minimum(a, b); });
    case v_max_f32: case v_max_f16: case v_pk_max_f16: return each([](float a, float b) { return maximum(a, b); });
    case v_min3_f32: case v_min3_f16: return each([](float a, float b, float c) { return minimum(minimum(a, b), c); });
    case v_max3_f32: case v_max3_f16: return each([](float a, float b, float c) { return maximum(maximum(a, b), c); });
    case v_med3_f32: case v_med3_f16: return each([](float a, float b, float c) { return median(a, b, c); });

    case v_trunc_f32: case v_trunc_f16: return each_active([](float a) { return std::trunc(a); });
    case v_ceil_f32: case v_ceil_f16: return each_active([](float a) { return std::ceil(a); });
    case v_floor_f32: case v_floor_f16: return each_active([](float a) { return std::floor(a); });
    case v_rndne_f32: case v_rndne_f16: return each_active([](float a) { return std::rint(a); });
    case v_fract_f32: return each_active([](float a) { return fraction(a); });
    case v_fract_f16: return each_active([](float a) { return fraction(a, half_below_one); });
    case v_ldexp_f32: return each_active([](float a, i32 b) { return std::ldexp(a, b); });
    case v_ldexp_f16: return each_active([](float a, int16_t b) { return std::ldexp(a, b); });
    case v_frexp_mant_f32: case v_frexp_mant_f16: return each_active([](float a) { return mantissa(a); });
    case v_frexp_exp_i32_f32: case v_frexp_exp_i16_f16: return each_active([](float a) { return exponent(a); });

    case v_rcp_f32: case v_rcp_iflag_f32: case v_rcp_f16: return each([](float a) { return 1 / a; });
    case v_sqrt_f32: case v_sqrt_f16: return each([](float a) { return std::sqrt(a); });
    case v_rsq_f32: case v_rsq_f16: return each([](float a) { return static_cast<float>(1 / std::sqrt(double{a})); });
    case v_exp_f32: case v_exp_legacy_f32: case v_exp_f16: return each_active([](float a) { return std::exp2(a); });
    case v_log_f32: case v_log_legacy_f32: case v_log_f16: return each_active([](float a) { return std::log2(a); });
    case v_sin_f32: case v_sin_f16: return each_active([](float a) { return sine(a); });
    case v_cos_f32: case v_cos_f16: return each_active([](float a) { return sine(a - std::rint(a) + 0.25); });
    case v_div_scale_f32: case v_div_scale_f64: return leave_unscaled;
    case v_div_fixup_f32: case v_div_fixup_f16:
        return each_active([](float a, float b, float c) { return fixed_quotient(a, b, c); });

    case v_cubeid_f32: return each_active([](float x, float y, float z) { return cube(x, y, z).face; });
    case v_cubesc_f32: return each_active([](float x, float y, float z) { return cube(x, y, z).s; });
    case v_cubetc_f32: return each_active([](float x, float y, float z) { return cube(x, y, z).t; });
    case v_cubema_f32: return each_active([](float x, float y, float z) { return cube(x, y, z).twice_major; });
    default: return double_kernel(opcode);
    }
}
// clang-format on

}  // namespace tepui::sim::amd
