// Memory may run out at any allocation of a program's life. The call then fails with the error for that, and the
// context still works afterwards, or says that it is lost. Nothing is left behind. TEST_STRIDE=1 tries every
// allocation, and not a sample of them.
#include "allocation_spy.h"
#include "fixture.h"

namespace tepui::test {
namespace {

constexpr const char* vertex_source = R"(#version 300 es
    in vec4 position;
    void main() { gl_Position = position; })";
constexpr const char* fragment_source = R"(#version 300 es
    uniform sampler2D image;
    out lowp vec4 color;
    void main() { color = texture(image, gl_FragCoord.xy); })";

// Ends the scene at the first error.
#define GL(...) \
    if (const GLenum error = ((void)(__VA_ARGS__), glGetError())) return error

GLenum make_program(GLuint& program) {
    GL(program = glCreateProgram());
    for (const auto& [stage, source] :
         {std::pair(GL_VERTEX_SHADER, vertex_source), {GL_FRAGMENT_SHADER, fragment_source}}) {
        GLuint shader = 0;
        GL(shader = glCreateShader(stage));
        GL(glShaderSource(shader, 1, &source, nullptr));
        GL(glCompileShader(shader));
        GL(glAttachShader(program, shader));
        GL(glDeleteShader(shader));
    }
    GL(glLinkProgram(program));
    return GL_NO_ERROR;
}

// A texture is drawn on a framebuffer, which is copied to the surface.
GLenum draw_scene() {
    constexpr float corners[] = {-1, -1, 3, -1, -1, 3};
    GLuint program = 0, buffer = 0, textures[2] = {}, framebuffer = 0, query = 0, passed = 0;
    if (const GLenum error = make_program(program)) return error;
    GL(glUseProgram(program));
    GL(glGenBuffers(1, &buffer));
    GL(glBindBuffer(GL_ARRAY_BUFFER, buffer));
    GL(glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW));
    GL(glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr));
    GL(glEnableVertexAttribArray(0));
    GL(glGenTextures(2, textures));
    GL(glBindTexture(GL_TEXTURE_2D, textures[0]));
    GL(glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 80, 2));
    GL(glGenFramebuffers(1, &framebuffer));
    GL(glBindFramebuffer(GL_FRAMEBUFFER, framebuffer));
    GL(glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, textures[0], 0));
    GL(glBindTexture(GL_TEXTURE_2D, textures[1]));
    GL(glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &green));
    GL(glViewport(0, 0, 80, 2));
    GL(glClear(GL_COLOR_BUFFER_BIT));
    GL(glGenQueries(1, &query));
    GL(glBeginQuery(GL_ANY_SAMPLES_PASSED, query));
    GL(glDrawArrays(GL_TRIANGLES, 0, 3));
    GL(glEndQuery(GL_ANY_SAMPLES_PASSED));
    GL(glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0));
    GL(glBlitFramebuffer(70, 0, 71, 1, 0, 0, 1, 1, GL_COLOR_BUFFER_BIT, GL_NEAREST));
    GL(glDeleteFramebuffers(1, &framebuffer));
    GL(glDeleteTextures(2, textures));
    GL(glDeleteProgram(program));
    Pixel pixel;
    GL(glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel));
    GL(glGetQueryObjectuiv(query, GL_QUERY_RESULT, &passed));
    if (PROC(glGetGraphicsResetStatus)() != GL_NO_ERROR) return GL_CONTEXT_LOST;
    EXPECT_EQ(pixel, green);
    EXPECT_TRUE(passed);
    return GL_NO_ERROR;
}

// Each step is tried again once there is memory. Returns whether one had to be.
bool live(int64_t allowed, int64_t failures) {
    bool retried = false;
    const auto egl = [&](auto step) {
        if (const auto result = step()) return result;
        allocations.failures = 0;
        retried = true;
        EXPECT_EQ(eglGetError(), EGL_BAD_ALLOC);
        const auto result = step();
        EXPECT_TRUE(result);
        return result;
    };
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_NONE};
    const EGLint robust[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT,
                             EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
    const EGLint extent[] = {EGL_WIDTH, 4, EGL_HEIGHT, 4, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    EGLConfig config = nullptr;
    EGLint count = 0;

    allocations.allowed = allowed;
    allocations.failures = failures;
    egl([&] { return eglInitialize(display, nullptr, nullptr); });
    egl([&] { return eglChooseConfig(display, wanted, &config, 1, &count); });
    EGLSurface surface = egl([&] { return eglCreatePbufferSurface(display, config, extent); });
    const auto make_context = [&] {
        EGLContext context = egl([&] { return eglCreateContext(display, config, EGL_NO_CONTEXT, robust); });
        egl([&] { return eglMakeCurrent(display, surface, surface, context); });
    };
    make_context();
    if (const GLenum error = draw_scene()) {
        allocations.failures = 0;
        retried = true;
        EXPECT_TRUE(error == GL_OUT_OF_MEMORY || error == GL_CONTEXT_LOST) << error;
        if (error == GL_CONTEXT_LOST || PROC(glGetGraphicsResetStatus)() != GL_NO_ERROR) make_context();
        glEndQuery(GL_ANY_SAMPLES_PASSED);
        glGetError();
        EXPECT_EQ(draw_scene(), GLenum{GL_NO_ERROR});
    }
    glClear(GL_COLOR_BUFFER_BIT);  // which is left for the end to deal with
    egl([&] { return eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT); });
    egl([&] { return eglTerminate(display); });
    allocations.failures = 0;
    return retried;
}

void fail_each(int64_t failures) {
    const char* const chosen = getenv("TEST_STRIDE");
    const int64_t stride = chosen ? std::stoi(chosen) : 13;
    int64_t allowed = 0, errors = 0;
    do {
        errors += live(allowed, failures);
        ASSERT_FALSE(testing::Test::HasFailure()) << "after " << allowed << " allocations";
        allowed += stride;
    } while (allocations.allowed < 0);
    std::printf("%ld of %ld failures were reported, and the rest made up for\n", errors, allowed / stride - 1);
    EXPECT_GT(errors * stride, 500);
}

// The first round also meets what a process sets up only once, and lets the tables of a simulator grow.
TEST(Allocations, MayEachFail) {
    fail_each(INT64_MAX);
    const int64_t before = allocations.live;
    fail_each(1);
    EXPECT_LE(allocations.live, before);
}

}  // namespace
}  // namespace tepui::test
