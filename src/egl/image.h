#pragma once

#include "gl/frontend.h"

namespace tepui::egl {

// For gl::ContextDesc::find_image.
std::optional<gl::SharedImage> find_image(void* display, void* handle);

}  // namespace tepui::egl
