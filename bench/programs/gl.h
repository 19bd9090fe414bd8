// What the benchmark's programs share. They know only EGL and GL, so that they run on any driver.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <initializer_list>
#include <string>
#include <utility>

namespace bench {

[[noreturn]] inline void fail(const char* cause) {
    std::fprintf(stderr, "%s\n", cause);
    std::exit(1);
}

// Makes a context current, without a surface, and prints its renderer.
inline void start(EGLenum api, EGLint major, EGLint minor) {
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, major, EGL_CONTEXT_MINOR_VERSION, minor, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(api)) fail("EGL did not start");
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) fail("there is no context");
    std::printf("%s\n", reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
}

inline GLuint link(std::initializer_list<std::pair<GLenum, std::string>> stages) {
    const GLuint program = glCreateProgram();
    for (const auto& [stage, source] : stages) {
        const GLuint shader = glCreateShader(stage);
        const char* const text = source.c_str();
        glShaderSource(shader, 1, &text, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) fail("a program did not link");
    return program;
}

inline double milliseconds(clockid_t clock = CLOCK_MONOTONIC) {
    timespec time{};
    clock_gettime(clock, &time);
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

}  // namespace bench
