#include "gallium/drivers/cpu/lower/color_output.h"

#include <algorithm>
#include <optional>

#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

using namespace ir;
using pipe::BlendEquation;
using pipe::BlendFactor;
using pipe::BlendOp;
using pipe::LogicOp;

uint8_t channel_mask(const FormatInfo& format) {
    uint8_t mask = 0;
    for (size_t i = 0; i < 4; ++i) mask |= format.channels[i] ? 1U << i : 0;
    return mask;
}

bool is_complement(BlendFactor factor) { return static_cast<unsigned>(factor) % 2 != 0; }
BlendFactor without_complement(BlendFactor factor) {
    return static_cast<BlendFactor>(static_cast<unsigned>(factor) & ~1U);
}
bool is_min_or_max(BlendOp op) { return op == BlendOp::min || op == BlendOp::max; }

bool uses_destination(BlendFactor factor) {
    factor = without_complement(factor);
    return factor == BlendFactor::dst_color || factor == BlendFactor::dst_alpha ||
           factor == BlendFactor::src_alpha_saturate;
}

bool uses_destination(const BlendEquation& equation) {
    return equation.destination != BlendFactor::zero || uses_destination(equation.source);
}

class Blender {
public:
    Blender(const ColorOutput& output, const pipe::TargetBlend& blend, const aux::Words& destination)
        : output_(output), blend_(blend), format_(format_info(output.format)), stored_(destination) {
        if (destination[0].builder) destination_ = aux::unpack_color(format_, destination);
    }

    aux::Words blend() const {
        if (adds_in_bytes()) return add_in_bytes();
        aux::Channels color;
        for (size_t i = 0; i < 4; ++i)
            if (format_.channels[i]) color[i] = blend_channel(i).as<UInt>();
        return aux::pack_color(format_, color);
    }

private:
    Builder& builder() const { return *output_.constant.builder; }
    const BlendEquation& equation(size_t channel) const { return channel < 3 ? blend_.rgb : blend_.alpha; }

    // A fixed-point format clamps what goes into the equation.
    Float in_range(UInt bits) const {
        const auto value = bits.as<Float>();
        if (format_.kind() == ChannelKind::unorm) return saturate(value);
        return format_.kind() == ChannelKind::snorm ? clamp(value, -1.0F, 1.0F) : value;
    }
    Float source(size_t channel) const { return in_range(output_.color[channel]); }
    Float destination(size_t channel) const { return destination_[channel].as<Float>(); }
    Float constant(size_t channel) const {
        return in_range(read<UInt>(output_.constant, static_cast<int32_t>(4 * channel)));
    }

    Float plain_factor(BlendFactor factor, size_t channel) const {
        switch (factor) {
        case BlendFactor::src_color: return source(channel);
        case BlendFactor::src_alpha: return source(3);
        case BlendFactor::dst_color: return destination(channel);
        case BlendFactor::dst_alpha: return destination(3);
        case BlendFactor::constant_color: return constant(channel);
        case BlendFactor::constant_alpha: return constant(3);
        case BlendFactor::src1_color: return in_range(output_.second_color[channel]);
        case BlendFactor::src1_alpha: return in_range(output_.second_color[3]);
        case BlendFactor::src_alpha_saturate:
            return channel < 3 ? min(source(3), 1.0F - destination(3)) : Float(builder(), 1.0F);
        default: return {builder(), 0.0F};
        }
    }

    Float factor(BlendFactor which, size_t channel) const {
        const Float plain = plain_factor(without_complement(which), channel);
        if (!is_complement(which)) return plain;
        return format_.kind() == ChannelKind::snorm ? min(1.0F - plain, 1.0F) : 1.0F - plain;
    }

    // A factor of zero drops even an infinity.
    Float weigh(Float value, BlendFactor which, size_t channel) const {
        if (which == BlendFactor::zero) return {builder(), 0.0F};
        return which == BlendFactor::one ? value : value * factor(which, channel);
    }

    Float blend_channel(size_t i) const {
        const auto [op, source_factor, destination_factor] = equation(i);
        if (is_min_or_max(op)) return source(i).apply(op == BlendOp::min ? Op::fmin : Op::fmax, destination(i));
        const Float incoming = weigh(source(i), source_factor, i);
        if (destination_factor == BlendFactor::zero)
            return op == BlendOp::reverse_subtract ? 0.0F - incoming : incoming;
        const Float kept = weigh(destination(i), destination_factor, i);
        return op == BlendOp::add ? incoming + kept : op == BlendOp::subtract ? incoming - kept : kept - incoming;
    }

    // The usual equations on UNORM8 need never turn the destination into floats.
    bool adds_in_bytes() const {
        const auto simple = [](const BlendEquation& equation) {
            return equation.op == BlendOp::add && !uses_destination(equation.source) &&
                   !uses_destination(equation.destination);
        };
        return stored_[0].builder && simple(blend_.rgb) && simple(blend_.alpha) && !format_.srgb &&
               format_.kind() == ChannelKind::unorm &&
               std::ranges::all_of(format_.channels, [](Channel channel) { return !channel || channel.bits == 8; });
    }

