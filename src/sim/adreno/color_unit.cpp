#include <bit>

#include "hw/adreno/packet.h"
#include "sim/adreno/back_end.h"
#include "sim/adreno/shader/numbers.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

BlendFactor factor_of(hw::adreno::BlendFactor factor) {
    using Hardware = hw::adreno::BlendFactor;
    const auto from = [&](Hardware first, BlendFactor base) {
        return static_cast<BlendFactor>(static_cast<int>(base) + static_cast<int>(factor) - static_cast<int>(first));
    };
    if (factor <= Hardware::one) return from(Hardware::zero, BlendFactor::zero);
    if (factor == Hardware::src_alpha_saturate) return BlendFactor::src_alpha_saturate;
    if (factor >= Hardware::src_color && factor < Hardware::src_alpha_saturate)
        return from(Hardware::src_color, BlendFactor::src_color);
    if (factor >= Hardware::src1_color && factor <= Hardware::one_minus_src1_alpha)
        return from(Hardware::src1_color, BlendFactor::src1_color);
    fault("blend factor {} is unknown", static_cast<unsigned>(factor));
}

Blend make_blend(const StateRegisters& registers, uint32_t index, const ElementFormat& format) {
    const auto control = registers.get<RbMrtControl>(index);
    const auto terms = registers.get<RbMrtBlendControl>(index);
    Blend blend;
    if (control.color_blend_en)
        blend.rgb = {static_cast<BlendOp>(terms.rgb_blend_opcode), factor_of(terms.rgb_src_factor),
                     factor_of(terms.rgb_dest_factor)};
    if (control.alpha_blend_en)
        blend.alpha = {static_cast<BlendOp>(terms.alpha_blend_opcode), factor_of(terms.alpha_src_factor),
                       factor_of(terms.alpha_dest_factor)};
    for (uint32_t c = 0; c < 4; ++c) blend.constant[c] = as_float(registers.read(RbBlendConstantRedFp32::reg + c));
    if (format.number() != Number::floating) {
        blend.low = format.number() == Number::snorm ? -1 : 0;
        blend.high = 1;
    }
    return blend;
}

}  // namespace

bool renders_to_gmem(const StateRegisters& registers) {
    return registers.get<RbCntl>().buffers_location == BuffersLocation::gmem;
}

Plane open_target(Machine& machine, Unit unit, Plane::Access access, const SurfaceShape& shape,
                  const ElementFormat& format, uint32_t gmem_offset) {
    const StateRegisters& registers = machine.registers;
    const Rectangle window = Rectangle::of<GrasScWindowScissorTl, GrasScWindowScissorBr>(registers);
    registers.get<RbCcuCntl>();
    if (!renders_to_gmem(registers)) return {machine, unit, access, shape, format, window, machine.addressing()};

    const auto [x, y] = registers.get<RbWindowOffset>();
    const Rectangle bin{x, y, x + registers.get<RbCntl>().binw, y + registers.get<RbCntl>().binh};
    if ((window & bin) != window) fault("the window scissor reaches beyond the bin");
    return {machine, registers.get_at<RbMrtBaseGmem>(gmem_offset).value, format, shape.samples, bin};
}

ColorUnit::ColorUnit(Machine& machine, uint32_t samples)
    : machine_(machine),
      registers_(machine.registers),
      samples_(samples),
      control_(registers_.get<RbBlendCntl>()),
      alpha_test_(registers_.get<RbAlphaTestCntl>()) {
    const auto flags = registers_.get<RbRenderCntl>();
    if (flags.flag_depth || flags.flag_mrts) fault("UBWC compression is not simulated");
    const uint32_t count = std::min(registers_.get<RbPsMrtCntl>().mrt, RbMrtControl::reg_count);
    const uint32_t components =
        registers_.get<RbPsOutputMask>().components & registers_.get<SpPsOutputMask>().components;
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t mask = components >> 4 * i & 0xf;
        outputs_ |= uint32_t{mask != 0} << i;
        if (mask && !(control_.dual_color_in_enable && i > 0)) add_target(i, mask);
    }
    for (Lanes& component : colors_[1]) component.fill(0);
    colors_[0][3].fill(as_bits(1));
}

