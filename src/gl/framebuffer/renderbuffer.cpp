#include <algorithm>

#include "gl/framebuffer/framebuffer.h"

namespace tepui::gl {
namespace {

Result<const InternalFormat&> renderable_format(const Context& context, GLenum name) {
    const InternalFormat* const format = find_internal_format(context, name);
    if (name == GL_BGRA && format) return internal_format(GL_BGRA8_EXT);
    // EXT_texture_shared_exponent takes its format here, though no framebuffer is complete with it.
    if (name == GL_RGB9_E5 && context.is_desktop()) return *format;
    if (format && name > 4 && is_renderable(context, *format)) return *format;
    return bad_enum("renderable internal format", name);
}

Result<Renderbuffer&> subject_renderbuffer(Context& context, Subject target) {
    if (target.named) return context.shared->renderbuffers.existing("renderbuffer", target.value);
    return bound_renderbuffer(context, target.value);
}

}  // namespace

Result<Renderbuffer&> bound_renderbuffer(Context& context, GLenum target) {
    if (target != GL_RENDERBUFFER) return bad_enum("renderbuffer target", target);
    if (!context.framebuffers->renderbuffer) return invalid_operation("no renderbuffer is bound");
    return *context.framebuffers->renderbuffer;
}

namespace api {

Status gen_renderbuffers(Context& context, GLsizei count, GLuint* names) {
    return context.shared->renderbuffers.generate(count, names);
}

Status create_renderbuffers(Context& context, GLsizei count, GLuint* names) {
    return context.shared->renderbuffers.create(count, names, context);
}

Status delete_renderbuffers(Context& context, GLsizei count, const GLuint* names) {
    return context.shared->renderbuffers.remove(count, names, [&](const Renderbuffer& renderbuffer) {
        if (context.framebuffers->renderbuffer.get() == &renderbuffer) context.framebuffers->renderbuffer = nullptr;
        detach_from_bound_framebuffers(context, renderbuffer);
    });
}

GLboolean is_renderbuffer(Context& context, GLuint name) { return context.shared->renderbuffers.find(name) != nullptr; }

Status bind_renderbuffer(Context& context, GLenum target, GLuint name) {
    if (target != GL_RENDERBUFFER) return bad_enum("renderbuffer target", target);
    NameTable<Renderbuffer>& names = context.shared->renderbuffers;
    if (name && context.is_core() && !names.in_use(name))
        return invalid_operation("{} did not come from glGenRenderbuffers", name);
    context.framebuffers->renderbuffer = name ? names.find_or_create(name, context) : nullptr;
    return {};
}

Status renderbuffer_storage_multisample(Context& context, Subject target, GLsizei samples, GLenum internal,
                                        GLsizei width, GLsizei height) {
    Renderbuffer& renderbuffer = TRY(subject_renderbuffer(context, target));
    const InternalFormat& format = TRY(renderable_format(context, internal));
    const uint32_t largest = context.limits.texture_2d_size;
    if (std::max<uint32_t>(width, height) > largest)
        return invalid_value("{} by {} is not between 0 and {} a side", width, height, largest);
    TRY(check_not_negative("the number of samples", samples));
    if (static_cast<uint32_t>(samples) > max_samples(context, format))
        return invalid_operation("{} cannot have {} samples", enum_name(internal), samples);

    Image image = TRY(describe_image(context, format, {width, height, 1}, samples));
    image.requested = internal;
    if (!is_empty(image.size))
        image.storage = context.device->create_texture({
            .dimension = samples ? ir::Dimension::multisample : ir::Dimension::d2,
            .format = image.stored,
            .width = static_cast<uint32_t>(width),
            .height = static_cast<uint32_t>(height),
            .samples = std::max<uint8_t>(image.samples, 1),
        });
    renderbuffer.image = std::move(image);
    context.touch_shared(Dirty::framebuffer);
    return {};
}

Status renderbuffer_storage(Context& context, Subject target, GLenum internal, GLsizei width, GLsizei height) {
    return renderbuffer_storage_multisample(context, target, 0, internal, width, height);
}

Status get_renderbuffer_parameter(Context& context, Subject target, GLenum name, Output out) {
    const Image& image = TRY(subject_renderbuffer(context, target)).image;
    switch (name) {
    case GL_RENDERBUFFER_WIDTH: return out.put(image.size[0]);
    case GL_RENDERBUFFER_HEIGHT: return out.put(image.size[1]);
    case GL_RENDERBUFFER_INTERNAL_FORMAT: return out.put(image.requested);
    case GL_RENDERBUFFER_SAMPLES:
        if (context.has(need::es3)) return out.put(image.samples);
        break;
    default:
        if (const std::optional<Component> component = sized_component(name, GL_RENDERBUFFER_RED_SIZE))
            return out.put(image.component(*component).bits);
    }
    return bad_enum("renderbuffer parameter", name);
}

Status get_internalformativ(Context& context, GLenum target, GLenum internal, GLenum name, GLsizei capacity,
                            GLint* out) {
    const std::optional<Target> texture = find_target(context, target);
    if (target != GL_RENDERBUFFER && !(texture && target_info(*texture).is_multisample()))
        return bad_enum("multisampled target", target);
    // ES counts these two as renderable, though only textures can have them.
    const GLenum sized = internal == GL_RGB ? GL_RGB8 : internal == GL_RGBA ? GL_RGBA8 : internal;
    const auto samples = static_cast<GLint>(max_samples(context, TRY(renderable_format(context, sized))));
    if (name != GL_SAMPLES && name != GL_NUM_SAMPLE_COUNTS) return bad_enum("format parameter", name);
    TRY(check_not_negative("the size", capacity));
    if (capacity && out && (samples || name == GL_NUM_SAMPLE_COUNTS))
        *out = name == GL_SAMPLES ? samples : samples != 0;
    return {};
}

}  // namespace api
}  // namespace tepui::gl
