// What a hardware driver does when its kernel or its GPU fails. It runs on a simulator.
#include <dirent.h>

#include <bitset>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "allocation_spy.h"
#include "fixture.h"
#include "kernel_spy.h"

namespace tepui::test {
namespace {

enum class Outcome { rendered, wrong_pixels, not_initialized, out_of_memory, lost };

EGLDisplay uninitialized_display() { return eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr); }

int open_descriptors() {
    DIR* const folder = opendir("/proc/self/fd");
    int count = 0;
    while (readdir(folder)) ++count;
    closedir(folder);
    return count;
}

// A current context that is told of resets, unless EGL refuses one.
class RobustContext {
public:
    RobustContext() {
        const EGLint robust[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT,
                                 EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
        const EGLint extent[] = {EGL_WIDTH, Context::size, EGL_HEIGHT, Context::size, EGL_NONE};
        EGLConfig config = choose_config(display());
        eglBindAPI(EGL_OPENGL_ES_API);
        handle_ = eglCreateContext(display(), config, EGL_NO_CONTEXT, robust);
        if (handle_) surface_ = eglCreatePbufferSurface(display(), config, extent);
        if (surface_) eglMakeCurrent(display(), surface_, surface_, handle_);
        error = eglGetError();
    }
    ~RobustContext() {
        Context::release();
        if (surface_) eglDestroySurface(display(), surface_);
        if (handle_) eglDestroyContext(display(), handle_);
    }

    EGLint error;

private:
    EGLContext handle_ = EGL_NO_CONTEXT;
    EGLSurface surface_ = EGL_NO_SURFACE;
};

bool is_lost() {
    return reinterpret_cast<PFNGLGETGRAPHICSRESETSTATUSPROC>(eglGetProcAddress("glGetGraphicsResetStatusEXT"))() !=
           GL_NO_ERROR;
}

// An upload, a draw that samples it, and a read.
Outcome draw_textured() {
    glUseProgram(
        make_program("uniform sampler2D image; in vec2 uv; out vec4 c; void main() { c = texture(image, uv); }"));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &green);
    GLenum error = glGetError();
    if (!error) draw_quad();
    if (!error) error = glGetError();
    const Pixel pixel = error ? Pixel{} : read_pixel(0, 0);
    if (!error) error = glGetError();
    if (is_lost()) return Outcome::lost;
    if (error == GL_OUT_OF_MEMORY) return Outcome::out_of_memory;
    return !error && pixel == green ? Outcome::rendered : Outcome::wrong_pixels;
}

Outcome draw_in_new_context() {
    const RobustContext context;
    if (context.error == EGL_BAD_ALLOC) return Outcome::out_of_memory;
    return context.error == EGL_SUCCESS ? draw_textured() : Outcome::wrong_pixels;
}

Outcome run_program() {
    if (!eglInitialize(uninitialized_display(), nullptr, nullptr)) return Outcome::not_initialized;
    const Outcome outcome = draw_in_new_context();
    eglTerminate(uninitialized_display());
    return outcome;
}

// A whole program's life, which must say why if it does not render.
Outcome run_with(const KernelSpy& plan) {
    spy = plan;
    testing::internal::CaptureStderr();
    const Outcome outcome = run_program();
    const std::string log = testing::internal::GetCapturedStderr();
    EXPECT_NE(outcome, Outcome::wrong_pixels) << log;
    EXPECT_TRUE(outcome == Outcome::rendered || log.find("tepui: ") != std::string::npos) << log;
    EXPECT_EQ(spy.buffers, 0) << log;
    return outcome;
}

// Each test ends with as many buffers, descriptors and allocations as a program that rendered leaves.
class Failure : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_EQ(run_with({}), Outcome::rendered);
        ioctls = spy.ioctls;
        descriptors_ = open_descriptors();
        count_allocations();
    }
    void count_allocations() { allocations_ = allocations.live; }
    void TearDown() override {
        eglTerminate(uninitialized_display());
        EXPECT_EQ(spy.buffers, 0);
        EXPECT_EQ(run_with({}), Outcome::rendered);
        EXPECT_EQ(open_descriptors(), descriptors_);
        EXPECT_LE(allocations.live, allocations_);
    }

    int ioctls = 0;

private:
    int descriptors_ = 0;
    int64_t allocations_ = 0;
};

#define EXPECT_LOGGED(text) EXPECT_PRED_FORMAT2(testing::IsSubstring, text, testing::internal::GetCapturedStderr())

TEST_F(Failure, AnyIoctlMayFail) {
    std::bitset<8> seen;
    // The simulator's own tables may grow in the first round. A leak grows in both.
    for (int round = 0; round < 2; ++round) {
        if (round > 0 && run_with({}) == Outcome::rendered) count_allocations();
        for (int i = 0; i < ioctls; ++i) {
            SCOPED_TRACE(i);
            seen.set(static_cast<size_t>(run_with({.failing_ioctl = i})));
        }
    }
    EXPECT_TRUE(seen[static_cast<size_t>(Outcome::not_initialized)]);
    EXPECT_TRUE(seen[static_cast<size_t>(Outcome::lost)]);
}

TEST_F(Failure, MemoryMayEndAtAnyBuffer) {
    int limit = 0;
    while (run_with({.buffer_limit = limit}) != Outcome::rendered) ASSERT_LT(++limit, 100);
    EXPECT_GT(limit, 1);
}

