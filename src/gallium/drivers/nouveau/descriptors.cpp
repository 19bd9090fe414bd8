#include "gallium/drivers/nouveau/descriptors.h"

#include <cstring>

#include "gallium/auxiliary/descriptor_values.h"
#include "gallium/drivers/nouveau/formats.h"
#include "gallium/drivers/nouveau/surface.h"

namespace tepui::nouveau {
namespace {

using ir::Dimension;
using nv::TextureType;

// As Mesa 25.0 has them.
constexpr uint32_t promote_to_two_rows = 1, border_of_sampler = 7, high_lod_quality = 7, anisotropy_spread = 6;

nv::TextureHeader header_of(const pipe::TextureView& view) {
    const TextureFormat format = *texture_format(view.format, view.read_stencil);
    const auto [r, g, b, a] = format.sources;
    const auto source = [&](size_t c) {
        return std::array{r, g, b, a, nv::Source::zero, format.one}[static_cast<size_t>(view.swizzle[c])];
    };
    return {.components = format.components,
            .r_type = format.types[0],
            .g_type = format.types[1],
            .b_type = format.types[2],
            .a_type = format.types[3],
            .x = source(0),
            .y = source(1),
            .z = source(2),
            .w = source(3),
            .srgb = format_info(view.format).srgb,
            .sector_promotion = promote_to_two_rows,
            .border_size = border_of_sampler};
}

TextureType type_of(const Texture& texture, aux::TextureShape shape) {
    if (texture.is_volume()) return TextureType::d3;
    if (shape.dimension == Dimension::cube) return shape.array ? TextureType::cube_array : TextureType::cube;
    if (shape.dimension == Dimension::d1) return shape.array ? TextureType::d1_array : TextureType::d1;
    return shape.array ? TextureType::d2_array : TextureType::d2;
}

PoolEntry empty_header(uint64_t zeros) {
    nv::TextureHeader header = header_of(
        {.format = Format::r8_unorm, .swizzle = {Swizzle::zero, Swizzle::zero, Swizzle::zero, Swizzle::zero}});
    header.address = zeros;
    header.kind = nv::HeaderKind::block_linear;
    header.type = TextureType::d2_array;
    header.normalized = true;
    header.view_first_level = 1;
    return header.pack();
}

// The hardware does not swizzle it.
pipe::Color border_of(const pipe::Color& color, const pipe::TextureView& view) {
    const FormatInfo& info = format_info(view.format);
    const bool is_stencil = view.read_stencil && info.stencil;
    const std::array<Channel, 4> channels =
        info.is_color() ? info.channels : std::array<Channel, 4>{is_stencil ? info.stencil : info.depth};
    const uint32_t one = info.is_integer() || is_stencil ? 1 : std::bit_cast<uint32_t>(1.0F);
    std::array<uint32_t, 6> texel{0, 0, 0, one, 0, one};
    for (size_t c = 0; c < 4; ++c)
        if (channels[c]) texel[c] = aux::clamp_to_channel(channels[c], color[c]);
    pipe::Color border;
    for (size_t c = 0; c < 4; ++c) border[c] = texel[static_cast<size_t>(view.swizzle[c])];
    return border;
}

uint32_t srgb_byte(uint32_t bits) {
    const auto linear = std::bit_cast<float>(bits);
    return std::lrint(255 * (linear < 0.0031308F ? 12.92F * linear : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F));
}

}  // namespace

uint64_t DescriptorPool::start(drm::Allocator& allocator, drm::Batch& batch) {
    if (!memory_ || is_full()) {
        memory_ = allocator.allocate(capacity * sizeof(PoolEntry), drm::Heap::commands);
        indices_.clear();
    }
    return batch.use(memory_);
}

uint32_t DescriptorPool::index_of(const PoolEntry& descriptor) {
    const auto [entry, is_new] = indices_.try_emplace(descriptor, indices_.size());
    if (is_new) std::memcpy(memory_->data + entry->second * sizeof descriptor, &descriptor, sizeof descriptor);
    return entry->second;
}

PoolEntry texture_header(drm::Context& context, const pipe::TextureView& view, aux::TextureShape shape, drm::Use use,
                         uint64_t zeros) {
    if (shape.dimension == Dimension::buffer) {
        const uint32_t bytes = format_info(view.format).bytes,
                       count = bytes ? aux::clamped_size(view.texels) / bytes : 0;
        if (count == 0) return empty_header(zeros);
        nv::TextureHeader header = header_of(view);
        header.address = context.use(*view.texels.buffer, use) + view.texels.offset;
        header.type = TextureType::buffer;
        header.width_minus_one = header.buffer_width_upper = count - 1;
        return header.pack();
    }
    if (!view.texture) return empty_header(zeros);

    const Texture& texture = own(*view.texture);
    const pipe::TextureDesc& desc = texture.desc();
    const uint32_t layers = shape.dimension == Dimension::cube ? view.layers / 6 : view.layers;
    nv::TextureHeader header = header_of(view);
    header.address = context.batch().use(texture.memory, use) + texture.surface.levels[0].offset +
                     (texture.is_volume() ? 0 : view.first_layer * texture.surface.layer_stride);
    header.kind = nv::HeaderKind::block_linear;
    header.block_height = texture.surface.levels[0].block_height;
    header.block_depth = texture.surface.levels[0].block_depth;
    header.lod_quality = high_lod_quality;
    header.last_level = desc.levels - 1;
    header.type = type_of(texture, shape);
    header.width_minus_one = desc.width - 1;
    header.height_minus_one = desc.height - 1;
    header.depth_minus_one = (texture.is_volume() ? desc.depth : shape.array ? std::max(layers, 1U) : 1) - 1;
    header.normalized = true;
    header.anisotropy_options = anisotropy_spread;
    header.view_first_level = view.first_level;
    header.view_last_level = view.first_level + view.levels - 1;
    header.samples = sample_mode(desc.samples);
    if (texture.is_pitch()) {
        header.kind = nv::HeaderKind::pitch;
        header.type = TextureType::d2_without_levels;
        header.pitch = texture.row_stride;
    }
    return header.pack();
}

PoolEntry sampler_descriptor(const pipe::Sampler& sampler, const pipe::TextureView& view, aux::TextureShape shape) {
    using enum nv::Wrap;
    constexpr nv::Wrap wraps[] = {repeat, mirror, clamp_to_edge, clamp_to_border, clamp, mirror_once_to_edge};
    const auto wrap = [&](size_t axis) { return wraps[static_cast<size_t>(sampler.wrap[axis])]; };
    const auto filter = [](pipe::Filter which) {
        return which == pipe::Filter::linear ? nv::Filter::linear : nv::Filter::nearest;
    };
    const bool has_border = std::ranges::any_of(std::array{wrap(0), wrap(1), wrap(2)},
                                                [](nv::Wrap mode) { return mode == clamp_to_border || mode == clamp; });
    const pipe::Color border = has_border ? border_of(sampler.border, view) : pipe::Color{};
    const auto encoded = [&](size_t c) { return format_info(view.format).srgb ? srgb_byte(border[c]) : 0; };
    const uint32_t anisotropy = sampler.max_anisotropy;
    return nv::TextureSampler{.wrap_u = wrap(0),
                              .wrap_v = wrap(1),
                              .wrap_p = wrap(2),
                              .compare = shape.shadow,
                              .compare_func = static_cast<uint32_t>(sampler.compare),
                              .srgb = true,
                              .font_filter_width = 1,
                              .font_filter_height = 1,
                              .anisotropy = anisotropy >= 16 ? 7 : std::min(anisotropy / 2, 6U),
                              .mag_filter = filter(sampler.mag_filter),
                              .min_filter = filter(sampler.min_filter),
                              .mip_filter = static_cast<nv::MipFilter>(static_cast<uint32_t>(sampler.mip_filter) + 1),
                              .cube_seams = sampler.seamless_cube ? nv::CubeSeams::span : nv::CubeSeams::wrap,
                              .lod_bias = aux::fixed_lod(sampler.lod_bias, -16, 15),
                              .unnormalized = !sampler.normalized,
                              .min_lod = static_cast<uint32_t>(aux::fixed_lod(sampler.min_lod, 0, 15)),
                              .max_lod = static_cast<uint32_t>(aux::fixed_lod(sampler.max_lod, 0, 15)),
                              .srgb_border_r = encoded(0),
                              .srgb_border_g = encoded(1),
                              .srgb_border_b = encoded(2),
                              .border_r = border[0],
                              .border_g = border[1],
                              .border_b = border[2],
                              .border_a = border[3]}
        .pack();
}

nv50::ResourceKey resource_key(const aux::StageInfo& info, const pipe::Bindings& bindings) {
    nv50::ResourceKey key;
    for (const unsigned i : SetBits(info.textures)) {
        if (info.texture_shapes[i].shadow && !bindings.samplers[i].normalized) key.unnormalized_textures |= 1U << i;
    }
    for (const unsigned i : SetBits(info.images)) {
        const pipe::Texture* texture = bindings.images[i].texture.get();
        if (texture && own(*texture).is_volume() && info.image_shapes[i].dimension == Dimension::d2)
            key.sliced_images |= 1U << i;
    }
    return key;
}

}  // namespace tepui::nouveau
