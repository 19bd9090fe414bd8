// The library that belongs to this command, as any program sees it through libglvnd.
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <string>
#include <vector>

#include "util/options.h"

namespace tepui::tools {

// A file of this tepui: by its path in the build folder if the command runs from there, and else where it is installed.
std::string own_file(const std::string& built, const std::string& installed);

// For this process and its children.
void set_option(Option option, std::string_view value);

// Makes it the only EGL and GLX vendor of this process and its children. Comes before any call of EGL.
void select_vendor();

// As eglInitialize. `remarks` receives how the driver runs, or why it does not.
bool initialize(EGLDisplay display, std::string& remarks);

struct Device {
    EGLDeviceEXT handle;
    std::string driver;
};
// Of all drivers, with a GPU or not.
std::vector<Device> list_devices();

}  // namespace tepui::tools

// libEGL exports only the core functions.
#define EGL_FUNCTION(name) reinterpret_cast<decltype(&name)>(eglGetProcAddress(#name))
