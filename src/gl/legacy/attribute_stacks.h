#pragma once

#include "gl/legacy/profile.h"

namespace tepui::gl::legacy {

std::optional<Value> get_stack_depth(const Profile& profile, GLenum name);

}  // namespace tepui::gl::legacy
