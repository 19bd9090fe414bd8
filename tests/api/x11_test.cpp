// GLX, and EGL on X11. It runs under an X server of its own.
#include <sys/socket.h>

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "fixture.h"
// After GoogleTest, which has other uses for Xlib's macros.
#include <GL/glx.h>

namespace tepui::test {
namespace {

constexpr unsigned long x_red = 0xff0000, x_green = 0x00ff00, x_blue = 0x0000ff;
int last_error = 0;

class X11 : public testing::Test {
protected:
    static constexpr int size = 20;

    void SetUp() override {
        ASSERT_TRUE(server);
        XSetErrorHandler([](Display*, XErrorEvent* event) { return last_error = event->error_code; });
    }
    void TearDown() override {
        if (!server) return;
        EXPECT_EQ(take_error(), 0);
        glXMakeCurrent(server, None, nullptr);
        XCloseDisplay(server);
    }

    int take_error() {
        XSync(server, False);
        return std::exchange(last_error, 0);
    }

    // Returns a window or, if one is given, draws on the pixmap.
    GLXDrawable start_glx(std::vector<int> attributes, Pixmap pixmap = None) {
        attributes.insert(attributes.end(), {GLX_RGBA, None});
        XVisualInfo* visual = glXChooseVisual(server, 0, attributes.data());
        const GLXDrawable drawable = pixmap ? glXCreateGLXPixmap(server, visual, pixmap) : open_window(visual->visual);
        EXPECT_TRUE(glXMakeCurrent(server, drawable, glXCreateContext(server, visual, nullptr, True)));
        XFree(visual);
        EXPECT_STREQ(reinterpret_cast<const char*>(glGetString(GL_VENDOR)), "tepui");
        return drawable;
    }

    GLXFBConfig any_config() {
        int count = 0;
        GLXFBConfig* configs = glXGetFBConfigs(server, 0, &count);
        GLXFBConfig first = configs[0];
        XFree(configs);
        return first;
    }

    // Makes a context current on the window.
    static EGLSurface start_egl(EGLDisplay egl, Window window) {
        EXPECT_TRUE(eglInitialize(egl, nullptr, nullptr));
        EGLConfig config = choose_config(egl);
        EGLSurface surface = eglCreateWindowSurface(egl, config, window, nullptr);
        eglBindAPI(EGL_OPENGL_API);
        EXPECT_TRUE(eglMakeCurrent(egl, surface, surface, eglCreateContext(egl, config, nullptr, nullptr)));
        return surface;
    }

    static void stop_egl(EGLDisplay egl) {
        eglMakeCurrent(egl, nullptr, nullptr, nullptr);
        eglTerminate(egl);
    }

    Window open_window(Visual* visual) {
        XSetWindowAttributes attributes{.colormap = XCreateColormap(server, root(), visual, AllocNone)};
        const Window window = XCreateWindow(server, root(), 0, 0, size, size, 0, 24, InputOutput, visual,
                                            CWColormap | CWBorderPixel | CWBackPixel, &attributes);
        XMapWindow(server, window);
        XSync(server, False);
        return window;
    }

    // Green, with the bottom row red.
    static void paint() {
        clear_to(green);
        glEnable(GL_SCISSOR_TEST);
        glScissor(0, 0, 1000, 1);
        clear_to(red);
        glDisable(GL_SCISSOR_TEST);
    }

    unsigned long shown(Drawable drawable, int x, int y) {
        XImage* image = XGetImage(server, drawable, x, y, 1, 1, AllPlanes, ZPixmap);
        const unsigned long pixel = XGetPixel(image, 0, 0) & 0xffffff;
        XDestroyImage(image);
        return pixel;
    }
    Window root() const { return DefaultRootWindow(server); }

