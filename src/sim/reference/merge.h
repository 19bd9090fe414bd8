// The arithmetic of the output merger: comparisons, stencil operations, blending and logic operations.
#pragma once

#include <array>
#include <cstdint>

namespace tepui::sim {

// Bit 0 passes "less", bit 1 "equal" and bit 2 "greater", as all three vendors encode it.
enum class Compare : uint8_t { never, less, equal, less_equal, greater, not_equal, greater_equal, always };

template <class T>
bool passes(Compare compare, T incoming, T stored) {
    if (compare == Compare::always || compare == Compare::not_equal)  // these hold for a NaN too
        return compare == Compare::always || incoming != stored;
    const unsigned relation = (incoming < stored) | (incoming == stored) << 1 | (incoming > stored) << 2;
    return static_cast<unsigned>(compare) & relation;
}

enum class StencilOp : uint8_t { keep, zero, replace, increment, decrement, invert, increment_wrap, decrement_wrap };

struct StencilFace {
    Compare compare = Compare::always;
    StencilOp fail = StencilOp::keep, depth_fail = StencilOp::keep, pass = StencilOp::keep;
    uint8_t reference = 0, compare_mask = 0xff, write_mask = 0xff;

    // Updates a sample's stencil. Returns whether it passes both tests.
    bool test(uint8_t& stencil, bool depth_passes) const;
};

using Color = std::array<float, 4>;

enum class BlendOp : uint8_t { add, subtract, reverse_subtract, min, max };
// Each odd factor is one minus the factor before it.
enum class BlendFactor : uint8_t {
    zero,
    one,
    src_color,
    one_minus_src_color,
    src_alpha,
    one_minus_src_alpha,
    dst_color,
    one_minus_dst_color,
    dst_alpha,
    one_minus_dst_alpha,
    constant_color,
    one_minus_constant_color,
    constant_alpha,
    one_minus_constant_alpha,
    src1_color,
    one_minus_src1_color,
    src1_alpha,
    one_minus_src1_alpha,
    src_alpha_saturate,
};

struct BlendEquation {
    BlendOp op = BlendOp::add;
    BlendFactor source = BlendFactor::one, destination = BlendFactor::zero;
};

struct Blend {
    BlendEquation rgb, alpha;
    Color constant{};
    // The sources and the constant are clamped to this first: [0, 1] for UNORM, [-1, 1] for SNORM.
    float low = -__builtin_inff(), high = __builtin_inff();

    Color operator()(const Color& source, const Color& source1, const Color& destination) const;
};

// Bit (2 * source + destination) of the table is the result: copy is 0b1100.
inline uint32_t logic_op(unsigned table, uint32_t source, uint32_t destination) {
    return (table & 8 ? source & destination : 0) | (table & 4 ? source & ~destination : 0) |
           (table & 2 ? ~source & destination : 0) | (table & 1 ? ~source & ~destination : 0);
}

// A mask of the share of samples that alpha covers, without dithering.
uint32_t alpha_to_coverage(float alpha, unsigned samples);

}  // namespace tepui::sim
