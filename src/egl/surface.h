#pragma once

#include "egl/display.h"
#include "gl/frontend.h"

namespace tepui::egl {

struct Context;

// What is settled when a surface is made.
struct SurfaceDesc {
    EGLint type = EGL_PBUFFER_BIT;
    void* native = nullptr;  // the window or pixmap
    bool double_buffered = true;
    bool exclusive = true;  // it cannot be current on two threads
    wsi::Extent extent;     // of a pbuffer
    bool largest = false, mipmapped = false;
    EGLint colorspace = EGL_GL_COLORSPACE_LINEAR;
    EGLint render_buffer = EGL_BACK_BUFFER;
    EGLint texture_format = EGL_NO_TEXTURE, texture_target = EGL_NO_TEXTURE;

    Format color_format(const Config& config) const {
        return colorspace == EGL_GL_COLORSPACE_SRGB ? srgb_twin(config.color) : config.color;
    }
};

// The buffers of a window, a pixmap or a pbuffer.
class Surface final : public Object, public gl::Drawable {
public:
    static constexpr ObjectType type{EGL_OBJECT_SURFACE_KHR, "surface", EGL_BAD_SURFACE};

    // Without a window it is a pbuffer.
    Surface(std::shared_ptr<pipe::Device> device, const Config& config, const SurfaceDesc& desc,
            std::unique_ptr<wsi::Window> window);

    gl::DrawableBuffers acquire() override;
    bool double_buffered() const override { return desc.double_buffered; }
    bool has_visible_front() const override { return is_window && config.visual.type != 0; }
    void show_front(pipe::Context& context) override;
    void retire() override;

    wsi::Extent extent();
    uint32_t age();
    // The surface must be the draw surface of `context`, which must be current.
    Status swap(gl::Context& context, std::span<const pipe::Rect> damage, std::optional<pipe::Rect> only = {});
    // Takes over what the window system has drawn on a pixmap. `context` must be current.
    void reload(gl::Context& context);

    Status bind_to_texture(gl::Context& context);
    void release_from_texture();

    const Config config;
    const SurfaceDesc desc;
    const bool is_window;  // or a pixmap
    std::atomic<bool> preserved = false, synchronized = true;
    std::atomic<EGLint> mipmap_level = 0;
    std::atomic<Context*> context = nullptr;  // that has it current

private:
    void allocate(wsi::Extent extent);

    const std::shared_ptr<pipe::Device> device_;
    std::mutex mutex_;  // of the rest; GL takes it in acquire(), so it is never held across a call into GL
    std::unique_ptr<wsi::Window> window_;
    gl::DrawableBuffers buffers_;
    wsi::Extent allocated_;
    std::shared_ptr<void> texture_binding_;
};

}  // namespace tepui::egl
