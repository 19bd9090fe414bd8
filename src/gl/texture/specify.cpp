// glTexImage, glTexSubImage and glGetTexImage.
#include "gl/texture/specify.h"

#include <bit>

#include "format/blocks.h"
#include "gl/pixel/transfer.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

Status check_target_takes(const TargetInfo& target, const InternalFormat& format, GLint border) {
    const FormatInfo& info = format.info();
    const auto refuse = [&](const auto& error) {
        return error("{} cannot have format {}", enum_name(target.name), enum_name(format.name));
    };
    if (info.is_compressed()) {
        if (target.axes == 1 || !target.mipmapped) return refuse(invalid_enum);
        if (target.axes == 3 || (target.array && format.name == GL_ETC1_RGB8_OES)) return refuse(invalid_operation);
        if (border) return invalid_operation("a compressed image cannot have a border");
    }
    if (!info.is_color() && target.axes == 3) return refuse(invalid_operation);
    return {};
}

// Texels that were never compressed are kept at their full precision. But in DXT1 with alpha, programs count on each
// being either opaque or transparent black.
void cut_out(Context& context, const Image& image, const Region& region) {
    struct OneBitAlpha final : TexelFilter {
        void colors(std::span<Rgba> colors) const override {
            for (Rgba& color : colors) {
                const bool opaque = std::bit_cast<float>(color[3]) >= 0.5F;
                color[3] = std::bit_cast<uint32_t>(1.0F);
                if (!opaque) color = {};
            }
        }
    } const filter;
    if (is_empty(region.size)) return;
    const RowConverter convert(image.texel_info(), image.texel_info(), identity_swizzle, &filter);
    const MappedImage texels(context, image, region, pipe::Access::read | pipe::Access::write);
    for (int32_t z = 0; z < region.size[2]; ++z)
        for (int32_t y = 0; y < region.size[1]; ++y)
            convert(row_of(texels.pixels(), y, z), row_of(texels.pixels(), y, z), region.size[0]);
}

// With a cube's faces along z.
Region level_bounds(Texture& texture, uint32_t level) {
    const TextureImage* const image = texture.image(0, level);
    Region bounds = image ? image->outer() : Region{};
    bounds.size[2] *= static_cast<int32_t>(texture.info().faces());
    return bounds;
}

Status read_texels(Context& context, const Image* image, const Region& region, unsigned axes, GLenum format,
                   GLenum type, void* pixels, uint64_t capacity) {
    const ClientFormat client = TRY(client_format(context, format, type));
    if (format == GL_COLOR_INDEX) return bad_enum("pixel format", format);
    if (!image) return {};
    TRY(check_same_kind(*image->format, client));
    const ClientImage to = TRY(client_image(context, Direction::pack, client, region.size, axes, pixels, capacity));
    read_image(context, *image, region, to, nullptr);
    return {};
}

Status tex_image(Context& context, unsigned axes, GLenum target, GLint level, GLenum internal_name, const Extent& size,
                 GLint border, GLenum format, GLenum type, const void* pixels) {
    const ImageSlot slot = TRY(slot_to_define(context, target, axes, level));
    const ClientFormat client = TRY(client_format(context, format, type));
    const InternalFormat* const internal = find_internal_format(context, internal_name);
    if (!internal) return invalid_value("{} is not an internal format", enum_name(internal_name));
    const InternalFormat& effective = TRY(check_upload(context, *internal, client));
    TextureImage image = TRY(plan_image(context, slot, effective, size, border));
    TRY(check_encodable(effective));
    image.requested = image.format ? internal_name : image.requested;
    if (slot.texture.is_proxy) {
        slot.texture.define(context, slot.face, level, std::move(image));
        return {};
    }

    const ClientImage source = TRY(client_image(context, Direction::unpack, client, size, axes, pixels));
    slot.texture.define(context, slot.face, level, std::move(image));
    write_image(context, *slot.image(), slot.image()->outer(), source);
    texels_changed(context, slot, slot.image()->whole());
    return {};
}

Status tex_sub_image(Context& context, unsigned axes, Subject target, GLint level, const Region& region, GLenum format,
                     GLenum type, const void* pixels) {
    const ClientFormat client = TRY(client_format(context, format, type));
    for (const int32_t length : region.size) TRY(check_not_negative("the size", length));
    const ImageSlot slot = TRY(slot_to_change(context, target, axes, level));
    const TextureImage& image = *slot.image();
    if (!check_upload(context, *image.format, client))
        TRY(check_upload(context, internal_format(image.requested), client));
    TRY(check_encodable(*image.format));
    TRY(check_region(slot, region));
    const ClientImage source = TRY(client_image(context, Direction::unpack, client, region.size, axes, pixels));
    for_each_face(slot, region, [&](const ImageSlot& face, const Region& part, size_t index) {
        ClientImage from = source;
        from.memory = source.memory.after(index * source.image_stride);
        write_image(context, *face.image(), part, from);
        texels_changed(context, face, part);
    });
    return {};
}

}  // namespace

