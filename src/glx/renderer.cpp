// GLX_MESA_query_renderer. A screen has one renderer.
#include <unistd.h>

#include <cstdio>

#include "glx/entry_point.h"
#include "glx/screen.h"

namespace tepui::glx {
namespace {

Outcome<Bool> query_integer(Display* display, int number, int renderer, int name, unsigned* values) {
    const auto screen = renderer == 0 && values ? find_screen(display, number) : nullptr;
    if (!screen) return False;
    const auto store_version = [&](unsigned version) {
        values[0] = version / 10;
        values[1] = version % 10;
    };
    const pipe::Device& device = *screen->egl->device;
    const bool is_software = screen->egl->driver.software;
    switch (name) {
    case GLX_RENDERER_VENDOR_ID_MESA:
    case GLX_RENDERER_DEVICE_ID_MESA: values[0] = UINT32_MAX; break;  // no PCI ID is known
    case GLX_RENDERER_VERSION_MESA: std::sscanf(TEPUI_VERSION, "%u.%u.%u", values, values + 1, values + 2); break;
    case GLX_RENDERER_ACCELERATED_MESA: values[0] = !is_software; break;
    // A hardware driver does not tell what memory its GPU has.
    case GLX_RENDERER_UNIFIED_MEMORY_ARCHITECTURE_MESA: values[0] = is_software; break;
    case GLX_RENDERER_VIDEO_MEMORY_MESA:
        values[0] = is_software ? sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20 : 0;
        break;
    case GLX_RENDERER_PREFERRED_PROFILE_MESA: values[0] = GLX_CONTEXT_CORE_PROFILE_BIT_ARB; break;
    case GLX_RENDERER_OPENGL_CORE_PROFILE_VERSION_MESA: store_version(gl::max_version(device, gl::Api::core)); break;
    case GLX_RENDERER_OPENGL_COMPATIBILITY_PROFILE_VERSION_MESA:
        store_version(gl::max_version(device, gl::Api::compatibility));
        break;
    case GLX_RENDERER_OPENGL_ES_PROFILE_VERSION_MESA: store_version(0); break;
    case GLX_RENDERER_OPENGL_ES2_PROFILE_VERSION_MESA: store_version(gl::max_version(device, gl::Api::es)); break;
    default: return False;
    }
    return True;
}

Outcome<const char*> query_string(Display* display, int number, int renderer, int name) {
    const auto screen = renderer == 0 ? find_screen(display, number) : nullptr;
    if (screen && name == GLX_RENDERER_DEVICE_ID_MESA) return screen->renderer.c_str();
    return screen && name == GLX_RENDERER_VENDOR_ID_MESA ? "tepui" : nullptr;
}

Outcome<Bool> query_current_integer(int name, unsigned* values) {
    return query_integer(current_display(), current_screen(), 0, name, values);
}

Outcome<const char*> query_current_string(int name) {
    return query_string(current_display(), current_screen(), 0, name);
}

}  // namespace

EntryPoints renderer_entry_points() {
    static const EntryPoint entries[] = {
        GLX_EXTENSION_ENTRY(glXQueryCurrentRendererIntegerMESA, query_current_integer, none),
        GLX_EXTENSION_ENTRY(glXQueryCurrentRendererStringMESA, query_current_string, none),
        GLX_EXTENSION_ENTRY(glXQueryRendererIntegerMESA, query_integer, none),
        GLX_EXTENSION_ENTRY(glXQueryRendererStringMESA, query_string, none),
    };
    return entries;
}

}  // namespace tepui::glx
