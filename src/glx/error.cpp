// All that needs Xlib's internals.
#include <X11/Xlibint.h>
#undef min
#undef max

#include "glx/error.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::glx {

void report_error(Display* display, const char* function, Request request, Code code, const char* message) {
    if (debug_enabled("errors")) log("{}: {}", function, message);
    int opcode = 0, first_event = 0, first_error = 0;
    if (!display || request == Request::none) return;
    XQueryExtension(display, GLX_EXTENSION_NAME, &opcode, &first_event, &first_error);

    xError event{};
    event.type = X_Error;
    event.errorCode = static_cast<uint8_t>(code) + (code >= Code::own ? first_error : 0);
    event.majorCode = opcode;
    event.minorCode = static_cast<uint8_t>(request);
    LockDisplay(display);
    event.sequenceNumber = display->request;
    _XError(display, &event);
    UnlockDisplay(display);
}

void on_close(Display* display, int (*callback)(Display*, XExtCodes*)) {
    if (const XExtCodes* codes = XAddExtension(display)) XESetCloseDisplay(display, codes->extension, callback);
}

}  // namespace tepui::glx
