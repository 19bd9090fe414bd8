#include "sim/amd/color_block.h"

#include <algorithm>
#include <bit>

#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

ElementFormat format_of(const CbColorInfo& info) {
    if (info.compression || info.dcc_enable) fault("FMASK and DCC are compression, which is not simulated");
    if (info.endian) fault("swapping bytes is not simulated");
    if (info.format > DataFormat::x24_8_32 || info.format == DataFormat::d32_32_32)
        fault("the colour block cannot write format {}", static_cast<unsigned>(info.format));
    return {info.format,
            info.number_type == ColorNumber::srgb ? NumberFormat::srgb : static_cast<NumberFormat>(info.number_type)};
}

RenderSurface::View view_of(const CbColorView& view) { return {view.mip_level, view.slice_start, view.slice_max}; }

// By the number of components, and the swap.
constexpr std::array<uint8_t, 4> swapped_channels[4][4] = {
    {{0}, {1}, {2}, {3}},
    {{0, 1}, {0, 3}, {1, 0}, {3, 0}},
    {{0, 1, 2}, {0, 1, 3}, {2, 1, 0}, {3, 1, 0}},
    {{0, 1, 2, 3}, {2, 1, 0, 3}, {3, 2, 1, 0}, {3, 0, 1, 2}},
};

sim::BlendFactor factor_of(hw::amd::BlendFactor factor) {
    using From = hw::amd::BlendFactor;
    using enum sim::BlendFactor;
    switch (factor) {
    case From::zero: return zero;
    case From::one: return one;
    case From::src_color: return src_color;
    case From::one_minus_src_color: return one_minus_src_color;
    case From::src_alpha: return src_alpha;
    case From::one_minus_src_alpha: return one_minus_src_alpha;
    case From::dst_alpha: return dst_alpha;
    case From::one_minus_dst_alpha: return one_minus_dst_alpha;
    case From::dst_color: return dst_color;
    case From::one_minus_dst_color: return one_minus_dst_color;
    case From::src_alpha_saturate: return src_alpha_saturate;
    case From::constant_color: return constant_color;
    case From::one_minus_constant_color: return one_minus_constant_color;
    case From::src1_color: return src1_color;
    case From::one_minus_src1_color: return one_minus_src1_color;
    case From::src1_alpha: return src1_alpha;
    case From::one_minus_src1_alpha: return one_minus_src1_alpha;
    case From::constant_alpha: return constant_alpha;
    case From::one_minus_constant_alpha: return one_minus_constant_alpha;
    }
    fault("blend factor {} is not simulated", static_cast<unsigned>(factor));
}

BlendEquation equation_of(BlendFunction function, hw::amd::BlendFactor source, hw::amd::BlendFactor destination) {
    constexpr BlendOp ops[] = {BlendOp::add, BlendOp::subtract, BlendOp::min, BlendOp::max, BlendOp::reverse_subtract};
    const auto number = static_cast<unsigned>(function);
    if (number >= std::size(ops)) fault("blend function {} is invalid", number);
    return {ops[number], factor_of(source), factor_of(destination)};
}

bool takes_second_source(const BlendEquation& equation) {
    const auto is_second = [](sim::BlendFactor factor) {
        return factor >= sim::BlendFactor::src1_color && factor <= sim::BlendFactor::one_minus_src1_alpha;
    };
    return is_second(equation.source) || is_second(equation.destination);
}

}  // namespace

ColorFormat::ColorFormat(const CbColorInfo& info)
    : element(format_of(info)),
      channels(swapped_channels[element.components() - 1][static_cast<unsigned>(info.comp_swap)]) {}

Components ColorFormat::load(const std::byte* data) const {
    const Components stored = element.load(data);
    Components color{0, 0, 0, as_bits(1)};
    for (unsigned i = 0; i < element.components(); ++i) color[channels[i]] = stored[i];
    return color;
}

SurfaceShape read_color_shape(const RegisterFile& registers, unsigned index, uint32_t element_bytes) {
    const auto attributes = registers.get<CbColorAttrib>(index);
    const auto size = registers.get<CbColorAttrib2>(index);
    if (attributes.num_samples != attributes.num_fragments) fault("fewer fragments than samples need FMASK");
    const bool is_3d = attributes.resource_type == ResourceType::texture_3d;
    return {.address = registers.address<CbColorBase, CbColorBaseExt>(index),
            .mode = attributes.color_sw_mode,
            .is_3d = is_3d,
            .element_bytes = element_bytes,
            .samples = 1U << attributes.num_fragments,
            .width = size.mip0_width + 1,
            .height = size.mip0_height + 1,
            .depth = attributes.mip0_depth + 1,
            .levels = size.max_mip + 1,
            .epitch = registers.get<CbMrtEpitch>(index).epitch};
}

