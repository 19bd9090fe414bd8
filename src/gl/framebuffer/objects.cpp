// Making, binding and setting up framebuffer objects.
#include "gl/framebuffer/framebuffer.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

constexpr Need separate_bindings{10, 30};

void bind_to(Context& context, GLenum target, const std::shared_ptr<Framebuffer>& framebuffer) {
    FramebufferState& state = *context.framebuffers;
    if (target != GL_DRAW_FRAMEBUFFER) state.read = framebuffer ? framebuffer : state.default_read;
    const std::shared_ptr<Framebuffer>& draw = framebuffer ? framebuffer : state.default_draw;
    if (target == GL_READ_FRAMEBUFFER || state.draw == draw) return;
    state.draw = draw;
    state.pass.ready = false;
    context.touch(Dirty::framebuffer);
}

Result<Framebuffer&> subject_object(Context& context, Subject target) {
    Framebuffer& framebuffer = TRY(subject_framebuffer(context, target));
    if (framebuffer.is_default()) return invalid_operation("the default framebuffer cannot be changed");
    return framebuffer;
}

Status attach(Context& context, Subject target, GLenum point, const Attachment& attachment) {
    Framebuffer& framebuffer = TRY(subject_object(context, target));
    for (const unsigned i : SetBits(TRY(attachment_mask(context, point)))) framebuffer.attachments[i] = attachment;
    framebuffer.changed(context);
    return {};
}

// `fits(texture, attachment)` checks that the command takes such a texture, and completes the attachment.
template <class Fits>
Status attach_texture(Context& context, Subject target, GLenum point, GLuint name, GLint level, Fits fits) {
    TRY(subject_framebuffer(context, target));
    if (!name) return attach(context, target, point, {});
    Attachment attachment{.texture = context.shared->textures.share(name), .level = static_cast<uint32_t>(level)};
    if (!attachment.texture) return invalid_operation("{} is not the name of a texture", name);
    TRY(fits(*attachment.texture, attachment));
    TRY(check_level(context, attachment.texture->target, level));
    return attach(context, target, point, attachment);
}

Error wrong_kind(const Texture& texture) {
    return invalid_operation("texture {} is a {}", texture.name(), enum_name(texture.info().name));
}

bool has_layers(const TargetInfo& target) { return target.array || target.axes == 3; }

Status set_layer(const Context& context, Attachment& attachment, GLint layer) {
    const TargetInfo& target = attachment.texture->info();
    TRY(check_index("layer", layer, max_size(context, attachment.texture->target)[target.axes + target.array - 1]));
    attachment.layer = layer;
    return {};
}

Status attach_image(Context& context, unsigned axes, GLenum target, GLenum point, GLenum image_target, GLuint name,
                    GLint level, GLint layer) {
    const std::optional<ImageTarget> where = find_image_target(context, image_target);
    const bool suits =
        where && !where->proxy && !where->info().array && where->info().axes == axes && where->info().proxy != GL_NONE;
    // To desktop GL, a target of another kind of texture is the wrong operation.
    const bool known = context.is_desktop() && (where || find_target(context, image_target));
    if (name && !suits && !known) return bad_enum("texture target", image_target);
    return attach_texture(context, {target}, point, name, level, [&](const Texture& texture, Attachment& attachment) {
        if (!suits || where->target != texture.target) return Status(wrong_kind(texture));
        attachment.face = where->face;
        return axes == 3 ? set_layer(context, attachment, layer) : Status();
    });
}

struct DefaultParameter {
    GLint& value;
    uint32_t limit;
};

