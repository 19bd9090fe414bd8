// Dma-bufs, native fences, GBM and KMS, on a simulated GPU. `tepui run --sim` starts it.
#include <amdgpu.h>
#include <dlfcn.h>
#include <drm_fourcc.h>
#include <fcntl.h>
#include <gbm.h>
#include <png.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

#include <atomic>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <thread>

#include "fixture.h"
#include "util/descriptor.h"

namespace tepui::test {
namespace {

// More than one tile of every layout, each way, and no whole number of them.
constexpr int width = 136, height = 131;
constexpr GLenum external_texture = 0x8d65;

// Each pixel has its coordinates for a colour.
void draw_coordinates() {
    glViewport(0, 0, width, height);
    glUseProgram(make_program("out vec4 color; void main() { color = vec4(floor(gl_FragCoord.xy) / 255.0, 0, 1); }"));
    draw_quad();
}

std::vector<Pixel> coordinates(bool top_row_first = false) {
    std::vector<Pixel> pixels;
    for (uint8_t y = 0; y < height; ++y)
        for (uint8_t x = 0; x < width; ++x) pixels.push_back({x, uint8_t(top_row_first ? height - 1 - y : y), 0, 255});
    return pixels;
}

std::vector<uint64_t> modifiers_of(EGLDisplay display, EGLint fourcc) {
    std::vector<uint64_t> modifiers(16);
    EGLint count = 0;
    if (!PROC(eglQueryDmaBufModifiersEXT)(display, fourcc, 16, modifiers.data(), nullptr, &count))
        return {DRM_FORMAT_MOD_LINEAR};
    modifiers.resize(count);
    return modifiers;
}

bool is_chip(std::string_view name) { return getenv("TEPUI_SIM") == name; }

Descriptor open_display() {
    if (!getenv("TEPUI_SIM")) throw std::runtime_error("this test would take over a real display");
    return Descriptor(open("/dev/dri/card0", O_RDWR | O_CLOEXEC));
}

class OnGbm : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_STREQ(gbm_device_get_backend_name(gbm), "tepui");
        ASSERT_TRUE(eglInitialize(egl, nullptr, nullptr));
        const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
        context = eglCreateContext(egl, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
        ASSERT_TRUE(eglMakeCurrent(egl, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    }

    void TearDown() override {
        EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR});
        eglTerminate(egl);
        eglReleaseThread();
        gbm_device_destroy(gbm);
    }

    Descriptor card = open_display();
    gbm_device* gbm = gbm_create_device(card.get());
    EGLDisplay egl = eglGetPlatformDisplay(EGL_PLATFORM_GBM_KHR, gbm, nullptr);
    EGLContext context = EGL_NO_CONTEXT;
};

class DmaBuf : public OnGbm {
protected:
    using Attributes = std::map<EGLAttrib, EGLAttrib>;

    static Attributes describe(int file, EGLAttrib stride, uint64_t modifier, uint32_t fourcc = DRM_FORMAT_ABGR8888) {
        return {{EGL_WIDTH, width},
                {EGL_HEIGHT, height},
                {EGL_LINUX_DRM_FOURCC_EXT, fourcc},
                {EGL_DMA_BUF_PLANE0_FD_EXT, file},
                {EGL_DMA_BUF_PLANE0_OFFSET_EXT, 0},
                {EGL_DMA_BUF_PLANE0_PITCH_EXT, stride},
                {EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT, modifier & UINT32_MAX},
                {EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT, modifier >> 32}};
    }

    EGLImage import(const Attributes& attributes) const {
        std::vector<EGLAttrib> list;
        for (const auto& [name, value] : attributes) list.insert(list.end(), {name, value});
        list.push_back(EGL_NONE);
        return eglCreateImage(egl, EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT, nullptr, list.data());
    }

    EGLImage import(gbm_bo* bo) const {
        const Descriptor file(gbm_bo_get_fd(bo));
        return import(describe(file.get(), gbm_bo_get_stride(bo), gbm_bo_get_modifier(bo), gbm_bo_get_format(bo)));
    }

