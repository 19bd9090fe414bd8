// Displays, and the tables of the objects that they own.
//
// There is no lock around EGL. A call holds a reference to each object that it looks up, and the tables' locks are
// never held across a call into GL, which may itself look up an image while it holds a share group's lock.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "egl/attributes.h"
#include "egl/config.h"
#include "egl/driver.h"

namespace tepui::aux {
class YuvConverter;
}

namespace tepui::egl {

struct ObjectType {
    EGLenum token;  // of EGL_KHR_debug
    const char* name;
    EGLint bad_handle;  // the error
};

// Each derived class has a `static constexpr ObjectType type`.
class Object {
public:
    explicit Object(const ObjectType& type) : token(type.token) {}
    virtual ~Object() = default;
    // The handle is gone. The object lives on while it is current, or a call is using it.
    virtual void retire() {}

    const EGLenum token;
    std::atomic<EGLLabelKHR> label = nullptr;
};

// What a display has between eglInitialize and eglTerminate.
class Screen {
public:
    Screen(const Driver& driver, std::shared_ptr<pipe::Device> device, std::unique_ptr<wsi::Connection> connection);

    Outcome<Config> find_config(EGLConfig handle) const;

    // Handles are never used twice, so a stale one is always an error.
    void* add(std::shared_ptr<Object> object);
    std::shared_ptr<Object> lookup(EGLenum token, void* handle) const;
    template <class T>
    bool has_any(auto predicate) const {
        const std::lock_guard lock(mutex_);
        for (const auto& [handle, object] : objects_)
            if (object->token == T::type.token && predicate(static_cast<const T&>(*object))) return true;
        return false;
    }
    template <class T>
    Outcome<std::shared_ptr<T>> find(void* handle) const {
        return std::static_pointer_cast<T>(TRY(find(T::type, handle)));
    }
    Status destroy(const ObjectType& type, void* handle);
    void destroy_all();
    std::shared_ptr<const aux::YuvConverter> yuv_converter();

    const Driver& driver;
    const std::shared_ptr<pipe::Device> device;
    const std::unique_ptr<wsi::Connection> connection;  // null on a platform without windows
    const std::vector<Config> configs;
    const bool has_native_fences;

private:
    Outcome<std::shared_ptr<Object>> find(const ObjectType& type, void* handle) const;

    mutable std::mutex mutex_;
    std::unordered_map<void*, std::shared_ptr<Object>> objects_;
    std::shared_ptr<const aux::YuvConverter> yuv_converter_;  // made on first use
};

// Without a driver, on the default one.
Result<std::shared_ptr<Screen>> open_screen(const Driver* wanted, std::unique_ptr<wsi::Connection> connection);

// Null if `handle` is not an initialised display.
std::shared_ptr<Screen> lookup_screen(EGLDisplay handle);
Outcome<std::shared_ptr<Screen>> find_screen(EGLDisplay handle);
// Initialised or not.
Status check_display(EGLDisplay handle);

template <class T>
Outcome<std::shared_ptr<T>> find_object(EGLDisplay display, void* handle) {
    const auto screen = TRY(find_screen(display));
    return screen->find<T>(handle);
}

template <class T>
Status destroy_object(EGLDisplay display, void* handle) {
    return TRY(find_screen(display))->destroy(T::type, handle);
}

// EGL_NONE leaves the choice of a platform to us.
Outcome<EGLDisplay> get_platform_display(EGLenum platform, void* native_display, const Attributes& attributes);
const char* platform_extensions();

}  // namespace tepui::egl
