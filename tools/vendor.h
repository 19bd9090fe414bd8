// The library that belongs to this command, as any program sees it through libglvnd.
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <string>
#include <vector>

namespace tepui::tools {

// Makes it the only EGL vendor of this process and its children. Comes before any call of EGL.
void select_vendor();

struct Device {
    EGLDeviceEXT handle;
    std::string driver;
};
std::vector<Device> list_devices();

}  // namespace tepui::tools

// libEGL exports only the core functions.
#define EGL_FUNCTION(name) reinterpret_cast<decltype(&name)>(eglGetProcAddress(#name))
