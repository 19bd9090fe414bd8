#include "gallium/drivers/cpu/bindings.h"

#include <algorithm>

#include "format/pack.h"
#include "gallium/drivers/cpu/descriptors.h"
#include "gallium/drivers/cpu/gutters.h"
#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

using pipe::Filter;
using pipe::MipFilter;
using pipe::Wrap;

static_assert(std::has_unique_object_representations_v<BindingKey>);
static_assert(Memory::padding >= -zeros_offset);

constexpr int32_t view_size = sizeof(ViewDescriptor), buffer_size = sizeof(BufferDescriptor);

// The entries in use that come before this one.
int32_t rank(uint32_t mask, uint32_t entry) { return std::popcount(mask & low_bits(entry)); }

bool reads_stencil(const pipe::TextureView& view) {
    const FormatInfo& format = format_info(view.format);
    return format.stencil && (view.read_stencil || !format.depth);
}

TextureKey view_key(const pipe::TextureView& view) {
    if (!view.texture && !view.texels.buffer) return {.swizzle = view.swizzle};
    return {.format = view.format, .read_stencil = reads_stencil(view), .swizzle = view.swizzle};
}

TextureKey texture_key(const pipe::TextureView& view, const pipe::Sampler& sampler) {
    TextureKey key = view_key(view);
    if (!view.texture || view.texture->desc().dimension == ir::Dimension::multisample) return key;
    const ir::Dimension dimension = view.texture->desc().dimension;
    const FormatInfo& format = format_info(view.format);

    key.normalized = sampler.normalized;
    key.mip_filter = view.levels > 1 ? sampler.mip_filter : MipFilter::none;
    if (format.is_integer() || key.read_stencil) {
        key.mip_filter = std::min(key.mip_filter, MipFilter::nearest);
    } else {
        key.min_filter = sampler.min_filter;
        key.mag_filter = sampler.mag_filter;
    }
    if (format.depth) key.compare = sampler.compare;
    key.anisotropic = sampler.max_anisotropy > 1 && dimension == ir::Dimension::d2 && key.min_filter == Filter::linear;
    key.seamless_cube = sampler.seamless_cube && dimension == ir::Dimension::cube;

    const bool nearest = key.min_filter == Filter::nearest && key.mag_filter == Filter::nearest;
    key.gutters = !nearest && own(*view.texture).gutters();
    const size_t axes = dimension == ir::Dimension::d1 ? 1 : dimension == ir::Dimension::d3 ? 3 : 2;
    for (size_t i = 0; i < axes; ++i) {
        const bool edge = key.seamless_cube || (nearest && sampler.wrap[i] == Wrap::clamp);
        key.wrap[i] = edge ? Wrap::clamp_to_edge : sampler.wrap[i];
    }
    return key;
}

BufferDescriptor describe_buffer(const pipe::BufferRange& range) {
    if (!range.buffer || range.offset >= range.buffer->size()) return {no_memory(), 0, 0};
    return {own(*range.buffer).memory->data(), static_cast<uint32_t>(range.offset),
            static_cast<uint32_t>(std::min(range.size, range.buffer->size() - range.offset))};
}

ViewDescriptor describe_texel_buffer(const pipe::TextureView& view) {
    const BufferDescriptor buffer = describe_buffer(view.texels);
    const uint32_t texels = buffer.size ? buffer.size / format_info(view.format).bytes : 0;
    return {.base = buffer.base + buffer.offset, .width = texels, .height = 1, .depth = 1, .samples = 1};
}

ViewDescriptor describe_view(const pipe::TextureView& view) {
    if (!view.texture) return describe_texel_buffer(view);
    const Texture& texture = own(*view.texture);
    const Level& top = texture.level(view.first_level);
    ViewDescriptor descriptor{
        .base = texture.base(),
        .width = top.width,
        .height = top.height,
        .depth = std::min(view.layers, top.depth - view.first_layer),
        .last_level = view.levels - 1U,
        .samples = texture.desc().samples,
        .sample_stride = top.sample_stride,
        .row_padding = texture.row_stride().padding,
        .row_mask = texture.row_stride().mask,
    };
    for (uint32_t i = 0; i < view.levels; ++i) {
        const Level& level = texture.level(view.first_level + i);
        descriptor.offset[i] = level.offset + static_cast<int32_t>(view.first_layer) * level.layer_stride;
        descriptor.layer_stride[i] = level.layer_stride;
    }
    return descriptor;
}

