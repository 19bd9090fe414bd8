// Textures that are defined all at once: immutable, multisample and buffer textures.
#include <algorithm>

#include "format/describe.h"
#include "gl/texture/specify.h"

namespace tepui::gl {
namespace {

Status check_can_become_immutable(const Texture& texture) {
    if (!texture.name() && !texture.is_proxy) return invalid_operation("the default texture cannot be immutable");
    return check_mutable(texture);
}

Status check_positive(const Extent& size) {
    return is_empty(size) ? Status(invalid_value("the size must be at least 1")) : Status();
}

Status tex_storage(Context& context, unsigned axes, Subject target, GLsizei levels, GLenum internal,
                   const Extent& size) {
    const ImageTarget where = TRY(check_image_target(context, target, true));
    if (where.info().command_axes() != axes) return unsuitable(target);
    const InternalFormat* const format = find_internal_format(context, internal);
    if (!format || format->is(InternalFormat::unsized) || internal == GL_ETC1_RGB8_OES)
        return bad_enum("sized internal format", internal);
    TRY(check_positive(size));
    if (levels < 1) return invalid_value("a texture cannot have {} levels", levels);
    Texture& texture = context.textures->bound(where);
    TextureImage first = TRY(plan_image(context, {texture, 0, 0}, *format, size, 0));
    if (static_cast<uint32_t>(levels) > (texture.info().mipmapped ? chain_length(size, texture.info().axes) : 1))
        return invalid_operation("{} levels are too many for that size", levels);
    TRY(check_can_become_immutable(texture));

    const uint32_t count = first.format ? levels : 0;
    texture.define_chain(context, std::move(first), count);
    texture.immutable_levels = count;
    return {};
}

Status tex_multisample(Context& context, Target expected, Subject target, GLsizei samples, GLenum internal,
                       const Extent& size, bool fixed_locations, bool immutable) {
    const ImageTarget where = TRY(check_image_target(context, target));
    if (where.target != expected) return unsuitable(target);
    if (samples < 1) return invalid_value("a texture cannot have {} samples", samples);
    const InternalFormat* const format = find_internal_format(context, internal);
    if (!format || !is_renderable(context, *format) || (immutable && format->is(InternalFormat::unsized)))
        return bad_enum("renderable internal format", internal);
    if (immutable) TRY(check_positive(size));
    const bool supported = static_cast<uint32_t>(samples) <= max_samples(context, *format);
    if (!supported && !where.proxy) return invalid_operation("{} cannot have {} samples", enum_name(internal), samples);
    Texture& texture = context.textures->bound(where);
    TextureImage image;
    if (supported) image = TRY(plan_image(context, {texture, 0, 0}, *format, size, 0, samples));
    TRY(immutable ? check_can_become_immutable(texture) : check_mutable(texture));

    image.fixed_sample_locations = fixed_locations || !image.format;
    texture.define(context, 0, 0, std::move(image));
    texture.immutable_levels = immutable;
    return {};
}

Status attach_buffer(Context& context, Subject target, GLenum internal, GLuint name,
                     const std::optional<ByteRange>& range) {
    Texture& texture = TRY(subject_texture(context, target));
    if (texture.target != Target::buffer) return unsuitable(target);
    const InternalFormat& format = TRY(buffer_texel_format(context, internal));
    std::shared_ptr<Buffer> buffer = context.shared->buffers.share(name);
    if (name && !buffer) return invalid_operation("{} is not the name of a buffer", name);
    ByteRange checked;
    if (buffer && range) {
        checked =
            TRY(buffer->checked_range(static_cast<GLintptr>(range->offset), static_cast<GLsizeiptr>(range->size)));
        if (checked.size == 0) return invalid_value("the range is empty");
        if (checked.offset % context.limits.texel_buffer_alignment)
            return invalid_value("offset {} is not a multiple of {}", checked.offset,
                                 context.limits.texel_buffer_alignment);
    }
    texture.buffer = {std::move(buffer), checked};
    texture.buffer_format = &format;
    texture.changed(context);
    return {};
}

}  // namespace

pipe::TextureView buffer_view(const Context& context, const Texture& texture) {
    // In a buffer the components lie side by side, whichever they are.
    const InternalFormat& format = *texture.buffer_format;
    const Swizzles present = format.component_swizzle();
    Swizzles packing = present;
    uint8_t count = 0;
    for (Swizzle& source : packing)
        if (source <= Swizzle::w) source = static_cast<Swizzle>(count++);
    const Channel channel = format.info().channels[present[0] == Swizzle::x ? 0 : 3];
    const FormatInfo info = describe::array(std::string_view("rgba", count), channel.bits, channel.kind);

    pipe::BufferRange texels = texture.buffer.resolve();
    const size_t available = texels.buffer ? texels.buffer->size() - std::min(texels.offset, texels.buffer->size()) : 0;
    texels.size = std::min({texels.size, available, size_t{context.limits.texel_buffer_elements} * info.bytes});
    return {.texels = texels, .format = find_format(info), .swizzle = compose(packing, format.sampling_swizzle())};
}

Result<const InternalFormat&> buffer_texel_format(const Context& context, GLenum name) {
    const InternalFormat* const format = find_internal_format(context, name);
    if (!format || !format->is(InternalFormat::buffer) || (format->is_legacy() && context.is_es()) ||
        (format->base == GL_RGB && context.is_desktop() && !context.has(Ext::ARB_texture_buffer_object_rgb32)))
        return bad_enum("format for a buffer's texels", name);
    return *format;
}

namespace api {

Status tex_storage_1d(Context& context, Subject target, GLsizei levels, GLenum internal, GLsizei width) {
    return tex_storage(context, 1, target, levels, internal, {width, 1, 1});
}

Status tex_storage_2d(Context& context, Subject target, GLsizei levels, GLenum internal, GLsizei width,
                      GLsizei height) {
    return tex_storage(context, 2, target, levels, internal, {width, height, 1});
}

Status tex_storage_3d(Context& context, Subject target, GLsizei levels, GLenum internal, GLsizei width, GLsizei height,
                      GLsizei depth) {
    return tex_storage(context, 3, target, levels, internal, {width, height, depth});
}

Status tex_image_2d_multisample(Context& context, GLenum target, GLsizei samples, GLenum internal, GLsizei width,
                                GLsizei height, GLboolean fixed) {
    return tex_multisample(context, Target::multisample, {target}, samples, internal, {width, height, 1}, fixed, false);
}

Status tex_image_3d_multisample(Context& context, GLenum target, GLsizei samples, GLenum internal, GLsizei width,
                                GLsizei height, GLsizei depth, GLboolean fixed) {
    return tex_multisample(context, Target::multisample_array, {target}, samples, internal, {width, height, depth},
                           fixed, false);
}

Status tex_storage_2d_multisample(Context& context, Subject target, GLsizei samples, GLenum internal, GLsizei width,
                                  GLsizei height, GLboolean fixed) {
    return tex_multisample(context, Target::multisample, target, samples, internal, {width, height, 1}, fixed, true);
}

Status tex_storage_3d_multisample(Context& context, Subject target, GLsizei samples, GLenum internal, GLsizei width,
                                  GLsizei height, GLsizei depth, GLboolean fixed) {
    return tex_multisample(context, Target::multisample_array, target, samples, internal, {width, height, depth}, fixed,
                           true);
}

Status tex_buffer(Context& context, Subject target, GLenum internal, GLuint buffer) {
    return attach_buffer(context, target, internal, buffer, std::nullopt);
}

Status tex_buffer_range(Context& context, Subject target, GLenum internal, GLuint buffer, GLintptr offset,
                        GLsizeiptr size) {
    return attach_buffer(context, target, internal, buffer,
                         ByteRange{static_cast<size_t>(offset), static_cast<size_t>(size)});
}

}  // namespace api
}  // namespace tepui::gl
