// Black-box tests know only EGL and GL, which they reach through libglvnd with the built library as its one vendor.
//
//     using Blending = EsTest;
//     TEST_F(Blending, AddsColors) {
//         glUseProgram(make_program("out vec4 color; void main() { color = vec4(0, 1, 0, 1); }"));
//         draw_quad();
//         EXPECT_EQ(read_pixel(0, 0), green);
//     }
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

// libOpenGL and libEGL export the core functions, which serve ES contexts too. For others: PROC(glBlendEquationEXT)(…)
#define PROC(name) reinterpret_cast<decltype(&name)>(eglGetProcAddress(#name))

// Runs the statement, and expects it to raise this error.
#define EXPECT_GL_ERROR(error, ...) EXPECT_EQ(((void)(__VA_ARGS__), glGetError()), GLenum{error})
#define EXPECT_EGL_ERROR(error, ...) EXPECT_EQ(((void)(__VA_ARGS__), eglGetError()), error)

namespace tepui::test {

struct Pixel {
    uint8_t r = 0, g = 0, b = 0, a = 0;

    bool operator==(const Pixel&) const = default;
};
void PrintTo(const Pixel& pixel, std::ostream* stream);

constexpr Pixel transparent{}, black{0, 0, 0, 255}, white{255, 255, 255, 255};
constexpr Pixel red{255, 0, 0, 255}, green{0, 255, 0, 255}, blue{0, 0, 255, 255};

// EXPECT_TRUE(is_near(read_pixel(0, 0), {128, 0, 0, 255}))
testing::AssertionResult is_near(Pixel actual, Pixel expected, int tolerance = 1);

enum class Api { es, core, compatibility };

// The surfaceless display, initialised.
EGLDisplay display();
// RGBA8 with 24 bits of depth and 8 of stencil.
EGLConfig choose_config(EGLDisplay display, int samples = 0);

// A context of the highest version with a square pbuffer of its own. It starts out current.
class Context {
public:
    static constexpr int size = 16;

    explicit Context(Api api, const Context* share = nullptr, int samples = 0);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    void make_current() const;
    static void release();

    EGLContext handle = EGL_NO_CONTEXT;
    EGLSurface surface = EGL_NO_SURFACE;
};

// Has a context current, and fails a test that leaves a GL error behind.
template <Api api>
class ContextTest : public testing::Test {
protected:
    void TearDown() override { EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR}); }

    Context context{api};
};
using EsTest = ContextTest<Api::es>;
using CoreTest = ContextTest<Api::core>;
using CompatibilityTest = ContextTest<Api::compatibility>;

// Source without "#version" gets 300 es with high precision, or 330 on a desktop context. These throw with the info
// log, which fails the test.
GLuint compile_shader(GLenum stage, const std::string& source);
GLuint link_program(const std::vector<GLuint>& shaders);
GLuint make_program(const std::string& vertex, const std::string& fragment);
// With a vertex shader that passes on attribute 0, and gives `vec2 uv`, from 0 to 1 across the viewport.
GLuint make_program(const std::string& fragment);

// A rectangle in clip space, as attribute 0 of the current program. It leaves the bindings as they were.
void draw_quad(float left = -1, float bottom = -1, float right = 1, float top = 1, float z = 0);
void clear_to(Pixel color);

Pixel read_pixel(int x, int y);
// Bottom row first.
std::vector<Pixel> read_pixels(int x = 0, int y = 0, int width = Context::size, int height = Context::size);
GLint get_integer(GLenum name);

}  // namespace tepui::test
