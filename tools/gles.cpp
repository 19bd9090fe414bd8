#include "gles.h"

#include <fmt/core.h>

#include <array>

#include "vendor.h"

namespace tepui::tools {
namespace {

template <class GetLog>
Failure log_of(GLuint object, GetLog get_log) {
    std::array<char, 1 << 14> text{};
    get_log(object, text.size(), nullptr, text.data());
    std::string log = text.data();
    return {log.substr(0, log.find_last_not_of('\n') + 1)};
}

}  // namespace

Result<void> start_gles() {
    select_vendor();
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (std::string why = "libglvnd cannot load tepui's library"; !display || !initialize(display, why))
        return Failure{why};
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 3,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 1,
                                 EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                 EGL_LOSE_CONTEXT_ON_RESET,
                                 EGL_NONE};
    eglBindAPI(EGL_OPENGL_ES_API);
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return Failure{fmt::format("EGL makes no context, with error {:#x}", eglGetError())};
    return {};
}

// GL tells of a reset only once.
bool is_context_lost() {
    static bool lost = false;
    lost |= reinterpret_cast<PFNGLGETGRAPHICSRESETSTATUSPROC>(eglGetProcAddress("glGetGraphicsResetStatusEXT"))() !=
            GL_NO_ERROR;
    return lost;
}

Result<void> finish_gles() {
    glFinish();
    if (is_context_lost()) return Failure{"the context is lost"};
    if (const GLenum error = glGetError()) return Failure{fmt::format("GL error {:#x}", error)};
    return {};
}

Result<void> use_program(std::initializer_list<ShaderSource> shaders) {
    const GLuint program = glCreateProgram();
    GLint done = GL_FALSE;
    for (const auto& [stage, text] : shaders) {
        const GLuint shader = glCreateShader(stage);
        const char* const start = text.c_str();
        glShaderSource(shader, 1, &start, nullptr);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &done);
        if (!done) return log_of(shader, glGetShaderInfoLog);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &done);
    if (!done) return log_of(program, glGetProgramInfoLog);
    glUseProgram(program);
    return {};
}

GLuint make_buffer(GLenum target, std::span<const uint32_t> words) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, static_cast<GLsizeiptr>(words.size_bytes()), words.data(), GL_DYNAMIC_READ);
    return buffer;
}

std::vector<uint32_t> read_buffer(GLuint buffer, size_t words) {
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    const auto size = static_cast<GLsizeiptr>(words * sizeof(uint32_t));
    const auto* const data = static_cast<uint32_t*>(glMapBufferRange(GL_COPY_READ_BUFFER, 0, size, GL_MAP_READ_BIT));
    if (!data) return {};
    std::vector<uint32_t> copy(data, data + words);
    glUnmapBuffer(GL_COPY_READ_BUFFER);
    return copy;
}

}  // namespace tepui::tools