TEST_F(Failure, AContextOutlivesExhaustedMemory) {
    const RobustContext context;
    ASSERT_EQ(draw_textured(), Outcome::rendered);
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    spy.buffer_limit = 0;
    testing::internal::CaptureStderr();
    EXPECT_GL_ERROR(GL_OUT_OF_MEMORY, glBufferData(GL_COPY_READ_BUFFER, 1 << 22, nullptr, GL_STATIC_DRAW));
    EXPECT_GL_ERROR(GL_OUT_OF_MEMORY, glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1024, 1024, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                                                   std::vector<Pixel>(size_t{1024} * 1024).data()));
    EXPECT_LOGGED("tepui: out of GPU memory");
    spy.buffer_limit = INT32_MAX;
    clear_to(red);
    EXPECT_EQ(draw_textured(), Outcome::rendered);
}

TEST_F(Failure, ARefusedSubmissionLosesTheContext) {
    {
        const RobustContext context;
        spy.refuses_submissions = true;
        testing::internal::CaptureStderr();
        EXPECT_EQ(draw_textured(), Outcome::lost);
        EXPECT_LOGGED("tepui: the context is lost");
        EXPECT_GL_ERROR(GL_CONTEXT_LOST, glClear(GL_COLOR_BUFFER_BIT));
    }
    spy.refuses_submissions = false;
    EXPECT_EQ(draw_in_new_context(), Outcome::rendered);
}

TEST_F(Failure, AHangLosesTheContext) {
    {
        const RobustContext context;
        glUseProgram(make_program(R"(
            uniform int step;
            out vec4 color;
            void main() {
                int i = 0;
                while (i < 1) i += step;
                color = vec4(i);
            })"));
        testing::internal::CaptureStderr();
        draw_quad(-1, -1, -0.8F, -0.8F);
        glFinish();
        EXPECT_TRUE(is_lost());
        EXPECT_LOGGED("tepui: the context is lost");
    }
    EXPECT_EQ(draw_in_new_context(), Outcome::rendered);
}

// Of a frame whose draws are in the debug group "frame", with an endless one far from the first bin in "trees".
std::string report_of_hang(int before, const char* debug) {
    const std::filesystem::path folder = testing::TempDir() + "hangs" + std::to_string(getpid());
    std::filesystem::create_directory(folder);
    setenv("TEPUI_HANG_DIR", folder.c_str(), 1);
    setenv("TEPUI_DEBUG", debug, 1);
    {
        const RobustContext context;
        GLuint framebuffer = 0, color = 0;
        glGenRenderbuffers(1, &color);
        glBindRenderbuffer(GL_RENDERBUFFER, color);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 256, 256);
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
        glViewport(0, 0, 256, 256);
        const GLuint program = make_program(
            "uniform int step; out vec4 color; void main() { int i = 0; while (i < 1) i += step; color = vec4(i); }");
        glUseProgram(program);
        const auto draw = [&](GLint step, float corner) {
            glUniform1i(glGetUniformLocation(program, "step"), step);
            draw_quad(corner, corner, corner + 0.02F, corner + 0.02F);
        };
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "frame");
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, before % 2 ? "sky" : "trees");
        for (int i = 0; i < before; ++i) draw(1, -1);
        if (before % 2) {
            glPopDebugGroup();
            glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "trees");
        }
        draw(0, 0.9F);
        draw(1, -1);
        glFinish();
        EXPECT_TRUE(is_lost());
    }
    setenv("TEPUI_HANG_DIR", "off", 1);
    unsetenv("TEPUI_DEBUG");
    eglTerminate(uninitialized_display());
    std::stringstream text;
    for (const auto& file : std::filesystem::directory_iterator(folder)) text << std::ifstream(file.path()).rdbuf();
    std::filesystem::remove_all(folder);
    return text.str();
}

#define EXPECT_HAS(whole, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, whole)

TEST(HangReport, NamesTheDrawAndItsGroup) {
    const std::string report = report_of_hang(3, "");
    EXPECT_HAS(report, R"(stopped at: draw 3 (4 vertices as a triangle strip) in debug group "frame" > "trees")");
    EXPECT_HAS(report, R"(last to finish: draw 2 (4 vertices as a triangle strip) in debug group "frame" > "sky")");
    const size_t start = report.find(">>>"), end = report.find("<<<");
    ASSERT_LT(start, end);
    const std::string_view driver = kernel_driver().pipe_driver;
    EXPECT_HAS(report.substr(start, end - start), driver == "radeonsi"  ? "s_endpgm"
                                                  : driver == "nouveau" ? "EXIT"
                                                                        : " end");
}

TEST(HangReport, EachBinStartsItsMarksAgain) {
    EXPECT_HAS(report_of_hang(0, "tiled,small-bins"), "stopped at: draw 0 ");
}

TEST(HangReport, LateDrawsShareAMarkUnlessEachIsAwaited) {
    EXPECT_HAS(report_of_hang(100, ""), "stopped at: one of draws 64 to 101 ");
    EXPECT_HAS(report_of_hang(100, "sync"), "stopped at: draw 100 ");
}

TEST_F(Failure, AnUnknownChipIsRefusedByName) {
    spy.disguises = true;
    testing::internal::CaptureStderr();
    EXPECT_EGL_ERROR(EGL_NOT_INITIALIZED, eglInitialize(uninitialized_display(), nullptr, nullptr));
    EXPECT_LOGGED(kernel_driver().disguise_name);
}

}  // namespace
}  // namespace tepui::test
