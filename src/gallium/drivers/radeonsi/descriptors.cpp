#include "gallium/drivers/radeonsi/descriptors.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "gallium/auxiliary/descriptor_values.h"
#include "gallium/auxiliary/vertex_format.h"
#include "gallium/drivers/radeonsi/surface.h"
#include "util/arithmetic.h"

namespace tepui::radeonsi {
namespace {

using namespace amd;
using ir::Dimension;
using Selects = std::array<Select, 4>;

Format viewed_format(const pipe::TextureView& view) {
    return view.read_stencil && format_info(view.format).stencil ? Format::s8_uint : view.format;
}

Selects swizzled(const Selects& selects, const std::array<Swizzle, 4>& swizzle) {
    const Select sources[] = {selects[0], selects[1], selects[2], selects[3], Select::zero, Select::one};
    Selects result{};
    for (size_t c = 0; c < 4; ++c) result[c] = sources[static_cast<size_t>(swizzle[c])];
    return result;
}

Descriptor4 typed_descriptor(uint64_t address, uint32_t stride, uint32_t records, const TexelFormat& format) {
    return BufferDescriptor{.base_address = address,
                            .stride = stride,
                            .num_records = records,
                            .dst_sel_x = format.selects[0],
                            .dst_sel_y = format.selects[1],
                            .dst_sel_z = format.selects[2],
                            .dst_sel_w = format.selects[3],
                            .num_format = format.number,
                            .data_format = format.data}
        .pack();
}

ImageType image_type(const pipe::TextureDesc& desc, aux::TextureShape shape) {
    if (desc.dimension == Dimension::d3) return ImageType::image_3d;
    const bool layered = shape.array || desc.depth > 1;
    if (desc.samples > 1) return layered ? ImageType::msaa_array_2d : ImageType::msaa_2d;
    if (shape.dimension == Dimension::cube) return ImageType::cube;
    return layered ? ImageType::array_2d : ImageType::image_2d;
}

// `first_layer` is a slice if the texture is a volume.
Descriptor8 describe_image(drm::Context& context, const pipe::TextureView& view, aux::TextureShape shape,
                           uint32_t first_layer, drm::Use use) {
    if (!view.texture) return ImageDescriptor{.type = ImageType::image_1d}.pack();
    const Texture& texture = own(*view.texture);
    const pipe::TextureDesc& desc = texture.desc();
    const Format format = viewed_format(view);
    const TexelFormat& texel = texel_format(format);
    const Plane& plane = format == Format::s8_uint ? texture.surface.stencil : texture.surface.main;
    const Selects selects = swizzled(texel.selects, view.swizzle);
    const uint32_t samples_log2 = std::countr_zero(desc.samples);
    return ImageDescriptor{.base_address = context.batch().use(texture.memory, use) + plane.offset,
                           .data_format = texel.data,
                           .num_format = texel.number,
                           .width = desc.width - 1,
                           .height = desc.height - 1,
                           .perf_mod = 4,
                           .dst_sel_x = selects[0],
                           .dst_sel_y = selects[1],
                           .dst_sel_z = selects[2],
                           .dst_sel_w = selects[3],
                           .base_level = view.first_level,
                           .last_level = samples_log2 ? samples_log2 : view.first_level + view.levels - 1U,
                           .sw_mode = plane.mode,
                           .type = image_type(desc, shape),
                           .depth = (desc.dimension == Dimension::d3 ? desc.depth : first_layer + view.layers) - 1,
                           .pitch = plane.epitch,
                           .base_array = first_layer,
                           .max_mip = samples_log2 ? samples_log2 : desc.levels - 1U}
        .pack();
}

TextureClamp to_hw(pipe::Wrap mode) {
    using enum TextureClamp;
    constexpr TextureClamp clamps[] = {
        wrap, mirror, clamp_last_texel, clamp_border, clamp_half_border, mirror_once_last_texel};
    return clamps[static_cast<size_t>(mode)];
}

// The hardware puts the border in a texel's place as it is: before the selects, and without clamping.
pipe::Color border_texel(const pipe::Color& color, Format format) {
    const FormatInfo& info = format_info(format);
    if (!info.is_color()) return {aux::clamp_to_channel(info.depth ? info.depth : info.stencil, color[0])};
    pipe::Color texel{};
    for (size_t c = 0; c < 4; ++c) {
        const auto element = static_cast<size_t>(texel_format(format).selects[c]) - static_cast<size_t>(Select::x);
        if (info.channels[c]) texel[element] = aux::clamp_to_channel(info.channels[c], color[c]);
    }
    return texel;
}

}  // namespace

Descriptor4 buffer_descriptor(drm::Context& context, const pipe::BufferRange& range, drm::Use use) {
    const uint32_t size = aux::clamped_size(range);
    return raw_descriptor(size ? context.use(*range.buffer, use) + range.offset : 0, size);
}

Descriptor4 texel_buffer_descriptor(drm::Context& context, const pipe::TextureView& view, drm::Use use) {
    const uint32_t size = aux::clamped_size(view.texels), stride = format_info(view.format).bytes;
    if (size == 0 || stride == 0) return {};
    TexelFormat format = texel_format(view.format);
    format.selects = swizzled(format.selects, view.swizzle);
    return typed_descriptor(context.use(*view.texels.buffer, use) + view.texels.offset, stride, size / stride, format);
}

VertexFetch vertex_fetch(pipe::VertexFormat format) {
    constexpr TexelFormat words{DataFormat::d32, NumberFormat::uint, {Select::x, Select::y, Select::z, Select::w}};
    return {aux::needs_unpacking(format) ? words : vertex_format(format), aux::element_size(format)};
}

Descriptor4 vertex_descriptor(drm::Context& context, const pipe::VertexAttribute& attribute, const VertexFetch& fetch) {
    const TexelFormat& format = fetch.format;
    const int64_t last_start = attribute.buffer ? std::ssize(*attribute.buffer) - fetch.element_size : 0;
    if (!attribute.buffer || attribute.offset > last_start) return typed_descriptor(0, 0, 0, format);

    const uint64_t room = static_cast<uint64_t>(last_start) - attribute.offset;
    const uint64_t records = attribute.stride == 0 ? UINT32_MAX : room / attribute.stride + 1;
    return typed_descriptor(context.use(*attribute.buffer) + attribute.offset, attribute.stride,
                            std::min<uint64_t>(records, UINT32_MAX), format);
}

Descriptor8 texture_descriptor(drm::Context& context, const pipe::TextureView& view, aux::TextureShape shape) {
    return describe_image(context, view, shape, shape.dimension == Dimension::d3 ? 0 : view.first_layer,
                          drm::Use::read);
}

Descriptor8 image_descriptor(drm::Context& context, const pipe::TextureView& view, aux::TextureShape shape,
                             drm::Use use) {
    if (shape.dimension == Dimension::cube) shape = {.array = true};
    return describe_image(context, view, shape, view.first_layer, use);
}

uint64_t BorderColors::start(drm::Batch& batch) {
    if (!memory_ || is_full()) {
        memory_ = allocator_.allocate(capacity * sizeof(pipe::Color), drm::Heap::commands);
        colors_.clear();
    }
    return batch.use(memory_);
}

uint32_t BorderColors::index_of(const pipe::Color& color) {
    const size_t index = std::ranges::find(colors_, color) - colors_.begin();
    if (index == colors_.size()) {
        colors_.push_back(color);
        std::memcpy(memory_->data + index * sizeof color, &color, sizeof color);
    }
    return index;
}

Descriptor4 sampler_descriptor(const pipe::Sampler& sampler, const pipe::TextureView& view, aux::TextureShape shape,
                               BorderColors& borders) {
    const uint32_t anisotropy = std::bit_width(std::clamp<uint32_t>(sampler.max_anisotropy, 1, 16)) - 1;
    const auto filter = [&](pipe::Filter which) {
        if (which == pipe::Filter::nearest) return anisotropy ? XyFilter::aniso_point : XyFilter::point;
        return anisotropy ? XyFilter::aniso_bilinear : XyFilter::bilinear;
    };
    const bool nearest = sampler.min_filter == pipe::Filter::nearest && sampler.mag_filter == pipe::Filter::nearest;
    const bool has_border = std::ranges::any_of(
        sampler.wrap, [](pipe::Wrap wrap) { return wrap == pipe::Wrap::clamp_to_border || wrap == pipe::Wrap::clamp; });
    const pipe::Color border = has_border ? border_texel(sampler.border, viewed_format(view)) : pipe::Color{};
    const bool in_table = border != pipe::Color{};
    return SamplerDescriptor{
        .clamp_x = to_hw(sampler.wrap[0]),
        // A 1D texture is one row of a 2D one, which has no border above and below.
        .clamp_y = shape.dimension == Dimension::d1 ? TextureClamp::clamp_last_texel : to_hw(sampler.wrap[1]),
        .clamp_z = to_hw(sampler.wrap[2]),
        .max_aniso_ratio = anisotropy,
        .depth_compare_func = shape.shadow ? static_cast<Compare>(sampler.compare) : Compare::never,
        .force_unnormalized = !sampler.normalized,
        .aniso_threshold = anisotropy / 2,
        .aniso_bias = anisotropy,
        .trunc_coord = nearest && !shape.shadow && !shape.gathered,
        .disable_cube_wrap = !sampler.seamless_cube,
        .compat_mode = true,
        .min_lod = static_cast<uint32_t>(aux::fixed_lod(sampler.min_lod, 0, 15)),
        .max_lod = static_cast<uint32_t>(aux::fixed_lod(sampler.max_lod, 0, 15)),
        .perf_mip = anisotropy ? anisotropy + 6 : 0,
        .lod_bias = aux::fixed_lod(sampler.lod_bias, -16, 16),
        .xy_mag_filter = filter(sampler.mag_filter),
        .xy_min_filter = filter(sampler.min_filter),
        .mip_filter = static_cast<MipFilter>(sampler.mip_filter),
        .filter_prec_fix = true,
        .aniso_override = true,
        .border_color_ptr = in_table ? borders.index_of(border) : 0,
        .border_color_type = in_table ? BorderColor::table : BorderColor::transparent_black}
        .pack();
}

}  // namespace tepui::radeonsi
