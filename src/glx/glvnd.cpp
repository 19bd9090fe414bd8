#include "glx/glvnd.h"

#include "egl/entry_point_index.h"
#include "gl/frontend.h"
#include "glx/entry_point.h"

namespace tepui::glx {
namespace {

constinit const __GLXapiExports* glvnd = nullptr;

std::string_view text_of(const GLubyte* name) { return reinterpret_cast<const char*>(name); }

using Index = egl::EntryPointIndex<config_entry_points, context_entry_points, drawable_entry_points, font_entry_points,
                                   renderer_entry_points, string_entry_points>;

void* get_proc_address(const GLubyte* name) {
    if (!text_of(name).starts_with("glX")) return reinterpret_cast<void*>(gl::get_proc_address(text_of(name)));
    return Index::function(text_of(name));
}

Proc function_of(__GLXvendorInfo* vendor, int index) {
    return vendor ? glvnd->fetchDispatchEntry(vendor, index) : nullptr;
}

}  // namespace

Proc find_vendor_function(int index, Display* display, GLXDrawable drawable) {
    return function_of(glvnd->vendorFromDrawable(display, drawable), index);
}

Proc find_vendor_function(int index, Display* display, int screen) {
    return function_of(glvnd->getDynDispatch(display, screen), index);
}

Proc find_vendor_function(int index) { return function_of(glvnd->getCurrentDynDispatch(), index); }

}  // namespace tepui::glx

bool tepui_register_glx_vendor(uint32_t version, const __GLXapiExports& exports, __GLXapiImports& imports) {
    using namespace tepui::glx;
    if (GLX_VENDOR_ABI_GET_MAJOR_VERSION(version) != GLX_VENDOR_ABI_MAJOR_VERSION) return false;
    glvnd = &exports;
    imports.isScreenSupported = [](Display*, int) { return True; };
    imports.getProcAddress = get_proc_address;
    imports.getDispatchAddress = [](const GLubyte* name) { return Index::stub(text_of(name)); };
    imports.setDispatchIndex = [](const GLubyte* name, int index) { Index::set_stub_index(text_of(name), index); };
    return true;
}
