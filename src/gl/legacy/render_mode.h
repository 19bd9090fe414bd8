#pragma once

#include "gl/legacy/vertices.h"

namespace tepui::gl::legacy {

inline bool is_intercepting_primitives(const Profile&) { return false; }
inline Status report_primitives(Profile&, GLenum, const DrawCall&) { return {}; }

}  // namespace tepui::gl::legacy
