#include "gallium/drivers/freedreno/descriptors.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "format/small_float.h"
#include "gallium/auxiliary/descriptor_values.h"
#include "gallium/drivers/freedreno/clamp.h"
#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

using ir::Dimension;

constexpr uint32_t buffer_alignment = 64;
constexpr uint64_t max_elements = 1U << 27;
constexpr float greatest_lod = 4095.0F / 256;

// Padding reads as data, and depth and stencil come with each other, so the swizzle supplies what a format lacks.
template <class Descriptor>
void set_swizzle(Descriptor& descriptor, const FormatInfo& format, const std::array<tepui::Swizzle, 4>& swizzle) {
    const auto pick = [&](tepui::Swizzle wanted) {
        const auto channel = static_cast<size_t>(wanted);
        if (wanted > tepui::Swizzle::w || format.channels[channel] ||
            (channel == 0 && (format.depth || format.stencil)))
            return static_cast<a6xx::Swizzle>(wanted);
        return wanted == tepui::Swizzle::w ? a6xx::Swizzle::one : a6xx::Swizzle::zero;
    };
    descriptor.swizzle_x = pick(swizzle[0]);
    descriptor.swizzle_y = pick(swizzle[1]);
    descriptor.swizzle_z = pick(swizzle[2]);
    descriptor.swizzle_w = pick(swizzle[3]);
}

bool reads_stencil(const pipe::TextureView& view) { return view.read_stencil && format_info(view.format).stencil; }

HardwareFormat format_of(const pipe::TextureView& view) {
    if (!reads_stencil(view)) return hardware_format(view.format);
    if (has_separate_stencil(view.format)) return {DataFormat::uint_8};
    return {.texture = DataFormat::uint_8_8_8_8, .swap = Swap::xyzw};  // the last byte comes first
}

Wrap wrap_of(const pipe::Sampler& sampler, size_t axis, Dimension dimension) {
    // A 1D texture is sampled in the middle of its one row.
    if (dimension == Dimension::d1 && axis > 0) return Wrap::clamp_to_edge;
    switch (sampler.wrap[axis]) {
    case pipe::Wrap::repeat: return Wrap::repeat;
    case pipe::Wrap::mirrored_repeat: return Wrap::mirror_repeat;
    case pipe::Wrap::clamp_to_edge: break;
    case pipe::Wrap::clamp_to_border: return Wrap::clamp_to_border;
    case pipe::Wrap::clamp: return blends_border(sampler) ? Wrap::clamp_to_border : Wrap::clamp_to_edge;
    case pipe::Wrap::mirror_clamp_to_edge: return Wrap::mirror_clamp;
    }
    return Wrap::clamp_to_edge;
}

uint64_t to_norm(float value, float lowest, uint32_t one, uint32_t bits) {
    return std::llround(std::min(std::max(lowest, value), 1.0F) * static_cast<double>(one)) & low_bits(bits);
}

}  // namespace

ViewWords describe_texture(const pipe::TextureView& view, const aux::TextureShape& shape, bool storage) {
    const Texture& texture = own(*view.texture);
    const bool stencil = reads_stencil(view);
    const bool volume = shape.dimension == Dimension::d3, cube = shape.dimension == Dimension::cube && !storage;
    const SurfaceLayout& layout = texture.layout_of(stencil);
    const Image image = texture.image(view.first_level, volume ? 0 : view.first_layer, stencil);
    const HardwareFormat format = format_of(view);
    const FormatInfo& info = format_info(view.format);
    TextureDescriptor descriptor{
        .tile_mode = image.tile_mode,
        .srgb = info.srgb,
        .last_level = storage ? 0U : view.levels - 1U,
        .samples = sample_code(texture.desc().samples),
        .format = format.texture,
        .swap = format.swap,
        .width = image.width,
        .height = image.height,
        .pitch_align = static_cast<uint32_t>(std::countr_zero(layout.pitch_alignment / 64)),
        .pitch = image.pitch,
        .type = volume ? TextureType::three_d
                : cube ? TextureType::cube
                       : TextureType::two_d,
        .array_pitch = image.layer_size,
        .min_layer_size = layout.min_slice_size,
        .tile_all = layout.tiles_all,
        .address = image.address,
        .depth = volume ? minify(texture.desc().depth, view.first_level)
                 : cube ? view.layers / 6
                        : view.layers,
    };
    set_swizzle(descriptor, info, view.swizzle);
    return descriptor.pack();
}

