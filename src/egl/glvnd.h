// The vendor side of libglvnd's EGL interface.
#pragma once

#include <glvnd/libeglabi.h>

namespace tepui::egl {

// The body of __egl_Main.
bool register_vendor(uint32_t version, const __EGLapiExports& exports, __EGLapiImports& imports);

// What eglBindAPI has chosen on this thread, which libglvnd keeps.
EGLenum bound_api();

}  // namespace tepui::egl
