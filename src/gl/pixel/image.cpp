#include "gl/pixel/image.h"

#include <algorithm>
#include <cstring>

#include "gl/framebuffer/framebuffer.h"
#include "gl/pixel/transfer.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

std::vector<std::byte> snapshot(Context& context, const Image& image, const Region& region) {
    const size_t row_size = size_t{image.texel_info().bytes} * region.size[0];
    std::vector<std::byte> texels(row_size * region.size[1]);
    const MappedImage source(context, image, region, pipe::Access::read);
    for (int32_t y = 0; y < region.size[1]; ++y)
        std::memcpy(&texels[y * row_size], row_of(source.pixels(), y), row_size);
    return texels;
}

}  // namespace

std::optional<Clipped> clip(const Region& region, const Extent& bounds) {
    Clipped clipped{};
    for (size_t axis = 0; axis < 3; ++axis) {
        const int64_t start = std::max(region.offset[axis], 0);
        const int64_t end = std::min<int64_t>(int64_t{region.offset[axis]} + region.size[axis], bounds[axis]);
        if (start >= end) return std::nullopt;
        clipped.inside.offset[axis] = static_cast<int32_t>(start);
        clipped.inside.size[axis] = static_cast<int32_t>(end - start);
        clipped.skipped[axis] = static_cast<int32_t>(start - region.offset[axis]);
    }
    return clipped;
}

Image Image::layer(uint32_t index) const {
    Image one = *this;
    one.size = {size[0], axes == 1 ? 1 : size[1], 1};
    one.axes = 2;
    one.first_layer += index;
    return one;
}

pipe::Box Image::box(const Region& region) const {
    const auto [x, y, z] = std::bit_cast<std::array<uint32_t, 3>>(region.offset);
    const auto [width, height, depth] = std::bit_cast<std::array<uint32_t, 3>>(region.size);
    if (axes == 1) return {x, 0, first_layer + y, width, 1, height};
    return {x, y, first_layer + z, width, height, depth};
}

Result<Image> describe_image(const Context& context, const InternalFormat& format, const Extent& size,
                             uint32_t samples) {
    const auto actual = static_cast<uint8_t>(samples ? context.limits.samples : 0);
    const Format stored = choose_storage(*context.device, format, std::max<uint32_t>(actual, 1));
    if (stored == Format::none) return out_of_memory("the device has no format for {}", enum_name(format.name));
    return Image{.format = &format, .requested = format.name, .size = size, .samples = actual, .stored = stored};
}

Image foreign_image(const SharedImage& shared) {
    const pipe::TextureDesc& desc = shared.texture->desc();
    const InternalFormat* const format =
        shared.internal_format ? &internal_format(shared.internal_format) : internal_format_of(desc.format);
    return {
        .format = format,
        .requested = format ? format->name : GL_NONE,
        .size = {static_cast<int32_t>(minify(desc.width, shared.level)),
                 static_cast<int32_t>(minify(desc.height, shared.level)), 1},
        .samples = static_cast<uint8_t>(desc.samples > 1 ? desc.samples : 0),
        .stored = desc.format,
        .storage = shared.texture,
        .level = static_cast<uint8_t>(shared.level),
        .first_layer = shared.layer,
    };
}

uint32_t max_samples(const Context& context, const InternalFormat& format) {
    const uint32_t samples = context.limits.samples;
    if (samples <= 1 || (context.is_es() && context.version() < 31 && format.info().is_integer())) return 0;
    return choose_storage(*context.device, format, samples) == Format::none ? 0 : samples;
}

MappedImage::MappedImage(Context& context, const Image& image, const Region& region, uint8_t access)
    : pipe_(*context.pipe), storage_(*image.storage) {
    context.framebuffers->pass.release(storage_);
    pixels_ = pipe_.map(storage_, image.level, image.box(region), {access});
    if (image.axes == 1) pixels_.row_stride = pixels_.layer_stride;
}

void copy_texels(Context& context, const Image& to, const Offset& to_offset, const Image& from, const Region& region) {
    context.framebuffers->pass.release(*to.storage);
    context.framebuffers->pass.release(*from.storage);
    context.pipe->copy(*to.storage, to.level, to.box({to_offset, region.size}), *from.storage, from.level,
                       from.box(region));
}

void convert_texels(Context& context, const Image& to, const Offset& to_offset, const Image& from,
                    const Region& region) {
    const RowConverter convert(to.texel_info(), from.texel_info(), from.format->component_swizzle(),
                               context.pixels->transfer);
    const bool aliased = to.storage == from.storage;
    if (convert.is_copy() && to.axes != 1 && !aliased) return copy_texels(context, to, to_offset, from, region);

    const auto write = [&](const pipe::Pixels& source) {
        const MappedImage target(context, to, {to_offset, region.size}, pipe::Access::read | pipe::Access::write);
        for (int32_t y = 0; y < region.size[1]; ++y)
            convert(row_of(target.pixels(), y), row_of(source, y), region.size[0]);
    };
    if (aliased) {
        write({snapshot(context, from, region).data(), ptrdiff_t{from.texel_info().bytes} * region.size[0]});
    } else {
        write(MappedImage(context, from, region, pipe::Access::read).pixels());
    }
}

}  // namespace tepui::gl