    static GLuint new_texture(GLenum target) {
        GLuint texture = 0;
        glGenTextures(1, &texture);
        glBindTexture(target, texture);
        return texture;
    }

    static void render_to_texture(GLuint texture) {
        GLuint framebuffer = 0;
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    }

    static void render_to(EGLImage image) {
        const GLuint texture = new_texture(GL_TEXTURE_2D);
        PROC(glEGLImageTargetTexture2DOES)(GL_TEXTURE_2D, image);
        render_to_texture(texture);
    }

    static GLuint render_to_new_texture() {
        const GLuint texture = new_texture(GL_TEXTURE_2D);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
        render_to_texture(texture);
        return texture;
    }

    static std::vector<Pixel> sample(EGLImage image) {
        new_texture(external_texture);
        PROC(glEGLImageTargetTexture2DOES)(external_texture, image);
        return sample_bound();
    }

    static std::vector<Pixel> sample_bound() {
        render_to_new_texture();
        glViewport(0, 0, width, height);
        glUseProgram(make_program(R"(#version 300 es
            #extension GL_OES_EGL_image_external_essl3 : require
            precision highp float;
            uniform samplerExternalOES image;
            in vec2 uv;
            out vec4 color;
            void main() { color = texture(image, uv); })"));
        draw_quad();
        return read_pixels(0, 0, width, height);
    }

    // The simulators take any memfd for a dma-buf.
    static Descriptor plain_memory(size_t size) {
        Descriptor file(memfd_create("test", MFD_CLOEXEC));
        EXPECT_EQ(ftruncate(file.get(), size), 0);
        return file;
    }
};

TEST_F(DmaBuf, IsRenderedToAndSampledWithEveryModifier) {
    const std::vector<uint64_t> modifiers = modifiers_of(egl, DRM_FORMAT_ABGR8888);
    ASSERT_GT(modifiers.size(), 1U);
    for (const uint64_t modifier : modifiers) {
        SCOPED_TRACE(modifier);
        gbm_bo* bo = gbm_bo_create_with_modifiers(gbm, width, height, GBM_FORMAT_ABGR8888, &modifier, 1);
        ASSERT_TRUE(bo);
        EXPECT_EQ(gbm_bo_get_modifier(bo), modifier);
        render_to(import(bo));
        GLuint depth = 0;
        glGenRenderbuffers(1, &depth);
        glBindRenderbuffer(GL_RENDERBUFFER, depth);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT24, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth);
        glClear(GL_DEPTH_BUFFER_BIT);
        glEnable(GL_DEPTH_TEST);
        draw_coordinates();
        EXPECT_TRUE(sample(import(bo)) == coordinates());

        uint32_t stride = 0;
        void* token = nullptr;
        auto* mapped = static_cast<Pixel*>(gbm_bo_map(bo, 130, 129, 2, 2, GBM_BO_TRANSFER_READ_WRITE, &stride, &token));
        EXPECT_EQ(std::exchange(mapped[stride / sizeof(Pixel) + 1], blue), (Pixel{131, 130, 0, 255}));
        gbm_bo_unmap(bo, token);
        EXPECT_EQ(sample(import(bo))[130 * width + 131], blue);
        gbm_bo_destroy(bo);
    }
}

TEST_F(DmaBuf, HoldsEveryFormatThatIsListed) {
    EGLint formats[64], count = 0;
    ASSERT_TRUE(PROC(eglQueryDmaBufFormatsEXT)(egl, std::size(formats), formats, &count));
    ASSERT_GT(count, 10);
    for (const EGLint fourcc : std::span(formats, count)) {
        if (!gbm_device_is_format_supported(gbm, fourcc, 0)) continue;  // video
        SCOPED_TRACE(std::string(reinterpret_cast<const char*>(&fourcc), 4));
        const std::vector<uint64_t> modifiers = modifiers_of(egl, fourcc);
        gbm_bo* bo = gbm_bo_create_with_modifiers(gbm, width, height, fourcc, modifiers.data(), modifiers.size());
        ASSERT_TRUE(bo);
        uint32_t stride = 0;
        void* token = nullptr;
        auto* bytes = static_cast<uint8_t*>(gbm_bo_map(bo, 0, 0, 1, 1, GBM_BO_TRANSFER_WRITE, &stride, &token));
        const bool is_float = fourcc == DRM_FORMAT_ABGR16161616F || fourcc == DRM_FORMAT_XBGR16161616F;
        std::fill_n(bytes, gbm_bo_get_bpp(bo) / 8, is_float ? 0x40 : 0xff);
        gbm_bo_unmap(bo, token);
        const std::vector<Pixel> pixels = sample(import(bo));
        EXPECT_EQ(pixels[0].r, 255);
        EXPECT_EQ(pixels[1].r, 0);
        gbm_bo_destroy(bo);
    }
}

// Both are odd multiples of the least that the chip can sample.
TEST_F(DmaBuf, LiesAtItsOffsetAndStride) {
    const size_t unit = is_chip("gm107") ? 32 : is_chip("a630") ? 64 : 256;
    const size_t offset = 3 * unit, stride = 1024 + unit, size = 168 << 10;
    const Descriptor file = plain_memory(size);
    Attributes attributes = describe(file.get(), stride, DRM_FORMAT_MOD_INVALID);
    attributes[EGL_DMA_BUF_PLANE0_OFFSET_EXT] = offset;
    EGLImage image = import(attributes);
    render_to(image);
    draw_coordinates();
    glFinish();
    std::vector<Pixel> memory(size / sizeof(Pixel));
    ASSERT_EQ(pread(file.get(), memory.data(), size, 0), ssize_t{size});
    const auto at = [&](size_t x, size_t y) { return memory[(offset + y * stride) / sizeof(Pixel) + x]; };
    EXPECT_EQ(at(135, 130), (Pixel{135, 130, 0, 255}));
    EXPECT_EQ(at(0, height), transparent);
    EXPECT_EQ(memory[0], transparent);

    ASSERT_EQ(pwrite(file.get(), &blue, sizeof blue, offset + stride), ssize_t{sizeof blue});
    EXPECT_EQ(sample(image)[width], blue);
}

TEST_F(DmaBuf, IsOneOfSeveralTargets) {
    const Descriptor file = plain_memory(100 << 10);
    EGLImage image = import(describe(file.get(), 768, DRM_FORMAT_MOD_LINEAR));
    const GLuint other = render_to_new_texture();
    render_to(image);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D, other, 0);
    const GLenum targets[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    glDrawBuffers(2, targets);
    clear_to(green);
    glReadBuffer(GL_COLOR_ATTACHMENT1);
    EXPECT_EQ(read_pixel(width - 1, height - 1), green);
    EXPECT_EQ(sample(image).back(), green);
}

// Mesa's freedreno makes such buffers, and names no modifier for them.
TEST_F(DmaBuf, HasRedFirstInAdrenosTiles) {
    if (!is_chip("a630")) GTEST_SKIP();
    const uint64_t modifier = DRM_FORMAT_MOD_QCOM_TILED3;
    gbm_bo* bo = gbm_bo_create_with_modifiers(gbm, width, height, GBM_FORMAT_ABGR8888, &modifier, 1);
    render_to(import(bo));
    draw_coordinates();
    const Descriptor file(gbm_bo_get_fd(bo));
    for (const uint32_t fourcc : {DRM_FORMAT_ARGB8888, DRM_FORMAT_XRGB8888}) {
        EXPECT_TRUE(sample(import(describe(file.get(), gbm_bo_get_stride(bo), DRM_FORMAT_MOD_INVALID, fourcc))) ==
                    coordinates());
        gbm_import_fd_data data{file.get(), width, height, gbm_bo_get_stride(bo), fourcc};
        EXPECT_FALSE(gbm_bo_import(gbm, GBM_BO_IMPORT_FD, &data, 0));
    }
    gbm_bo_destroy(bo);
}

// As a video decoder does, in the same process. The library gives both of us one handle.
TEST_F(DmaBuf, MayOutliveItsImageInLibdrmAmdgpu) {
    if (!is_chip("renoir")) GTEST_SKIP();
    void* const library = dlopen("libdrm_amdgpu.so.1", RTLD_NOW);
#define AMDGPU(name) reinterpret_cast<decltype(&amdgpu_##name)>(dlsym(library, "amdgpu_" #name))
    const Descriptor node(open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC)), file = plain_memory(100 << 10);
    uint32_t version = 0;
    amdgpu_device_handle device = nullptr;
    amdgpu_bo_import_result held{};
    ASSERT_EQ(AMDGPU(device_initialize)(node.get(), &version, &version, &device), 0);
    ASSERT_EQ(AMDGPU(bo_import)(device, amdgpu_bo_handle_type_dma_buf_fd, file.get(), &held), 0);
    for (int frame = 0; frame < 2; ++frame)
        EXPECT_TRUE(eglDestroyImage(egl, import(describe(file.get(), 768, DRM_FORMAT_MOD_LINEAR))));
    AMDGPU(bo_free)(held.buf_handle);
    AMDGPU(device_deinitialize)(device);
#undef AMDGPU
}

