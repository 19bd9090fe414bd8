#include <array>

#include "fixture.h"

namespace tepui::test {
namespace {

GLuint bind_new_texture(GLenum target = GL_TEXTURE_2D) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    return texture;
}

void fill_level(GLint level, int size, Pixel color, GLenum target = GL_TEXTURE_2D) {
    const std::vector<Pixel> texels(static_cast<size_t>(size) * size, color);
    glTexImage2D(target, level, GL_RGBA, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
}

// What a shader gets from unit 0.
Pixel sample(const std::string& expression = "texture(image, uv)", const std::string& type = "sampler2D") {
    glUseProgram(make_program("uniform highp " + type +
                              " image; in vec2 uv; out vec4 color; void main() { color = " + expression + "; }"));
    draw_quad();
    return read_pixel(0, 0);
}

Pixel sample_level(int level) { return sample("textureLod(image, uv, " + std::to_string(level) + ".0)"); }

GLint level_parameter(GLenum target, GLenum name) {
    GLint value = -1;
    glGetTexLevelParameteriv(target, 0, name, &value);
    return value;
}

using Textures = EsTest;

TEST_F(Textures, LevelsMayArriveInAnyOrderAndChangeSize) {
    bind_new_texture();
    fill_level(2, 1, blue);
    fill_level(0, 16, white);
    fill_level(1, 2, green);
    EXPECT_EQ(sample(), black) << "the levels do not agree yet";
    fill_level(0, 4, red);
    EXPECT_EQ(sample_level(0), red);
    EXPECT_EQ(sample_level(1), green);
    EXPECT_EQ(sample_level(2), blue);
}

TEST_F(Textures, TheBaseLevelNeedNotBeZero) {
    bind_new_texture();
    fill_level(0, 3, red);
    fill_level(3, 2, green);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 3);
    glGenerateMipmap(GL_TEXTURE_2D);
    EXPECT_EQ(sample_level(1), green);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    EXPECT_EQ(sample(), red);
}

TEST_F(Textures, ACubeIsCompleteOnceItsFacesAgree) {
    bind_new_texture(GL_TEXTURE_CUBE_MAP);
    glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    fill_level(0, 8, red, GL_TEXTURE_CUBE_MAP_POSITIVE_X);
    for (GLenum face = 1; face < 6; ++face) fill_level(0, 4, blue, GL_TEXTURE_CUBE_MAP_POSITIVE_X + face);
    EXPECT_EQ(sample("texture(image, vec3(1, 0, 0))", "samplerCube"), black);
    fill_level(0, 4, green, GL_TEXTURE_CUBE_MAP_POSITIVE_X);
    EXPECT_EQ(sample("texture(image, vec3(1, 0, 0))", "samplerCube"), green);
    EXPECT_EQ(sample("texture(image, vec3(0, 0, -1))", "samplerCube"), blue);
}

TEST_F(Textures, MipmapsOfSrgbAverageLight) {
    bind_new_texture();
    const Pixel texels[] = {black, white, white, black};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    EXPECT_TRUE(is_near(sample_level(1), {128, 128, 128, 255}));
}

TEST_F(Textures, SwizzleFollowsTheBaseFormat) {
    bind_new_texture();
    const uint8_t texel[] = {10, 20};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_LUMINANCE_ALPHA, 1, 1, 0, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, texel);
    EXPECT_EQ(sample(), (Pixel{10, 10, 10, 20}));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_ALPHA);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A, GL_BLUE);
    EXPECT_EQ(sample(), (Pixel{20, 10, 10, 10}));
}

TEST_F(Textures, ACopyToLuminanceTakesRed) {
    clear_to({10, 20, 30, 40});
    bind_new_texture();
    glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_LUMINANCE, 0, 0, 1, 1, 0);
    EXPECT_EQ(sample(), (Pixel{10, 10, 10, 255}));
}

TEST_F(Textures, ASharedExponentKeepsNineBits) {
    bind_new_texture();
    const float texel[] = {511, 257, 0};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB9_E5, 1, 1, 0, GL_RGB, GL_FLOAT, texel);
    EXPECT_EQ(sample("vec4(equal(texture(image, uv), vec4(511, 257, 0, 1)))"), white);
}

TEST_F(Textures, ASamplerObjectDecidesCompleteness) {
    bind_new_texture();
    fill_level(0, 2, green);
    EXPECT_EQ(sample(), black);
    GLuint sampler = 0;
    glGenSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glBindSampler(0, sampler);
    EXPECT_EQ(sample(), green);
    glDeleteSamplers(1, &sampler);
    EXPECT_EQ(sample(), black);
}

TEST_F(Textures, AnUploadFromABufferHeedsThePixelStoreAndItsBounds) {
    const Pixel texels[] = {red, red, red, red, red, green};
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, sizeof texels, texels, GL_STATIC_DRAW);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 3);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 1);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 2);
    bind_new_texture();
    const auto upload = [] { glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr); };
    upload();
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 3);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, upload());
    for (const GLenum name : {GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS}) glPixelStorei(name, INT32_MAX);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, upload());
    EXPECT_EQ(sample(), green);
}

