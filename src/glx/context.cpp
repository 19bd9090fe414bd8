// Every context is a direct one, whatever the application asks for.
#include <algorithm>

#include "glx/drawable.h"
#include "glx/entry_point.h"

namespace tepui::glx {
namespace {

// A GLXContext is the address of one. It may outlive its display, but then is in no table.
struct Context final : egl::Context {
    using egl::Context::Context;

    std::shared_ptr<const Screen> screen;
    const Config* fbconfig = nullptr;
    std::shared_ptr<const Screen> bound_on;  // of the display that made it current, which may be another
};
using ContextRef = std::shared_ptr<Context>;

constinit std::mutex mutex;

std::vector<ContextRef>& contexts() {
    static auto* const all = new std::vector<ContextRef>;
    return *all;
}

GLXContext handle_of(egl::Context* context) { return reinterpret_cast<GLXContext>(context); }

// Null also if the thread's context is one of EGL's, which have a display of that kind.
Context* current() {
    egl::Context* const context = egl::current_context();
    return context && !context->display() ? static_cast<Context*>(context) : nullptr;
}

// One that is destroyed while current lives until it is released.
Outcome<ContextRef> find_context(GLXContext handle) {
    if (handle && handle == handle_of(current())) return std::static_pointer_cast<Context>(current()->self);
    const std::lock_guard lock(mutex);
    for (const ContextRef& context : contexts())
        if (handle_of(context.get()) == handle) return context;
    return error(Code::bad_context, "{} is not a context", static_cast<void*>(handle));
}

void remove_if(const auto& doomed) {
    std::vector<ContextRef> removed;  // outlives the lock
    const std::lock_guard lock(mutex);
    std::ranges::copy_if(contexts(), std::back_inserter(removed), doomed);
    std::erase_if(contexts(), doomed);
}

// The attributes of glXCreateContextAttribsARB, in EGL's terms.
struct Wishes {
    bool es = false;
    int screen = -1;
    std::vector<EGLint> attributes;

