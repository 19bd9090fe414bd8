#include "egl/surface.h"

namespace tepui::egl {

Surface::Surface(std::shared_ptr<pipe::Device> device, const Config& config, const SurfaceDesc& desc,
                 std::unique_ptr<wsi::Window> window)
    : Object(type),
      config(config),
      desc(desc),
      is_window(window != nullptr),
      device_(std::move(device)),
      window_(std::move(window)) {
    // A pbuffer may be empty, and a texture may not.
    if (!is_window) allocate({std::max(desc.extent.width, 1U), std::max(desc.extent.height, 1U)});
}

void Surface::allocate(wsi::Extent extent) {
    const auto create = [&](Format format, uint8_t samples) {
        return device_->create_texture(
            {.format = format, .width = extent.width, .height = extent.height, .samples = samples});
    };
    gl::DrawableBuffers buffers;
    if (!window_) buffers.color = create(desc.color_format(config), 1);
    if (config.samples > 1) buffers.multisample = create(desc.color_format(config), config.samples);
    if (config.depth_stencil != Format::none) buffers.depth_stencil = create(config.depth_stencil, config.samples);
    buffers_ = std::move(buffers);
    allocated_ = extent;
}

gl::DrawableBuffers Surface::acquire() {
    const std::lock_guard lock(mutex_);
    if (window_) {
        auto color = window_->acquire();
        const wsi::Extent extent{color->desc().width, color->desc().height};
        if (extent != allocated_) allocate(extent);
        buffers_.color = std::move(color);
    } else if (!buffers_.color) {
        allocate(allocated_);
    }
    return buffers_;
}

// Programs close their connection to the window system right after destroying a surface, even one that is current. So
// the window goes at once, and what is left works like a pbuffer.
void Surface::retire() {
    release_from_texture();
    const std::lock_guard lock(mutex_);
    if (!window_) return;
    if (!buffers_.color) allocated_ = window_->extent();
    window_.reset();
}

wsi::Extent Surface::extent() {
    const std::lock_guard lock(mutex_);
    return window_ ? window_->extent() : desc.extent;
}

uint32_t Surface::age() {
    const std::lock_guard lock(mutex_);
    // What GL draws on is then the multisampled buffer, which only a preserved swap keeps.
    if (!window_ || (config.samples > 1 && !preserved)) return 0;
    return window_->age();
}

Status Surface::swap(gl::Context& context, std::span<const pipe::Rect> damage, std::optional<pipe::Rect> only) {
    if (!is_window || !desc.double_buffered) {
        gl::flush(context);
        return {};
    }
    const wsi::Presentation presentation{damage, synchronized, preserved || only, only};
    gl::end_frame(context, presentation.preserve);
    pipe::Context& pipe = gl::pipe_context(context);

    const std::lock_guard lock(mutex_);
    if (!window_) return error(EGL_BAD_SURFACE, "another thread has destroyed the surface");
    buffers_.color = nullptr;
    auto shown = window_->present(pipe, presentation);
    return shown ? Status() : Error{EGL_BAD_NATIVE_WINDOW, shown.error().message};
}

void Surface::show_front(pipe::Context& context) {
    const std::lock_guard lock(mutex_);
    // A flush has no way to report that the window has gone.
    if (window_) static_cast<void>(window_->present(context, {.preserve = true}));
}

void Surface::reload(gl::Context& context) {
    if (desc.type != EGL_PIXMAP_BIT) return;
    gl::flush(context);
    const std::lock_guard lock(mutex_);
    if (window_) window_->reload(gl::pipe_context(context));
}

Status Surface::bind_to_texture(gl::Context& context) {
    auto color = acquire().color;
    std::unique_lock lock(mutex_);
    if (texture_binding_) return error(EGL_BAD_ACCESS, "the surface is already bound to a texture");
    lock.unlock();
    auto binding = gl::bind_tex_image(context, std::move(color), desc.texture_format == EGL_TEXTURE_RGBA);
    lock.lock();
    texture_binding_.swap(binding);
    lock.unlock();
    return {};
}

void Surface::release_from_texture() {
    std::shared_ptr<void> binding;  // outlives the lock
    const std::lock_guard lock(mutex_);
    binding.swap(texture_binding_);
}

}  // namespace tepui::egl
