// The default framebuffer's side of a drawable.
#include <algorithm>

#include "gl/framebuffer/framebuffer.h"

namespace tepui::gl {

struct WindowSurface {
    std::shared_ptr<Drawable> drawable;
    std::optional<DrawableBuffers> buffers;  // of this frame
};

namespace {

void reset(Context& context, Framebuffer& framebuffer) {
    framebuffer.attachments = {};
    framebuffer.changed(context);
}

void set_window(Context& context, Framebuffer& framebuffer, std::shared_ptr<WindowSurface> window) {
    if (window && context.is_desktop() && !context.framebuffers->has_had_window && !window->drawable->double_buffered())
        framebuffer.draw_buffers[0] = framebuffer.read_buffer = GL_FRONT;
    framebuffer.window = std::move(window);
    reset(context, framebuffer);
}

Attachment attach(const Context& context, const std::shared_ptr<pipe::Texture>& texture) {
    auto renderbuffer = std::make_shared<Renderbuffer>(0, context);
    renderbuffer->image = foreign_image({texture});
    return {.renderbuffer = std::move(renderbuffer)};
}

}  // namespace

void set_drawables(Context& context, std::shared_ptr<Drawable> draw, std::shared_ptr<Drawable> read) {
    FramebufferState& state = *context.framebuffers;
    const auto window_of = [](std::shared_ptr<Drawable>& drawable) {
        return drawable ? std::make_shared<WindowSurface>(WindowSurface{drawable}) : nullptr;
    };
    // Only what was drawn since a drawable was given is resolved, and its swap may come later.
    finish_drawable(context, true);
    state.pass.end();
    set_window(context, *state.default_draw, window_of(draw));
    set_window(context, *state.default_read, read == draw ? state.default_draw->window : window_of(read));
    state.has_had_window |= draw != nullptr;
}

void acquire_window(Context& context, Framebuffer& framebuffer) {
    if (framebuffer.attachments[0]) return;
    WindowSurface& window = *framebuffer.window;
    if (!window.buffers) window.buffers = window.drawable->acquire();
    const DrawableBuffers& buffers = *window.buffers;
    if (buffers.depth_stencil) {
        const Attachment attachment = attach(context, buffers.depth_stencil);
        const FormatInfo& format = format_info(buffers.depth_stencil->desc().format);
        if (format.depth) framebuffer.attachments[Framebuffer::depth] = attachment;
        if (format.stencil) framebuffer.attachments[Framebuffer::stencil] = attachment;
    }
    framebuffer.attachments[0] = attach(context, buffers.multisample ? buffers.multisample : buffers.color);
}

Image resolve_window(Context& context, Framebuffer& framebuffer, Aspect aspect) {
    const DrawableBuffers& buffers = *framebuffer.window->buffers;
    const std::shared_ptr<pipe::Texture>& source =
        aspect == Aspect::color ? buffers.multisample : buffers.depth_stencil;
    pipe::TextureDesc desc = source->desc();
    desc.dimension = ir::Dimension::d2;
    desc.samples = 1;
    const auto resolved = aspect == Aspect::color ? buffers.color : context.device->create_texture(desc);
    context.framebuffers->pass.end();
    context.framebuffers->blitter.resolve(resolved, source);
    return foreign_image({resolved});
}

bool is_double_buffered(const Framebuffer& framebuffer) {
    return framebuffer.window && framebuffer.window->drawable->double_buffered();
}

void finish_drawable(Context& context, bool preserve) {
    FramebufferState& state = *context.framebuffers;
    Framebuffer& framebuffer = *state.default_draw;
    if (!framebuffer.window) return;
    WindowSurface& window = *framebuffer.window;
    if (window.buffers) {
        framebuffer.status(context);
        if (!preserve) state.pass.discard(framebuffer.target, {pipe::Aspects::depth | pipe::Aspects::stencil});
        if (window.buffers->multisample) resolve_window(context, framebuffer, Aspect::color);
    }
    state.pass.end();
    window.buffers.reset();
    reset(context, framebuffer);
    reset(context, *state.default_read);
}

void show_front(Context& context) {
    const Framebuffer& framebuffer = *context.framebuffers->default_draw;
    if (!framebuffer.window || !framebuffer.window->buffers) return;
    Drawable& drawable = *framebuffer.window->drawable;
    const auto is_front = [](GLenum buffer) {
        return buffer == GL_FRONT || buffer == GL_FRONT_LEFT || buffer == GL_LEFT || buffer == GL_FRONT_AND_BACK;
    };
    if (!drawable.has_visible_front() ||
        (drawable.double_buffered() && std::ranges::none_of(framebuffer.draw_buffers, is_front)))
        return;
    finish_drawable(context, true);
    drawable.show_front(*context.pipe);
}

}  // namespace tepui::gl
