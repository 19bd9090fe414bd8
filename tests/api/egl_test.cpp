#include <thread>

#include "fixture.h"

namespace tepui::test {
namespace {

using List = std::vector<EGLint>;

List ended(List attributes) {
    attributes.push_back(EGL_NONE);
    return attributes;
}

EGLint config_value(EGLConfig config, EGLint name) {
    EGLint value = -1;
    EXPECT_TRUE(eglGetConfigAttrib(display(), config, name, &value));
    return value;
}

EGLConfig first_config(List attributes) {
    attributes.insert(attributes.begin(), {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT});
    EGLConfig config = nullptr;
    EGLint count = 0;
    EXPECT_TRUE(eglChooseConfig(display(), ended(attributes).data(), &config, 1, &count));
    return config;
}

EGLSurface make_pbuffer(const List& attributes, EGLConfig config = choose_config(display())) {
    return eglCreatePbufferSurface(display(), config, ended(attributes).data());
}

GLuint make_texture() {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return texture;
}

GLuint make_texture(Pixel color) {
    const GLuint texture = make_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &color);
    return texture;
}

Pixel sample_bound_texture() {
    glUseProgram(
        make_program("uniform sampler2D image; in vec2 uv; out vec4 color;"
                     "void main() { color = texture(image, uv); }"));
    draw_quad();
    return read_pixel(0, 0);
}

TEST(EglDisplay, WorksWithoutACompositor) {
    unsetenv("WAYLAND_DISPLAY");
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    EXPECT_EGL_ERROR(EGL_NOT_INITIALIZED, eglQueryString(display, EGL_VENDOR));
    EGLint major = 0, minor = 0;
    ASSERT_TRUE(eglInitialize(display, &major, &minor));
    EXPECT_EQ(major * 10 + minor, 15);
    EXPECT_STREQ(eglQueryString(display, EGL_VENDOR), "tepui");
    EXPECT_NE(choose_config(display), nullptr);
    EXPECT_TRUE(eglTerminate(display));
}

TEST(EglDisplay, BelongsToTheDeviceThatItWasMadeFrom) {
    EGLDeviceEXT device = nullptr;
    EGLint count = 0;
    ASSERT_TRUE(PROC(eglQueryDevicesEXT)(1, &device, &count));
    EXPECT_STREQ(PROC(eglQueryDeviceStringEXT)(device, EGL_RENDERER_EXT), "cpu");
    EXPECT_EGL_ERROR(EGL_BAD_DEVICE_EXT, PROC(eglQueryDeviceStringEXT)(&count, EGL_EXTENSIONS));

    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    ASSERT_TRUE(eglInitialize(display, nullptr, nullptr));
    EGLAttrib owner = 0;
    EXPECT_TRUE(PROC(eglQueryDisplayAttribEXT)(display, EGL_DEVICE_EXT, &owner));
    EXPECT_EQ(owner, reinterpret_cast<EGLAttrib>(device));
    EXPECT_TRUE(eglTerminate(display));
}

TEST(EglDisplay, LeavesTheCurrentContextWorkingWhenTerminated) {
    const Context context(Api::es);
    EGLDisplay terminated = display();
    ASSERT_TRUE(eglTerminate(terminated));
    clear_to(green);
    EXPECT_EQ(read_pixel(0, 0), green);
    EXPECT_TRUE(eglMakeCurrent(terminated, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT));
    EXPECT_EGL_ERROR(EGL_BAD_CONTEXT, eglDestroyContext(display(), context.handle));
}

TEST(EglConfig, IsChosenByTheRulesOfTheSpecification) {
    const struct {
        List request;
        EGLint red, buffer, depth, samples;
    } cases[] = {
        {{}, 5, 16, 0, 0},
        {{EGL_RED_SIZE, 1, EGL_GREEN_SIZE, 1, EGL_BLUE_SIZE, 1, EGL_ALPHA_SIZE, 1}, 8, 32, 0, 0},
        {{EGL_RED_SIZE, 1, EGL_GREEN_SIZE, 1, EGL_BLUE_SIZE, 1}, 8, 24, 0, 0},
        {{EGL_BUFFER_SIZE, 24, EGL_DEPTH_SIZE, 1}, 8, 24, 16, 0},
        {{EGL_RED_SIZE, 9, EGL_STENCIL_SIZE, 1}, 10, 32, 24, 0},
        {{EGL_ALPHA_SIZE, 8, EGL_SAMPLES, 2}, 8, 32, 0, 4},
        {{EGL_COLOR_COMPONENT_TYPE_EXT, EGL_COLOR_COMPONENT_TYPE_FLOAT_EXT}, 16, 64, 0, 0},
        {{EGL_CONFIG_ID, 1, EGL_RED_SIZE, 100}, 8, 32, 0, 0},
    };
    for (const auto& each : cases) {
        EGLConfig config = first_config(each.request);
        EXPECT_EQ((List{config_value(config, EGL_RED_SIZE), config_value(config, EGL_BUFFER_SIZE),
                        config_value(config, EGL_DEPTH_SIZE), config_value(config, EGL_SAMPLES)}),
                  (List{each.red, each.buffer, each.depth, each.samples}));
    }
    EXPECT_EQ(first_config({EGL_SURFACE_TYPE, EGL_WINDOW_BIT}), nullptr);
    EXPECT_EQ(first_config({EGL_RENDERABLE_TYPE, EGL_OPENGL_ES_BIT}), nullptr);
}

TEST(EglContext, IsRefusedWithTheSpecifiedError) {
    const struct {
        EGLenum api;
        List attributes;
        EGLint error;
    } cases[] = {
        {EGL_OPENGL_ES_API, {}, EGL_BAD_MATCH},
        {EGL_OPENGL_ES_API, {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_CONTEXT_MINOR_VERSION, 1}, EGL_BAD_MATCH},
        {EGL_OPENGL_ES_API, {EGL_CONTEXT_MAJOR_VERSION, INT32_MAX}, EGL_BAD_MATCH},
        {EGL_OPENGL_ES_API, {EGL_CONTEXT_OPENGL_PROFILE_MASK, 1}, EGL_BAD_ATTRIBUTE},
        {EGL_OPENGL_API, {EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE, EGL_TRUE}, EGL_BAD_MATCH},
        {EGL_OPENGL_API, {EGL_CONTEXT_FLAGS_KHR, 8}, EGL_BAD_ATTRIBUTE},
        {EGL_OPENGL_API,
         {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_CONTEXT_OPENGL_PROFILE_MASK, 3},
         EGL_BAD_MATCH},
    };
    for (const auto& each : cases) {
        eglBindAPI(each.api);
        EXPECT_EGL_ERROR(each.error,
                         eglCreateContext(display(), EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, ended(each.attributes).data()));
    }
}

TEST(EglContext, OfEveryApiDrawsWithAndWithoutMultisampling) {
    for (const Api api : {Api::es, Api::core, Api::compatibility})
        for (const int samples : {0, 4}) {
            const Context context(api, nullptr, samples);
            EXPECT_EQ(get_integer(GL_SAMPLES), samples);
            clear_to(red);
            glUseProgram(make_program("out vec4 color; void main() { color = vec4(0, 1, 0, 1); }"));
            draw_quad(-1, -1, 1, 0);
            EXPECT_EQ(read_pixel(0, 0), green);
            EXPECT_EQ(read_pixel(0, Context::size - 1), red);
        }
}

using Egl = EsTest;

TEST_F(Egl, MakesAContextCurrentWithoutSurfaces) {
    ASSERT_TRUE(eglMakeCurrent(display(), EGL_NO_SURFACE, EGL_NO_SURFACE, context.handle));
    EXPECT_EQ(glCheckFramebufferStatus(GL_FRAMEBUFFER), GLenum{GL_FRAMEBUFFER_UNDEFINED});
}

TEST_F(Egl, KeepsAContextAndItsSurfaceToOneThread) {
    std::thread([&] {
        const Context other(Api::es);
        EXPECT_EGL_ERROR(EGL_BAD_ACCESS, eglMakeCurrent(display(), other.surface, other.surface, context.handle));
        EXPECT_EGL_ERROR(EGL_BAD_ACCESS, eglMakeCurrent(display(), context.surface, context.surface, other.handle));
        EXPECT_EQ(eglGetCurrentContext(), other.handle);
    }).join();
}

TEST_F(Egl, SharesObjectsAcrossThreadsThroughAFence) {
    GLuint texture = 0;
    EGLSync fence = EGL_NO_SYNC;
    std::thread([&] {
        const Context other(Api::es, &context);
        texture = make_texture(blue);
        fence = eglCreateSync(display(), EGL_SYNC_FENCE, nullptr);
    }).join();
    EXPECT_EQ(eglClientWaitSync(display(), fence, 0, EGL_FOREVER), EGL_CONDITION_SATISFIED);
    glBindTexture(GL_TEXTURE_2D, texture);
    EXPECT_EQ(sample_bound_texture(), blue);
    EXPECT_TRUE(eglDestroySync(display(), fence));
    EXPECT_EGL_ERROR(EGL_BAD_PARAMETER, eglDestroySync(display(), fence));
}

TEST_F(Egl, WakesWhoeverWaitsForAReusableSync) {
    EGLSync sync = PROC(eglCreateSyncKHR)(display(), EGL_SYNC_REUSABLE_KHR, nullptr);
    EXPECT_EQ(eglClientWaitSync(display(), sync, 0, 1000), EGL_TIMEOUT_EXPIRED);
    std::thread waiter([&] { EXPECT_EQ(eglClientWaitSync(display(), sync, 0, EGL_FOREVER), EGL_CONDITION_SATISFIED); });
    EXPECT_TRUE(PROC(eglSignalSyncKHR)(display(), sync, EGL_SIGNALED));
    waiter.join();
}

TEST_F(Egl, CarriesATextureToAnotherShareGroupAsAnImage) {
    auto* const buffer = reinterpret_cast<EGLClientBuffer>(uintptr_t{make_texture(green)});
    EGLImage image = eglCreateImage(display(), context.handle, EGL_GL_TEXTURE_2D, buffer, nullptr);
    ASSERT_NE(image, EGL_NO_IMAGE);
    const auto target_texture =
        reinterpret_cast<void (*)(GLenum, void*)>(eglGetProcAddress("glEGLImageTargetTexture2DOES"));

    const Context other(Api::es);
    make_texture();
    target_texture(GL_TEXTURE_2D, image);
    EXPECT_TRUE(eglDestroyImage(display(), image));
    EXPECT_EQ(sample_bound_texture(), green);
    EXPECT_GL_ERROR(GL_INVALID_VALUE, target_texture(GL_TEXTURE_2D, image));
    context.make_current();
}

TEST_F(Egl, BindsAPbufferToATexture) {
    EGLSurface pbuffer = make_pbuffer(
        {EGL_WIDTH, 2, EGL_HEIGHT, 2, EGL_TEXTURE_FORMAT, EGL_TEXTURE_RGB, EGL_TEXTURE_TARGET, EGL_TEXTURE_2D});
    ASSERT_TRUE(eglMakeCurrent(display(), pbuffer, pbuffer, context.handle));
    clear_to({0, 0, 255, 0});
    context.make_current();
    make_texture();
    ASSERT_TRUE(eglBindTexImage(display(), pbuffer, EGL_BACK_BUFFER));
    EXPECT_EGL_ERROR(EGL_BAD_ACCESS, eglBindTexImage(display(), pbuffer, EGL_BACK_BUFFER));
    EXPECT_EQ(sample_bound_texture(), blue);
    EXPECT_TRUE(eglReleaseTexImage(display(), pbuffer, EGL_BACK_BUFFER));
    EXPECT_EQ(sample_bound_texture(), black);
}

TEST_F(Egl, EncodesWhatIsDrawnOnAnSrgbSurface) {
    EGLSurface pbuffer = make_pbuffer({EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_GL_COLORSPACE, EGL_GL_COLORSPACE_SRGB});
    ASSERT_TRUE(eglMakeCurrent(display(), pbuffer, pbuffer, context.handle));
    clear_to({128, 0, 255, 128});
    EXPECT_TRUE(is_near(read_pixel(0, 0), {188, 0, 255, 128}));
    context.make_current();
}

TEST_F(Egl, RefusesBadPbuffers) {
    EXPECT_EGL_ERROR(EGL_BAD_PARAMETER, make_pbuffer({EGL_WIDTH, -1}));
    EXPECT_EGL_ERROR(EGL_BAD_ALLOC, make_pbuffer({EGL_WIDTH, INT32_MAX, EGL_HEIGHT, INT32_MAX}));
    EXPECT_EGL_ERROR(EGL_BAD_MATCH, make_pbuffer({EGL_TEXTURE_FORMAT, EGL_TEXTURE_RGB}));
    EXPECT_EGL_ERROR(EGL_BAD_MATCH, make_pbuffer({EGL_GL_COLORSPACE, EGL_GL_COLORSPACE_SRGB}, first_config({})));
    EGLSurface other_format = make_pbuffer({}, first_config({}));
    EXPECT_EGL_ERROR(EGL_BAD_MATCH, eglMakeCurrent(display(), other_format, other_format, context.handle));
}

TEST_F(Egl, TellsTheDebugCallbackTheCommandTheObjectAndTheCause) {
    static std::string heard;
    const auto listen = [](EGLenum, const char* command, EGLint, EGLLabelKHR, EGLLabelKHR object, const char* message) {
        heard = std::string(command) + " on " + static_cast<const char*>(object) + ": " + message;
    };
    char label[] = "ours";
    ASSERT_EQ(PROC(eglLabelObjectKHR)(display(), EGL_OBJECT_SURFACE_KHR, context.surface, label), EGL_SUCCESS);
    ASSERT_EQ(PROC(eglDebugMessageControlKHR)(listen, nullptr), EGL_SUCCESS);
    EXPECT_EGL_ERROR(EGL_BAD_ATTRIBUTE, eglSurfaceAttrib(display(), context.surface, EGL_WIDTH, 1));
    PROC(eglDebugMessageControlKHR)(nullptr, nullptr);
    EXPECT_EQ(heard, "eglSurfaceAttrib on ours: 0x3057 is not an attribute of this call");
}

TEST(Devices, EachThatIsListedStarts) {
    std::array<EGLDeviceEXT, 8> devices{};
    EGLint count = 0;
    ASSERT_TRUE(PROC(eglQueryDevicesEXT)(devices.size(), devices.data(), &count));
    ASSERT_GT(count, 0);
    for (EGLint i = 0; i < count; ++i) {
        EGLDisplay each = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
        EXPECT_TRUE(eglInitialize(each, nullptr, nullptr)) << i;
        eglTerminate(each);
    }
}

}  // namespace
}  // namespace tepui::test