// Its one plane is read as two formats, whose tiles differ.
TEST_F(DmaBuf, RefusesPackedVideoInTiles) {
    const uint64_t modifier = modifiers_of(egl, DRM_FORMAT_ABGR16161616)[0];
    gbm_bo* bo = gbm_bo_create_with_modifiers(gbm, 128, 256, GBM_FORMAT_ABGR16161616, &modifier, 1);
    const Descriptor file(gbm_bo_get_fd(bo));
    for (const uint64_t named : {modifier, uint64_t{DRM_FORMAT_MOD_INVALID}}) {
        Attributes attributes = describe(file.get(), gbm_bo_get_stride(bo), named, DRM_FORMAT_Y216);
        attributes[EGL_WIDTH] = 256;
        EXPECT_EGL_ERROR(EGL_BAD_MATCH, import(attributes));
    }
    gbm_bo_destroy(bo);
}

// The values are those of red in ITU-R BT.601 and BT.709.
TEST_F(DmaBuf, ShowsVideoAsItIsWhenItIsBound) {
    constexpr size_t stride = 256, chroma = stride * height;
    const Descriptor file = plain_memory(64 << 10);
    const auto paint_last_pixel = [&](uint8_t y, std::array<uint8_t, 2> uv) {
        EXPECT_EQ(
            pwrite(file.get(), &y, 1, stride * 130 + 135) + pwrite(file.get(), &uv, 2, chroma + stride * 65 + 134), 3);
    };
    Attributes attributes = describe(file.get(), stride, DRM_FORMAT_MOD_INVALID, DRM_FORMAT_NV12);
    EXPECT_EGL_ERROR(EGL_BAD_PARAMETER, import(attributes));
    attributes.insert({{EGL_DMA_BUF_PLANE1_FD_EXT, file.get()},
                       {EGL_DMA_BUF_PLANE1_OFFSET_EXT, chroma},
                       {EGL_DMA_BUF_PLANE1_PITCH_EXT, stride}});
    paint_last_pixel(81, {90, 240});
    EXPECT_TRUE(is_near(sample(import(attributes)).back(), red));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, PROC(glEGLImageTargetTexture2DOES)(GL_TEXTURE_2D, import(attributes)));

    attributes[EGL_YUV_COLOR_SPACE_HINT_EXT] = EGL_ITU_REC709_EXT;
    const GLuint texture = new_texture(external_texture);
    PROC(glEGLImageTargetTexture2DOES)(external_texture, import(attributes));
    glFinish();
    paint_last_pixel(63, {102, 240});
    glBindTexture(external_texture, texture);
    EXPECT_TRUE(is_near(sample_bound().back(), red));
}

