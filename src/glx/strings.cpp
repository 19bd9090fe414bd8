// What GLX says of itself.
#include "glx/entry_point.h"

namespace tepui::glx {
namespace {

constexpr const char* extensions =
    "GLX_ARB_context_flush_control GLX_ARB_create_context GLX_ARB_create_context_no_error "
    "GLX_ARB_create_context_profile GLX_ARB_create_context_robustness GLX_ARB_framebuffer_sRGB "
    "GLX_ARB_get_proc_address GLX_ARB_multisample GLX_EXT_create_context_es2_profile "
    "GLX_EXT_create_context_es_profile GLX_EXT_framebuffer_sRGB GLX_EXT_no_config_context GLX_EXT_texture_from_pixmap "
    "GLX_EXT_visual_info GLX_EXT_visual_rating GLX_MESA_copy_sub_buffer GLX_MESA_query_renderer GLX_SGIS_multisample";

Outcome<const char*> client_string(Display* /*display*/, int name) {
    switch (name) {
    case GLX_VENDOR: return "tepui";
    case GLX_VERSION: return "1.4 tepui " TEPUI_VERSION;
    case GLX_EXTENSIONS: return extensions;
    default: return nullptr;
    }
}

Outcome<const char*> server_string(Display* display, int /*screen*/, int name) { return client_string(display, name); }
Outcome<const char*> extensions_string(Display* /*display*/, int /*screen*/) { return extensions; }

}  // namespace

EntryPoints string_entry_points() {
    static const EntryPoint entries[] = {
        GLX_ENTRY(glXGetClientString, client_string, none),
        GLX_ENTRY(glXQueryExtensionsString, extensions_string, none),
        GLX_ENTRY(glXQueryServerString, server_string, none),
    };
    return entries;
}

}  // namespace tepui::glx
