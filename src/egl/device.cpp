#include "egl/device.h"

#include <mutex>

#include "egl/attributes.h"
#include "egl/entry_point.h"
#include "util/options.h"

namespace tepui::egl {
namespace {

Status query_devices(EGLint capacity, EGLDeviceEXT* devices, EGLint* count) {
    if (devices && capacity <= 0) return error(EGL_BAD_PARAMETER, "there is room for {} devices", capacity);
    std::vector<void*> handles;
    // Programs take any device that is listed for one that works.
    for (const Driver& driver : driver_table())
        if (driver.software || debug_enabled("devices") || driver.has_gpu()) handles.push_back(device_handle(driver));
    return store_list(handles, devices, capacity, count);
}

Outcome<const char*> query_device_string(EGLDeviceEXT handle, EGLint name) {
    const Driver& driver = TRY(find_device(handle));
    switch (name) {
    case EGL_EXTENSIONS:
        return driver.software ? "EGL_EXT_device_query_name EGL_MESA_device_software" : "EGL_EXT_device_query_name";
    case EGL_VENDOR: return "tepui";
    case EGL_RENDERER_EXT: return driver.name;
    default: return error(EGL_BAD_PARAMETER, "a device has no string {:#x}", name);
    }
}

Status query_device_attrib(EGLDeviceEXT handle, EGLint name, EGLAttrib* /*value*/) {
    TRY(find_device(handle));
    return Attribute{name}.unknown();
}

}  // namespace

Outcome<const Driver&> find_device(EGLDeviceEXT handle) {
    for (const Driver& driver : driver_table())
        if (&driver == handle) return driver;
    return error(EGL_BAD_DEVICE_EXT, "{} is not a device", handle);
}

Result<const Driver&> default_driver() {
    const std::string_view wanted = option_text(Option::driver);
    std::string names;
    for (const Driver& driver : driver_table()) {
        if (wanted.empty() || wanted == driver.name) return driver;
        names += fmt::format(" {}", driver.name);
    }
    return Failure{fmt::format("there is no driver named '{}'; this build has:{}", wanted, names)};
}

Result<std::shared_ptr<pipe::Device>> open_device(const Driver& driver) {
    static constinit std::mutex mutex;
    static auto* const devices = new std::weak_ptr<pipe::Device>[driver_table().size()];
    const std::lock_guard lock(mutex);
    std::weak_ptr<pipe::Device>& shared = devices[&driver - driver_table().data()];
    std::shared_ptr<pipe::Device> device = shared.lock();
    if (!device) shared = device = TRY(driver.create_device());
    return device;
}

EntryPoints device_entry_points() {
    static const EntryPoint entries[] = {
        ENTRY(eglQueryDevicesEXT, query_devices),
        EXTENSION_ENTRY(eglQueryDeviceAttribEXT, query_device_attrib, by_device),
        EXTENSION_ENTRY(eglQueryDeviceStringEXT, query_device_string, by_device),
    };
    return entries;
}

}  // namespace tepui::egl