TEST_F(DmaBuf, RefusesAWrongDescription) {
    const Descriptor file = plain_memory(100 << 10), other(eventfd(0, EFD_CLOEXEC));
    const Attributes good = describe(file.get(), 768, DRM_FORMAT_MOD_LINEAR);
    const std::array<EGLAttrib, 3> faults[] = {
        {EGL_WIDTH, 0, EGL_BAD_PARAMETER},
        {EGL_WIDTH, 193, EGL_BAD_ACCESS},
        {EGL_HEIGHT, 134, EGL_BAD_ACCESS},
        {EGL_HEIGHT, INT32_MAX, EGL_BAD_MATCH},
        {EGL_LINUX_DRM_FOURCC_EXT, DRM_FORMAT_C8, EGL_BAD_MATCH},
        {EGL_DMA_BUF_PLANE0_FD_EXT, other.get(), EGL_BAD_ACCESS},
        {EGL_DMA_BUF_PLANE0_OFFSET_EXT, 4, EGL_BAD_ACCESS},
        {EGL_DMA_BUF_PLANE0_OFFSET_EXT, 4096, EGL_BAD_ACCESS},
        {EGL_DMA_BUF_PLANE0_PITCH_EXT, 548, EGL_BAD_ACCESS},
        {EGL_DMA_BUF_PLANE0_PITCH_EXT, 1 << 30, EGL_BAD_ACCESS},
        {EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT, 77, EGL_BAD_MATCH},
        {EGL_DMA_BUF_PLANE1_FD_EXT, file.get(), EGL_BAD_ATTRIBUTE},
        {EGL_SAMPLE_RANGE_HINT_EXT, 0, EGL_BAD_ATTRIBUTE},
    };
    for (const auto& [name, value, error] : faults) {
        Attributes attributes = good;
        attributes[name] = value;
        EXPECT_EGL_ERROR(error, import(attributes)) << std::hex << name << ' ' << value;
    }
    for (const auto& [name, value] : good) {
        Attributes attributes = good;
        attributes.erase(name);
        EXPECT_EGL_ERROR(EGL_BAD_PARAMETER, import(attributes)) << std::hex << name;
    }
    EXPECT_TRUE(import(good));
}

