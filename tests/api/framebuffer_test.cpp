#include "fixture.h"

namespace tepui::test {
namespace {

constexpr int size = Context::size;

GLuint bind_new_framebuffer() {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    return framebuffer;
}

GLuint attach_renderbuffer(GLenum point, GLenum format, int samples = 0) {
    GLuint renderbuffer = 0;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, size, size);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, renderbuffer);
    return renderbuffer;
}

void attach_texture() {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
}

void clear_rectangle(int x, int y, int width, int height, Pixel color) {
    glEnable(GL_SCISSOR_TEST);
    glScissor(x, y, width, height);
    clear_to(color);
    glDisable(GL_SCISSOR_TEST);
}

void use_color(const std::string& expression) {
    glUseProgram(make_program(
        "uniform sampler2D image; in vec2 uv; out vec4 color; void main() { color = " + expression + "; }"));
}

void blit_whole(GLbitfield mask) { glBlitFramebuffer(0, 0, size, size, 0, 0, size, size, mask, GL_NEAREST); }

using Framebuffers = EsTest;

TEST_F(Framebuffers, StatusFollowsTheAttachments) {
    const auto status = [] { return static_cast<int>(glCheckFramebufferStatus(GL_FRAMEBUFFER)); };
    bind_new_framebuffer();
    EXPECT_EQ(status(), GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT);
    EXPECT_GL_ERROR(GL_INVALID_FRAMEBUFFER_OPERATION, glClear(GL_COLOR_BUFFER_BIT));
    attach_texture();
    const GLuint depth = attach_renderbuffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT16, 4);
    EXPECT_EQ(status(), GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE);
    glDeleteRenderbuffers(1, &depth);
    EXPECT_EQ(status(), GL_FRAMEBUFFER_COMPLETE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB9_E5, 1, 1, 0, GL_RGB, GL_FLOAT, nullptr);
    EXPECT_EQ(status(), GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
}

TEST_F(Framebuffers, AWaitingClearComesBeforeAnUploadAndBeforeSampling) {
    bind_new_framebuffer();
    attach_texture();
    clear_to(red);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &blue);
    EXPECT_EQ(read_pixels(0, 0, 2, 1), (std::vector{blue, red}));
    clear_to(green);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    use_color("texture(image, uv)");
    draw_quad();
    EXPECT_EQ(read_pixel(0, 0), green);
}

TEST_F(Framebuffers, RenderingFollowsATextureThatMoves) {
    bind_new_framebuffer();
    attach_texture();
    clear_to(red);
    glGenerateMipmap(GL_TEXTURE_2D);
    clear_rectangle(0, 0, 1, 1, green);
    EXPECT_EQ(read_pixels(0, 0, 2, 1), (std::vector{green, red}));
}

TEST_F(Framebuffers, WhatIsDrawnAfterAnInvalidationStays) {
    const GLenum color = GL_COLOR;
    use_color("vec4(0, 1, 0, 1)");
    draw_quad();
    glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, &color);
    draw_quad();
    glInvalidateSubFramebuffer(GL_FRAMEBUFFER, 1, &color, 1, 0, size, size);
    EXPECT_EQ(read_pixel(0, 0), green);
}

TEST_F(Framebuffers, ReadsAndBlitsSkipWhatLiesOutside) {
    bind_new_framebuffer();
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGB565);
    clear_to(red);
    clear_rectangle(0, 0, 1, size, green);
    Pixel row[] = {blue, blue};
    glReadPixels(-1, 0, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, row);
    EXPECT_EQ(std::vector(row, row + 2), (std::vector{blue, green}));

    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    clear_to(blue);
    glBlitFramebuffer(-1, 0, 2, 1, 6, 0, 0, 1, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBlitFramebuffer(INT32_MIN, 0, INT32_MAX, 1, 0, 0, 2, 1, GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    EXPECT_EQ(read_pixels(0, 0, 6, 1), (std::vector{red, red, green, green, blue, blue}));
}

TEST_F(Framebuffers, AResolveTakesTheMean) {
    bind_new_framebuffer();
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8, 4);
    clear_to(black);
    glEnable(GL_SAMPLE_MASK);
    glSampleMaski(0, 0b0100);
    use_color("vec4(1)");
    draw_quad();
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, read_pixel(0, 0));
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    blit_whole(GL_COLOR_BUFFER_BIT);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    EXPECT_TRUE(is_near(read_pixel(3, 3), {64, 64, 64, 255}));
}

using DesktopFramebuffers = CoreTest;

GLuint read_depth_stencil() {
    GLuint value = 0;
    glReadPixels(0, 0, 1, 1, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, &value);
    return value;
}

TEST_F(DesktopFramebuffers, MaskedClearsKeepTheRestAndAreNotCounted) {
    GLuint query = 0, samples = 1;
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, 0xaa);
    clear_to({1, 2, 3, 4});
    glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
    glStencilMask(0x0f);
    glDepthMask(GL_FALSE);
    clear_to(white);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 0, 0x55);
    glEndQuery(GL_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
    EXPECT_EQ(samples, 0U);
    EXPECT_EQ(read_pixel(5, 5), (Pixel{1, 255, 3, 255}));
    EXPECT_EQ(read_depth_stencil(), 0xffffffa5);
}

TEST_F(DesktopFramebuffers, AStencilBlitLeavesDepth) {
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 0, 0x12);
    const GLuint framebuffer = bind_new_framebuffer();
    attach_renderbuffer(GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, 0x34);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    blit_whole(GL_STENCIL_BUFFER_BIT);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    EXPECT_EQ(read_depth_stencil(), 0xffffff12);
}

TEST_F(DesktopFramebuffers, SrgbEncodesOnlyWhileEnabled) {
    bind_new_framebuffer();
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_SRGB8_ALPHA8);
    clear_to({128, 0, 0, 128});
    glEnable(GL_FRAMEBUFFER_SRGB);
    clear_rectangle(1, 0, 1, 1, {128, 0, 0, 128});
    EXPECT_EQ(read_pixels(0, 0, 2, 1), (std::vector<Pixel>{{128, 0, 0, 128}, {188, 0, 0, 128}}));
}

using LegacyFramebuffers = CompatibilityTest;

TEST_F(LegacyFramebuffers, IntensityBlendsAsAlphaToo) {
    bind_new_framebuffer();
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_INTENSITY8);
    clear_to({51, 0, 0, 255});
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE_MINUS_DST_ALPHA, GL_ZERO);
    use_color("vec4(1)");
    draw_quad();
    EXPECT_EQ(read_pixel(0, 0), (Pixel{204, 0, 0, 255}));
}

TEST(MultisampledSurfaces, CanBeRead) {
    const Context context(Api::core, nullptr, 4);
    clear_to(green);
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 1, 7);
    EXPECT_EQ(read_pixel(0, 0), green);
    EXPECT_EQ(read_depth_stencil(), 0xffffff07);
}

}  // namespace
}  // namespace tepui::test