    Status set(int name, int value) {
        constexpr int known_flags =
            GLX_CONTEXT_DEBUG_BIT_ARB | GLX_CONTEXT_FORWARD_COMPATIBLE_BIT_ARB | GLX_CONTEXT_ROBUST_ACCESS_BIT_ARB;
        const auto add = [&](EGLint translated, EGLint to) {
            attributes.insert(attributes.end(), {translated, to});
            return Status();
        };
        switch (name) {
        case GLX_CONTEXT_MAJOR_VERSION_ARB: return add(EGL_CONTEXT_MAJOR_VERSION, value);
        case GLX_CONTEXT_MINOR_VERSION_ARB: return add(EGL_CONTEXT_MINOR_VERSION, value);
        case GLX_SCREEN: screen = value; return {};
        case GLX_CONTEXT_FLAGS_ARB:  // the bits are the same, as are those of the profiles
            if (value & ~known_flags) break;
            return add(EGL_CONTEXT_FLAGS_KHR, value);
        case GLX_CONTEXT_PROFILE_MASK_ARB:
            es = value == GLX_CONTEXT_ES2_PROFILE_BIT_EXT;
            if (es) return {};
            if (value != GLX_CONTEXT_CORE_PROFILE_BIT_ARB && value != GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB)
                return error(Code::bad_profile, "{:#x} does not name one profile", value);
            return add(EGL_CONTEXT_OPENGL_PROFILE_MASK, value);
        case GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB:
            if (value != GLX_NO_RESET_NOTIFICATION_ARB && value != GLX_LOSE_CONTEXT_ON_RESET_ARB) break;
            return add(EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                       value == GLX_NO_RESET_NOTIFICATION_ARB ? EGL_NO_RESET_NOTIFICATION : EGL_LOSE_CONTEXT_ON_RESET);
        case GLX_CONTEXT_OPENGL_NO_ERROR_ARB: return add(EGL_CONTEXT_OPENGL_NO_ERROR_KHR, value != False);
        case GLX_CONTEXT_RELEASE_BEHAVIOR_ARB:  // whose values are EGL's
            if (value != GLX_CONTEXT_RELEASE_BEHAVIOR_NONE_ARB && value != GLX_CONTEXT_RELEASE_BEHAVIOR_FLUSH_ARB)
                break;
            return add(EGL_CONTEXT_RELEASE_BEHAVIOR_KHR, value);
        case GLX_RENDER_TYPE:
            if (value == GLX_COLOR_INDEX_TYPE) return error(Code::bad_match, "no config has colour indices");
            if (value == GLX_RGBA_TYPE) return {};
            break;
        default: break;
        }
        return error(Code::bad_value, "attribute {:#x} cannot be {:#x}", name, value);
    }
};

Outcome<GLXContext> create_with_attributes(Display* display, GLXFBConfig handle, GLXContext share_handle,
                                           Bool /*direct*/, const int* list) {
    Wishes wishes;
    for (const auto& [name, value] : pairs_of(list)) TRY(wishes.set(name, value));
    wishes.attributes.push_back(EGL_NONE);
    const Config* config = handle ? &TRY(find_config(handle)) : nullptr;
    if (config) config = &TRY(find_config(display, *config));
    const std::shared_ptr<const Screen> screen =
        config ? config->screen->shared_from_this() : find_screen(display, wishes.screen);
    if (!screen) return error(Code::bad_value, "there is neither a config nor a screen");
    const ContextRef share = share_handle ? TRY(find_context(share_handle)) : nullptr;

    const std::shared_ptr<pipe::Device>& device = screen->egl->device;
    const auto desc = egl::describe_context(*device, std::nullopt, wishes.es, wishes.attributes.data());
    if (!desc) return Error{wishes.es ? Code::bad_profile : Code::bad_match, desc.error().message};
    if (const egl::Status shares = share ? egl::check_sharing(*desc, *share) : egl::Status(); !shares)
        return Error{Code::bad_match, shares.error().message};
    const auto context = std::make_shared<Context>(
        device, *desc, std::nullopt, gl::create_context(device, *desc, share ? share->gl.get() : nullptr));
    context->screen = screen;
    context->fbconfig = config;
    const std::lock_guard lock(mutex);
    return handle_of(contexts().emplace_back(context).get());
}

Outcome<GLXContext> create_with_config(Display* display, GLXFBConfig handle, int type, GLXContext share, Bool direct) {
    const int list[] = {GLX_RENDER_TYPE, type, None};
    return create_with_attributes(display, TRY(find_config(handle)).handle(), share, direct, list);
}

Outcome<GLXContext> create_with_visual(Display* display, XVisualInfo* visual, GLXContext share, Bool direct) {
    return create_with_attributes(display, TRY(find_config(display, visual)).handle(), share, direct, nullptr);
}

Status destroy_context(Display* /*display*/, GLXContext handle) {
    const ContextRef context = TRY(find_context(handle));
    remove_if([&](const ContextRef& each) { return each == context; });
    return {};
}

Outcome<Bool> make_context_current(Display* display, GLXDrawable draw, GLXDrawable read, GLXContext handle) {
    if (!draw != !read || (draw && !handle)) return error(Code::bad_match, "a context takes two drawables or none");
    egl::Binding binding;
    std::shared_ptr<const Screen> screen;
    if (handle) {
        const ContextRef context = TRY(find_context(handle));
        binding.context = context;
        screen = find_screen(display, context->screen->number);
        if (!screen) return error(Code::bad_match, "the display does not have the context's screen");
        if (draw) binding.draw = TRY(find_surface(display, draw, context->fbconfig));
        if (read) binding.read = TRY(find_surface(display, read, context->fbconfig));
    }
    if (const egl::Status bound = egl::bind(binding); !bound) return Error{Code::bad_access, bound.error().message};
    if (handle) current()->bound_on = screen;
    return True;
}

Outcome<Bool> make_current(Display* display, GLXDrawable drawable, GLXContext handle) {
    return make_context_current(display, drawable, drawable, handle);
}

Outcome<Bool> is_direct(Display* /*display*/, GLXContext handle) {
    TRY(find_context(handle));
    return True;
}

Status copy_context(Display* /*display*/, GLXContext /*from*/, GLXContext /*to*/, unsigned long /*mask*/) {
    return error(Code::bad_access, "the state of a direct context cannot be copied");
}

Outcome<int> query_context(Display* /*display*/, GLXContext handle, int name, int* value) {
    auto context = find_context(handle);
    if (!context) return GLX_BAD_CONTEXT;
    if (!value) return GLX_BAD_VALUE;
    const Config* config = (*context)->fbconfig;
    switch (name) {
    case GLX_FBCONFIG_ID: *value = config ? config->id : 0; break;
    case GLX_VISUAL_ID: *value = config ? static_cast<int>(config->visual) : 0; break;
    case GLX_RENDER_TYPE: *value = GLX_RGBA_TYPE; break;
    case GLX_SCREEN: *value = (*context)->screen->number; break;
    default: return GLX_BAD_ATTRIBUTE;
    }
    return Success;
}

Status wait_gl() {
    if (current()) current()->finish();
    return {};
}

Status wait_x() {
    if (Display* const display = current_display()) XSync(display, False);
    egl::wait_for_window_system();
    return {};
}

}  // namespace

Display* current_display() {
    const Screen* const screen = current() ? current()->bound_on.get() : nullptr;
    return screen && !screen->closed ? screen->display : nullptr;
}

int current_screen() { return current() ? current()->screen->number : -1; }

void destroy_contexts(Display* display) {
    if (current_display() == display) static_cast<void>(make_current(display, None, nullptr));
    remove_if([&](const ContextRef& each) { return each->screen->display == display; });
}

EntryPoints context_entry_points() {
    static const EntryPoint entries[] = {
        GLX_ENTRY(glXCopyContext, copy_context, copy_context),
        GLX_ENTRY(glXCreateContext, create_with_visual, create_context),
        GLX_ENTRY(glXCreateContextAttribsARB, create_with_attributes, create_context_attribs),
        GLX_ENTRY(glXCreateNewContext, create_with_config, create_new_context),
        GLX_ENTRY(glXDestroyContext, destroy_context, destroy_context),
        GLX_ENTRY(glXIsDirect, is_direct, is_direct),
        GLX_ENTRY(glXMakeContextCurrent, make_context_current, make_context_current),
        GLX_ENTRY(glXMakeCurrent, make_current, make_current),
        GLX_ENTRY(glXQueryContext, query_context, none),
        GLX_ENTRY(glXWaitGL, wait_gl, none),
        GLX_ENTRY(glXWaitX, wait_x, none),
    };
    return entries;
}

}  // namespace tepui::glx