Status check_mutable(const Texture& texture) {
    if (!texture.immutable_levels || texture.is_proxy) return {};
    return invalid_operation("texture {} has immutable storage", texture.name());
}

Result<ImageSlot> slot_to_define(Context& context, GLenum target, unsigned axes, GLint level) {
    const std::optional<ImageTarget> where = find_image_target(context, target);
    if (!where || where->info().command_axes() != axes) return bad_enum("texture target", target);
    TRY(check_level(context, where->target, level));
    Texture& texture = context.textures->bound(*where);
    TRY(check_mutable(texture));
    return ImageSlot{texture, where->face, static_cast<uint32_t>(level)};
}

Result<ImageSlot> slot_to_change(Context& context, Subject target, unsigned axes, GLint level) {
    const ImageTarget where = TRY(check_sub_image_target(context, target, axes));
    TRY(check_level(context, where.target, level));
    const ImageSlot slot{context.textures->bound(where), where.face, static_cast<uint32_t>(level),
                         where.named && where.target == Target::cube};
    if (slot.whole_cube && !slot.texture.is_cube_complete(level))
        return invalid_operation("the faces of texture {} do not agree", slot.texture.name());
    if (!slot.image()) return invalid_operation("level {} of texture {} is not defined", level, slot.texture.name());
    return slot;
}

Result<ImageSlot> slot_to_read(Context& context, GLenum target, GLint level) {
    const std::optional<ImageTarget> where = find_image_target(context, target);
    if (!where || where->proxy || !where->info().command_axes()) return bad_enum("texture target", target);
    TRY(check_level(context, where->target, level));
    return ImageSlot{context.textures->bound(*where), where->face, static_cast<uint32_t>(level)};
}

Result<Region> named_level_bounds(Context& context, GLuint name, GLint level) {
    return level_bounds(TRY(context.shared->textures.existing("texture", name)), level);
}

Result<ImageSlot> named_slot_to_read(Context& context, GLuint name, GLint level, const Region& region) {
    Texture* const texture = context.shared->textures.find(name);
    if (!texture) return invalid_operation("{} is not the name of a texture", name);
    if (!texture->info().command_axes())
        return invalid_operation("a {} cannot be read", enum_name(texture->info().name));
    TRY(check_level(context, texture->target, level));
    TRY(check_inside(level_bounds(*texture, level), region));
    if (texture->target == Target::cube && !texture->is_cube_complete(level))
        return invalid_operation("the faces of texture {} do not agree", name);
    return ImageSlot{*texture, 0, static_cast<uint32_t>(level), texture->target == Target::cube};
}

Result<TextureImage> plan_image(const Context& context, const ImageSlot& slot, const InternalFormat& format,
                                Extent size, GLint border, uint32_t samples) {
    const TargetInfo& target = slot.texture.info();
    if (border != 0 && !(border == 1 && context.is_compatibility() && target.mipmapped))
        return invalid_value("{} cannot have a border of {}", enum_name(target.name), border);
    for (unsigned axis = 0; axis < 3; ++axis) {
        TRY(check_not_negative("the size", size[axis]));
        if (axis < target.axes) size[axis] -= 2 * border;
        TRY(check_not_negative("the size within the border", size[axis]));
    }
    if (target.faces() > 1 && size[0] != size[1])
        return invalid_value("a face of {} by {} is not square", size[0], size[1]);
    TRY(check_target_takes(target, format, border));

    TextureImage image{TRY(describe_image(context, format, size, samples)), static_cast<uint8_t>(border)};
    image.axes = target.axes;
    const Extent largest = minified(max_size(context, slot.texture.target), target.axes, slot.level);
    CheckedSize bytes = CheckedSize(image.texel_info().bytes) * target.faces() * std::max<uint8_t>(image.samples, 1);
    for (unsigned axis = 0; axis < 3; ++axis) {
        bytes = bytes * size[axis];
        if (size[axis] <= largest[axis]) continue;
        if (slot.texture.is_proxy) return TextureImage{};
        return invalid_value("a size of {} is above level {}'s limit of {}", size[axis], slot.level, largest[axis]);
    }
    if (bytes.at_most(context.limits.buffer_size)) return image;
    if (slot.texture.is_proxy) return TextureImage{};
    return out_of_memory("an image cannot be larger than {} bytes", context.limits.buffer_size);
}

Status check_inside(const Region& bounds, const Region& region) {
    for (unsigned axis = 0; axis < 3; ++axis) {
        const int64_t start = region.offset[axis], end = start + region.size[axis];
        if (end < start || start < bounds.offset[axis] || end > bounds.offset[axis] + bounds.size[axis])
            return invalid_value("texels {} to {} lie outside an image of {}", start, end, bounds.size[axis]);
    }
    return {};
}

