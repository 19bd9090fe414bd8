#include "egl/display.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "egl/device.h"
#include "egl/entry_point.h"
#include "gallium/auxiliary/yuv.h"
#include "pipe/sharing.h"
#include "util/log.h"
#include "wsi/gbm/gbm.h"
#include "wsi/x11.h"

namespace tepui::egl {
namespace {

struct Platform {
    EGLenum token;
    std::string_view name;  // as EGL_PLATFORM has it
    // Null on a platform without windows.
    Result<std::unique_ptr<wsi::Connection>> (*connect)(void* native_display, int screen);
    const char* server_variable;  // the default display tries the platform if this is set
    EGLint screen_attribute = EGL_NONE;
};

// In the order that the default display tries. It has a connection of its own, through which an X window can be reached
// and a Wayland one cannot.
constexpr Platform platforms[] = {
#ifdef TEPUI_X11
    {EGL_PLATFORM_X11_KHR, "x11", wsi::connect_xlib, "DISPLAY", EGL_PLATFORM_X11_SCREEN_KHR},
    {EGL_PLATFORM_XCB_EXT, "xcb", wsi::connect_xcb, nullptr, EGL_PLATFORM_XCB_SCREEN_EXT},
#endif
#ifdef TEPUI_WAYLAND
    {EGL_PLATFORM_WAYLAND_KHR, "wayland", wsi::connect_wayland, "WAYLAND_DISPLAY"},
#endif
#ifdef TEPUI_GBM
    {EGL_PLATFORM_GBM_KHR, "gbm", wsi::connect_gbm},
#endif
    {EGL_PLATFORM_SURFACELESS_MESA, "surfaceless"},
    // Nothing that we do needs to be the DRM master. Like a screen, its descriptor tells displays apart.
    {EGL_PLATFORM_DEVICE_EXT, "device", nullptr, nullptr, EGL_DRM_MASTER_FD_EXT},
};

constexpr const char* client_extensions =
    "EGL_EXT_client_extensions EGL_EXT_device_base EGL_EXT_device_enumeration EGL_EXT_device_query "
    "EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses EGL_KHR_debug";

// A display has all of these from one of the lines' starts on.
constexpr std::string_view display_extensions =
    "EGL_ANDROID_native_fence_sync "
    "EGL_EXT_image_dma_buf_import EGL_EXT_image_dma_buf_import_modifiers EGL_MESA_image_dma_buf_export "
    "EGL_EXT_buffer_age EGL_EXT_create_context_robustness EGL_EXT_pixel_format_float EGL_EXT_swap_buffers_with_damage "
    "EGL_KHR_config_attribs EGL_KHR_context_flush_control EGL_KHR_create_context EGL_KHR_create_context_no_error "
    "EGL_KHR_fence_sync EGL_KHR_get_all_proc_addresses EGL_KHR_gl_colorspace EGL_KHR_gl_renderbuffer_image "
    "EGL_KHR_gl_texture_2D_image EGL_KHR_gl_texture_3D_image EGL_KHR_gl_texture_cubemap_image EGL_KHR_image_base "
    "EGL_KHR_no_config_context EGL_KHR_reusable_sync EGL_KHR_surfaceless_context EGL_KHR_swap_buffers_with_damage "
    "EGL_KHR_wait_sync EGL_MESA_configless_context EGL_MESA_query_driver";

// A display is never freed: its handle stays valid for the life of the process.
struct Display {
    const Platform* const platform;  // null for the default display, which takes what it finds
    void* const native;
    const int native_screen;     // negative for the default one
    const Driver* const driver;  // null for the default one
    Display* const next;