    aux::Words add_in_bytes() const {
        aux::Channels incoming;
        std::array<UInt, 4> keep;  // by byte, in the low 16 bits: the destination's factor, where 32767 is one
        for (size_t i = 0; i < 4; ++i) {
            if (!format_.channels[i]) continue;
            incoming[i] = weigh(source(i), equation(i).source, i).as<UInt>();
            keep[format_.channels[i].offset / 8] =
                fma(factor(equation(i).destination, i), 32767.0F, 0x1p23F).as<UInt>();
        }
        const auto scale = [](UInt bytes, UInt low, UInt high) {
            if (!low.builder && !high.builder) return UInt(*bytes.builder, 0U);
            const bool same = !low.builder || !high.builder || low.value == high.value;
            const UInt factors =
                same ? (low.builder ? low : high).apply(Op::permute_4x8, 0x01000100U) : (low & 0xffffU) | high << 16U;
            return bytes.apply(Op::mul_q15_2x16, factors);
        };
        const UInt even = scale(stored_[0] & 0x00ff00ffU, keep[0], keep[2]);
        const UInt odd = scale(stored_[0].apply(Op::ushr_2x16, 0x00080008U), keep[1], keep[3]);
        return {aux::pack_color(format_, incoming)[0].apply(Op::add_sat_4x8, even | odd << 8U)};
    }

    const ColorOutput& output_;
    const pipe::TargetBlend& blend_;
    const FormatInfo& format_;
    aux::Words stored_;
    aux::Channels destination_;
};

UInt apply_logic(LogicOp op, UInt source, UInt destination) {
    UInt result(*source.builder, 0U);
    for (const unsigned row : SetBits(static_cast<unsigned>(op)))
        result = result | ((row & 2 ? ~source : source) & (row & 1 ? ~destination : destination));
    return result;
}

// The bits of one word that belong to these channels.
uint32_t word_mask(const FormatInfo& format, uint8_t channels, uint32_t word) {
    uint32_t mask = 0;
    for (const unsigned i : SetBits(channels)) {
        const Channel channel = format.channels[i];
        if (channel.offset / 32 == word) mask |= low_bits(channel.bits) << channel.offset % 32;
    }
    return mask;
}

}  // namespace

pipe::TargetBlend simplify_blend(Format format, const pipe::TargetBlend& blend) {
    const FormatInfo& info = format_info(format);
    pipe::TargetBlend simple{.write_mask = static_cast<uint8_t>(blend.write_mask & channel_mask(info))};
    if (simple.write_mask == 0) return simple;
    if (blend.logic_op != LogicOp::copy) {
        if (info.kind() != ChannelKind::floating && !info.srgb) simple.logic_op = blend.logic_op;
    } else if (blend.enabled && !info.is_integer()) {
        const auto plain = [](const BlendEquation& equation) {
            return is_min_or_max(equation.op) ? BlendEquation{equation.op, BlendFactor::one, BlendFactor::one}
                                              : equation;
        };
        if (simple.write_mask & 0b0111) simple.rgb = plain(blend.rgb);
        if (simple.write_mask & 0b1000) simple.alpha = plain(blend.alpha);
        simple.enabled = simple.rgb != BlendEquation{} || simple.alpha != BlendEquation{};
    }
    return simple;
}

bool reads_destination(Format format, const pipe::TargetBlend& blend) {
    const pipe::TargetBlend simple = simplify_blend(format, blend);
    return simple.write_mask != channel_mask(format_info(format)) || simple.logic_op != LogicOp::copy ||
           uses_destination(simple.rgb) || uses_destination(simple.alpha);
}

aux::Words output_color(const ColorOutput& output, const std::function<aux::Words()>& load_destination) {
    const FormatInfo& format = format_info(output.format);
    const pipe::TargetBlend blend = simplify_blend(output.format, output.blend);
    const aux::Words old = reads_destination(output.format, blend) ? load_destination() : aux::Words{};
    aux::Words words = blend.enabled ? Blender(output, blend, old).blend() : aux::pack_color(format, output.color);
    for (uint32_t i = 0; i < aux::word_count(format); ++i) {
        if (blend.logic_op != LogicOp::copy) words[i] = apply_logic(blend.logic_op, words[i], old[i]);
        if (blend.logic_op != LogicOp::copy || blend.write_mask != channel_mask(format)) {
            const uint32_t written = word_mask(format, blend.write_mask, i);
            words[i] = (words[i] & written) | (old[i] & ~written);
        }
    }
    // Compositors copy a window's padding to where it counts as alpha, such as a screenshot.
    if (const uint32_t padding = ~word_mask(format, channel_mask(format), 0); format.bytes == 4 && padding)
        words[0] = words[0] | padding;
    return words;
}

}  // namespace tepui::cpu
