#pragma once

#include "glx/screen.h"

namespace tepui::glx {

// The surface of a GLX window, pixmap or pbuffer, or of a plain X window. That gets one now, with the `preferred`
// config if the window's visual is that config's.
Outcome<std::shared_ptr<egl::Surface>> find_surface(Display* display, GLXDrawable id, const Config* preferred);

}  // namespace tepui::glx
