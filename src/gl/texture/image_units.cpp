// Textures that shaders load from and store to.
#include <algorithm>

#include "gl/get.h"
#include "gl/texture/units.h"

namespace tepui::gl {
namespace {

// Views of one size are compatible, but only if the texture's own format could be bound.
bool is_compatible(const InternalFormat& own, Format stored, const InternalFormat& view) {
    const InternalFormat* const sized = own.is(InternalFormat::unsized) ? internal_format_of(own.format) : &own;
    return sized && sized->is(InternalFormat::image) && !own.is_legacy() &&
           format_info(stored).bytes == view.info().bytes;
}

pipe::TextureView image_view(const Context& context, const ImageUnit& unit) {
    if (!unit.texture) return {};
    Texture& texture = *unit.texture;
    if (texture.target == Target::buffer) {
        const pipe::TextureView texels = buffer_view(context, texture);
        if (!is_compatible(*texture.buffer_format, texels.format, *unit.format)) return {};
        return {.texels = texels.texels, .format = unit.format->format};
    }

    const Texture::Levels levels = texture.levels();
    const auto level = static_cast<uint32_t>(unit.level);
    if (level < levels.base || level > levels.last ||
        !(level == levels.base ? levels.base_complete : levels.mipmap_complete))
        return {};
    const TextureImage& image = *texture.image(0, level);
    const TargetInfo& target = texture.info();
    const uint32_t layers = image.layers() * target.faces();
    const uint32_t layer = !unit.layered && (target.array || target.axes == 3 || target.faces() > 1) ? unit.layer : 0;
    if (layer >= layers || image.border || !is_compatible(*image.format, image.stored, *unit.format)) return {};
    return {.texture = image.storage,
            .format = unit.format->format,
            .first_level = image.level,
            .first_layer = image.first_layer + layer,
            .layers = unit.layered ? layers : 1};
}

}  // namespace

ImageUnit unbound_image_unit(const Context& context) {
    return {.format = &internal_format(context.is_es() ? GL_R32UI : GL_R8)};
}

void resolve_image_unit(Context& context, unsigned unit, pipe::TextureView& view) {
    view = image_view(context, context.textures->images[unit]);
}

std::optional<Result<Value>> get_indexed_image_state(Context& context, GLenum name, GLuint index) {
    if (!context.has(need::images)) return std::nullopt;
    const ImageUnit& unit = context.textures->images[std::min(index, image_unit_count - 1)];
    const auto checked = [&](const Value& value) -> Result<Value> {
        TRY(check_index("image unit", index, image_unit_count));
        return value;
    };
    switch (name) {
    case GL_IMAGE_BINDING_NAME: return checked(name_of(unit.texture));
    case GL_IMAGE_BINDING_LEVEL: return checked(unit.level);
    case GL_IMAGE_BINDING_LAYERED: return checked(unit.layered);
    case GL_IMAGE_BINDING_LAYER: return checked(unit.layer);
    case GL_IMAGE_BINDING_ACCESS: return checked(unit.access);
    case GL_IMAGE_BINDING_FORMAT: return checked(unit.format->name);
    default: return std::nullopt;
    }
}

namespace api {

Status bind_image_texture(Context& context, GLuint unit, GLuint name, GLint level, GLboolean layered, GLint layer,
                          GLenum access, GLenum format_name) {
    TRY(check_index("image unit", unit, image_unit_count));
    TRY(check_not_negative("the level", level));
    TRY(check_not_negative("the layer", layer));
    if (access != GL_READ_ONLY && access != GL_WRITE_ONLY && access != GL_READ_WRITE)
        return invalid_value("{} is not a kind of access", enum_name(access));
    const InternalFormat* const format = find_internal_format(context, format_name);
    if (!format || !format->is(context.is_es() ? InternalFormat::es_image : InternalFormat::image))
        return invalid_value("{} is not a format for images", enum_name(format_name));
    std::shared_ptr<Texture> texture = context.shared->textures.share(name);
    if (name && !texture) return invalid_value("{} is not the name of a texture", name);
    if (texture && context.is_es() && !texture->immutable_levels && texture->target != Target::buffer &&
        texture->target != Target::external)
        return invalid_operation("texture {} is not immutable", name);

    context.textures->images[unit] = {std::move(texture), level, layer, layered != 0, access, format};
    context.touch(Dirty::textures);
    return {};
}

}  // namespace api
}  // namespace tepui::gl