    std::atomic<EGLLabelKHR> label = nullptr;
    std::mutex mutex;
    std::shared_ptr<Screen> screen;
};

constinit std::atomic<Display*> displays = nullptr;

Display* lookup_display(EGLDisplay handle) {
    Display* display = displays;
    while (display && display != handle) display = display->next;
    return display;
}

Outcome<Display&> find_display(EGLDisplay handle) {
    Display* display = lookup_display(handle);
    if (!display) return error(EGL_BAD_DISPLAY, "{} is not a display", handle);
    this_call().object_label = display->label;
    return *display;
}

Display* intern_display(const Platform* platform, void* native, int screen, const Driver* driver) {
    static constinit std::mutex mutex;
    const std::lock_guard lock(mutex);
    for (Display* display = displays; display; display = display->next)
        if (display->platform == platform && display->native == native && display->native_screen == screen &&
            display->driver == driver)
            return display;
    return displays = new Display{platform, native, screen, driver, displays};
}

const Platform* find_platform(EGLenum token) {
    const char* name = token == EGL_NONE ? secure_getenv("EGL_PLATFORM") : nullptr;
    for (const Platform& platform : platforms)
        if (platform.token == token || (name && platform.name == name)) return &platform;
    return nullptr;
}

Result<std::unique_ptr<wsi::Connection>> connect(const Display& display) {
    if (display.platform)
        return display.platform->connect ? display.platform->connect(display.native, display.native_screen) : nullptr;
    for (const Platform& platform : platforms)
        if (platform.server_variable && secure_getenv(platform.server_variable))
            if (auto connection = platform.connect(nullptr, -1)) return connection;
    return nullptr;
}

Outcome<std::shared_ptr<Screen>> ensure_screen(Display& display) {
    const std::lock_guard lock(display.mutex);
    if (!display.screen) {
        auto connection = connect(display);
        auto screen = connection ? open_screen(display.driver, connection.take()) : connection.error();
        if (!screen) return Error{EGL_NOT_INITIALIZED, screen.error().message};
        display.screen = screen.take();
    }
    return display.screen;
}

Status initialize(EGLDisplay handle, EGLint* major, EGLint* minor) {
    Display& display = TRY(find_display(handle));
    const auto screen = TRY(ensure_screen(display));
    if (wants_information()) report_information(screen->driver.describe().c_str());
    if (major) *major = 1;
    if (minor) *minor = 5;
    return {};
}

Status terminate(EGLDisplay handle) {
    Display& display = TRY(find_display(handle));
    std::unique_lock lock(display.mutex);
    const std::shared_ptr<Screen> screen = std::move(display.screen);
    lock.unlock();
    if (screen) screen->destroy_all();
    return {};
}

const char* extensions_of(const Screen& screen) {
    const char* const first = screen.has_native_fences   ? "EGL_ANDROID_native_fence_sync"
                              : screen.device->sharing() ? "EGL_EXT_image_dma_buf_import"
                                                         : "EGL_EXT_buffer_age";
    return &display_extensions[display_extensions.find(first)];
}

Outcome<const char*> query_string(EGLDisplay display, EGLint name) {
    if (display == EGL_NO_DISPLAY && name == EGL_EXTENSIONS) return client_extensions;
    const auto screen = TRY(find_screen(display));
    switch (name) {
    case EGL_CLIENT_APIS: return "OpenGL OpenGL_ES";
    case EGL_EXTENSIONS: return extensions_of(*screen);
    case EGL_VENDOR: return "tepui";
    case EGL_VERSION: return "1.5 tepui " TEPUI_VERSION;
    default: return error(EGL_BAD_PARAMETER, "a display has no string {:#x}", name);
    }
}

Status query_display_attrib(EGLDisplay display, EGLint name, EGLAttrib* value) {
    const auto screen = TRY(find_screen(display));
    if (name != EGL_DEVICE_EXT) return Attribute{name}.unknown();
    return store(value, reinterpret_cast<EGLAttrib>(device_handle(screen->driver)));
}

Outcome<const char*> get_driver_name(EGLDisplay display) { return TRY(find_screen(display))->driver.name; }

// The options that a configuration tool may offer: there are none. The caller frees it.
Outcome<char*> get_driver_config(EGLDisplay display) {
    TRY(find_screen(display));
    return strdup("<?xml version=\"1.0\" standalone=\"yes\"?>\n<driinfo></driinfo>\n");
}

Outcome<ErrorCode> label_object(EGLDisplay display, EGLenum type, EGLObjectKHR handle, EGLLabelKHR label) {
    if (type == EGL_OBJECT_THREAD_KHR) {
        set_thread_label(label);
    } else if (type == EGL_OBJECT_DISPLAY_KHR) {
        Display& labelled = TRY(find_display(display));
        if (handle != display) return error(EGL_BAD_PARAMETER, "the object is not the display");
        labelled.label = label;
    } else {
        const auto object = TRY(find_screen(display))->lookup(type, handle);
        if (!object) return error(EGL_BAD_PARAMETER, "{} is not an object of type {:#x}", handle, type);
        object->label = label;
    }
    return ErrorCode{};
}

}  // namespace

Result<std::shared_ptr<Screen>> open_screen(const Driver* wanted, std::unique_ptr<wsi::Connection> connection) {
    const auto open = [&]() -> Result<std::shared_ptr<Screen>> {
        const Driver& driver = wanted ? *wanted : TRY(default_driver());
        auto device = TRY(open_device(driver));
        return std::make_shared<Screen>(driver, std::move(device), std::move(connection));
    };
    auto screen = open();
    // Few programs say why they got no display. One that names a device may be trying each in turn.
    if (!screen && !wanted) log("{}", screen.error().message);
    return screen;
}

Screen::Screen(const Driver& driver, std::shared_ptr<pipe::Device> device, std::unique_ptr<wsi::Connection> connection)
    : driver(driver),
      device(std::move(device)),
      connection(std::move(connection)),
      configs(list_configs(*this->device, this->connection.get())),
      has_native_fences(this->device->sharing() && this->device->sharing()->has_sync_files()) {}

Outcome<Config> Screen::find_config(EGLConfig handle) const {
    const uintptr_t index = reinterpret_cast<uintptr_t>(handle) - 1;
    if (index >= configs.size()) return error(EGL_BAD_CONFIG, "{} is not a config of this display", handle);
    return configs[index];
}

void* Screen::add(std::shared_ptr<Object> object) {
    static constinit std::atomic<uintptr_t> next_handle = 0x10000;  // clear of the configs
    void* handle = reinterpret_cast<void*>(next_handle++);
    const std::lock_guard lock(mutex_);
    objects_.emplace(handle, object);
    return handle;
}

std::shared_ptr<Object> Screen::lookup(EGLenum token, void* handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found != objects_.end() && found->second->token == token ? found->second : nullptr;
}

Outcome<std::shared_ptr<Object>> Screen::find(const ObjectType& type, void* handle) const {
    std::shared_ptr<Object> object = lookup(type.token, handle);
    if (!object) return error(type.bad_handle, "this display has no {} {}", type.name, handle);
    this_call().object_label = object->label;
    return object;
}

Status Screen::destroy(const ObjectType& type, void* handle) {
    const auto object = TRY(find(type, handle));
    std::unique_lock lock(mutex_);
    objects_.erase(handle);
    lock.unlock();
    object->retire();
    return {};
}

void Screen::destroy_all() {
    std::unique_lock lock(mutex_);
    const auto objects = std::exchange(objects_, {});
    lock.unlock();
    for (const auto& [handle, object] : objects) object->retire();
}

std::shared_ptr<const aux::YuvConverter> Screen::yuv_converter() {
    const std::lock_guard lock(mutex_);
    if (!yuv_converter_) yuv_converter_ = std::make_shared<aux::YuvConverter>(*device);
    return yuv_converter_;
}

std::shared_ptr<Screen> lookup_screen(EGLDisplay handle) {
    Display* display = lookup_display(handle);
    if (!display) return nullptr;
    const std::lock_guard lock(display->mutex);
    return display->screen;
}

Status check_display(EGLDisplay handle) {
    TRY(find_display(handle));
    return {};
}

Outcome<std::shared_ptr<Screen>> find_screen(EGLDisplay handle) {
    TRY(check_display(handle));
    std::shared_ptr<Screen> screen = lookup_screen(handle);
    if (!screen) return error(EGL_NOT_INITIALIZED, "the display is not initialised");
    return screen;
}

Outcome<EGLDisplay> get_platform_display(EGLenum token, void* native_display, const Attributes& attributes) {
    const Platform* platform = find_platform(token);
    if (!platform && token != EGL_NONE) return error(EGL_BAD_PARAMETER, "platform {:#x} is not supported", token);
    int screen = -1;
    for (const Attribute& attribute : attributes) {
        if (!platform || attribute.name != platform->screen_attribute) return attribute.unknown();
        if (attribute.value < 0 || attribute.value > (attribute.name == EGL_DRM_MASTER_FD_EXT ? INT32_MAX : UINT8_MAX))
            return attribute.bad_value();
        screen = static_cast<int>(attribute.value);
    }
    if (token == EGL_PLATFORM_DEVICE_EXT && native_display) {
        auto driver = find_device(native_display);
        if (!driver) return Error{EGL_BAD_PARAMETER, driver.error().message};
        return intern_display(platform, nullptr, screen, &*driver);
    }
    if (native_display && !(platform && platform->connect))
        return error(EGL_BAD_PARAMETER, "the platform has no native displays");
    return intern_display(platform, native_display, screen, nullptr);
}

const char* platform_extensions() {
    return "EGL_EXT_platform_device "
#ifdef TEPUI_GBM
           "EGL_KHR_platform_gbm EGL_MESA_platform_gbm "
#endif
#ifdef TEPUI_WAYLAND
           "EGL_EXT_platform_wayland EGL_KHR_platform_wayland "
#endif
#ifdef TEPUI_X11
           "EGL_EXT_platform_x11 EGL_EXT_platform_xcb EGL_KHR_platform_x11 "
#endif
           "EGL_MESA_platform_surfaceless";
}

EntryPoints display_entry_points() {
    static const EntryPoint entries[] = {
        ENTRY(eglInitialize, initialize),
        ENTRY(eglLabelObjectKHR, label_object),
        ENTRY(eglQueryString, query_string),
        ENTRY(eglTerminate, terminate),
        EXTENSION_ENTRY(eglGetDisplayDriverConfig, get_driver_config, by_display),
        EXTENSION_ENTRY(eglGetDisplayDriverName, get_driver_name, by_display),
        EXTENSION_ENTRY(eglQueryDisplayAttribEXT, query_display_attrib, by_display),
    };
    return entries;
}

}  // namespace tepui::egl
