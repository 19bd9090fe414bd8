#pragma once

#include "wsi/window.h"

struct xcb_connection_t;

namespace tepui::wsi {

// These use the application's connection or, given none, open the default one. A negative screen is the default one.
Result<std::unique_ptr<Connection>> connect_xlib(void* native_display, int screen);
Result<std::unique_ptr<Connection>> connect_xcb(void* native_display, int screen);

// Of a window or a pixmap: nothing if the server knows none.
struct DrawableInfo {
    Extent extent;
    uint8_t depth;
};
std::optional<DrawableInfo> query_drawable(xcb_connection_t* connection, uint32_t drawable);
// Nothing if it is no window.
std::optional<uint32_t> query_visual(xcb_connection_t* connection, uint32_t window);

}  // namespace tepui::wsi