ColorTarget::ColorTarget(Machine& machine, unsigned index, unsigned mask, uint32_t raster_samples)
    : index_(index),
      raster_samples_(raster_samples),
      info_(machine.registers.get<CbColorInfo>(index)),
      format_(info_),
      shape_(read_color_shape(machine.registers, index, format_.element.bytes())),
      surface_(machine, shape_, view_of(machine.registers.get<CbColorView>(index)), Unit::color,
               shape_.samples > 1 ? Unit::color_multisampled : Unit::color),
      is_opaque_(machine.registers.get<CbColorAttrib>(index).force_dst_alpha_1) {
    surface_.expect_samples(raster_samples);
    for (unsigned i = 0; i < format_.element.components(); ++i)
        component_mask_ |= (mask >> format_.channels[i] & 1) << i;
    read_blend(machine.registers);
    if (info_.fast_clear) expand_fast_clear(machine);
}

void ColorTarget::read_blend(const RegisterFile& registers) {
    const Rop3 rop = registers.get<CbColorControl>().rop3;
    if (rop != Rop3::copy && info_.number_type != ColorNumber::floating) logic_table_ = static_cast<unsigned>(rop) & 15;
    const auto control = registers.get<CbBlendControl>(index_);
    if (!control.enable || info_.blend_bypass) return;
    if (format_.element.is_integer()) fault("a target of integers needs blend_bypass");

    Blend& blend = blend_.emplace();
    blend.rgb = blend.alpha = equation_of(control.color_comb_fcn, control.color_srcblend, control.color_destblend);
    if (control.separate_alpha_blend)
        blend.alpha = equation_of(control.alpha_comb_fcn, control.alpha_srcblend, control.alpha_destblend);
    for (unsigned i = 0; i < 4; ++i) blend.constant[i] = registers.get<CbBlendConstant>(i).value;
    if (info_.blend_clamp) {
        blend.low = info_.number_type == ColorNumber::snorm ? -1 : 0;
        blend.high = 1;
    }
    has_second_source_ = takes_second_source(blend.rgb) || takes_second_source(blend.alpha);
}

// CMASK's layout is not simulated. Drivers clear all of it to 0 at once, so its first dword speaks for every tile.
void ColorTarget::expand_fast_clear(Machine& machine) {
    const RegisterFile& registers = machine.registers;
    const uint64_t cmask = registers.address<CbColorCmask, CbColorCmaskBaseExt>(index_);
    if (machine.read<uint32_t>(Unit::color, cmask) != 0) return;
    machine.memory->write(cmask, ~0U);
    const std::array words{registers.get<CbColorClearWord0>(index_).value,
                           registers.get<CbColorClearWord1>(index_).value};
    if (shape_.samples > 1 || shape_.levels > 1 || format_.element.bytes() > sizeof words)
        fault("a fast clear of this surface is not simulated");
    RenderSurface whole(machine, shape_, {0, 0, shape_.depth - 1}, Unit::color, Unit::color);
    for (uint32_t layer = 0; layer < shape_.depth; ++layer)
        for (uint32_t y = 0; y < shape_.height; ++y)
            for (uint32_t x = 0; x < shape_.width; ++x)
                std::memcpy(whole.element({x, y, layer}, 0, true), words.data(), format_.element.bytes());
}

void ColorTarget::store(const Components& color, std::byte* element) const {
    const std::array<uint8_t, 4>& order = format_.channels;
    const Components swapped{color[order[0]], color[order[1]], color[order[2]], color[order[3]]};
    if (!logic_table_) return format_.element.store(swapped, element, component_mask_);

    std::array<uint32_t, 4> source{}, destination{};
    format_.element.store(swapped, source.data());
    std::memcpy(destination.data(), element, format_.element.bytes());
    for (unsigned i = 0, low = 0; i < format_.element.components(); low += format_.element.bits(i++)) {
        const uint32_t bits = component_mask_ >> i & 1 ? low_bits(format_.element.bits(i)) << low % 32 : 0;
        uint32_t& word = destination[low / 32];
        word = (logic_op(*logic_table_, source[low / 32], word) & bits) | (word & ~bits);
    }
    std::memcpy(element, destination.data(), format_.element.bytes());
}

void ColorTarget::write(const Pixel& pixel, uint32_t coverage, const Components& source,
                        const Components& second_source) {
    for (const unsigned sample : SetBits(surface_.samples_of(coverage, raster_samples_))) {
        std::byte* element = surface_.element(pixel, sample, true);
        if (!blend_) {
            store(source, element);
            continue;
        }
        auto destination = std::bit_cast<Color>(format_.load(element));
        if (is_opaque_) destination[3] = 1;
        const Color blended = (*blend_)(std::bit_cast<Color>(source), std::bit_cast<Color>(second_source), destination);
        store(std::bit_cast<Components>(blended), element);
    }
}

Components ColorTarget::resolve(const Pixel& pixel) {
    if (format_.element.is_integer()) fault("the colour block cannot resolve integers");
    Color sum{};
    for (uint32_t sample = 0; sample < shape_.samples; ++sample) {
        const Components color = format_.load(surface_.element(pixel, sample, false));
        for (unsigned i = 0; i < 4; ++i) sum[i] += as_float(color[i]) / static_cast<float>(shape_.samples);
    }
    return std::bit_cast<Components>(sum);
}

}  // namespace tepui::sim::amd
