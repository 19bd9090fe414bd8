// Binding textures to units, and what a draw sees there.
#include "gl/texture/units.h"

#include <algorithm>

#include "gl/framebuffer/framebuffer.h"
#include "gl/get.h"

namespace tepui::gl {
namespace {

pipe::TextureView incomplete_view(Context& context, const TargetInfo& target, ir::ScalarKind kind) {
    constexpr EnumArray<ir::ScalarKind, Format> formats{
        {{Format::rgba8_unorm, Format::rgba8_sint, Format::rgba8_uint}}};
    std::shared_ptr<pipe::Texture>& texture = context.textures->stand_ins[target.dimension];
    if (!texture) {
        texture = context.device->create_texture({
            .dimension = target.dimension,
            .format = Format::rgba8_unorm,
            .depth = target.faces(),
            .samples = static_cast<uint8_t>(target.is_multisample() ? context.limits.samples : 1),
        });
    }
    return {.texture = texture,
            .format = formats[kind],
            .swizzle = {Swizzle::zero, Swizzle::zero, Swizzle::zero, Swizzle::one},
            .layers = target.faces()};
}

// The base format that decides how a texel's components reach a shader.
GLenum sampled_base(const Context& context, Texture& texture, const SamplerUse& use) {
    const TextureImage& image = *texture.base_image();
    if (image.format->info().is_color()) return image.format->base;
    if (texture.samples_stencil()) return GL_RED;
    // OES_depth_texture's unsized formats are luminance.
    if (context.is_es()) return image.requested == image.format->name || use.shadow ? GL_RED : GL_LUMINANCE;
    const GLenum mode = texture.parameters.depth_mode;
    return mode == GL_ALPHA && use.scalar_shadow ? GL_INTENSITY : mode;
}

pipe::TextureView sampled_view(Context& context, Texture& texture, const SamplerParameters& sampler,
                               const SamplerUse& use) {
    const Texture::Levels levels = texture.levels();
    if (levels.mipmap_complete) texture.gather(context);
    const TextureImage& base = *texture.base_image();
    const GLenum components = sampled_base(context, texture, use);
    Swizzles swizzle = InternalFormat::base_swizzle(components);
    if (components == GL_ALPHA && base.format->info().depth) swizzle[3] = Swizzle::x;
    return {
        .texture = base.storage,
        .format = sampler.srgb_decode == GL_DECODE_EXT || use.fetched ? base.stored : linear_twin(base.stored),
        .read_stencil = texture.samples_stencil(),
        .swizzle = compose(swizzle, texture.parameters.swizzle),
        .first_level = base.level,
        .levels = static_cast<uint8_t>(levels.mipmap_complete ? levels.last - levels.base + 1 : 1),
        .first_layer = base.first_layer,
        .layers = base.layers() * texture.info().faces(),
    };
}

// Those that an application may pick from without knowing them; the others have special uses.
Value compressed_formats(const Context& context, bool count_only) {
    std::array<GLenum, Value::capacity> names{};
    size_t count = 0;
    for (const InternalFormat& format : internal_formats()) {
        const FormatInfo& info = format.info();
        const bool special = info.layout == Layout::rgtc || (info.layout <= Layout::bc3 && info.srgb) ||
                             format.format == Format::bc1_rgba_unorm;
        if (info.is_compressed() && context.has(format.need) && (context.is_es() || !special))
            names[count++] = format.name;
    }
    return count_only ? Value(count) : Value(names.data(), count);
}

Status check_names(Context& context, std::span<const GLuint> names) {
    for (const GLuint name : names)
        if (!context.shared->textures.find(name)) return invalid_value("{} is not the name of a texture", name);
    return {};
}

}  // namespace

TextureState::TextureState(const Context& context) : units(context.limits.shader.combined_textures) {
    images.fill(unbound_image_unit(context));
    for (const Target target : all<Target>) {
        defaults[target] = std::make_shared<Texture>(0, context, target);
        if (context.is_desktop()) proxies[target] = std::make_shared<Texture>(0, context, target, true);
    }
}

Result<Texture&> subject_texture(Context& context, Subject target) {
    if (target.named) return context.shared->textures.existing("texture", target.value);
    return context.textures->bound(TRY(check_target(context, target.value)));
}

void resolve_texture_unit(Context& context, unsigned unit, const SamplerUse& use, pipe::TextureView& view,
                          pipe::Sampler& sampler) {
    const TextureState& state = *context.textures;
    Texture& texture = *state.binding(unit, find_target(context, use.target).value_or(Target::d2));
    const SamplerParameters& parameters = state.sampler(unit, texture);
    if (texture.target == Target::buffer) {
        view = buffer_view(context, texture);
        sampler = {};
    } else if (!texture.is_complete(context, parameters)) {
        view = incomplete_view(context, texture.info(), use.kind);
        sampler = {.compare = pipe::Compare::never};
    } else {
        view = sampled_view(context, texture, parameters, use);
        sampler = parameters.translate(context, state.units[unit].lod_bias);
        sampler.normalized = texture.target != Target::rectangle;
    }
}

std::optional<Value> get_texture_state(Context& context, GLenum name) {
    const TextureState& state = *context.textures;
    const pipe::Limits& limits = context.limits;
    const auto with = [&](Target target, const Value& value) {
        return context.has(target_info(target).need) ? std::optional(value) : std::nullopt;
    };
    const auto given = [&](const Need& need, const Value& value) {
        return context.has(need) ? std::optional(value) : std::nullopt;
    };
    switch (name) {
    case GL_ACTIVE_TEXTURE: return GL_TEXTURE0 + state.active;
    case GL_SAMPLER_BINDING: return given(need::es3, name_of(state.units[state.active].sampler));
    case GL_MAX_TEXTURE_SIZE: return limits.texture_2d_size;
    case GL_MAX_CUBE_MAP_TEXTURE_SIZE: return limits.texture_cube_size;
    case GL_MAX_3D_TEXTURE_SIZE: return with(Target::d3, limits.texture_3d_size);
    case GL_MAX_ARRAY_TEXTURE_LAYERS: return with(Target::d2_array, limits.texture_layers);
    case GL_MAX_RECTANGLE_TEXTURE_SIZE: return with(Target::rectangle, limits.texture_2d_size);
    case GL_MAX_TEXTURE_BUFFER_SIZE: return with(Target::buffer, limits.texel_buffer_elements);
    case GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT: return with(Target::buffer, limits.texel_buffer_alignment);
    case GL_TEXTURE_BUFFER_DATA_STORE_BINDING: return given({31}, name_of(state.bound(Target::buffer).buffer.buffer));
    case GL_TEXTURE_BUFFER_FORMAT_ARB: return given({31}, state.bound(Target::buffer).buffer_format->name);
    case GL_MAX_TEXTURE_LOD_BIAS: return given(need::es3, limits.lod_bias);
    case GL_MAX_TEXTURE_MAX_ANISOTROPY:
        return given({.extension = Ext::EXT_texture_filter_anisotropic}, limits.anisotropy);
    case GL_MAX_IMAGE_UNITS: return given(need::images, image_unit_count);
    case GL_MAX_IMAGE_SAMPLES: return given({.extension = Ext::ARB_shader_image_load_store}, limits.samples);
    case GL_NUM_COMPRESSED_TEXTURE_FORMATS:
    case GL_COMPRESSED_TEXTURE_FORMATS: return compressed_formats(context, name == GL_NUM_COMPRESSED_TEXTURE_FORMATS);
    default:
        for (const Target target : all<Target>)
            if (target_info(target).binding == name) return with(target, state.bound(target).name());
        return std::nullopt;
    }
}

namespace api {

Status gen_textures(Context& context, GLsizei count, GLuint* names) {
    return context.shared->textures.generate(count, names);
}

Status create_textures(Context& context, GLenum target, GLsizei count, GLuint* names) {
    TRY(check_not_negative("the count", count));
    return context.shared->textures.create(count, names, context, TRY(check_target(context, target)));
}

Status delete_textures(Context& context, GLsizei count, const GLuint* names) {
    return context.shared->textures.remove(count, names, [&](const Texture& texture) {
        for (TextureUnit& unit : context.textures->units)
            if (unit.textures[texture.target].get() == &texture) unit.textures[texture.target] = nullptr;
        for (ImageUnit& unit : context.textures->images)
            if (unit.texture.get() == &texture) unit = unbound_image_unit(context);
        detach_from_bound_framebuffers(context, texture);
        context.touch(Dirty::textures);
    });
}

GLboolean is_texture(Context& context, GLuint name) { return context.shared->textures.find(name) != nullptr; }

Status active_texture(Context& context, GLenum unit) {
    if (unit - GL_TEXTURE0 >= context.textures->units.size()) return bad_enum("texture unit", unit);
    context.textures->active = unit - GL_TEXTURE0;
    return {};
}

Status bind_texture(Context& context, GLenum target_name, GLuint name) {
    const Target target = TRY(check_target(context, target_name));
    NameTable<Texture>& textures = context.shared->textures;
    std::shared_ptr<Texture>& binding = context.textures->units[context.textures->active].textures[target];
    const Texture* const texture = textures.find(name);
    if (texture && texture->target != target)
        return invalid_operation("texture {} is a {}", name, enum_name(texture->info().name));
    if (name && context.is_core() && !textures.in_use(name))
        return invalid_operation("{} did not come from glGenTextures", name);
    if (target == Target::external && (texture || !name))
        (texture ? *texture : *context.textures->defaults[target]).update(context);
    if (binding.get() == texture && (texture || !name)) return {};
    binding = name ? textures.find_or_create(name, context, target) : nullptr;
    context.touch(Dirty::textures);
    return {};
}

Status bind_texture_unit(Context& context, GLuint unit, GLuint name) {
    TRY(check_index("texture unit", unit, context.textures->units.size()));
    TexturePerTarget& bindings = context.textures->units[unit].textures;
    if (name) {
        const Target target = TRY(context.shared->textures.existing("texture", name)).target;
        bindings[target] = context.shared->textures.share(name);
    } else {
        bindings = {};
    }
    context.touch(Dirty::textures);
    return {};
}

Result<GLboolean> are_textures_resident(Context& context, GLsizei count, const GLuint* names, GLboolean*) {
    TRY(check_not_negative("the count", count));
    TRY(check_names(context, std::span(names, names ? count : 0)));
    return GL_TRUE;
}

Status prioritize_textures(Context& context, GLsizei count, const GLuint* names, const GLfloat* priorities) {
    TRY(check_not_negative("the count", count));
    for (GLsizei i = 0; i < count && names && priorities; ++i)
        if (Texture* const texture = context.shared->textures.find(names[i]))
            texture->parameters.priority = std::clamp(priorities[i], 0.0F, 1.0F);
    return {};
}

}  // namespace api
}  // namespace tepui::gl