Result<DefaultParameter> default_parameter(Context& context, Subject target, GLenum name) {
    Framebuffer::Defaults& defaults = TRY(subject_framebuffer(context, target)).defaults;
    switch (name) {
    case GL_FRAMEBUFFER_DEFAULT_WIDTH: return DefaultParameter{defaults.width, context.limits.texture_2d_size};
    case GL_FRAMEBUFFER_DEFAULT_HEIGHT: return DefaultParameter{defaults.height, context.limits.texture_2d_size};
    case GL_FRAMEBUFFER_DEFAULT_SAMPLES: return DefaultParameter{defaults.samples, context.limits.samples};
    case GL_FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS: return DefaultParameter{defaults.fixed_sample_locations, 1};
    case GL_FRAMEBUFFER_DEFAULT_LAYERS:
        if (context.is_desktop()) return DefaultParameter{defaults.layers, context.limits.texture_layers};
    }
    return bad_enum("framebuffer parameter", name);
}

}  // namespace

Result<Framebuffer&> bound_framebuffer(Context& context, GLenum target) {
    const bool separate = context.has(separate_bindings);
    if (target == GL_FRAMEBUFFER || (separate && target == GL_DRAW_FRAMEBUFFER)) return *context.framebuffers->draw;
    if (separate && target == GL_READ_FRAMEBUFFER) return *context.framebuffers->read;
    return bad_enum("framebuffer target", target);
}

Result<Framebuffer&> subject_framebuffer(Context& context, Subject target, GLenum role) {
    const FramebufferState& state = *context.framebuffers;
    const bool reads = role == GL_READ_FRAMEBUFFER;
    if (target.named && target.value) return context.framebuffer_names.existing("framebuffer", target.value);
    if (target.named) return *(reads ? state.default_read : state.default_draw);
    if (role != GL_NONE) return *(reads ? state.read : state.draw);
    return bound_framebuffer(context, target.value);
}

Result<uint32_t> attachment_mask(const Context& context, GLenum attachment) {
    constexpr uint32_t depth = 1 << Framebuffer::depth, stencil = 1 << Framebuffer::stencil;
    if (attachment == GL_DEPTH_ATTACHMENT) return depth;
    if (attachment == GL_STENCIL_ATTACHMENT) return stencil;
    if (attachment == GL_DEPTH_STENCIL_ATTACHMENT && context.has(need::es3)) return depth | stencil;
    if (attachment < GL_COLOR_ATTACHMENT0 || attachment > GL_COLOR_ATTACHMENT31)
        return bad_enum("attachment", attachment);
    const uint32_t index = attachment - GL_COLOR_ATTACHMENT0, count = context.limits.shader.color_targets;
    if (index >= count) return invalid_operation("there are only {} colour attachments", count);
    return 1U << index;
}

void detach_from_bound_framebuffers(Context& context, const Object& object) {
    for (Framebuffer* const framebuffer : {context.framebuffers->draw.get(), context.framebuffers->read.get()}) {
        for (Attachment& attachment : framebuffer->attachments) {
            if (attachment.texture.get() != &object && attachment.renderbuffer.get() != &object) continue;
            attachment = {};
            framebuffer->changed(context);
        }
    }
}

