#pragma once

#include "egl/surface.h"

namespace tepui::egl {

struct Context final : Object {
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

}  // namespace tepui::egl