    Display* server = XOpenDisplay(nullptr);
};

TEST_F(X11, ASwapShowsTheFrameAtTheWindowsSize) {
    const Window window = start_glx({GLX_DOUBLEBUFFER});
    paint();
    glFinish();
    EXPECT_EQ(shown(window, 0, 0), 0U);
    glXSwapBuffers(server, window);
    EXPECT_EQ(shown(window, 0, 0), x_green);
    EXPECT_EQ(shown(window, size - 1, size - 1), x_red);

    XResizeWindow(server, window, 701, 601);
    paint();
    glXSwapBuffers(server, window);
    EXPECT_EQ(shown(window, 700, 599), x_green);
    EXPECT_EQ(shown(window, 700, 600), x_red);
}

TEST_F(X11, AFlushShowsTheFrontBuffer) {
    const Window window = start_glx({GLX_SAMPLES, 4});
    paint();
    glFlush();
    EXPECT_EQ(shown(window, 0, size - 1), x_red);
}

TEST_F(X11, BothSidesDrawOnAPixmap) {
    const Pixmap pixmap = XCreatePixmap(server, root(), size, size, 24);
    start_glx({}, pixmap);
    paint();
    glXWaitGL();
    EXPECT_EQ(shown(pixmap, 0, size - 1), x_red);
    GC graphics = DefaultGC(server, 0);
    XSetForeground(server, graphics, x_blue);
    XDrawPoint(server, pixmap, graphics, 3, 0);
    glXWaitX();
    EXPECT_EQ(read_pixel(3, size - 1), blue);
    EXPECT_EQ(read_pixel(3, 0), red);
}

TEST_F(X11, AFontBecomesBitmaps) {
    start_glx({});
    glXUseXFont(XLoadFont(server, "fixed"), ' ', 96, 1);
    const auto ink_of = [](char letter) {
        clear_to(black);
        glRasterPos2f(-0.5F, -0.5F);
        glCallList(1 + letter - ' ');
        return std::ranges::count(read_pixels(0, 0, size, size), white);
    };
    EXPECT_EQ(ink_of(' '), 0);
    EXPECT_GT(ink_of('.'), 0);
    EXPECT_GT(ink_of('M'), ink_of('.'));
}

TEST_F(X11, AWindowMayGoBeforeItsContext) {
    const Window window = start_glx({GLX_DOUBLEBUFFER});
    glXSwapBuffers(server, window);
    XDestroyWindow(server, window);
    paint();
    glXSwapBuffers(server, window);
    EXPECT_EQ(read_pixel(0, 0), red);
}

TEST_F(X11, MistakesAreXErrors) {
    int first_error = 0, first_event = 0;
    ASSERT_TRUE(glXQueryExtension(server, &first_error, &first_event));
    start_glx({});
    EXPECT_FALSE(glXMakeCurrent(server, XCreatePixmap(server, root(), 1, 1, 24), glXGetCurrentContext()));
    EXPECT_EQ(take_error(), first_error + 2);  // GLXBadDrawable
}

TEST_F(X11, SamplesAreResolvedForALaterSwap) {
    const Window window = start_glx({GLX_DOUBLEBUFFER, GLX_SAMPLES, 4});
    paint();
    glXMakeCurrent(server, None, nullptr);
    glXSwapBuffers(server, window);
    EXPECT_EQ(shown(window, 0, size - 1), x_red);
}

TEST_F(X11, EglDoesNotReleaseAContextOfGlx) {
    const Window window = start_glx({});
    eglBindAPI(EGL_OPENGL_API);  // or libEGL does not know the thread
    eglReleaseThread();
    paint();
    glXWaitGL();
    EXPECT_EQ(shown(window, 0, 0), x_green);
}

TEST_F(X11, AConnectionThatBorrowedAConfigTakesItsDrawablesAlong) {
    Display* other = XOpenDisplay(nullptr);
    const int attributes[] = {GLX_PBUFFER_WIDTH, size, GLX_PBUFFER_HEIGHT, size, None};
    GLXContext context = glXCreateNewContext(server, any_config(), GLX_RGBA_TYPE, nullptr, True);
    ASSERT_TRUE(glXMakeCurrent(other, glXCreatePbuffer(other, any_config(), attributes), context));
    XCloseDisplay(other);
    std::thread([&] {
        EXPECT_TRUE(glXMakeCurrent(server, glXCreatePbuffer(server, any_config(), attributes), context));
        glXMakeCurrent(server, None, nullptr);
    }).join();
}

TEST_F(X11, AContextOutlivesADisplayThatAnotherThreadCloses) {
    start_glx({});
    std::thread(XCloseDisplay, std::exchange(server, XOpenDisplay(nullptr))).join();
    glXWaitX();
    paint();
    EXPECT_EQ(read_pixel(0, 0), red);
}

TEST_F(X11, AThreadThatWaitsForADisplayHoldsUpNoOther) {
    Display* locked = XOpenDisplay(nullptr);
    glXQueryExtensionsString(locked, 0);  // libGLX makes its own requests now
    XLockDisplay(locked);
    std::thread waiter([&] {
        int count = 0;
        XFree(glXGetFBConfigs(locked, 0, &count));
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    auto other = std::async(std::launch::async, [&] { return any_config(); });
    EXPECT_EQ(other.wait_for(std::chrono::seconds(10)), std::future_status::ready);
    XUnlockDisplay(locked);
    waiter.join();
    XCloseDisplay(locked);
}

TEST_F(X11, AskingForItsAgeDoesNotLoseAFrame) {
    EGLDisplay egl = eglGetDisplay(server);
    const Window window = open_window(DefaultVisual(server, 0));
    EGLSurface surface = start_egl(egl, window);
    paint();
    XResizeWindow(server, window, 2 * size, 2 * size);
    EGLint age = -1;
    eglQuerySurface(egl, surface, EGL_BUFFER_AGE_EXT, &age);
    eglSwapBuffers(egl, surface);
    EXPECT_EQ(age, 0);
    EXPECT_EQ(shown(window, 0, 0), x_green);
    stop_egl(egl);
}

TEST_F(X11, TheDefaultDisplayPrefersXToWayland) {
    setenv("WAYLAND_DISPLAY", "none", 1);
    setenv("WAYLAND_SOCKET", std::to_string(socket(AF_UNIX, SOCK_STREAM, 0)).c_str(), 1);
    EGLDisplay egl = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    EXPECT_NE(start_egl(egl, open_window(DefaultVisual(server, 0))), EGL_NO_SURFACE);
    EXPECT_TRUE(getenv("WAYLAND_SOCKET"));  // libwayland removes it when it connects
    stop_egl(egl);
}

TEST_F(X11, EglShowsFramesToo) {
    EGLDisplay egl = eglGetPlatformDisplay(EGL_PLATFORM_X11_KHR, server, nullptr);
    ASSERT_TRUE(eglInitialize(egl, nullptr, nullptr));
    EGLConfig config = choose_config(egl);
    Window window = open_window(DefaultVisual(server, 0));
    EGLSurface surface = eglCreatePlatformWindowSurface(egl, config, &window, nullptr);
    EXPECT_EGL_ERROR(EGL_BAD_ALLOC, eglCreateWindowSurface(egl, config, window, nullptr));
    EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, eglCreateWindowSurface(egl, config, window + 100, nullptr));
    eglBindAPI(EGL_OPENGL_API);
    ASSERT_TRUE(eglMakeCurrent(egl, surface, surface, eglCreateContext(egl, config, nullptr, nullptr)));
    paint();
    const Pixmap pixmap = XCreatePixmap(server, root(), size, size, 24);
    EXPECT_TRUE(eglCopyBuffers(egl, surface, pixmap));
    EXPECT_TRUE(eglSwapBuffers(egl, surface));
    for (const Drawable drawable : {window, pixmap}) {
        EXPECT_EQ(shown(drawable, 0, 0), x_green);
        EXPECT_EQ(shown(drawable, 0, size - 1), x_red);
    }
    XDestroyWindow(server, window);
    EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, eglSwapBuffers(egl, surface));
    stop_egl(egl);
}

}  // namespace
}  // namespace tepui::test