void describe_sampler(const pipe::Sampler& sampler, const TextureKey& key, ViewDescriptor& descriptor) {
    descriptor.min_lod = sampler.min_lod;
    descriptor.max_lod = sampler.max_lod;
    descriptor.lod_bias = sampler.lod_bias;
    descriptor.max_anisotropy = sampler.max_anisotropy;
    if (std::ranges::none_of(key.wrap, [](Wrap wrap) { return wrap == Wrap::clamp_to_border || wrap == Wrap::clamp; }))
        return;

    const FormatInfo& format = format_info(key.format);
    auto* const texel = reinterpret_cast<std::byte*>(descriptor.border.data());
    if (format.is_color()) {
        pack_color(format, sampler.border, texel);
    } else {
        pack_depth_stencil(format, std::bit_cast<float>(sampler.border[0]), std::min(sampler.border[0], 0xffU), texel);
    }
}

}  // namespace

const std::byte* no_memory() {
    alignas(64) static constexpr std::array<std::byte, 2 * Memory::padding> zeros{};
    return &zeros[Memory::padding];
}

void BindingKey::update(const passes::Usage& usage, const pipe::Bindings& bindings) {
    textures_ = usage.textures;
    images_ = usage.images;
    uniform_buffers_ = usage.uniform_buffers;
    storage_buffers_ = usage.storage_buffers;
    TextureKey* next = views_.data();
    for (const unsigned i : SetBits(textures_)) *next++ = texture_key(bindings.textures[i], bindings.samplers[i]);
    for (const unsigned i : SetBits(images_)) *next++ = view_key(bindings.images[i]);
}

std::span<const std::byte> BindingKey::bytes() const {
    const size_t views = std::popcount(textures_) + std::popcount(images_);
    return {reinterpret_cast<const std::byte*>(this), offsetof(BindingKey, views_) + views * sizeof(TextureKey)};
}

const TextureKey& BindingKey::texture(uint32_t entry) const { return views_[rank(textures_, entry)]; }
const TextureKey& BindingKey::image(uint32_t entry) const {
    return views_[std::popcount(textures_) + rank(images_, entry)];
}

int32_t BindingKey::texture_offset(uint32_t entry) const { return rank(textures_, entry) * view_size; }
int32_t BindingKey::image_offset(uint32_t entry) const {
    return texture_offset(ir::max_textures) + rank(images_, entry) * view_size;
}
int32_t BindingKey::uniform_buffer_offset(uint32_t entry) const {
    return image_offset(ir::max_images) + rank(uniform_buffers_, entry) * buffer_size;
}
int32_t BindingKey::storage_buffer_offset(uint32_t entry) const {
    return uniform_buffer_offset(ir::max_uniform_buffers) + rank(storage_buffers_, entry) * buffer_size;
}
size_t BindingKey::table_size() const { return storage_buffer_offset(ir::max_storage_buffers); }

void BindingKey::fill_table(const pipe::Bindings& bindings, std::byte* table) const {
    auto* view = reinterpret_cast<ViewDescriptor*>(table);
    for (const unsigned i : SetBits(textures_)) {
        const pipe::TextureView& bound = bindings.textures[i];
        if (const TextureKey& key = texture(i);
            key.gutters && (key.wrap[0] == Wrap::repeat || key.wrap[1] == Wrap::repeat))
            own(*bound.texture).gutters()->fill(bound.first_level, bound.levels);
        new (view) ViewDescriptor(describe_view(bound));
        describe_sampler(bindings.samplers[i], texture(i), *view++);
    }
    for (const unsigned i : SetBits(images_)) new (view++) ViewDescriptor(describe_view(bindings.images[i]));

    auto* buffer = reinterpret_cast<BufferDescriptor*>(view);
    for (const unsigned i : SetBits(uniform_buffers_)) *buffer++ = describe_buffer(bindings.uniform_buffers[i]);
    for (const unsigned i : SetBits(storage_buffers_)) *buffer++ = describe_buffer(bindings.storage_buffers[i]);
}

}  // namespace tepui::cpu
