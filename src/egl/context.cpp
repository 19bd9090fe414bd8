#include "egl/context.h"

#include "egl/entry_point.h"
#include "egl/glvnd.h"
#include "egl/image.h"

namespace tepui::egl {
namespace {

constinit thread_local Context* current = nullptr;
constinit std::mutex binding_mutex;  // guards which contexts and surfaces are current

// The attributes of eglCreateContext.
struct Request {
    bool es = true;
    EGLAttrib major = 1, minor = 0;
    EGLAttrib profile = EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT;
    gl::ContextDesc desc;

    Status set(const Attribute& attribute) {
        switch (attribute.name) {
        case EGL_CONTEXT_MAJOR_VERSION: major = attribute.value; break;
        case EGL_CONTEXT_MINOR_VERSION: minor = attribute.value; break;
        case EGL_CONTEXT_FLAGS_KHR: return set_flags(attribute);
        case EGL_CONTEXT_OPENGL_DEBUG: desc.debug = TRY(attribute.boolean()); break;
        case EGL_CONTEXT_OPENGL_PROFILE_MASK:
            if (es) return attribute.unknown();
            profile = attribute.value;
            break;
        case EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE:
            if (es) return attribute.unknown();
            desc.forward_compatible = TRY(attribute.boolean());
            break;
        case EGL_CONTEXT_OPENGL_ROBUST_ACCESS:
        case EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT: desc.robust_access = TRY(attribute.boolean()); break;
        case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY:
        case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT:
            TRY(attribute.one_of({EGL_NO_RESET_NOTIFICATION, EGL_LOSE_CONTEXT_ON_RESET}));
            desc.lose_on_reset = attribute.value == EGL_LOSE_CONTEXT_ON_RESET;
            break;
        case EGL_CONTEXT_OPENGL_NO_ERROR_KHR: desc.no_error = TRY(attribute.boolean()); break;
        case EGL_CONTEXT_RELEASE_BEHAVIOR_KHR:
            desc.flush_on_release = TRY(attribute.one_of({EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR,
                                                          EGL_CONTEXT_RELEASE_BEHAVIOR_FLUSH_KHR})) != 0;
            break;
        default: return attribute.unknown();
        }
        return {};
    }

    Status set_flags(const Attribute& flags) {
        const EGLAttrib known = EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR | EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR |
                                (es ? 0 : EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR);
        if (flags.value & ~known) return flags.bad_value();
        desc.debug |= (flags.value & EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR) != 0;
        desc.robust_access |= (flags.value & EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR) != 0;
        desc.forward_compatible |= (flags.value & EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR) != 0;
        return {};
    }

    const char* api_name() const { return es ? "OpenGL ES" : "OpenGL"; }

    bool version_exists() const {
        constexpr int last_minor[2][5] = {{-1, 5, 1, 3, 6}, {-1, 1, 0, 2, -1}};
        return major >= 1 && major <= 4 && minor >= 0 && minor <= last_minor[es][major];
    }

    EGLint renderable_bit() const {
        if (!es) return EGL_OPENGL_BIT;
        return major == 1 ? EGL_OPENGL_ES_BIT : major == 2 ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_ES3_BIT;
    }

