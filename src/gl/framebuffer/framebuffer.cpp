// Completeness, and the translation of a framebuffer for the driver.
#include "gl/framebuffer/framebuffer.h"

#include <algorithm>

#include "gl/render_state.h"

namespace tepui::gl {
namespace {

bool is_attachment_complete(const Context& context, const Attachment& attachment, size_t index) {
    const Image* const image = attachment.image();
    if (!image || !image->storage || attachment.layer >= image->layers()) return false;
    if (attachment.layered && !attachment.texture->is_cube_complete(attachment.level)) return false;
    const FormatInfo& format = image->format->info();
    if (index == Framebuffer::depth) return static_cast<bool>(format.depth);
    if (index == Framebuffer::stencil) return static_cast<bool>(format.stencil);
    // The extensions that let ES make these two from an unsized format do not make them renderable.
    const GLenum effective = image->format->name;
    if (image->requested == GL_RGBA && (effective == GL_RGBA32F || effective == GL_RGB10_A2)) return false;
    return format.is_color() && is_renderable(context, *image->format);
}

bool has_fixed_locations(const Attachment& attachment) {
    return !attachment.texture || attachment.texture->image(attachment.face, attachment.level)->fixed_sample_locations;
}

GLenum compare_attachments(const Context& context, const Attachment& a, const Attachment& b, bool both_color) {
    if (a.image()->samples != b.image()->samples || has_fixed_locations(a) != has_fixed_locations(b))
        return GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE;
    if (a.layered != b.layered || (a.layered && both_color && a.texture->target != b.texture->target))
        return GL_FRAMEBUFFER_INCOMPLETE_LAYER_TARGETS;
    if (!context.has(need::es3) && a.image()->size != b.image()->size) return GL_FRAMEBUFFER_INCOMPLETE_DIMENSIONS;
    return GL_FRAMEBUFFER_COMPLETE;
}

Result<Framebuffer&> check_complete(Context& context, Framebuffer& framebuffer, const char* role) {
    const GLenum status = framebuffer.status(context);
    if (status == GL_FRAMEBUFFER_COMPLETE) return framebuffer;
    return invalid_framebuffer_operation("the {} framebuffer's status is {}", role, enum_name(status));
}

}  // namespace

const Image* Attachment::image() const {
    if (texture) return texture->image(face, level);
    return renderbuffer && renderbuffer->image.format ? &renderbuffer->image : nullptr;
}

Framebuffer::Framebuffer(GLuint name) : Object(name), read_buffer(name ? GL_COLOR_ATTACHMENT0 : GL_BACK) {
    draw_buffers[0] = read_buffer;
}

const Attachment* Framebuffer::color(GLenum buffer) const {
    if (buffer == GL_NONE) return nullptr;
    // A drawable's front and back are one image.
    const Attachment& attachment = attachments[is_default() ? 0 : buffer - GL_COLOR_ATTACHMENT0];
    return attachment.image() ? &attachment : nullptr;
}

const Attachment* Framebuffer::source(Aspect aspect) const {
    if (aspect == Aspect::color) return color(read_buffer);
    const Attachment& attachment = attachments[aspect == Aspect::depth ? depth : stencil];
    return attachment.image() ? &attachment : nullptr;
}

GLenum Framebuffer::find_status(const Context& context) const {
    if (is_default()) return window ? GL_FRAMEBUFFER_COMPLETE : GL_FRAMEBUFFER_UNDEFINED;
    for (size_t i = 0; i < attachments.size(); ++i)
        if (attachments[i] && !is_attachment_complete(context, attachments[i], i))
            return GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT;

    const Attachment* first = nullptr;
    for (size_t i = 0; i < attachments.size(); ++i) {
        if (!attachments[i]) continue;
        first = first ? first : &attachments[i];
        const GLenum status = compare_attachments(context, *first, attachments[i], i < depth);
        if (status != GL_FRAMEBUFFER_COMPLETE) return status;
    }
    if (!first && !(defaults.width && defaults.height)) return GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT;
    // A device that has no stencil without depth cannot pair two images either.
    if (attachments[depth] && attachments[stencil] && attachments[depth] != attachments[stencil] &&
        (context.is_es() || !context.device->supports(Format::s8_uint, pipe::Usage::render_target, 1)))
        return GL_FRAMEBUFFER_UNSUPPORTED;
    return GL_FRAMEBUFFER_COMPLETE;
}

void Framebuffer::describe(const Context& context) {
    target.width = target.height = target.layers = ~0U;
    for (const Attachment& attachment : attachments) {
        const Image* const image = attachment.image();
        if (!image) continue;
        const pipe::Box box = image->box(image->whole());
        target.width = std::min(target.width, box.width);
        target.height = std::min(target.height, box.height);
        target.layers =
            std::min(target.layers, attachment.layered ? box.depth * attachment.texture->info().faces() : 1);
        target.samples = std::max<uint8_t>(image->samples, 1);
    }
    if (target.width == ~0U) {
        target.width = defaults.width;
        target.height = defaults.height;
        target.layers = std::max(defaults.layers, 1);
        target.samples = defaults.samples ? context.limits.samples : 1;
    }

    summary = {target.width, target.height, target.samples};
    for (size_t i = 0; i < draw_buffers.size(); ++i) {
        if (const Attachment* const attachment = color(draw_buffers[i])) {
            target.colors[i] = attachment->surface().attachment(srgb_);
            const Swizzle alpha = attachment->image()->format->sampling_swizzle()[3];
            summary.colors |= 1 << i;
            summary.integers |= attachment->image()->texel_info().is_integer() << i;
            summary.opaque |= (alpha == Swizzle::one) << i;
            summary.intensity |= (alpha == Swizzle::x) << i;
        }
    }
    if (const Attachment* const attachment = source(Aspect::depth))
        target.depth = attachment->surface().attachment(false);
    if (const Attachment* const attachment = source(Aspect::stencil)) {
        target.stencil = attachment->surface().attachment(false);
        summary.stencil_bits = attachment->image()->component(Component::stencil).bits;
    }
}

GLenum Framebuffer::status(Context& context) {
    if (status_ != GL_NONE && epoch_ == context.shared->attachment_epoch && srgb_ == context.state->framebuffer_srgb)
        return status_;
    if (window) acquire_window(context, *this);
    epoch_ = context.shared->attachment_epoch;
    srgb_ = context.state->framebuffer_srgb;
    status_ = find_status(context);
    target = {};
    summary = {};
    if (status_ == GL_FRAMEBUFFER_COMPLETE) describe(context);
    context.framebuffers->pass.ready = false;
    return status_;
}

void Framebuffer::changed(Context& context) {
    status_ = GL_NONE;
    target = {};
    if (this == context.framebuffers->draw.get()) context.touch(Dirty::framebuffer);
}

FramebufferState::FramebufferState(Context& context)
    : default_draw(std::make_shared<Framebuffer>(0)),
      default_read(std::make_shared<Framebuffer>(0)),
      draw(default_draw),
      read(default_read),
      pass(*context.pipe),
      blitter(*context.device, *context.pipe) {}

Result<Framebuffer&> complete_framebuffer(Context& context, Subject which, GLenum role) {
    return check_complete(context, TRY(subject_framebuffer(context, which, role)),
                          role == GL_READ_FRAMEBUFFER ? "read" : "draw");
}

Result<Framebuffer&> complete_draw_framebuffer(Context& context) {
    return check_complete(context, *context.framebuffers->draw, "draw");
}

Result<Framebuffer&> complete_read_framebuffer(Context& context) {
    return check_complete(context, *context.framebuffers->read, "read");
}

Result<DrawTarget> check_draw_target(Context& context) { return TRY(complete_draw_framebuffer(context)).summary; }

void begin_drawing(Context& context) {
    FramebufferState& state = *context.framebuffers;
    state.draw->status(context);  // resolving the textures may have moved an attachment
    if (state.pass.ready) return;
    state.pass.open(state.draw->target);
    state.pass.ready = true;
}

void end_pass(Context& context) { context.framebuffers->pass.end(); }

Result<Image> readable_image(Context& context, Aspect aspect) {
    constexpr const char* names[] = {"colour", "depth", "stencil"};
    Framebuffer& framebuffer = TRY(complete_read_framebuffer(context));
    const Attachment* const attachment = framebuffer.source(aspect);
    if (!attachment) return invalid_operation("there is no {} buffer to read", names[static_cast<size_t>(aspect)]);
    if (framebuffer.target.samples == 1) return attachment->surface();
    if (!framebuffer.is_default()) return invalid_operation("the read framebuffer is multisampled");
    return resolve_window(context, framebuffer, aspect);
}

std::optional<pipe::Rect> scissored(const RenderState& state, const pipe::Framebuffer& target) {
    const pipe::Rect box = scissor_rect(state);
    const std::optional<Clipped> clipped =
        clip({{box.x, box.y, 0}, {box.width, box.height, 1}},
             {static_cast<int32_t>(target.width), static_cast<int32_t>(target.height), 1});
    if (!clipped) return std::nullopt;
    const auto [offset, size] = clipped->inside;
    return pipe::Rect{offset[0], offset[1], size[0], size[1]};
}

bool is_fixed_point(Context& context, Framebuffer& framebuffer) {
    framebuffer.status(context);
    return std::all_of(framebuffer.attachments.begin(), framebuffer.attachments.begin() + Framebuffer::depth,
                       [](const Attachment& attachment) {
                           return !attachment.image() || attachment.image()->texel_info().kind() <= ChannelKind::snorm;
                       });
}

}  // namespace tepui::gl
