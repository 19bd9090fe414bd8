// Choosing the colour buffers to draw to and read from, and giving up their contents.
#include <algorithm>

#include "gl/framebuffer/framebuffer.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

bool is_color_attachment(GLenum buffer) { return buffer >= GL_COLOR_ATTACHMENT0 && buffer <= GL_COLOR_ATTACHMENT31; }

Status check_buffer(const Context& context, const Framebuffer& framebuffer, GLenum buffer) {
    if (buffer == GL_NONE) return {};
    const GLenum last = context.is_core() ? GL_FRONT_AND_BACK : GL_AUX3;
    const bool of_window = context.is_es() ? buffer == GL_BACK : buffer >= GL_FRONT_LEFT && buffer <= last;
    if (!of_window && !is_color_attachment(buffer)) return bad_enum("colour buffer", buffer);
    if (!of_window) TRY(attachment_mask(context, buffer));
    const bool absent =
        buffer == GL_FRONT_RIGHT || buffer == GL_BACK_RIGHT || buffer == GL_RIGHT || (of_window && buffer >= GL_AUX0);
    if (absent || of_window != framebuffer.is_default())
        return invalid_operation("framebuffer {} has no {}", framebuffer.name(), enum_name(buffer));
    return {};
}

void set_draw_buffers(Context& context, Framebuffer& framebuffer, std::span<const GLenum> buffers) {
    std::fill(std::copy(buffers.begin(), buffers.end(), framebuffer.draw_buffers.begin()),
              framebuffer.draw_buffers.end(), GL_NONE);
    framebuffer.changed(context);
}

Result<uint32_t> window_attachment_mask(const Context& context, GLenum attachment) {
    if (attachment == GL_COLOR) return 1U;
    if (attachment == GL_DEPTH) return 1U << Framebuffer::depth;
    if (attachment == GL_STENCIL) return 1U << Framebuffer::stencil;
    if (context.is_desktop() && attachment >= GL_FRONT_LEFT && attachment <= GL_BACK_RIGHT) return 0U;
    return bad_enum("attachment of the default framebuffer", attachment);
}

}  // namespace

namespace api {

Status draw_buffer(Context& context, Subject which, GLenum buffer) {
    Framebuffer& framebuffer = TRY(subject_framebuffer(context, which, GL_DRAW_FRAMEBUFFER));
    TRY(check_buffer(context, framebuffer, buffer));
    set_draw_buffers(context, framebuffer, {&buffer, 1});
    return {};
}

Status draw_buffers(Context& context, Subject which, GLsizei count, const GLenum* list) {
    TRY(check_index("number of draw buffers", count, context.limits.shader.color_targets + 1));
    Framebuffer& framebuffer = TRY(subject_framebuffer(context, which, GL_DRAW_FRAMEBUFFER));
    const std::span buffers(list, list ? count : 0);
    for (size_t i = 0; i < buffers.size(); ++i) {
        const GLenum buffer = buffers[i];
        if (context.is_desktop() && buffer >= GL_FRONT && buffer <= GL_FRONT_AND_BACK)
            return invalid_enum("{} names several buffers", enum_name(buffer));
        TRY(check_buffer(context, framebuffer, buffer));
        if (buffer != GL_NONE && std::count(buffers.begin(), buffers.end(), buffer) > 1)
            return invalid_operation("{} is listed twice", enum_name(buffer));
        if (context.is_es() && is_color_attachment(buffer) && buffer != GL_COLOR_ATTACHMENT0 + i)
            return invalid_operation("{} cannot be draw buffer {}", enum_name(buffer), i);
    }
    if (context.is_es() && framebuffer.is_default() && count != 1)
        return invalid_operation("the default framebuffer has one draw buffer");
    set_draw_buffers(context, framebuffer, buffers);
    return {};
}

Status read_buffer(Context& context, Subject which, GLenum buffer) {
    Framebuffer& framebuffer = TRY(subject_framebuffer(context, which, GL_READ_FRAMEBUFFER));
    TRY(check_buffer(context, framebuffer, buffer));
    framebuffer.read_buffer = buffer;
    return {};
}

Status invalidate_sub_framebuffer(Context& context, Subject target, GLsizei count, const GLenum* list, GLint x, GLint y,
                                  GLsizei width, GLsizei height) {
    Framebuffer& framebuffer = TRY(subject_framebuffer(context, target));
    TRY(check_not_negative("the count", count));
    TRY(check_not_negative("the size", std::min(width, height)));
    uint32_t mask = 0;
    for (const GLenum attachment : std::span(list, list ? count : 0))
        mask |= TRY((framebuffer.is_default() ? window_attachment_mask : attachment_mask)(context, attachment));

    if (framebuffer.status(context) != GL_FRAMEBUFFER_COMPLETE || x > 0 || y > 0 ||
        int64_t{x} + width < framebuffer.target.width || int64_t{y} + height < framebuffer.target.height)
        return {};
    pipe::Aspects aspects{mask & (pipe::Aspects::depth | pipe::Aspects::stencil)};
    for (const unsigned i : SetBits(framebuffer.summary.colors))
        aspects.bits |= (mask >> (framebuffer.color(framebuffer.draw_buffers[i]) - framebuffer.attachments.data()) & 1)
                        << i;
    context.framebuffers->pass.discard(framebuffer.target, aspects);
    return {};
}

Status invalidate_framebuffer(Context& context, Subject target, GLsizei count, const GLenum* list) {
    return invalidate_sub_framebuffer(context, target, count, list, 0, 0, INT32_MAX, INT32_MAX);
}

Status discard_framebuffer_ext(Context& context, GLenum target, GLsizei count, const GLenum* list) {
    if (target != GL_FRAMEBUFFER) return bad_enum("framebuffer target", target);
    return invalidate_framebuffer(context, {target}, count, list);
}

}  // namespace api
}  // namespace tepui::gl