    Outcome<gl::Api> choose_api() const {
        if (es) return gl::Api::es;
        if (desc.version >= 32) {
            if (profile == EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT) return gl::Api::core;
            if (profile == EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT) return gl::Api::compatibility;
            return error(EGL_BAD_MATCH, "{:#x} does not name one profile", profile);
        }
        if (desc.forward_compatible && desc.version < 30)
            return error(EGL_BAD_MATCH, "forward compatibility begins with OpenGL 3.0");
        // The specification lets only a core profile stand in for 3.1. That version has no profiles, but a program that
        // names the compatibility profile all the same is about to use it.
        const bool core =
            desc.forward_compatible || (desc.version == 31 && profile != EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT);
        return core ? gl::Api::core : gl::Api::compatibility;
    }
};

Outcome<EGLContext> create_context(EGLDisplay display, EGLConfig config_handle, EGLContext share_handle,
                                   const Attributes& attributes) {
    const auto screen = TRY(find_screen(display));
    std::optional<Config> config;
    if (config_handle != EGL_NO_CONFIG_KHR) config = TRY(screen->find_config(config_handle));
    std::shared_ptr<Context> share;
    if (share_handle != EGL_NO_CONTEXT) share = TRY(screen->find<Context>(share_handle));

    gl::ContextDesc desc = TRY(describe_context(*screen->device, config, bound_api() == EGL_OPENGL_ES_API, attributes));
    desc.display = display;
    desc.find_image = find_image;
    if (share) TRY(check_sharing(desc, *share));
    auto gl = gl::create_context(screen->device, desc, share ? share->gl.get() : nullptr);
    return screen->add(std::make_shared<Context>(screen->device, desc, config, std::move(gl)));
}

Status check_available(const Binding& binding) {
    if (binding.context && binding.context->self && binding.context.get() != current)
        return error(EGL_BAD_ACCESS, "the context is current on another thread");
    for (const Surface* surface : {binding.draw.get(), binding.read.get()})
        if (surface && surface->desc.exclusive && surface->context && surface->context != current)
            return error(EGL_BAD_ACCESS, "the surface is current on another thread");
    return {};
}

void set_user(const Binding& binding, Context* context) {
    for (Surface* surface : {binding.draw.get(), binding.read.get()})
        if (surface) surface->context = context;
}

Status make_current(EGLDisplay display, EGLSurface draw, EGLSurface read, EGLContext context) {
    // A thread may let go of its context after the display was terminated.
    if (!context && !draw && !read) {
        TRY(check_display(display));
        return bind({});
    }
    const auto screen = TRY(find_screen(display));
    if (!context) return error(EGL_BAD_MATCH, "there are surfaces but no context");
    Binding binding{.context = TRY(screen->find<Context>(context))};
    if (draw) binding.draw = TRY(screen->find<Surface>(draw));
    if (read) binding.read = TRY(screen->find<Surface>(read));
    if (!draw != !read) return error(EGL_BAD_MATCH, "a context takes two surfaces or none");
    const std::optional<Config>& config = binding.context->config;
    for (const Surface* surface : {binding.draw.get(), binding.read.get()})
        if (surface && config && !config->has_same_buffers(surface->config))
            return error(EGL_BAD_MATCH, "the surface's config has other buffers than the context's");
    return bind(binding);
}

// libglvnd calls this even while the thread's context is one of GLX's, which has no display.
Status release_thread() { return current && current->display() ? bind({}) : Status(); }

Status query_context(EGLDisplay display, EGLContext handle, EGLint name, EGLint* value) {
    const auto context = TRY(find_object<Context>(display, handle));
    const gl::Api api = context->desc.api;
    switch (name) {
    case EGL_CONFIG_ID: return store(value, context->config ? context->config->id : 0);
    case EGL_CONTEXT_CLIENT_TYPE: return store(value, api == gl::Api::es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    case EGL_CONTEXT_CLIENT_VERSION: return store(value, context->desc.version / 10);
    case EGL_RENDER_BUFFER: {
        const std::lock_guard lock(binding_mutex);
        return store(value, !context->draw                        ? EGL_NONE
                            : context->draw->desc.double_buffered ? EGL_BACK_BUFFER
                                                                  : EGL_SINGLE_BUFFER);
    }
    default: return Attribute{name}.unknown();
    }
}

Status wait_client() {
    if (current) current->finish();
    return {};
}

Status wait_native(EGLint engine) {
    if (engine != EGL_CORE_NATIVE_ENGINE) return error(EGL_BAD_PARAMETER, "{:#x} is not an engine", engine);
    wait_for_window_system();
    return {};
}

}  // namespace

Context* current_context() { return current; }

Outcome<gl::ContextDesc> describe_context(const pipe::Device& device, const std::optional<Config>& config, bool es,
                                          const Attributes& attributes) {
    Request request{.es = es};
    for (const Attribute& attribute : attributes) TRY(request.set(attribute));
    const auto unsupported = [&](const char* by) {
        return error(EGL_BAD_MATCH, "the {} does not support {} {}.{}", by, request.api_name(), request.major,
                     request.minor);
    };
    if (!request.version_exists() || request.renderable_bit() == EGL_OPENGL_ES_BIT) return unsupported("driver");
    if (config && !(config->apis & request.renderable_bit())) return unsupported("config");
    if (request.desc.no_error && (request.desc.debug || request.desc.robust_access))
        return error(EGL_BAD_MATCH, "a context without errors can be neither a debug nor a robust one");
    request.desc.version = request.major * 10 + request.minor;
    request.desc.api = TRY(request.choose_api());
    if (request.desc.version > gl::max_version(device, request.desc.api)) return unsupported("driver");
    return request.desc;
}

Status check_sharing(const gl::ContextDesc& desc, const Context& share) {
    if (share.desc.lose_on_reset == desc.lose_on_reset && share.desc.no_error == desc.no_error) return {};
    return error(EGL_BAD_MATCH,
                 "contexts that share must agree on reset notification, and on whether they have errors");
}

Status bind(const Binding& next) {
    // This may take long, so not under the lock.
    if (current && current->desc.flush_on_release) gl::flush(*current->gl);
    Binding previous;  // outlives the lock, as it may hold the last references
    std::unique_lock lock(binding_mutex);
    TRY(check_available(next));
    gl::make_current(next.context ? next.context->gl.get() : nullptr, next.draw, next.read);
    if (current) previous = {std::move(current->self), std::move(current->draw), std::move(current->read)};
    set_user(previous, nullptr);
    current = next.context.get();
    set_user(next, current);
    if (current) {
        current->self = next.context;
        current->draw = next.draw;
        current->read = next.read;
    }
    lock.unlock();
    wait_for_window_system();
    return {};
}

void wait_for_window_system() {
    if (!current || !current->draw) return;
    current->draw->reload(*current->gl);
    if (current->read != current->draw) current->read->reload(*current->gl);
}

EntryPoints context_entry_points() {
    static const EntryPoint entries[] = {
        ENTRY(eglCreateContext, create_context), ENTRY(eglDestroyContext, destroy_object<Context>),
        ENTRY(eglMakeCurrent, make_current),     ENTRY(eglQueryContext, query_context),
        ENTRY(eglReleaseThread, release_thread), ENTRY(eglWaitClient, wait_client),
        ENTRY(eglWaitGL, wait_client),           ENTRY(eglWaitNative, wait_native),
    };
    return entries;
}

}  // namespace tepui::egl
