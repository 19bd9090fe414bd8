// OpenGL ES on this build's library, for the commands that render or compute as any program would.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "util/result.h"

namespace tepui::tools {

// A context of ES 3.1 on the driver that TEPUI_DRIVER names, which stays current for the rest of the process.
Result<void> start_gles();
// Waits for all work, and fails if there has been a GL error or the context is lost.
Result<void> finish_gles();
bool is_context_lost();

struct ShaderSource {
    GLenum stage;
    std::string text;
};
// A failure is the compiler's log.
Result<void> use_program(std::initializer_list<ShaderSource> shaders);

// Leaves it bound to `target`.
GLuint make_buffer(GLenum target, std::span<const uint32_t> words);
// Empty if it cannot be mapped.
std::vector<uint32_t> read_buffer(GLuint buffer, size_t words);

}  // namespace tepui::tools
