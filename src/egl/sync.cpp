#include <condition_variable>

#include "egl/context.h"
#include "egl/entry_point.h"

namespace tepui::egl {
namespace {

class Sync : public Object {
public:
    static constexpr ObjectType type{EGL_OBJECT_SYNC_KHR, "sync", EGL_BAD_PARAMETER};

    explicit Sync(EGLenum kind) : Object(type), kind(kind) {}
    // Whether it was signalled in time.
    virtual bool wait(EGLTime timeout_ns) = 0;

    const EGLenum kind;
};

class FenceSync final : public Sync {
public:
    explicit FenceSync(const Context& context)
        : Sync(EGL_SYNC_FENCE), device_(context.device), fence_(gl::flush(*context.gl)) {}

    bool wait(EGLTime timeout_ns) override { return device_->wait(fence_, timeout_ns); }

private:
    std::shared_ptr<pipe::Device> device_;
    pipe::Fence fence_;
};

class ReusableSync final : public Sync {
public:
    ReusableSync() : Sync(EGL_SYNC_REUSABLE_KHR) {}

    void set(bool signalled) {
        const std::lock_guard lock(mutex_);
        signalled_ = signalled;
        signals_ += signalled;
        changed_.notify_all();
    }

    void retire() override { set(true); }

    bool wait(EGLTime timeout_ns) override {
        constexpr EGLTime century_ns = 3'155'760'000'000'000'000;  // can be added to the clock without overflow
        std::unique_lock lock(mutex_);
        // A signal releases those who wait, even if it is taken back before they wake.
        return changed_.wait_for(lock, std::chrono::nanoseconds(std::min(timeout_ns, century_ns)),
                                 [&, seen = signals_] { return signalled_ || signals_ != seen; });
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    bool signalled_ = false;
    uint64_t signals_ = 0;
};

Outcome<const Context&> current_context_of(EGLDisplay display) {
    const Context* context = current_context();
    if (!context || context->display() != display) return error(EGL_BAD_MATCH, "no context of the display is current");
    return *context;
}

// EGL 1.5 and the extensions differ in the error for a type that they do not know.
template <EGLint bad_type>
Outcome<EGLSync> create_sync(EGLDisplay display, EGLenum kind, const Attributes& attributes) {
    const auto screen = TRY(find_screen(display));
    if (kind != EGL_SYNC_FENCE && kind != EGL_SYNC_REUSABLE_KHR)
        return error(bad_type, "{:#x} is not a type of sync", kind);
    TRY(attributes.expect_none());
    if (kind == EGL_SYNC_REUSABLE_KHR) return screen->add(std::make_shared<ReusableSync>());
    const Context& context = TRY(current_context_of(display));
    return screen->add(std::make_shared<FenceSync>(context));
}

Outcome<EGLint> client_wait_sync(EGLDisplay display, EGLSync handle, EGLint flags, EGLTime timeout_ns) {
    const auto sync = TRY(find_object<Sync>(display, handle));
    if (sync->wait(0)) return EGL_CONDITION_SATISFIED;
    if ((flags & EGL_SYNC_FLUSH_COMMANDS_BIT) && current_context()) gl::flush(*current_context()->gl);
    return sync->wait(timeout_ns) ? EGL_CONDITION_SATISFIED : EGL_TIMEOUT_EXPIRED;
}

Status wait_sync(EGLDisplay display, EGLSync handle, EGLint flags) {
    const auto sync = TRY(find_object<Sync>(display, handle));
    TRY(current_context_of(display));
    if (flags != 0) return error(EGL_BAD_PARAMETER, "the flags are {:#x}, not 0", flags);
    // A fence was flushed when it was made, and the device's one timeline puts later work after it.
    if (sync->kind != EGL_SYNC_FENCE) sync->wait(EGL_FOREVER);
    return {};
}

Status signal_sync(EGLDisplay display, EGLSync handle, EGLenum mode) {
    const auto sync = TRY(find_object<Sync>(display, handle));
    if (sync->kind != EGL_SYNC_REUSABLE_KHR) return error(EGL_BAD_MATCH, "only a reusable sync can be signalled");
    if (mode != EGL_SIGNALED && mode != EGL_UNSIGNALED) return error(EGL_BAD_PARAMETER, "{:#x} is not a status", mode);
    static_cast<ReusableSync&>(*sync).set(mode == EGL_SIGNALED);
    return {};
}

template <class Integer>
Status get_sync_attrib(EGLDisplay display, EGLSync handle, EGLint name, Integer* value) {
    const auto sync = TRY(find_object<Sync>(display, handle));
    switch (name) {
    case EGL_SYNC_TYPE: return store(value, sync->kind);
    case EGL_SYNC_STATUS: return store(value, sync->wait(0) ? EGL_SIGNALED : EGL_UNSIGNALED);
    case EGL_SYNC_CONDITION:
        if (sync->kind != EGL_SYNC_FENCE) return error(EGL_BAD_MATCH, "only a fence has a condition");
        return store(value, EGL_SYNC_PRIOR_COMMANDS_COMPLETE);
    default: return Attribute{name}.unknown();
    }
}

}  // namespace

EntryPoints sync_entry_points() {
    static const EntryPoint entries[] = {
        ENTRY(eglClientWaitSync, client_wait_sync),
        ENTRY(eglCreateSync, create_sync<EGL_BAD_PARAMETER>),
        ENTRY(eglDestroySync, destroy_object<Sync>),
        ENTRY(eglGetSyncAttrib, get_sync_attrib<EGLAttrib>),
        ENTRY(eglWaitSync, wait_sync),
        EXTENSION_ENTRY(eglClientWaitSyncKHR, client_wait_sync, by_display),
        EXTENSION_ENTRY(eglCreateSyncKHR, create_sync<EGL_BAD_ATTRIBUTE>, by_display),
        EXTENSION_ENTRY(eglDestroySyncKHR, destroy_object<Sync>, by_display),
        EXTENSION_ENTRY(eglGetSyncAttribKHR, get_sync_attrib<EGLint>, by_display),
        EXTENSION_ENTRY(eglSignalSyncKHR, signal_sync, by_display),
        EXTENSION_ENTRY(eglWaitSyncKHR, wait_sync, by_display),
    };
    return entries;
}

}  // namespace tepui::egl