TEST_F(DmaBuf, StaysTheTextureThatItWasExportedFrom) {
    const GLuint texture = render_to_new_texture();
    draw_coordinates();
    EGLImage image =
        eglCreateImage(egl, context, EGL_GL_TEXTURE_2D, reinterpret_cast<EGLClientBuffer>(texture), nullptr);
    int fourcc = 0, planes = 0, number = -1, stride = 0, offset = -1;
    uint64_t modifier = 0;
    ASSERT_TRUE(PROC(eglExportDMABUFImageQueryMESA)(egl, image, &fourcc, &planes, &modifier));
    ASSERT_TRUE(PROC(eglExportDMABUFImageMESA)(egl, image, &number, &stride, &offset));
    const Descriptor file(number);
    EXPECT_EQ(std::tuple(fourcc, planes, offset), std::tuple(int{DRM_FORMAT_ABGR8888}, 1, 0));
    EGLImage imported = import(describe(file.get(), stride, modifier));
    EXPECT_TRUE(sample(imported) == coordinates());
    render_to_texture(texture);
    clear_to(green);
    EXPECT_EQ(sample(imported).back(), green);
}

// Once all that this process knew of a buffer is gone, it is as one from another.
TEST_F(DmaBuf, KeepsItsLayoutInTheKernel) {
    const uint64_t modifier = modifiers_of(egl, DRM_FORMAT_ABGR8888)[0];
    gbm_bo* bo = gbm_bo_create_with_modifiers(gbm, width, height, GBM_FORMAT_ABGR8888, &modifier, 1);
    const Descriptor file(gbm_bo_get_fd(bo));
    gbm_import_fd_data data{file.get(), width, height, gbm_bo_get_stride(bo), GBM_FORMAT_ABGR8888};
    gbm_bo_destroy(bo);
    ASSERT_TRUE(bo = gbm_bo_import(gbm, GBM_BO_IMPORT_FD, &data, 0));
    EXPECT_EQ(gbm_bo_get_modifier(bo), modifier);

    // Both have one handle, which the second must leave open.
    gbm_bo_destroy(gbm_bo_import(gbm, GBM_BO_IMPORT_FD, &data, 0));
    EXPECT_TRUE(Descriptor(gbm_bo_get_fd(bo)));
    gbm_bo_destroy(bo);
}

