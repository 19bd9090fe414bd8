#include "fixture.h"

#include <sys/auxv.h>

#include <cstdlib>
#include <stdexcept>

namespace tepui::test {
namespace {

// libglvnd reads the variable at the first call of EGL.
[[maybe_unused]] const int vendor_chosen = [] {
    const std::string program = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    const std::string file = program.substr(0, program.rfind('/') + 1) + "../../src/target/60_tepui.json";
    return setenv("__EGL_VENDOR_LIBRARY_FILENAMES", file.c_str(), getenv("TEST_SYSTEM_DRIVER") == nullptr);
}();

void require(bool done, const std::string& what) {
    if (!done) throw std::runtime_error(what + " failed with EGL error " + std::to_string(eglGetError()));
}

std::string with_version(const std::string& source) {
    if (source.find("#version") != std::string::npos) return source;
    const bool es = std::string_view(reinterpret_cast<const char*>(glGetString(GL_VERSION))).starts_with("OpenGL ES");
    return (es ? "#version 300 es\nprecision highp float;\n" : "#version 330\n") + source;
}

void require_status(GLuint object, GLenum status, PFNGLGETSHADERIVPROC get, PFNGLGETSHADERINFOLOGPROC get_log) {
    GLint passed = GL_FALSE;
    get(object, status, &passed);
    if (passed) return;
    char log[4096] = "";
    get_log(object, sizeof log, nullptr, log);
    throw std::runtime_error(log);
}

}  // namespace

void PrintTo(const Pixel& pixel, std::ostream* stream) {
    *stream << '(' << +pixel.r << ", " << +pixel.g << ", " << +pixel.b << ", " << +pixel.a << ')';
}

testing::AssertionResult is_near(Pixel actual, Pixel expected, int tolerance) {
    for (const auto channel : {&Pixel::r, &Pixel::g, &Pixel::b, &Pixel::a})
        if (std::abs(actual.*channel - expected.*channel) > tolerance)
            return testing::AssertionFailure() << testing::PrintToString(actual) << " is not within " << tolerance
                                               << " of " << testing::PrintToString(expected);
    return testing::AssertionSuccess();
}

EGLDisplay display() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    require(eglInitialize(display, nullptr, nullptr), "eglInitialize");
    return display;
}

EGLConfig choose_config(EGLDisplay display, int samples) {
    const EGLint attributes[] = {EGL_SURFACE_TYPE,
                                 EGL_PBUFFER_BIT,
                                 EGL_RENDERABLE_TYPE,
                                 EGL_OPENGL_ES2_BIT,
                                 EGL_ALPHA_SIZE,
                                 8,
                                 EGL_STENCIL_SIZE,
                                 8,
                                 EGL_SAMPLES,
                                 samples,
                                 EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    require(eglChooseConfig(display, attributes, &config, 1, &count) && count == 1, "eglChooseConfig");
    return config;
}

Context::Context(Api api, const Context* share, int samples) {
    const EGLint es[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
    const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE};
    const EGLint extent[] = {EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE};
    EGLConfig config = choose_config(display(), samples);
    eglBindAPI(api == Api::es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    handle = eglCreateContext(display(), config, share ? share->handle : EGL_NO_CONTEXT,
                              api == Api::es     ? es
                              : api == Api::core ? core
                                                 : nullptr);
    require(handle, "eglCreateContext");
    surface = eglCreatePbufferSurface(display(), config, extent);
    require(surface, "eglCreatePbufferSurface");
    make_current();
}

Context::~Context() {
    if (eglGetCurrentContext() == handle) release();
    eglDestroySurface(display(), surface);
    eglDestroyContext(display(), handle);
}

void Context::make_current() const { require(eglMakeCurrent(display(), surface, surface, handle), "eglMakeCurrent"); }

void Context::release() { eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT); }

GLuint compile_shader(GLenum stage, const std::string& source) {
    const std::string text = with_version(source);
    const char* pointer = text.c_str();
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &pointer, nullptr);
    glCompileShader(shader);
    require_status(shader, GL_COMPILE_STATUS, glGetShaderiv, glGetShaderInfoLog);
    return shader;
}

GLuint link_program(const std::vector<GLuint>& shaders) {
    const GLuint program = glCreateProgram();
    for (const GLuint shader : shaders) glAttachShader(program, shader);
    glLinkProgram(program);
    require_status(program, GL_LINK_STATUS, glGetProgramiv, glGetProgramInfoLog);
    return program;
}

GLuint make_program(const std::string& vertex, const std::string& fragment) {
    return link_program({compile_shader(GL_VERTEX_SHADER, vertex), compile_shader(GL_FRAGMENT_SHADER, fragment)});
}

GLuint make_program(const std::string& fragment) {
    const std::string text = with_version(fragment);
    const size_t version = text.find("#version");
    return make_program(text.substr(version, text.find('\n', version) - version) + R"(
        #if __VERSION__ < 130
        #define in attribute
        #define out varying
        #endif
        in vec4 position;
        out vec2 uv;
        void main() {
            gl_Position = position;
            uv = position.xy * 0.5 + 0.5;
        })",
                        text);
}

void draw_quad(float left, float bottom, float right, float top, float z) {
    const float corners[] = {left, bottom, z, right, bottom, z, left, top, z, right, top, z};
    const GLint old_array = get_integer(GL_VERTEX_ARRAY_BINDING), old_buffer = get_integer(GL_ARRAY_BUFFER_BINDING);
    GLuint array = 0, buffer = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STREAM_DRAW);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glBindVertexArray(old_array);
    glBindBuffer(GL_ARRAY_BUFFER, old_buffer);
    glDeleteVertexArrays(1, &array);
    glDeleteBuffers(1, &buffer);
}

void clear_to(Pixel color) {
    glClearColor(color.r / 255.0F, color.g / 255.0F, color.b / 255.0F, color.a / 255.0F);
    glClear(GL_COLOR_BUFFER_BIT);
}

Pixel read_pixel(int x, int y) { return read_pixels(x, y, 1, 1)[0]; }

std::vector<Pixel> read_pixels(int x, int y, int width, int height) {
    std::vector<Pixel> pixels(static_cast<size_t>(width) * height);
    glReadPixels(x, y, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    return pixels;
}

GLint get_integer(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

}  // namespace tepui::test
