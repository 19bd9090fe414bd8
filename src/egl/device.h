// EGL devices: an EGLDeviceEXT is the address of a row of the driver table.
#pragma once

#include "egl/driver.h"
#include "egl/error.h"

namespace tepui::egl {

Outcome<const Driver&> find_device(EGLDeviceEXT handle);
inline EGLDeviceEXT device_handle(const Driver& driver) { return const_cast<Driver*>(&driver); }

// The one that TEPUI_DRIVER names, or else the first.
Result<const Driver&> default_driver();
// All displays of a driver share one pipe device, and with it threads and caches.
Result<std::shared_ptr<pipe::Device>> open_device(const Driver& driver);
Result<std::shared_ptr<pipe::Device>> open_default_device();

}  // namespace tepui::egl