using NativeFence = DmaBuf;

TEST_F(NativeFence, GoesOutAndComesBack) {
    EGLSync own = eglCreateSync(egl, EGL_SYNC_NATIVE_FENCE_ANDROID, nullptr);
    const int file = PROC(eglDupNativeFenceFDANDROID)(egl, own);
    pollfd fence{.fd = file, .events = POLLIN};
    ASSERT_EQ(poll(&fence, 1, 10'000), 1);

    const EGLAttrib attributes[] = {EGL_SYNC_NATIVE_FENCE_FD_ANDROID, file, EGL_NONE};
    EGLSync foreign = eglCreateSync(egl, EGL_SYNC_NATIVE_FENCE_ANDROID, attributes);
    EGLAttrib condition = 0;
    EXPECT_TRUE(eglGetSyncAttrib(egl, foreign, EGL_SYNC_CONDITION, &condition));
    EXPECT_EQ(condition, EGL_SYNC_NATIVE_FENCE_SIGNALED_ANDROID);
    EXPECT_EQ(eglClientWaitSync(egl, foreign, 0, 0), EGL_CONDITION_SATISFIED);
    eglDestroySync(egl, foreign);
    EXPECT_EQ(fcntl(file, F_GETFD), -1);

    EXPECT_EQ(PROC(eglDupNativeFenceFDANDROID)(egl, eglCreateSync(egl, EGL_SYNC_FENCE, nullptr)), -1);
    const EGLAttrib no_fence[] = {EGL_SYNC_NATIVE_FENCE_FD_ANDROID, card.get(), EGL_NONE};
    EXPECT_EGL_ERROR(EGL_BAD_ATTRIBUTE, eglCreateSync(egl, EGL_SYNC_NATIVE_FENCE_ANDROID, no_fence));
}

// The simulators' sync files are eventfds.
TEST_F(NativeFence, HoldsBackLaterWork) {
    const Descriptor file(eventfd(0, EFD_CLOEXEC));
    const EGLAttrib attributes[] = {EGL_SYNC_NATIVE_FENCE_FD_ANDROID, dup(file.get()), EGL_NONE};
    EGLSync sync = eglCreateSync(egl, EGL_SYNC_NATIVE_FENCE_ANDROID, attributes);
    EXPECT_EQ(eglClientWaitSync(egl, sync, 0, 1000), EGL_TIMEOUT_EXPIRED);
    render_to_new_texture();

    std::atomic<bool> signalled = false;
    const std::jthread other([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        signalled = true;
        eventfd_write(file.get(), 1);
    });
    EXPECT_TRUE(eglWaitSync(egl, sync, 0));
    clear_to(green);
    EXPECT_EQ(read_pixel(0, 0), green);
    EXPECT_TRUE(signalled);
}

class Display : public OnGbm {
protected:
    void SetUp() override {
        OnGbm::SetUp();
        drmModeRes* resources = drmModeGetResources(card.get());
        crtc = resources->crtcs[0];
        connector = resources->connectors[0];
        drmModeFreeResources(resources);
    }

    gbm_surface* make_surface_current(uint32_t fourcc, uint64_t modifier) {
        gbm_surface* surface = gbm_surface_create_with_modifiers(gbm, width, height, fourcc, &modifier, 1);
        window = eglCreatePlatformWindowSurface(egl, choose_config(egl), surface, nullptr);
        EXPECT_TRUE(eglMakeCurrent(egl, window, window, context));
        return surface;
    }

    uint32_t add_framebuffer(gbm_bo* bo, uint32_t rows = height) const {
        const uint32_t handles[4] = {gbm_bo_get_handle(bo).u32}, strides[4] = {gbm_bo_get_stride(bo)}, offsets[4] = {};
        const uint64_t modifiers[4] = {gbm_bo_get_modifier(bo)};
        uint32_t id = 0;
        drmModeAddFB2WithModifiers(card.get(), width, rows, gbm_bo_get_format(bo), handles, strides, offsets, modifiers,
                                   &id, DRM_MODE_FB_MODIFIERS);
        return id;
    }

    int set_crtc(int node, uint32_t framebuffer) {
        return drmModeSetCrtc(node, crtc, framebuffer, 0, 0, &connector, 1, &mode);
    }

    uint32_t property(uint32_t object, std::string_view name) const {
        uint32_t found = 0;
        drmModeObjectProperties* all = drmModeObjectGetProperties(card.get(), object, DRM_MODE_OBJECT_ANY);
        for (const uint32_t id : std::span(all->props, all->count_props)) {
            drmModePropertyRes* each = drmModeGetProperty(card.get(), id);
            if (each->name == name) found = id;
            drmModeFreeProperty(each);
        }
        drmModeFreeObjectProperties(all);
        return found;
    }

    // Of the one file in the folder, which it removes.
    static std::vector<Pixel> take_frame() {
        const std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(frames.path), {});
        png_image image{.version = PNG_IMAGE_VERSION};
        if (files.size() != 1 || !png_image_begin_read_from_file(&image, files[0].c_str())) return {};
        image.format = PNG_FORMAT_RGBA;
        std::vector<Pixel> pixels(size_t{image.width} * image.height);
        png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr);
        std::filesystem::remove(files[0]);
        return pixels;
    }

    static inline struct Folder {
        Folder() { setenv("TEPUI_SIM_FRAMES", mkdtemp(path.data()), 1); }
        ~Folder() { std::filesystem::remove_all(path); }

        std::string path = testing::TempDir() + "tepui-frames-XXXXXX";
    } frames;

    uint32_t crtc = 0, connector = 0;
    drmModeModeInfo mode{.hdisplay = width, .vdisplay = height};
    EGLSurface window = EGL_NO_SURFACE;
};