TEST_F(Textures, BadCallsChangeNothing) {
    bind_new_texture();
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 1, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &green);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, fill_level(0, 1, red));
    EXPECT_GL_ERROR(GL_INVALID_VALUE,
                    glTexSubImage2D(GL_TEXTURE_2D, 0, INT32_MAX, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &red));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION,
                    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGB, GL_UNSIGNED_BYTE, &red));
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, INT32_MAX, INT32_MIN, 1, 1);
    EXPECT_EQ(sample(), green);
    bind_new_texture(GL_TEXTURE_2D_ARRAY);
    EXPECT_GL_ERROR(GL_OUT_OF_MEMORY, glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_RGBA32F, 8192, 8192, 256));
    EXPECT_EQ(level_parameter(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WIDTH), 0);
}

TEST_F(Textures, AnEglImageSharesTexelsUntilItsSourceIsRedefined) {
    const GLuint source = bind_new_texture();
    fill_level(0, 1, red);
    const EGLImage image = eglCreateImage(display(), context.handle, EGL_GL_TEXTURE_2D,
                                          reinterpret_cast<EGLClientBuffer>(uintptr_t{source}), nullptr);
    const GLuint target = bind_new_texture();
    PROC(glEGLImageTargetTexture2DOES)(GL_TEXTURE_2D, image);
    eglDestroyImage(display(), image);
    glBindTexture(GL_TEXTURE_2D, source);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &green);
    fill_level(0, 1, blue);
    EXPECT_EQ(sample(), blue);
    glBindTexture(GL_TEXTURE_2D, target);
    EXPECT_EQ(sample(), green);
}

using DesktopTextures = CompatibilityTest;

TEST_F(DesktopTextures, ConvertBetweenPixelTypes) {
    bind_new_texture();
    const uint16_t swapped_bgra = 0x0ff1;
    glPixelStorei(GL_UNPACK_SWAP_BYTES, GL_TRUE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB16, 1, 1, 0, GL_BGRA, GL_UNSIGNED_SHORT_4_4_4_4, &swapped_bgra);
    std::array<float, 4> texel{};
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, texel.data());
    EXPECT_EQ(texel, (std::array<float, 4>{0, 1 / 15.0F, 1, 1}));
}

TEST_F(DesktopTextures, ABorderIsReportedButNotSampled) {
    bind_new_texture();
    const Pixel texels[] = {red, red, red, red, green, red, red, red, red};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 3, 3, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    EXPECT_EQ(level_parameter(GL_TEXTURE_2D, GL_TEXTURE_WIDTH), 3);
    EXPECT_EQ(sample(), green);
}

TEST_F(DesktopTextures, CompressedBlocksComeBackAndFollowTheTexels) {
    using Block = std::array<uint16_t, 4>;
    constexpr GLenum format = GL_COMPRESSED_RGB_S3TC_DXT1_EXT;
    const Block greenish{0x07e0, 0x1234, 0, 0};
    bind_new_texture();
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    const std::vector<Pixel> texels(32, blue);
    glTexImage2D(GL_TEXTURE_2D, 0, format, 8, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 4, format, sizeof greenish, &greenish);
    std::array<Block, 2> blocks{};
    glGetCompressedTexImage(GL_TEXTURE_2D, 0, &blocks);
    EXPECT_EQ(blocks[0], greenish);
    EXPECT_EQ(blocks[1], (Block{0x001f, 0x001f, 0, 0}));
    EXPECT_EQ(sample("texelFetch(image, ivec2(0), 0)"), green);
}

TEST_F(DesktopTextures, Dxt1HasOneBitOfAlpha) {
    bind_new_texture();
    const Pixel texels[] = {{255, 0, 0, 100}, {0, 255, 0, 200}};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    std::vector<Pixel> stored(2);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, stored.data());
    EXPECT_EQ(stored, (std::vector{transparent, green}));
}

TEST_F(DesktopTextures, APartIsReadAcrossFacesAndWithinItsRoom) {
    const GLuint cube = bind_new_texture(GL_TEXTURE_CUBE_MAP);
    for (GLenum face = 0; face < 6; ++face)
        fill_level(0, 2, face == 3 ? green : red, GL_TEXTURE_CUBE_MAP_POSITIVE_X + face);
    std::vector<Pixel> texels(2);
    const auto read = [&](GLsizei room) {
        glGetTextureSubImage(cube, 0, 1, 1, 2, 1, 1, 2, GL_RGBA, GL_UNSIGNED_BYTE, room, texels.data());
    };
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, read(7));
    read(8);
    EXPECT_EQ(texels, (std::vector{red, green}));
}

TEST_F(DesktopTextures, AProxyForgetsAnImageThatIsTooLarge) {
    const GLint largest = get_integer(GL_MAX_TEXTURE_SIZE);
    for (const GLint width : {largest, largest + 1}) {
        glTexImage2D(GL_PROXY_TEXTURE_2D, 0, GL_RGBA8, width, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
        EXPECT_EQ(level_parameter(GL_PROXY_TEXTURE_2D, GL_TEXTURE_WIDTH), width == largest ? width : 0);
    }
}

}  // namespace
}  // namespace tepui::test
