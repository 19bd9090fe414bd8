// The one symbol of libGLX_tepui. The code is in libEGL_tepui, so that a process has it once.
#include "glx/glvnd.h"

[[gnu::visibility("default")]] Bool __glx_Main(uint32_t version, const __GLXapiExports* exports,
                                               __GLXvendorInfo* /*vendor*/, __GLXapiImports* imports) {
    return tepui_register_glx_vendor(version, *exports, *imports);
}