TEST_F(Display, ShowsEveryModifierUpright) {
    for (const uint32_t fourcc : {DRM_FORMAT_XRGB8888, DRM_FORMAT_ABGR8888}) {
        for (const uint64_t modifier : modifiers_of(egl, fourcc)) {
            SCOPED_TRACE(modifier);
            gbm_surface* surface = make_surface_current(fourcc, modifier);
            draw_coordinates();
            ASSERT_TRUE(eglSwapBuffers(egl, window));
            ASSERT_EQ(set_crtc(card.get(), add_framebuffer(gbm_surface_lock_front_buffer(surface))), 0);
            EXPECT_TRUE(take_frame() == coordinates(true));
            gbm_surface_destroy(surface);
            EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, eglSwapBuffers(egl, window));
        }
    }
}

TEST_F(Display, NeverDrawsInALockedBuffer) {
    gbm_surface* surface = make_surface_current(DRM_FORMAT_XRGB8888, DRM_FORMAT_MOD_LINEAR);
    EXPECT_FALSE(gbm_surface_lock_front_buffer(surface));
    std::vector<gbm_bo*> locked;
    while (gbm_surface_has_free_buffers(surface)) {
        clear_to(locked.empty() ? green : red);
        ASSERT_TRUE(eglSwapBuffers(egl, window));
        locked.push_back(gbm_surface_lock_front_buffer(surface));
    }
    EXPECT_EQ(std::set(locked.begin(), locked.end()).size(), 4U);
    EXPECT_FALSE(eglSwapBuffers(egl, window));
    gbm_surface_release_buffer(surface, locked[2]);
    ASSERT_TRUE(eglSwapBuffers(egl, window));
    EXPECT_EQ(gbm_surface_lock_front_buffer(surface), locked[2]);
    ASSERT_EQ(set_crtc(card.get(), add_framebuffer(locked[0])), 0);
    EXPECT_TRUE(take_frame() == std::vector(width * height, green));
    gbm_surface_destroy(surface);
}