void ColorUnit::add_target(uint32_t index, uint32_t mask) {
    // Unless blending is independent, the first target's state serves all.
    const uint32_t state = control_.independent_blend ? index : 0;
    const auto control = registers_.get<RbMrtControl>(state);
    if (!(mask &= control.component_enable)) return;
    const auto info = registers_.get<RbMrtBufInfo>(index);
    const TileMode tile_mode = renders_to_gmem(registers_) ? TileMode::gmem : info.color_tile_mode;
    const ElementFormat format =
        target_format(info.color_format, tile_mode, info.color_swap, registers_.get<RbSrgbCntl>().targets >> index & 1);
    const SurfaceShape shape{.address = registers_.get<RbMrtBase>(index).address,
                             .tile_mode = tile_mode,
                             .pitch = registers_.get<RbMrtPitch>(index).value,
                             .samples = samples_,
                             .layer_size = registers_.get<RbMrtArrayPitch>(index).value};
    Target& target =
        targets_.emplace_back(Target{index, mask,
                                     open_target(machine_, Unit::color, Plane::Access::write, shape, format,
                                                 RbMrtBaseGmem::reg + index * RbMrtBaseGmem::reg_stride)});
    if (control.rop_enable && format.number() != Number::floating && !format.is_srgb()) {
        target.logic_op = static_cast<uint32_t>(control.rop_code);
    } else if ((control.color_blend_en || control.alpha_blend_en) && !format.is_integer()) {
        if (!(control_.blend_reads_dest >> state & 1))
            fault("target {} blends, and RB_BLEND_CNTL does not read it", index);
        target.blend = make_blend(registers_, state, format);
    }
}

void ColorUnit::read(const Wave& wave) {
    for (const unsigned index : SetBits(outputs_)) {
        const auto [reg, half] = registers_.get<SpPsOutputReg>(index);
        const auto kind = half ? registers_.get<SpPsMrtReg>(control_.dual_color_in_enable ? 0 : index) : SpPsMrtReg{};
        for (unsigned c = 0; c < 4; ++c) {
            Lanes& values = colors_[index][c];
            wave.get(reg + c, half, values);
            if (!half || kind.color_uint) continue;
            for (uint32_t& value : values) value = kind.color_sint ? sign_extend(value, 16) : widen_half(value);
        }
    }
}

void ColorUnit::cover_by_alpha(Lanes& masks) const {
    if (!alpha_test_.alpha_test && !control_.alpha_to_coverage) return;
    for (unsigned lane = 0; lane < wave_lanes; ++lane) {
        const uint32_t alpha = colors_[0][3][lane];
        if (control_.alpha_to_coverage) masks[lane] &= alpha_to_coverage(as_float(alpha), samples_);
        if (alpha_test_.alpha_test && !passes(static_cast<Compare>(alpha_test_.alpha_test_func),
                                              encode_channel(Number::unorm, 8, alpha), alpha_test_.alpha_ref))
            masks[lane] = 0;
    }
}

void ColorUnit::merge(const Target& target, unsigned lane, std::byte* sample) const {
    const ElementFormat& format = target.plane.format();
    const auto output = [&](uint32_t index) {
        const Colors& colors = colors_[index];
        const bool opaque = control_.alpha_to_one && !format.is_integer();
        return Texel{colors[0][lane], colors[1][lane], colors[2][lane], opaque ? as_bits(1) : colors[3][lane]};
    };
    if (target.logic_op) {
        std::array<std::byte, 16> source{};
        const std::array<std::byte, 16> changed = format.bits_of(target.mask);
        format.store(output(target.index), source.data());
        for (uint32_t i = 0; i < format.bytes(); ++i) {
            const auto result = static_cast<std::byte>(
                logic_op(*target.logic_op, static_cast<uint32_t>(source[i]), static_cast<uint32_t>(sample[i])));
            sample[i] ^= (sample[i] ^ result) & changed[i];
        }
    } else if (target.blend) {
        const auto real = [](const Texel& texel) { return std::bit_cast<Color>(texel); };
        const Color blended = (*target.blend)(real(output(target.index)), real(output(1)), real(format.load(sample)));
        format.store(std::bit_cast<Texel>(blended), sample, target.mask);
    } else {
        format.store(output(target.index), sample, target.mask);
    }
}

void ColorUnit::write(std::span<const WaveQuad> quads) {
    for (Target& target : targets_) {
        const size_t bytes = target.plane.format().bytes();
        for (unsigned i = 0; i < quads.size(); ++i) {
            const WaveQuad& quad = quads[i];
            std::byte* const first = target.plane.pixel(quad.x, quad.y, quad.piece->layer);
            for (unsigned pixel = 0; pixel < 4; ++pixel)
                for (const unsigned sample : SetBits(quad.coverage[pixel]))
                    merge(target, 4 * i + pixel, first + target.plane.within_quad(pixel) + sample * bytes);
        }
    }
}

}  // namespace tepui::sim::adreno
