#include "egl/glvnd.h"

#include "egl/display.h"
#include "egl/entry_point_index.h"
#include "gl/frontend.h"

namespace tepui::egl {
namespace {

constinit const __EGLapiExports* glvnd = nullptr;

using Index = EntryPointIndex<config_entry_points, context_entry_points, debug_entry_points, device_entry_points,
                              display_entry_points, dma_buf_entry_points, image_entry_points, surface_entry_points,
                              sync_entry_points>;

void* get_proc_address(const char* name) {
    if (!std::string_view(name).starts_with("egl")) return reinterpret_cast<void*>(gl::get_proc_address(name));
    return Index::function(name);
}

EGLBoolean supports_api(EGLenum api) { return api == EGL_OPENGL_API || api == EGL_OPENGL_ES_API; }

const char* get_vendor_string(int name) {
    return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS ? platform_extensions() : nullptr;
}

}  // namespace

bool register_vendor(uint32_t version, const __EGLapiExports& exports, __EGLapiImports& imports) {
    if (EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) != EGL_VENDOR_ABI_MAJOR_VERSION) return false;
    glvnd = &exports;
    imports.getPlatformDisplay = EGL_ENTRY(eglGetPlatformDisplay, get_platform_display, by_glvnd)::call;
    imports.getSupportsAPI = supports_api;
    imports.getVendorString = get_vendor_string;
    imports.getProcAddress = get_proc_address;
    imports.getDispatchAddress = [](const char* name) { return Index::stub(name); };
    imports.setDispatchIndex = [](const char* name, int index) { Index::set_stub_index(name, index); };
    return true;
}

EGLenum bound_api() { return glvnd->getCurrentApi(); }

Proc find_vendor_function(Dispatch dispatch, void* handle, int index) {
    glvnd->threadInit();
    const bool by_device = dispatch == Dispatch::by_device;
    __EGLvendorInfo* vendor = by_device ? glvnd->getVendorFromDevice(handle) : glvnd->getVendorFromDisplay(handle);
    const Proc function = vendor ? glvnd->fetchDispatchEntry(vendor, index) : nullptr;
    if (!function) {
        glvnd->setEGLError(by_device ? EGL_BAD_DEVICE_EXT : EGL_BAD_DISPLAY);
        return nullptr;
    }
    return glvnd->setLastVendor(vendor) ? function : nullptr;
}

}  // namespace tepui::egl