TEST_F(Display, CommitsAtomicallyAndRefusesAsAKernelDoes) {
    gbm_bo* bo = gbm_bo_create(gbm, width, height, GBM_FORMAT_XBGR8888, GBM_BO_USE_SCANOUT | GBM_BO_USE_WRITE);
    const std::vector<Pixel> rows(gbm_bo_get_stride(bo) / sizeof(Pixel) * height, blue);
    ASSERT_EQ(gbm_bo_write(bo, rows.data(), rows.size() * sizeof(Pixel)), 0);
    EXPECT_EQ(add_framebuffer(bo, 2 * height), 0U);
    EXPECT_EQ(set_crtc(card.get(), add_framebuffer(bo, height - 1)), -ENOSPC);
    EXPECT_EQ(set_crtc(open_display().get(), add_framebuffer(bo)), -EACCES);
    ASSERT_EQ(drmModeSetCrtc(card.get(), crtc, 0, 0, 0, nullptr, 0, nullptr), 0);

    ASSERT_EQ(drmSetClientCap(card.get(), DRM_CLIENT_CAP_ATOMIC, 1), 0);
    drmModePlaneRes* planes = drmModeGetPlaneResources(card.get());
    const uint32_t plane = planes->planes[0];
    drmModeFreePlaneResources(planes);
    uint32_t blob = 0;
    int fence = -1;
    drmModeCreatePropertyBlob(card.get(), &mode, sizeof mode, &blob);
    const std::tuple<uint32_t, const char*, uint64_t> values[] = {
        {connector, "CRTC_ID", crtc},  {crtc, "MODE_ID", blob},
        {crtc, "ACTIVE", 1},           {crtc, "OUT_FENCE_PTR", reinterpret_cast<uintptr_t>(&fence)},
        {plane, "CRTC_ID", crtc},      {plane, "FB_ID", add_framebuffer(bo)},
        {plane, "SRC_W", width << 16}, {plane, "SRC_H", height << 16},
        {plane, "CRTC_W", width},      {plane, "CRTC_H", height}};
    drmModeAtomicReq* request = drmModeAtomicAlloc();
    for (const auto& [object, name, value] : values)
        drmModeAtomicAddProperty(request, object, property(object, name), value);
    EXPECT_EQ(drmModeAtomicCommit(card.get(), request, DRM_MODE_ATOMIC_TEST_ONLY, nullptr), -EINVAL);
    ASSERT_EQ(drmModeAtomicCommit(card.get(), request, DRM_MODE_ATOMIC_ALLOW_MODESET | DRM_MODE_PAGE_FLIP_EVENT, this),
              0);
    drmModeAtomicFree(request);
    EXPECT_TRUE(Descriptor(fence));
    EXPECT_TRUE(take_frame() == std::vector(width * height, blue));
    drm_event_vblank event{};
    ASSERT_EQ(read(card.get(), &event, sizeof event), ssize_t{sizeof event});
    EXPECT_EQ(std::tuple(event.user_data, event.crtc_id), std::tuple(reinterpret_cast<uintptr_t>(this), crtc));
    gbm_bo_destroy(bo);
}

}  // namespace
}  // namespace tepui::test
