#pragma once

#include "egl/surface.h"

namespace tepui::egl {

struct Context : Object {
    static constexpr ObjectType type{EGL_OBJECT_CONTEXT_KHR, "context", EGL_BAD_CONTEXT};

    Context(std::shared_ptr<pipe::Device> device, const gl::ContextDesc& desc, const std::optional<Config>& config,
            std::shared_ptr<gl::Context> gl)
        : Object(type), device(std::move(device)), desc(desc), config(config), gl(std::move(gl)) {}

    EGLDisplay display() const { return desc.display; }
    // Returns when all that the context, which must be current, has been given is done.
    void finish() const { device->wait(gl::flush(*gl), UINT64_MAX); }

    const std::shared_ptr<pipe::Device> device;
    const gl::ContextDesc desc;
    const std::optional<Config> config;
    const std::shared_ptr<gl::Context> gl;

    // While it is current. That thread alone changes them, and takes a lock to do so, for others to read.
    std::shared_ptr<Context> self;
    std::shared_ptr<Surface> draw, read;
};

// The calling thread's, or null.
Context* current_context();

// What GLX has in common with EGL.

// A context with its surfaces: what a thread has current.
struct Binding {
    std::shared_ptr<Context> context;
    std::shared_ptr<Surface> draw, read;
};
Status bind(const Binding& next);
// From the attributes of eglCreateContext.
Outcome<gl::ContextDesc> describe_context(const pipe::Device& device, const std::optional<Config>& config, bool es,
                                          const Attributes& attributes);
Status check_sharing(const gl::ContextDesc& desc, const Context& share);
// Takes over what the window system has drawn on the current surfaces.
void wait_for_window_system();

}  // namespace tepui::egl
