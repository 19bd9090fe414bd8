// The window's accumulation buffer. Nothing draws to it, so it lives on the host, from its first use on.
#pragma once

#include "gl/legacy/profile.h"

namespace tepui::gl::legacy {

struct Accumulation {
    uint32_t width = 0, height = 0;
    std::vector<Vec4> pixels;
};

std::optional<Value> get_accumulation_state(const Profile& profile, GLenum name);

}  // namespace tepui::gl::legacy
