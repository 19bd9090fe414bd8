// GLX reports an error as the X server would: to the application's error handler, which by default ends the program.
#pragma once

#include "egl/coded_error.h"
#include "glx/x.h"

namespace tepui::glx {

// Those of the core protocol by their codes, and GLX's own from `own` on.
enum class Code : uint16_t {
    bad_value = BadValue,
    bad_pixmap = BadPixmap,
    bad_window = BadWindow,
    bad_font = BadFont,
    bad_match = BadMatch,
    bad_access = BadAccess,
    bad_alloc = BadAlloc,

    own = 256,
    bad_context = own + 0,
    bad_drawable = own + 2,
    bad_glx_pixmap = own + 3,
    bad_config = own + 9,
    bad_pbuffer = own + 10,
    bad_glx_window = own + 12,
    bad_profile = own + 13,
};

// The protocol's numbers for the requests that calls stand for.
enum class Request : uint8_t {
    none = 0,
    create_context = 3,
    destroy_context = 4,
    make_current = 5,
    is_direct = 6,
    copy_context = 10,
    swap_buffers = 11,
    use_x_font = 12,
    create_glx_pixmap = 13,
    destroy_glx_pixmap = 15,
    vendor_private = 16,
    create_pixmap = 22,
    destroy_pixmap = 23,
    create_new_context = 24,
    make_context_current = 26,
    create_pbuffer = 27,
    destroy_pbuffer = 28,
    get_drawable_attributes = 29,
    change_drawable_attributes = 30,
    create_window = 31,
    destroy_window = 32,
    create_context_attribs = 34,
};

using Error = egl::CodedError<Code>;
using egl::error;

template <class T>
using Outcome = Result<T, Error>;
using Status = Outcome<void>;

// No lock may be held.
void report_error(Display* display, const char* function, Request request, Code code, const char* message);

// `callback` runs in XCloseDisplay, while the connection still works.
void on_close(Display* display, int (*callback)(Display*, XExtCodes*));

}  // namespace tepui::glx
