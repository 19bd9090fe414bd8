// Each polynomial is the minimax fit on its interval, with the leading terms fixed so that the obvious points are
// exact.
#include "compiler/passes/transcendental.h"

#include <cmath>
#include <limits>

namespace tepui::passes {
namespace {

using namespace ir;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr uint32_t infinity_bits = 0x7f800000, least_normal_bits = 0x00800000;

// The coefficients start with the constant term.
Float polynomial(Float x, std::initializer_list<float> coefficients) {
    const float* next = coefficients.end();
    Float sum(*x.builder, *--next);
    while (next != coefficients.begin()) sum = fma(x, sum, *--next);
    return sum;
}

// Unlike clamp().
Float clamp_keeping_nan(Float x, float low, float high) { return min(high, max(low, x)); }

// x = k * pi + rest, where the rest is within half of pi. The sine and the cosine of one angle share this.
struct HalfTurns {
    Float rest;
    UInt odd;  // k's lowest bit, as a sign bit

    explicit HalfTurns(Float x) {
        constexpr float rounder = 0x1.8p23F;  // a sum with this has its integer part in its lowest bits
        constexpr float pi_high = 3.14159274F, pi_low = -8.74227801e-08F;
        const Float sum = fma(x, 0.318309886F, rounder), k = sum - rounder;
        rest = fma(k, -pi_low, fma(k, -pi_high, x));
        odd = sum.as<UInt>() << 31U;
    }

    // The bounds hold even for an angle so large that its rest means nothing.
    Float finish(Float of_rest) const { return (clamp_keeping_nan(of_rest, -1, 1).as<UInt>() ^ odd).as<Float>(); }
};

// By squaring.
Float integer_power(Float x, uint32_t exponent) {
    Float result(*x.builder, 1.0F);
    for (; exponent > 1; exponent >>= 1, x = x * x) {
        if (exponent & 1) result = result * x;
    }
    return exponent ? result * x : result;
}

}  // namespace

// A square root and a division take several times as long as these fifteen instructions, at 16 lanes.
Float build_rsq(Float x) {
    // Halving the exponent guesses within a few percent. A Newton step, with constants that Jan Kadlec tuned to that
    // guess, leaves 6.5e-4, and a step of the third order less than rounding does.
    const UInt bits = x.as<UInt>();
    Float y = (0x5f1ffff9U - (bits >> 1U)).as<Float>();
    y = y * fma(x * y * y, -0.703952253F, 1.68191391F);
    const Float excess = fma(x * y, y, -1.0F);
    y = fma(y * excess, fma(excess, 0.375F, -0.5F), y);
    // The difference swaps zero and infinity, and keeps a quiet NaN.
    const Bool normal = bits - least_normal_bits < infinity_bits - least_normal_bits;
    return select(normal, y, (infinity_bits - bits).as<Float>());
}

Float build_exp2(Float x) {
    x = clamp_keeping_nan(x, -127, 128);
    const Float whole = floor(x);
    // The sum has the biased exponent in its lowest bits. At the two bounds that makes zero and infinity.
    const Float scale = ((whole + (0x1p23F + 127)).as<UInt>() << 23U).as<Float>();
    return scale *
           polynomial(x - whole, {1, 0.693151295F, 0.240164444F, 0.0557999425F, 0.00901699159F, 0.00186714833F});
}

Float build_log2(Float x) {
    // x = 2^exponent * (1 + f), where 1 + f is between the square roots of a half and of two.
    constexpr int32_t root_of_half_bits = 0x3f3504f3;
    const Int exponent = (x.as<Int>() - root_of_half_bits) >> 23;
    const Float f = (x.as<Int>() - (exponent << 23)).as<Float>() - 1.0F;
    const Float slope = polynomial(f, {1.44269478F, -0.721357167F, 0.480939448F, -0.360087126F, 0.286707163F,
                                       -0.250069946F, 0.236892924F, -0.14574486F});
    const Float finite = select(x < 0x1p-126F, -infinity, fma(f, slope, to_float(exponent)));
    return select(x < infinity, finite, x);
}

Float build_pow(Float x, Float y) {
    // Up to here, multiplying is both cheaper and more exact.
    constexpr float max_multiplied = 256, min_underflowing = 8;
    if (const auto bits = x.builder->constant_value(y)) {
        const float exponent = std::bit_cast<float>(static_cast<uint32_t>(*bits)), magnitude = std::fabs(exponent);
        if (magnitude <= max_multiplied && 2 * magnitude == std::floor(2 * magnitude)) {
            // Intel's CPUs take a hundred cycles over each denormal, and a specular highlight's rim is made of them.
            if (exponent >= min_underflowing)
                x = select(abs(x) < static_cast<float>(std::exp2(-126.0 / exponent)), 0.0F, x);
            Float power = integer_power(x, static_cast<uint32_t>(magnitude));
            if (magnitude != std::floor(magnitude)) power = power * sqrt(x);
            return exponent < 0 ? 1.0F / power : power;
        }
    }
    return select(y == 0.0F, 1.0F, build_exp2(y * build_log2(x)));
}

Float build_sin(Float x) {
    const HalfTurns angle(x);
    const Float square = angle.rest * angle.rest;
    return angle.finish(angle.rest *
                        polynomial(square, {1, -0.166666567F, 0.00833301712F, -0.000198066133F, 2.60004913e-06F}));
}

Float build_cos(Float x) {
    const HalfTurns angle(x);
    const Float square = angle.rest * angle.rest;
    return angle.finish(polynomial(square, {1, -0.499999315F, 0.0416639894F, -0.00138559251F, 2.31943213e-05F}));
}

}  // namespace tepui::passes
