// What libEGL, and libgbm through tepui_gbm, look for in libEGL_tepui.
#include "egl/device.h"
#include "egl/glvnd.h"
#include "wsi/gbm/gbm.h"

[[gnu::visibility("default")]] EGLBoolean __egl_Main(uint32_t version, const __EGLapiExports* exports,
                                                     __EGLvendorInfo* /*vendor*/, __EGLapiImports* imports) {
    return tepui::egl::register_vendor(version, *exports, *imports);
}

#ifdef TEPUI_GBM
extern "C" [[gnu::visibility("default")]] const gbm_backend* tepui_register_gbm_backend() {
    return tepui::wsi::gbm_backend_on(tepui::egl::open_default_device);
}
#endif
