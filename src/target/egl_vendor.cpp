// What libEGL looks for in libEGL_tepui.
#include "egl/glvnd.h"

[[gnu::visibility("default")]] EGLBoolean __egl_Main(uint32_t version, const __EGLapiExports* exports,
                                                     __EGLvendorInfo* /*vendor*/, __EGLapiImports* imports) {
    return tepui::egl::register_vendor(version, *exports, *imports);
}
