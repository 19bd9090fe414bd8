#include <linux/sync_file.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <condition_variable>

#include "egl/context.h"
#include "egl/entry_point.h"
#include "pipe/sharing.h"

namespace tepui::egl {
namespace {

using Clock = std::chrono::steady_clock;

Clock::time_point deadline_after(EGLTime timeout_ns) {
    constexpr EGLTime century_ns = 3'155'760'000'000'000'000;  // can be added to the clock without overflow
    return Clock::now() + std::chrono::nanoseconds(std::min(timeout_ns, century_ns));
}

class Sync : public Object {
public:
    static constexpr ObjectType type{EGL_OBJECT_SYNC_KHR, "sync", EGL_BAD_PARAMETER};

    explicit Sync(EGLenum kind) : Object(type), kind(kind) {}
    // Whether it was signalled in time.
    virtual bool wait(EGLTime timeout_ns) = 0;
    // Holds back all that the device is given from now on.
    virtual void hold_back(pipe::Device& /*device*/) { wait(EGL_FOREVER); }
    virtual std::optional<EGLint> condition() const { return std::nullopt; }
    // A sync file that stays this object's.
    virtual Outcome<int> file() { return error(EGL_BAD_PARAMETER, "the sync is not a native fence"); }

    const EGLenum kind;
};

class FenceSync final : public Sync {
public:
    FenceSync(EGLenum kind, const Context& context)
        : Sync(kind), device_(context.device), fence_(gl::flush(*context.gl)) {}

    bool wait(EGLTime timeout_ns) override { return device_->wait(fence_, timeout_ns); }
    // It was flushed when it was made, and the device's one timeline puts later work after it.
    void hold_back(pipe::Device& /*device*/) override {}
    std::optional<EGLint> condition() const override { return EGL_SYNC_PRIOR_COMMANDS_COMPLETE; }

    // Programs make the sync, swap, and give its file to their display. So the file is made only now, and also stands
    // for the copy that the swap has added.
    Outcome<int> file() override {
        if (kind != EGL_SYNC_NATIVE_FENCE_ANDROID) return Sync::file();
        const std::lock_guard lock(mutex_);
        if (!file_) {
            Result<Descriptor> exported = device_->sharing()->export_fence();
            if (!exported) return Error{EGL_BAD_PARAMETER, exported.error().message};
            file_ = exported.take();
        }
        return file_.get();
    }

private:
    std::shared_ptr<pipe::Device> device_;
    pipe::Fence fence_;
    std::mutex mutex_;
    Descriptor file_;
};

// The fence of another process or device.
class ForeignSync final : public Sync {
public:
    explicit ForeignSync(Descriptor file) : Sync(EGL_SYNC_NATIVE_FENCE_ANDROID), file_(std::move(file)) {}

    bool wait(EGLTime timeout_ns) override {
        const Clock::time_point deadline = deadline_after(timeout_ns);
        for (pollfd fence{.fd = file_.get(), .events = POLLIN};;) {
            const int64_t left = std::max<int64_t>(std::chrono::nanoseconds(deadline - Clock::now()).count(), 0);
            const timespec timeout{left / std::nano::den, left % std::nano::den};
            if (const int ready = ppoll(&fence, 1, &timeout, nullptr); ready >= 0 || errno != EINTR) return ready != 0;
        }
    }
    void hold_back(pipe::Device& device) override { device.sharing()->await(file_.get()); }
    std::optional<EGLint> condition() const override { return EGL_SYNC_NATIVE_FENCE_SIGNALED_ANDROID; }
    Outcome<int> file() override { return file_.get(); }

private:
    Descriptor file_;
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
        std::unique_lock lock(mutex_);
        // A signal releases those who wait, even if it is taken back before they wake.
        return changed_.wait_until(lock, deadline_after(timeout_ns),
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

Outcome<EGLSync> create_native_fence(EGLDisplay display, Screen& screen, const Attributes& attributes) {
    Attribute file{EGL_SYNC_NATIVE_FENCE_FD_ANDROID, EGL_NO_NATIVE_FENCE_FD_ANDROID};
    for (const Attribute& attribute : attributes) {
        if (attribute.name != file.name) return attribute.unknown();
        file = attribute;
    }
    const Context& context = TRY(current_context_of(display));
    if (file.value == EGL_NO_NATIVE_FENCE_FD_ANDROID)
        return screen.add(std::make_shared<FenceSync>(EGL_SYNC_NATIVE_FENCE_ANDROID, context));

    const auto number = static_cast<int>(file.value);
    if (sync_file_info info{}; number != file.value || ioctl(number, SYNC_IOC_FILE_INFO, &info) != 0)
        return error(EGL_BAD_ATTRIBUTE, "descriptor {} is not a sync file", file.value);
    // The file becomes ours only if the call succeeds.
    Descriptor copy(TRY(duplicate(number)).number);
    const EGLSync handle = screen.add(std::make_shared<ForeignSync>(std::move(copy)));
    close(number);
    return handle;
}

// EGL 1.5 and the extensions differ in the error for a type that they do not know.
template <EGLint bad_type>
Outcome<EGLSync> create_sync(EGLDisplay display, EGLenum kind, const Attributes& attributes) {
    const auto screen = TRY(find_screen(display));
    if (kind == EGL_SYNC_NATIVE_FENCE_ANDROID && screen->has_native_fences)
        return create_native_fence(display, *screen, attributes);
    if (kind != EGL_SYNC_FENCE && kind != EGL_SYNC_REUSABLE_KHR)
        return error(bad_type, "{:#x} is not a type of sync", kind);
    TRY(attributes.expect_none());
    if (kind == EGL_SYNC_REUSABLE_KHR) return screen->add(std::make_shared<ReusableSync>());
    const Context& context = TRY(current_context_of(display));
    return screen->add(std::make_shared<FenceSync>(kind, context));
}

Outcome<EGLint> client_wait_sync(EGLDisplay display, EGLSync handle, EGLint flags, EGLTime timeout_ns) {
    const auto sync = TRY(find_object<Sync>(display, handle));
    if (sync->wait(0)) return EGL_CONDITION_SATISFIED;
    if ((flags & EGL_SYNC_FLUSH_COMMANDS_BIT) && current_context()) gl::flush(*current_context()->gl);
    return sync->wait(timeout_ns) ? EGL_CONDITION_SATISFIED : EGL_TIMEOUT_EXPIRED;
}

Status wait_sync(EGLDisplay display, EGLSync handle, EGLint flags) {
    const auto sync = TRY(find_object<Sync>(display, handle));
    const Context& context = TRY(current_context_of(display));
    if (flags != 0) return error(EGL_BAD_PARAMETER, "the flags are {:#x}, not 0", flags);
    sync->hold_back(*context.device);
    return {};
}

Outcome<NewFile> duplicate_file(EGLDisplay display, EGLSync handle) {
    const auto sync = TRY(find_object<Sync>(display, handle));
    return duplicate(TRY(sync->file()));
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
        if (!sync->condition()) return error(EGL_BAD_MATCH, "only a fence has a condition");
        return store(value, *sync->condition());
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
        EXTENSION_ENTRY(eglDupNativeFenceFDANDROID, duplicate_file, by_display),
        EXTENSION_ENTRY(eglGetSyncAttribKHR, get_sync_attrib<EGLint>, by_display),
        EXTENSION_ENTRY(eglSignalSyncKHR, signal_sync, by_display),
        EXTENSION_ENTRY(eglWaitSyncKHR, wait_sync, by_display),
    };
    return entries;
}

}  // namespace tepui::egl
