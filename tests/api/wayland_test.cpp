#include <wayland-client.h>
#include <wayland-egl.h>

#include <optional>

#include "compositor.h"
#include "fixture.h"

namespace tepui::test {
namespace {

using Words = std::vector<uint32_t>;
constexpr uint32_t argb_red = 0xffff0000, argb_green = 0xff00ff00, argb_blue = 0xff0000ff;

struct WindowKind {
    const char* name;
    int height, samples;
    EGLint age;  // once the buffers have gone round
    DmaBufs dma_bufs = DmaBufs::unknown;
};

// The cpu driver renders straight into the compositor's memory, unless the window is only a few rows high.
constexpr WindowKind window_kinds[] = {{"Direct", 32, 0, 2},
                                       {"Copied", 2, 0, 1},
                                       {"Multisampled", 32, 4, 0},
                                       {"DmaBuf", 32, 0, 2, DmaBufs::taken},
                                       {"RefusedDmaBuf", 32, 0, 2, DmaBufs::refused}};

bool is_cpu() {
    return std::string_view(reinterpret_cast<const char*>(glGetString(GL_RENDERER))).starts_with("tepui cpu");
}

// Has a window of one column current.
class Wayland : public testing::TestWithParam<WindowKind> {
protected:
    void SetUp() override {
        static constexpr wl_registry_listener listener{
            .global = [](void* bound, wl_registry* registry, uint32_t name, const char* interface, uint32_t version) {
                if (std::string_view(interface) == wl_compositor_interface.name)
                    *static_cast<void**>(bound) = wl_registry_bind(registry, name, &wl_compositor_interface, version);
            }};
        wl_registry* registry = wl_display_get_registry(connection);
        void* factory = nullptr;
        wl_registry_add_listener(registry, &listener, &factory);
        wl_display_roundtrip(connection);
        native_surface = wl_compositor_create_surface(static_cast<wl_compositor*>(factory));
        wl_compositor_destroy(static_cast<wl_compositor*>(factory));
        wl_registry_destroy(registry);
        window = wl_egl_window_create(native_surface, 1, 2 * half);

        ASSERT_TRUE(eglInitialize(egl, nullptr, nullptr));
        config = choose_config(egl, GetParam().samples);
        make_window_current();
    }

    void make_window_current() {
        surface = eglCreatePlatformWindowSurface(egl, config, window, nullptr);
        const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
        eglBindAPI(EGL_OPENGL_ES_API);
        ASSERT_TRUE(eglMakeCurrent(egl, surface, surface, eglCreateContext(egl, config, EGL_NO_CONTEXT, version)));
    }

    // In the order that careless programs choose: the surface is still current when its connection closes.
    void TearDown() override {
        eglTerminate(egl);
        wl_egl_window_destroy(window);
        wl_surface_destroy(native_surface);
        wl_display_disconnect(connection);
        eglReleaseThread();
    }

    Frame last_frame() {
        wl_display_roundtrip(connection);
        return compositor->frames().back();
    }

    Frame swap() {
        EXPECT_TRUE(eglSwapBuffers(egl, surface));
        return last_frame();
    }

    EGLint query(EGLint name) {
        EGLint value = -1;
        EXPECT_TRUE(eglQuerySurface(egl, surface, name, &value));
        return value;
    }

    Words halves(uint32_t top, uint32_t bottom) const {
        Words column(half, top);
        column.resize(2 * half, bottom);
        return column;
    }

    void clear_half(int y, Pixel color) const {
        glEnable(GL_SCISSOR_TEST);
        glScissor(0, y, 1, half);
        clear_to(color);
        glDisable(GL_SCISSOR_TEST);
    }

