#include "egl/device.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "egl/attributes.h"
#include "egl/entry_point.h"
#include "gallium/drm/node.h"
#include "util/options.h"

namespace tepui::egl {
namespace {

// The one that the driver would open, or null.
const drm::GpuNodes* gpu_of(const Driver& driver, const std::vector<drm::GpuNodes>& gpus) {
    if (driver.software) return nullptr;
    const auto found = std::ranges::find(gpus, driver.kernel_driver, &drm::GpuNodes::kernel_driver);
    return found == gpus.end() ? nullptr : &*found;
}

// A device's strings stay valid for the life of the process.
const char* kept(const std::string& text) {
    static constinit std::mutex mutex;
    static auto* const texts = new std::set<std::string>;
    const std::lock_guard lock(mutex);
    return texts->insert(text).first->c_str();
}

const char* node_path(const Driver& driver, std::string drm::GpuNodes::* which) {
    const std::vector<drm::GpuNodes> gpus = drm::list_gpus();
    const drm::GpuNodes* gpu = gpu_of(driver, gpus);
    return gpu && !(gpu->*which).empty() ? kept(gpu->*which) : nullptr;
}

Status query_devices(EGLint capacity, EGLDeviceEXT* devices, EGLint* count) {
    if (devices && capacity <= 0) return error(EGL_BAD_PARAMETER, "there is room for {} devices", capacity);
    const std::vector<drm::GpuNodes> gpus = drm::list_gpus();
    std::vector<void*> handles;
    // Programs take any device that is listed for one that works.
    for (const Driver& driver : driver_table())
        if (driver.software || debug_enabled("devices") || gpu_of(driver, gpus))
            handles.push_back(device_handle(driver));
    return store_list(handles, devices, capacity, count);
}

Outcome<const char*> query_device_string(EGLDeviceEXT handle, EGLint name) {
    const Driver& driver = TRY(find_device(handle));
    switch (name) {
    case EGL_EXTENSIONS:
        return driver.software ? "EGL_EXT_device_query_name EGL_MESA_device_software"
                               : "EGL_EXT_device_drm EGL_EXT_device_drm_render_node EGL_EXT_device_query_name";
    case EGL_VENDOR: return "tepui";
    case EGL_RENDERER_EXT: return driver.name;
    case EGL_DRM_DEVICE_FILE_EXT:
    case EGL_DRM_RENDER_NODE_FILE_EXT:
        if (driver.software) break;
        return node_path(driver,
                         name == EGL_DRM_DEVICE_FILE_EXT ? &drm::GpuNodes::primary_node : &drm::GpuNodes::render_node);
    }
    return error(EGL_BAD_PARAMETER, "the device has no string {:#x}", name);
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
    if (device) return device;
    auto created = driver.create_device();
    if (!created) return Failure{fmt::format("{} cannot start: {}", driver.name, created.error().message)};
    shared = *created;
    return created;
}

Result<std::shared_ptr<pipe::Device>> open_default_device() { return open_device(TRY(default_driver())); }

EntryPoints device_entry_points() {
    static const EntryPoint entries[] = {
        ENTRY(eglQueryDevicesEXT, query_devices),
        EXTENSION_ENTRY(eglQueryDeviceAttribEXT, query_device_attrib, by_device),
        EXTENSION_ENTRY(eglQueryDeviceStringEXT, query_device_string, by_device),
    };
    return entries;
}

}  // namespace tepui::egl
