#pragma once

#include "gl/context.h"

namespace tepui::gl {

// A GLsync is the object's name, not its address, so that a stale or invented one is merely not found.
class Sync : public Object {
public:
    Sync(GLuint name, pipe::Fence point) : Object(name), fence(point) {}

    const pipe::Fence fence;
};

Result<Sync&> find_sync(Context& context, const void* handle);

}  // namespace tepui::gl