    const int half = GetParam().height / 2;
    std::optional<Compositor> compositor{GetParam().dma_bufs};
    wl_display* connection = wl_display_connect_to_fd(compositor->client_socket());
    EGLDisplay egl = eglGetPlatformDisplay(EGL_PLATFORM_WAYLAND_KHR, connection, nullptr);
    wl_surface* native_surface = nullptr;
    wl_egl_window* window = nullptr;
    EGLConfig config = nullptr;
    EGLSurface surface = EGL_NO_SURFACE;
};

TEST_P(Wayland, ShowsGlsFirstRowAtTheBottom) {
    clear_to(red);
    glUseProgram(make_program("out vec4 color; void main() { color = vec4(0, 0, 1, 1); }"));
    draw_quad(-1, -1, 1, 0);
    const Frame frame = swap();
    EXPECT_EQ(frame.format, WL_SHM_FORMAT_ARGB8888);
    EXPECT_EQ(frame.is_dma_buf, !is_cpu() && GetParam().dma_bufs == DmaBufs::taken);
    EXPECT_EQ(frame.pixels, halves(argb_red, argb_blue));
}

TEST_P(Wayland, FillsThePaddingOfAnOpaqueWindow) {
    const EGLint wanted[] = {EGL_BUFFER_SIZE, 24, EGL_SAMPLES, GetParam().samples, EGL_NONE};
    EGLint count = 0;
    ASSERT_TRUE(eglChooseConfig(egl, wanted, &config, 1, &count));
    eglDestroySurface(egl, surface);
    make_window_current();
    clear_to({255, 0, 0, 0});
    glUseProgram(make_program("out vec4 color; void main() { color = vec4(0, 0, 1, 0); }"));
    draw_quad(-1, -1, 1, 0);
    const Frame frame = swap();
    EXPECT_EQ(frame.format, WL_SHM_FORMAT_XRGB8888);
    EXPECT_EQ(frame.pixels, halves(argb_red, argb_blue));
}

TEST_P(Wayland, FlipsAndClipsDamage) {
    const EGLint rects[] = {0, 0, 1, 1, -5, 1, INT32_MAX, INT32_MAX, 7, 7, 1, 1};
    ASSERT_TRUE(PROC(eglSwapBuffersWithDamageKHR)(egl, surface, rects, 3));
    EXPECT_EQ(last_frame().damage, (std::vector<std::array<int, 4>>{{0, 2 * half - 1, 1, 1}, {0, 0, 1, 2 * half - 1}}));
}

TEST_P(Wayland, TellsTheAgeOfWhatTheBufferHolds) {
    // Other drivers draw every frame in one texture, and copy it out.
    const EGLint settled = is_cpu() ? GetParam().age : std::min(GetParam().age, 1);
    for (uint8_t frame = 0; frame < 6; ++frame) {
        const EGLint age = query(EGL_BUFFER_AGE_EXT);
        EXPECT_EQ(age, frame < settled ? 0 : settled);
        if (age) {
            EXPECT_EQ(read_pixel(0, 0).r, frame - age);
        }
        clear_to({frame});
        swap();
    }
}

TEST_P(Wayland, PreservesPixelsWhenAsked) {
    clear_to(red);
    ASSERT_TRUE(eglSurfaceAttrib(egl, surface, EGL_SWAP_BEHAVIOR, EGL_BUFFER_PRESERVED));
    swap();
    EXPECT_EQ(query(EGL_BUFFER_AGE_EXT), 1);
    clear_half(0, green);
    EXPECT_EQ(swap().pixels, halves(argb_red, argb_green));
    clear_half(half, blue);
    EXPECT_EQ(swap().pixels, halves(argb_blue, argb_green));
}

TEST_P(Wayland, ResizesBetweenFrames) {
    swap();
    wl_egl_window_resize(window, 3, half, 0, 0);
    EXPECT_EQ(query(EGL_WIDTH), 3);
    clear_to(green);
    wl_egl_window_resize(window, 4, half, 0, 0);
    EXPECT_EQ(swap().pixels, Words(3 * half, argb_green));
    clear_to(blue);
    EXPECT_EQ(swap().pixels, Words(4 * half, argb_blue));
}

TEST_P(Wayland, AsksForFrameCallbacksUnlessTheIntervalIsZero) {
    EXPECT_TRUE(swap().wants_callback);
    EXPECT_TRUE(swap().wants_callback);
    ASSERT_TRUE(eglSwapInterval(egl, 0));
    EXPECT_FALSE(swap().wants_callback);
}

TEST_P(Wayland, RefusesASecondSurfaceAndAMissingWindow) {
    EXPECT_EGL_ERROR(EGL_BAD_ALLOC, eglCreatePlatformWindowSurface(egl, config, window, nullptr));
    EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, eglCreatePlatformWindowSurface(egl, config, nullptr, nullptr));
    wl_egl_window_destroy(std::exchange(window, wl_egl_window_create(native_surface, 1, 1)));
    clear_to(red);
    EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, eglSwapBuffers(egl, surface));
}

TEST_P(Wayland, KeepsRenderingWhenTheCompositorGoes) {
    swap();
    compositor.reset();
    for (int frame = 0; frame < 8; ++frame) {
        clear_to(green);
        EXPECT_EQ(read_pixel(0, 0), green);
        EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, eglSwapBuffers(egl, surface));
    }
}

INSTANTIATE_TEST_SUITE_P(, Wayland, testing::ValuesIn(window_kinds), [](const auto& kind) { return kind.param.name; });

}  // namespace
}  // namespace tepui::test
