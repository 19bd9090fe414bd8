// The parameters of a texture and of its levels.
#include <algorithm>
#include <bit>

#include "format/blocks.h"
#include "gl/get.h"
#include "gl/texture/units.h"

namespace tepui::gl {
namespace {

constexpr GLenum swizzle_names[] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_ZERO, GL_ONE};

// Of the parameters that samplers lack.
std::optional<Need> parameter_need(GLenum name) {
    switch (name) {
    case GL_TEXTURE_BASE_LEVEL:
    case GL_TEXTURE_MAX_LEVEL:
    case GL_TEXTURE_SWIZZLE_R:
    case GL_TEXTURE_SWIZZLE_G:
    case GL_TEXTURE_SWIZZLE_B:
    case GL_TEXTURE_SWIZZLE_A:
    case GL_TEXTURE_IMMUTABLE_LEVELS: return need::es3;
    case GL_TEXTURE_SWIZZLE_RGBA: return need::desktop;
    case GL_TEXTURE_IMMUTABLE_FORMAT: return Need{10, 30, Ext::EXT_texture_storage};
    case GL_DEPTH_STENCIL_TEXTURE_MODE: return Need{43, 31, Ext::ARB_stencil_texturing};
    case GL_IMAGE_FORMAT_COMPATIBILITY_TYPE: return need::images;
    case GL_REQUIRED_TEXTURE_IMAGE_UNITS_OES: return target_info(Target::external).need;
    case GL_TEXTURE_TARGET: return Need{.extension = Ext::ARB_direct_state_access};
    case GL_DEPTH_TEXTURE_MODE:
    case GL_GENERATE_MIPMAP:
    case GL_TEXTURE_PRIORITY:
    case GL_TEXTURE_RESIDENT: return need::compatibility;
    default: return std::nullopt;
    }
}

Result<Texture&> texture_with_parameters(Context& context, Subject target) {
    Texture& texture = TRY(subject_texture(context, target));
    if (texture.target == Target::buffer) return unsuitable(target);
    return texture;
}

Status set_swizzle(Swizzle& swizzle, GLenum name) {
    const GLenum* const found = std::find(std::begin(swizzle_names), std::end(swizzle_names), name);
    if (found == std::end(swizzle_names)) return bad_enum("swizzle", name);
    swizzle = static_cast<Swizzle>(found - swizzle_names);
    return {};
}

Status set_choice(GLenum& field, GLenum value, std::initializer_list<GLenum> choices) {
    if (std::find(choices.begin(), choices.end(), value) == choices.end()) return bad_enum("mode", value);
    field = value;
    return {};
}

Status set_own(const Texture& texture, TextureParameters& parameters, GLenum name, const Input& input) {
    switch (name) {
    case GL_TEXTURE_BASE_LEVEL:
    case GL_TEXTURE_MAX_LEVEL:
        TRY(check_not_negative("the level", input.as_int()));
        if (name == GL_TEXTURE_BASE_LEVEL && input.as_int() && !texture.info().mipmapped)
            return invalid_operation("{} has only level 0", enum_name(texture.info().name));
        (name == GL_TEXTURE_BASE_LEVEL ? parameters.base_level : parameters.max_level) = input.as_int();
        return {};
    case GL_TEXTURE_SWIZZLE_R:
    case GL_TEXTURE_SWIZZLE_G:
    case GL_TEXTURE_SWIZZLE_B:
    case GL_TEXTURE_SWIZZLE_A: return set_swizzle(parameters.swizzle[name - GL_TEXTURE_SWIZZLE_R], input.as_enum());
    case GL_TEXTURE_SWIZZLE_RGBA:
        if (input.size == 1) return invalid_enum("GL_TEXTURE_SWIZZLE_RGBA has four values");
        for (size_t c = 0; c < 4; ++c) TRY(set_swizzle(parameters.swizzle[c], input.as_enum(c)));
        return {};
    case GL_DEPTH_STENCIL_TEXTURE_MODE:
        return set_choice(parameters.depth_stencil_mode, input.as_enum(), {GL_DEPTH_COMPONENT, GL_STENCIL_INDEX});
    case GL_DEPTH_TEXTURE_MODE:
        return set_choice(parameters.depth_mode, input.as_enum(), {GL_RED, GL_LUMINANCE, GL_INTENSITY, GL_ALPHA});
    case GL_GENERATE_MIPMAP: parameters.generate_mipmap = input.as_double() != 0; return {};
    case GL_TEXTURE_PRIORITY: parameters.priority = std::clamp(input.as_normalized(), 0.0F, 1.0F); return {};
    default: return invalid_enum("{} cannot be set", enum_name(name));
    }
}

Status check_target_allows(const Texture& texture, const SamplerParameters& sampler) {
    if (texture.info().mipmapped) return {};
    const char* const target = enum_name(texture.info().name);
    if (sampler.is_mipmapped()) return invalid_enum("{} has no mipmaps", target);
    for (const GLenum wrap : sampler.wrap)
        if (wrap != GL_CLAMP_TO_EDGE &&
            (texture.target == Target::external || (wrap != GL_CLAMP && wrap != GL_CLAMP_TO_BORDER)))
            return invalid_enum("{} cannot wrap by {}", target, enum_name(wrap));
    return {};
}

Value get_own(const Texture& texture, GLenum name) {
    const TextureParameters& parameters = texture.parameters;
    const auto swizzle = [&](size_t c) { return swizzle_names[static_cast<size_t>(parameters.swizzle[c])]; };
    switch (name) {
    case GL_TEXTURE_TARGET: return texture.info().name;
    case GL_TEXTURE_BASE_LEVEL: return parameters.base_level;
    case GL_TEXTURE_MAX_LEVEL: return parameters.max_level;
    case GL_TEXTURE_SWIZZLE_RGBA: return std::array{swizzle(0), swizzle(1), swizzle(2), swizzle(3)};
    case GL_TEXTURE_IMMUTABLE_LEVELS: return texture.immutable_levels;
    case GL_TEXTURE_IMMUTABLE_FORMAT: return texture.immutable_levels != 0;
    case GL_DEPTH_STENCIL_TEXTURE_MODE: return parameters.depth_stencil_mode;
    case GL_IMAGE_FORMAT_COMPATIBILITY_TYPE: return GL_IMAGE_FORMAT_COMPATIBILITY_BY_SIZE;
    case GL_DEPTH_TEXTURE_MODE: return parameters.depth_mode;
    case GL_GENERATE_MIPMAP: return parameters.generate_mipmap;
    case GL_TEXTURE_PRIORITY: return Value(parameters.priority).normalized();
    case GL_REQUIRED_TEXTURE_IMAGE_UNITS_OES:
    case GL_TEXTURE_RESIDENT: return 1;
    default: return swizzle(name - GL_TEXTURE_SWIZZLE_R);
    }
}

struct ComponentQuery {
    Component component;
    GLenum size, type;
    Need need;
};

constexpr ComponentQuery component_queries[] = {
    {Component::red, GL_TEXTURE_RED_SIZE, GL_TEXTURE_RED_TYPE, need::always},
    {Component::green, GL_TEXTURE_GREEN_SIZE, GL_TEXTURE_GREEN_TYPE, need::always},
    {Component::blue, GL_TEXTURE_BLUE_SIZE, GL_TEXTURE_BLUE_TYPE, need::always},
    {Component::alpha, GL_TEXTURE_ALPHA_SIZE, GL_TEXTURE_ALPHA_TYPE, need::always},
    {Component::luminance, GL_TEXTURE_LUMINANCE_SIZE, GL_TEXTURE_LUMINANCE_TYPE, need::compatibility},
    {Component::intensity, GL_TEXTURE_INTENSITY_SIZE, GL_TEXTURE_INTENSITY_TYPE, need::compatibility},
    {Component::depth, GL_TEXTURE_DEPTH_SIZE, GL_TEXTURE_DEPTH_TYPE, need::always},
    {Component::stencil, GL_TEXTURE_STENCIL_SIZE, GL_NONE, need::always},
};

TextureImage describe_level(const Context& context, Texture& texture, uint32_t face, GLint level) {
    if (texture.target == Target::buffer && texture.buffer.buffer) {
        const pipe::TextureView view = buffer_view(context, texture);
        const auto texels = static_cast<int32_t>(view.texels.size / format_info(view.format).bytes);
        const InternalFormat& format = *texture.buffer_format;
        return {{.format = &format, .requested = format.name, .size = {texels, 1, 1}, .stored = format.format}};
    }
    if (const TextureImage* const image = texture.image(face, level))
        return {static_cast<const Image&>(*image), image->border, image->fixed_sample_locations};
    return {{.requested = texture.target == Target::buffer ? texture.buffer_format->name : GL_RGBA}};
}

Result<Value> get_level(const Context& context, const Texture& texture, const TextureImage& image, GLenum name) {
    const bool compressed = image.format && image.format->is_compressed();
    const IndexedBinding& buffer = texture.buffer;
    const bool has_buffers = context.has(target_info(Target::buffer).need);
    switch (name) {
    case GL_TEXTURE_WIDTH: return image.outer_size()[0];
    case GL_TEXTURE_HEIGHT: return image.outer_size()[1];
    case GL_TEXTURE_DEPTH: return image.outer_size()[2];
    case GL_TEXTURE_INTERNAL_FORMAT:
        return image.format && image.format->is(InternalFormat::generic) ? image.format->base : image.requested;
    case GL_TEXTURE_SHARED_SIZE: return image.format && image.format->name == GL_RGB9_E5 ? 5 : 0;
    case GL_TEXTURE_SAMPLES: return image.samples;
    case GL_TEXTURE_FIXED_SAMPLE_LOCATIONS: return image.fixed_sample_locations;
    case GL_TEXTURE_COMPRESSED: return compressed;
    case GL_TEXTURE_BORDER:
        if (!context.is_compatibility()) break;
        return image.border;
    case GL_TEXTURE_COMPRESSED_IMAGE_SIZE:
        if (context.is_es()) break;
        if (!compressed || texture.is_proxy) return invalid_operation("the image holds no compressed blocks");
        return compressed_size(image.format->format, image.size[0], image.size[1]) * image.size[2];
    case GL_TEXTURE_BUFFER_DATA_STORE_BINDING:
        if (!has_buffers) break;
        return name_of(buffer.buffer);
    case GL_TEXTURE_BUFFER_OFFSET:
        if (!has_buffers) break;
        return buffer.range.offset;
    case GL_TEXTURE_BUFFER_SIZE:
        if (!has_buffers) break;
        return buffer.buffer && !buffer.range.size ? buffer.buffer->size() : buffer.range.size;
    default:
        for (const ComponentQuery& query : component_queries) {
            if (name == GL_NONE || !context.has(query.need)) continue;
            if (name == query.size) return image.component(query.component).bits;
            if (name == query.type) return component_type(image.component(query.component).kind);
        }
    }
    return bad_enum("level parameter", name);
}

}  // namespace