namespace api {

Status gen_framebuffers(Context& context, GLsizei count, GLuint* names) {
    return context.framebuffer_names.generate(count, names);
}

Status create_framebuffers(Context& context, GLsizei count, GLuint* names) {
    return context.framebuffer_names.create(count, names);
}

Status delete_framebuffers(Context& context, GLsizei count, const GLuint* names) {
    return context.framebuffer_names.remove(count, names, [&](const Framebuffer& framebuffer) {
        if (context.framebuffers->draw.get() == &framebuffer) bind_to(context, GL_DRAW_FRAMEBUFFER, nullptr);
        if (context.framebuffers->read.get() == &framebuffer) bind_to(context, GL_READ_FRAMEBUFFER, nullptr);
    });
}

GLboolean is_framebuffer(Context& context, GLuint name) { return context.framebuffer_names.find(name) != nullptr; }

Status bind_framebuffer(Context& context, GLenum target, GLuint name) {
    TRY(bound_framebuffer(context, target));
    if (name && context.is_core() && !context.framebuffer_names.in_use(name))
        return invalid_operation("{} did not come from glGenFramebuffers", name);
    bind_to(context, target, name ? context.framebuffer_names.find_or_create(name) : nullptr);
    return {};
}

Result<GLenum> check_framebuffer_status(Context& context, GLenum target) {
    return TRY(bound_framebuffer(context, target)).status(context);
}

Result<GLenum> check_named_framebuffer_status(Context& context, GLuint name, GLenum target) {
    TRY(bound_framebuffer(context, target));
    return TRY(subject_framebuffer(context, {name, true}, target)).status(context);
}

Status framebuffer_renderbuffer(Context& context, Subject target, GLenum point, GLenum renderbuffer_target,
                                GLuint name) {
    TRY(subject_framebuffer(context, target));
    if (renderbuffer_target != GL_RENDERBUFFER) return bad_enum("renderbuffer target", renderbuffer_target);
    const Attachment attachment{.renderbuffer = context.shared->renderbuffers.share(name)};
    if (name && !attachment) return invalid_operation("{} is not the name of a renderbuffer", name);
    return attach(context, target, point, attachment);
}

Status framebuffer_texture_1d(Context& context, GLenum target, GLenum point, GLenum image_target, GLuint name,
                              GLint level) {
    return attach_image(context, 1, target, point, image_target, name, level, 0);
}

Status framebuffer_texture_2d(Context& context, GLenum target, GLenum point, GLenum image_target, GLuint name,
                              GLint level) {
    return attach_image(context, 2, target, point, image_target, name, level, 0);
}

Status framebuffer_texture_3d(Context& context, GLenum target, GLenum point, GLenum image_target, GLuint name,
                              GLint level, GLint layer) {
    return attach_image(context, 3, target, point, image_target, name, level, layer);
}

Status framebuffer_texture_layer(Context& context, Subject target, GLenum point, GLuint name, GLint level,
                                 GLint layer) {
    return attach_texture(context, target, point, name, level, [&](const Texture& texture, Attachment& attachment) {
        if (texture.target == Target::cube && context.has(Ext::ARB_direct_state_access)) {
            attachment.face = layer;
            return check_index("face", layer, 6);
        }
        return has_layers(texture.info()) ? set_layer(context, attachment, layer) : Status(wrong_kind(texture));
    });
}

Status framebuffer_texture(Context& context, Subject target, GLenum point, GLuint name, GLint level) {
    TRY(subject_framebuffer(context, target));
    if (name && !context.shared->textures.find(name)) return invalid_value("{} is not the name of a texture", name);
    return attach_texture(context, target, point, name, level, [&](const Texture& texture, Attachment& attachment) {
        attachment.layered = has_layers(texture.info()) || texture.target == Target::cube;
        return texture.target == Target::buffer ? Status(wrong_kind(texture)) : Status();
    });
}

Status framebuffer_parameteri(Context& context, Subject target, GLenum name, GLint value) {
    const DefaultParameter parameter = TRY(default_parameter(context, target, name));
    Framebuffer& framebuffer = TRY(subject_object(context, target));
    if (name == GL_FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS) value = value != 0;
    if (static_cast<uint32_t>(value) > parameter.limit)
        return invalid_value("{} is not between 0 and {}", value, parameter.limit);
    parameter.value = value;
    framebuffer.changed(context);
    return {};
}

Status get_framebuffer_parameter(Context& context, Subject target, GLenum name, Output out) {
    Framebuffer& framebuffer = TRY(subject_framebuffer(context, target));
    if (context.has(Ext::ARB_direct_state_access))
        if (const auto value = get_framebuffer_property(context, framebuffer, name))
            return out.put(TRY(Result<Value>(*value)));
    const DefaultParameter parameter = TRY(default_parameter(context, target, name));
    TRY(subject_object(context, target));
    return out.put(parameter.value);
}

}  // namespace api
}  // namespace tepui::gl
