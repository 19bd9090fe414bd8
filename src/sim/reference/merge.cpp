#include "sim/reference/merge.h"

#include <algorithm>
#include <cmath>

#include "util/arithmetic.h"

namespace tepui::sim {
namespace {

unsigned apply(StencilOp op, unsigned stencil, unsigned reference) {
    switch (op) {
    case StencilOp::keep: return stencil;
    case StencilOp::zero: return 0;
    case StencilOp::replace: return reference;
    case StencilOp::increment: return std::min(stencil + 1, 255U);
    case StencilOp::decrement: return std::max(stencil, 1U) - 1;
    case StencilOp::invert: return ~stencil;
    case StencilOp::increment_wrap: return stencil + 1;
    case StencilOp::decrement_wrap: return stencil - 1;
    }
    __builtin_unreachable();
}

struct BlendInputs {
    Color source, source1, destination, constant;

    float factor(BlendFactor which, unsigned channel) const {
        if (which == BlendFactor::src_alpha_saturate) return channel == 3 ? 1 : std::min(source[3], 1 - destination[3]);
        const float values[] = {
            0,           source[channel],  source[3], destination[channel], destination[3], constant[channel],
            constant[3], source1[channel], source1[3]};
        const auto number = static_cast<unsigned>(which);
        return number % 2 ? 1 - values[number / 2] : values[number / 2];
    }

    // A factor of zero drops even an infinity.
    float term(float value, BlendFactor which, unsigned channel) const {
        return which == BlendFactor::zero ? 0 : value * factor(which, channel);
    }

    float blend(const BlendEquation& equation, unsigned channel) const {
        if (equation.op == BlendOp::min) return std::fmin(source[channel], destination[channel]);
        if (equation.op == BlendOp::max) return std::fmax(source[channel], destination[channel]);
        const float incoming = term(source[channel], equation.source, channel);
        const float stored = term(destination[channel], equation.destination, channel);
        return equation.op == BlendOp::add        ? incoming + stored
               : equation.op == BlendOp::subtract ? incoming - stored
                                                  : stored - incoming;
    }
};

}  // namespace

bool StencilFace::test(uint8_t& stencil, bool depth_passes) const {
    const bool stencil_passes = passes(compare, reference & compare_mask, stencil & compare_mask);
    const unsigned changed = apply(!stencil_passes ? fail : depth_passes ? pass : depth_fail, stencil, reference);
    stencil = (changed & write_mask) | (stencil & ~write_mask);
    return stencil_passes && depth_passes;
}

Color Blend::operator()(const Color& source, const Color& source1, const Color& destination) const {
    const auto clamped = [&](Color color) {
        for (float& value : color) value = std::clamp(value, low, high);
        return color;
    };
    const BlendInputs inputs{clamped(source), clamped(source1), destination, clamped(constant)};
    return {inputs.blend(rgb, 0), inputs.blend(rgb, 1), inputs.blend(rgb, 2), inputs.blend(alpha, 3)};
}

uint32_t alpha_to_coverage(float alpha, unsigned samples) {
    return alpha > 0 ? low_bits(std::lround(std::min(alpha, 1.0F) * static_cast<float>(samples))) : 0;
}

}  // namespace tepui::sim
