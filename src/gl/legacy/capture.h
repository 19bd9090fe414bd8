// Selection, feedback and the raster position need vertices as the shaders leave them. The driver runs those as ever,
// and transform feedback brings the results back.
#pragma once

#include "gl/legacy/variant.h"
#include "gl/legacy/vertices.h"

namespace tepui::gl::legacy {

struct Captured {
    uint32_t corners = 1;  // of each primitive
    std::vector<CapturedVertex> vertices;
};

// `mode` is the user's, and the call has one that drivers know.
Result<Captured> capture(Profile& profile, GLenum mode, const DrawCall& call);

// What is left of a point, a line or a polygon within the view volume and the user's planes.
std::vector<CapturedVertex> clip(const Context& context, std::vector<CapturedVertex> primitive);

// The w stays that of clip space.
Vec4 to_window(const Context& context, const Vec4& position);

}  // namespace tepui::gl::legacy