ViewWords describe_buffer(Extent extent, Format format, const std::array<tepui::Swizzle, 4>& swizzle) {
    const FormatInfo& info = format_info(format);
    if (extent.size == 0 || info.bytes == 0) return {};
    const HardwareFormat& hardware = hardware_format(format);
    BufferDescriptor descriptor{
        .format = hardware.texture,
        .swap = hardware.swap,
        .elements = static_cast<uint32_t>(std::min(extent.size / info.bytes, max_elements)),
        .texels_per_element = 1,
        .first_texel = static_cast<uint32_t>(extent.address % buffer_alignment / info.bytes),
        .type = TextureType::buffer,
        .address = extent.address - extent.address % buffer_alignment,
    };
    set_swizzle(descriptor, info, swizzle);
    return descriptor.pack();
}

SamplerDescriptor describe_sampler(const pipe::Sampler& sampler, const aux::TextureShape& shape) {
    const uint32_t anisotropy = std::bit_width(std::min(sampler.max_anisotropy / 2U, 8U));
    const auto filter = [&](pipe::Filter wanted) {
        return wanted == pipe::Filter::nearest ? Filter::nearest : anisotropy ? Filter::anisotropic : Filter::linear;
    };
    return {
        .mip_linear_near = sampler.mip_filter == pipe::MipFilter::linear,
        .mag = filter(sampler.mag_filter),
        .min = filter(sampler.min_filter),
        .wrap_s = wrap_of(sampler, 0, shape.dimension),
        .wrap_t = wrap_of(sampler, 1, shape.dimension),
        .wrap_r = wrap_of(sampler, 2, shape.dimension),
        .log2_anisotropy = anisotropy,
        .lod_bias = aux::fixed_lod(sampler.lod_bias, -16, greatest_lod),
        .compare = static_cast<Compare>(shape.shadow ? sampler.compare : pipe::Compare::never),
        .not_seamless = !sampler.seamless_cube,
        .unnormalized = !sampler.normalized,
        .mip_linear_far = sampler.mip_filter == pipe::MipFilter::none,  // alone, it turns mipmapping off
        .max_lod = static_cast<uint32_t>(aux::fixed_lod(sampler.max_lod, 0, greatest_lod)),
        .min_lod = static_cast<uint32_t>(aux::fixed_lod(sampler.min_lod, 0, greatest_lod)),
    };
}

bool reads_border(const SamplerDescriptor& sampler) {
    return sampler.wrap_s == Wrap::clamp_to_border || sampler.wrap_t == Wrap::clamp_to_border ||
           sampler.wrap_r == Wrap::clamp_to_border;
}

BorderColor describe_border(const pipe::Color& color, const pipe::TextureView& view) {
    const FormatInfo& format = format_info(reads_stencil(view) ? Format::r8_uint : view.format);
    BorderColor border;
    for (uint32_t c = 0; c < 4; ++c) {
        const uint32_t word =
            format.is_integer() && format.channels[c] ? aux::clamp_to_channel(format.channels[c], color[c]) : color[c];
        (c < 2 ? border.bits32_rg : border.bits32_ba) |= uint64_t{word} << c % 2 * 32;
        const auto value = std::bit_cast<float>(word);
        border.half |= uint64_t{format.is_integer() ? word & 0xffff : float_to_half(value)} << 16 * c;
        if (format.is_integer()) continue;

        const auto unorm = [&](uint32_t bits) { return to_norm(value, 0, low_bits(bits), bits); };
        const auto snorm = [&](uint32_t bits) { return to_norm(value, -1, low_bits(bits - 1), bits); };
        border.srgb_half |= uint64_t{float_to_half(std::min(std::max(0.0F, value), 1.0F))} << 16 * c;
        border.unorm16 |= unorm(16) << 16 * c;
        border.snorm16 |= snorm(16) << 16 * c;
        border.unorm8 |= unorm(8) << 8 * c;
        border.snorm8 |= snorm(8) << 8 * c;
        border.rgba4 |= unorm(4) << 4 * c;
        border.rgb10a2 |= unorm(c < 3 ? 10 : 2) << 10 * c;
        if (c < 3) border.rgb565 |= unorm(c == 1 ? 6 : 5) << (5 * c + c / 2);
        if (c == 0) border.z24 = unorm(24);
    }
    return border;
}

}  // namespace tepui::freedreno