Status check_region(const ImageSlot& slot, const Region& region) {
    const TextureImage& image = *slot.image();
    TRY(check_inside(slot.whole_cube ? level_bounds(slot.texture, slot.level) : image.outer(), region));
    for (unsigned axis = 0; axis < 2 && image.format->is_compressed(); ++axis) {
        const int32_t start = region.offset[axis], end = start + region.size[axis];
        if (start % 4 || (end % 4 && end != image.size[axis]))
            return invalid_operation("texels {} to {} are not whole blocks", start, end);
    }
    return {};
}

Status check_encodable(const InternalFormat& format) {
    if (!format.is_compressed() || can_encode(format.format)) return {};
    return invalid_operation("{} takes only compressed data", enum_name(format.name));
}

void texels_changed(Context& context, const ImageSlot& slot, const Region& region) {
    if (linear_twin(slot.image()->format->format) == Format::bc1_rgba_unorm) cut_out(context, *slot.image(), region);
    slot.image()->blocks = std::vector<std::byte>();
    update_automatic_mipmaps(context, slot);
}

namespace api {

Status tex_image_1d(Context& context, GLenum target, GLint level, GLint internal, GLsizei width, GLint border,
                    GLenum format, GLenum type, const void* pixels) {
    return tex_image(context, 1, target, level, internal, {width, 1, 1}, border, format, type, pixels);
}

Status tex_image_2d(Context& context, GLenum target, GLint level, GLint internal, GLsizei width, GLsizei height,
                    GLint border, GLenum format, GLenum type, const void* pixels) {
    return tex_image(context, 2, target, level, internal, {width, height, 1}, border, format, type, pixels);
}

Status tex_image_3d(Context& context, GLenum target, GLint level, GLint internal, GLsizei width, GLsizei height,
                    GLsizei depth, GLint border, GLenum format, GLenum type, const void* pixels) {
    return tex_image(context, 3, target, level, internal, {width, height, depth}, border, format, type, pixels);
}

Status tex_sub_image_1d(Context& context, Subject target, GLint level, GLint x, GLsizei width, GLenum format,
                        GLenum type, const void* pixels) {
    return tex_sub_image(context, 1, target, level, {{x, 0, 0}, {width, 1, 1}}, format, type, pixels);
}

Status tex_sub_image_2d(Context& context, Subject target, GLint level, GLint x, GLint y, GLsizei width, GLsizei height,
                        GLenum format, GLenum type, const void* pixels) {
    return tex_sub_image(context, 2, target, level, {{x, y, 0}, {width, height, 1}}, format, type, pixels);
}

Status tex_sub_image_3d(Context& context, Subject target, GLint level, GLint x, GLint y, GLint z, GLsizei width,
                        GLsizei height, GLsizei depth, GLenum format, GLenum type, const void* pixels) {
    return tex_sub_image(context, 3, target, level, {{x, y, z}, {width, height, depth}}, format, type, pixels);
}

Status get_tex_image(Context& context, GLenum target, GLint level, GLenum format, GLenum type, void* pixels) {
    const ImageSlot slot = TRY(slot_to_read(context, target, level));
    const TextureImage* const image = slot.image();
    return read_texels(context, image, image ? image->outer() : Region{}, slot.texture.info().command_axes(), format,
                       type, pixels, SIZE_MAX);
}

Status get_texture_sub_image(Context& context, GLuint name, GLint level, GLint x, GLint y, GLint z, GLsizei width,
                             GLsizei height, GLsizei depth, GLenum format, GLenum type, GLsizei capacity,
                             void* pixels) {
    const Region region{{x, y, z}, {width, height, depth}};
    const ImageSlot slot = TRY(named_slot_to_read(context, name, level, region));
    const TargetInfo& target = slot.texture.info();
    // Faces that agree are the layers of one allocation.
    Image faces = slot.image() ? static_cast<const Image&>(*slot.image()) : Image{};
    faces.size[2] *= static_cast<int32_t>(target.faces());
    return read_texels(context, faces.format ? &faces : nullptr, region, target.faces() > 1 ? 3 : target.command_axes(),
                       format, type, pixels, std::max(capacity, 0));
}

Status get_texture_image(Context& context, GLuint name, GLint level, GLenum format, GLenum type, GLsizei capacity,
                         void* pixels) {
    const auto [offset, size] = TRY(named_level_bounds(context, name, level));
    return get_texture_sub_image(context, name, level, offset[0], offset[1], offset[2], size[0], size[1], size[2],
                                 format, type, capacity, pixels);
}

// Invalidating is a hint, and only a render pass could use it.
Status invalidate_tex_sub_image(Context& context, GLuint name, GLint level, GLint x, GLint y, GLint z, GLsizei width,
                                GLsizei height, GLsizei depth) {
    Texture* const texture = context.shared->textures.find(name);
    if (!texture) return invalid_value("{} is not the name of a texture", name);
    TRY(check_level(context, texture->target, level));
    return check_inside(level_bounds(*texture, level), {{x, y, z}, {width, height, depth}});
}

Status invalidate_tex_image(Context& context, GLuint name, GLint level) {
    return invalidate_tex_sub_image(context, name, level, 0, 0, 0, 0, 0, 0);
}

}  // namespace api
}  // namespace tepui::gl
