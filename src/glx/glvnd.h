// libglvnd's interface to a GLX vendor.
#pragma once

#include "glx/x.h"
// After Xlib.
#include <glvnd/libglxabi.h>

extern "C" [[gnu::visibility("default")]] bool tepui_register_glx_vendor(uint32_t version,
                                                                         const __GLXapiExports& exports,
                                                                         __GLXapiImports& imports);
