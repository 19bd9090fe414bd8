// Selection and feedback, which report primitives to the application in place of drawing them.
#pragma once

#include "gl/legacy/vertices.h"

namespace tepui::gl::legacy {

// It goes on counting past its end, which is how an overflow is known.
template <class T>
struct ReportBuffer {
    void put(T value) {
        if (data && used < size) data[used] = value;
        ++used;
    }

    T* data = nullptr;
    size_t size = 0, used = 0;
    bool is_given = false;
};

struct RenderMode {
    GLenum mode = GL_RENDER;

    ReportBuffer<GLfloat> feedback;
    GLenum feedback_type = GL_2D;

    ReportBuffer<GLuint> selection;
    std::vector<GLuint> names;
    std::optional<std::array<float, 2>> hit;  // the least and the greatest depth since the names changed
    GLint hits = 0;
};

inline bool is_intercepting_primitives(const Profile& profile) {
    return profile.render_mode && profile.render_mode->mode != GL_RENDER;
}

// These take the place of drawing while that is so. `mode` is the user's, and the call has one that drivers know.
Status report_primitives(Profile& profile, GLenum mode, const DrawCall& call);
void report_pixels(Profile& profile, GLenum token);
// A valid raster position is a hit.
void report_raster_position(Profile& profile);

std::optional<Value> get_render_mode_state(const Profile& profile, GLenum name);

}  // namespace tepui::gl::legacy