namespace api {

Status tex_parameter(Context& context, Subject target, GLenum name, Input input) {
    Texture& texture = TRY(texture_with_parameters(context, target));
    TextureParameters parameters = texture.parameters;
    if (const std::optional<Need> need = parameter_need(name)) {
        if (!context.has(*need)) return bad_enum("parameter", name);
        TRY(set_own(texture, parameters, name, input));
        // ARB_texture_storage clamps the parameter itself, where ES clamps its use.
        if (name == GL_TEXTURE_MAX_LEVEL && texture.immutable_levels && context.is_desktop())
            parameters.max_level = std::min(parameters.max_level, texture.immutable_levels - 1);
    } else {
        if (texture.info().is_multisample())
            return target.named ? unsuitable(target) : bad_enum("parameter of a multisample texture", name);
        TRY(parameters.sampler.set(context, name, input));
        TRY(check_target_allows(texture, parameters.sampler));
    }
    if (parameters == texture.parameters) return {};
    texture.parameters = parameters;
    texture.changed(context);
    return {};
}

Status get_tex_parameter(Context& context, Subject target, GLenum name, Output out) {
    const Texture& texture = TRY(texture_with_parameters(context, target));
    if (name == GL_TEXTURE_BORDER_COLOR && context.is_compatibility() && !out.pure)
        return out.put(
            fragment_color_value(context, std::bit_cast<std::array<float, 4>>(texture.parameters.sampler.border)));
    const std::optional<Need> need = parameter_need(name);
    if (!need || !context.has(*need)) return texture.parameters.sampler.get(context, name, out);
    return out.put(get_own(texture, name));
}

Status get_tex_level_parameter(Context& context, Subject target, GLint level, GLenum name, Output out) {
    const ImageTarget where = TRY(check_image_target(context, target));
    if (where.target == Target::external) return unsuitable(target);
    TRY(check_level(context, where.target, level));
    Texture& texture = context.textures->bound(where);
    return out.put(TRY(get_level(context, texture, describe_level(context, texture, where.face, level), name)));
}

}  // namespace api
}  // namespace tepui::gl
