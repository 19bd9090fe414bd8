// Xlib and GLX, without the macro that would hide egl::Status.
#pragma once

#define GLX_GLXEXT_PROTOTYPES
#include <GL/glx.h>
#include <X11/Xlib-xcb.h>

#undef Status
