// From a copy to tiled layouts. Until the last rung every image lies within one tile, so that a wrong layout shows
// there and nowhere else.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "../gles.h"
#include "rung.h"

namespace tepui::tools::selftest {
namespace {

using Pixel = hw::Picture::Pixel;
using Words = std::vector<uint32_t>;

constexpr uint32_t side = 16;
constexpr Pixel black{0, 0, 0, 255}, red{255, 0, 0, 255}, green{0, 255, 0, 255}, blue{0, 0, 255, 255};

void start() {
    if (const Result<void> started = start_gles(); !started)
        throw Miss{Cause::installation, "a context of OpenGL ES 3.1", started.error().message};
}

void finish() {
    if (const Result<void> done = finish_gles(); !done)
        throw Miss{is_context_lost() ? Cause::gpu_fault : Cause::memory, "that the work finishes",
                   done.error().message};
}

void use(std::initializer_list<ShaderSource> shaders) {
    if (const Result<void> linked = use_program(shaders); !linked)
        throw Miss{Cause::installation, "that the shaders link", linked.error().message};
}

void expect_words(GLuint buffer, const Words& expected) {
    finish();
    Words actual = read_buffer(buffer, expected.size());
    actual.resize(expected.size());
    const auto [right, wrong] = std::ranges::mismatch(expected, actual);
    if (right != expected.end())
        throw Miss{Cause::wrong_result, fmt::format("{:#x} in word {}", *right, right - expected.begin()),
                   fmt::format("{:#x}", *wrong)};
}

// A colour target that is rendered to from now on, and starts black.
class Canvas {
public:
    explicit Canvas(uint32_t width = side, uint32_t height = side, GLsizei samples = 0)
        : width_(static_cast<GLsizei>(width)), height_(static_cast<GLsizei>(height)), samples_(samples) {
        glGenFramebuffers(1, &name);
        glBindFramebuffer(GL_FRAMEBUFFER, name);
        attach(GL_COLOR_ATTACHMENT0, GL_RGBA8);
        glViewport(0, 0, width_, height_);
        glClearColor(0, 0, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }

    void attach(GLenum attachment, GLenum format) const {
        GLuint image = 0;
        glGenRenderbuffers(1, &image);
        glBindRenderbuffer(GL_RENDERBUFFER, image);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples_, format, width_, height_);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, image);
    }

    // `color` gives each pixel, with y counting up.
    template <class Color>
    void expect(Color color, int tolerance = 0, Cause cause = Cause::wrong_result, std::string_view of = "") const {
        const hw::Picture blank(width_, height_);
        Miss miss{cause, "", "", blank, blank, blank};
        glBindFramebuffer(GL_READ_FRAMEBUFFER, name);
        glReadPixels(0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, miss.actual_picture.pixels.data());
        finish();
        size_t wrong = 0;
        for (uint32_t y = 0; y < blank.height; ++y) {
            for (uint32_t x = 0; x < blank.width; ++x) {
                const Pixel expected = miss.expected_picture.at(x, y) = color(x, y);
                const Pixel actual = miss.actual_picture.at(x, y);
                const bool is_right =
                    std::ranges::equal(expected, actual, [&](int a, int b) { return std::abs(a - b) <= tolerance; });
                miss.difference.at(x, y) = is_right ? black : red;
                if (is_right || wrong++ > 0) continue;
                miss.expected = fmt::format("({}) at pixel {},{}{}", fmt::join(expected, ", "), x, y, of);
                miss.actual = fmt::format("({})", fmt::join(actual, ", "));
            }
        }
        if (wrong == 0) return;
        miss.actual += fmt::format("; {} of {} pixels are wrong", wrong, blank.pixels.size());
        for (hw::Picture* picture : {&miss.expected_picture, &miss.actual_picture, &miss.difference}) picture->flip();
        throw std::move(miss);
    }

    GLuint name = 0;

private:
    GLsizei width_, height_, samples_;
};

// Positions count sixteenths of the canvas, and the expression sees them as `place`.
void shade(std::string_view color, std::string_view declarations = "") {
    use({{GL_VERTEX_SHADER, R"(#version 310 es
            layout(location = 0) in vec3 position;
            out vec2 place;
            void main() { place = position.xy; gl_Position = vec4(place / 8.0 - 1.0, position.z, 1); })"},
         {GL_FRAGMENT_SHADER, fmt::format(R"(#version 310 es
            precision highp float;
            precision highp int;
            in vec2 place;
            out vec4 color;
            {}
            void main() {{ color = {}; }})",
                                          declarations, color)}});
}

void draw_strip(std::initializer_list<std::array<float, 3>> positions) {
    Words words;
    for (const auto& position : positions)
        for (const float value : position) words.push_back(std::bit_cast<uint32_t>(value));
    make_buffer(GL_ARRAY_BUFFER, words);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, static_cast<GLsizei>(positions.size()));
}

void draw_columns(float left = 0, float right = side, float depth = 0) {
    draw_strip({{left, 0, depth}, {right, 0, depth}, {left, side, depth}, {right, side, depth}});
}

void make_texture(GLsizei levels, GLenum format, uint32_t width, uint32_t height) {
    GLuint name = 0;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexStorage2D(GL_TEXTURE_2D, levels, format, static_cast<GLsizei>(width), static_cast<GLsizei>(height));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

Pixel opaque(uint32_t r, uint32_t g, uint32_t b) {
    return {static_cast<uint8_t>(r), static_cast<uint8_t>(g), static_cast<uint8_t>(b), 255};
}

std::string copy(const Subject& /*subject*/) {
    constexpr GLintptr count = 4096, from = 3, to = 5, copied = 4000;
    start();
    Words source(count), expected(count);
    std::iota(source.begin(), source.end(), 0x10203040);
    make_buffer(GL_COPY_READ_BUFFER, source);
    const GLuint target = make_buffer(GL_COPY_WRITE_BUFFER, expected);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 4 * from, 4 * to, 4 * copied);
    std::copy_n(&source[from], copied, &expected[to]);
    expect_words(target, expected);
    return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
}

std::string compute(const Subject& /*subject*/) {
    start();
    use({{GL_COMPUTE_SHADER, R"(#version 310 es
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) buffer Data { uint words[]; };
        void main() { uint i = gl_GlobalInvocationID.x; words[i] = words[i] * 3u + i; })"}});
    Words words(256, 1000);
    const GLuint buffer = make_buffer(GL_SHADER_STORAGE_BUFFER, words);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glDispatchCompute(words.size() / 64, 1, 1);
    std::iota(words.begin(), words.end(), 3000);
    expect_words(buffer, words);
    return {};
}

std::string clear(const Subject& /*subject*/) {
    start();
    const Canvas canvas;
    glClearColor(1, 0.2F, 0.6F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    canvas.expect([](uint32_t, uint32_t) { return opaque(255, 51, 153); });
    return {};
}

// No edge comes near the centre of a pixel.
std::string triangle(const Subject& /*subject*/) {
    start();
    const Canvas canvas;
    shade("vec4(place * 16.0 / 255.0, 1, 1)");
    draw_strip({{1, 2, 0}, {14.5F, 2, 0}, {1, 15.5F, 0}});
    const auto color = [](uint32_t x, uint32_t y) {
        return x >= 1 && y >= 2 && x + y <= 15 ? opaque(16 * x + 8, 16 * y + 8, 255) : black;
    };
    canvas.expect(color, 1);
    return {};
}

std::string texture(const Subject& /*subject*/) {
    start();
    const auto texel = [](uint32_t x, uint32_t y) { return opaque(80 * x, 80 * y, (x + y) % 2 * 255); };
    std::array<Pixel, 16> texels;
    for (uint32_t i = 0; i < texels.size(); ++i) texels[i] = texel(i % 4, i / 4);
    make_texture(1, GL_RGBA8, 4, 4);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    const Canvas canvas;
    shade("texture(image, place / 16.0)", "uniform highp sampler2D image;");
    draw_columns();
    canvas.expect([&](uint32_t x, uint32_t y) { return texel(x / 4, y / 4); });
    return {};
}

std::string depth(const Subject& /*subject*/) {
    start();
    const Canvas canvas;
    canvas.attach(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    shade("vec4(1, 0, 0, 1)");
    draw_columns(4, 12, 0);
    shade("vec4(0, 1, 0, 1)");
    draw_columns(0, 8, 0.5F);
    shade("vec4(0, 0, 1, 1)");
    draw_columns(10, 14, -0.5F);
    canvas.expect([](uint32_t x, uint32_t) { return x < 4 ? green : x < 10 ? red : x < 14 ? blue : black; });
    return {};
}

std::string blend(const Subject& /*subject*/) {
    start();
    const Canvas canvas;
    shade("vec4(1, 0, 0, 1)");
    draw_columns(0, 8);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    shade("vec4(0, 1, 0, 0.2)");
    draw_columns(4, 16);
    canvas.expect([](uint32_t x, uint32_t) { return x < 4 ? red : opaque(x < 8 ? 204 : 0, 51, 0); }, 1);
    return {};
}

// The edge has two of a pixel's four samples on each side.
std::string multisample(const Subject& /*subject*/) {
    start();
    const Canvas samples(side, side, 4);
    shade("vec4(0, 1, 0, 1)");
    draw_columns(0, 8.5F);
    const Canvas resolved;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, samples.name);
    glBlitFramebuffer(0, 0, side, side, 0, 0, side, side, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    resolved.expect([](uint32_t x, uint32_t) { return opaque(0, x < 8 ? 255 : x == 8 ? 128 : 0, 0); }, 1);
    return {};
}

// Each size of texel has a layout of its own, and so has each level.
void fetch_from_levels(GLenum format, GLenum components, GLenum type, uint32_t bytes) {
    constexpr uint32_t width = 150, height = 90, levels = 4;
    const auto value = [](uint32_t x, uint32_t y, uint32_t level) { return 3 * x + 29 * y + 64 * level; };
    make_texture(levels, format, width, height);
    for (uint32_t level = 0; level < levels; ++level) {
        const uint32_t columns = width >> level, rows = height >> level;
        std::vector<uint8_t> texels(size_t{columns} * rows * bytes);
        for (size_t i = 0; i < texels.size(); i += bytes)
            texels[i] = value(i / bytes % columns, i / bytes / columns, level);
        glTexSubImage2D(GL_TEXTURE_2D, static_cast<GLint>(level), 0, 0, static_cast<GLsizei>(columns),
                        static_cast<GLsizei>(rows), components, type, texels.data());
    }
    for (uint32_t level = 0; level < levels; ++level) {
        const Canvas canvas(width >> level, height >> level);
        glUniform1i(0, static_cast<GLint>(level));
        draw_columns();
        canvas.expect([&](uint32_t x, uint32_t y) { return opaque(value(x, y, level), 0, 0); }, 0, Cause::tiling,
                      fmt::format(" of level {} of a texture with {}-byte texels", level, bytes));
    }
}

std::string tiled_layouts(const Subject& /*subject*/) {
    start();
    const Canvas large(1024, 128);  // which spans all banks and channels of memory
    shade("vec4(at.x & 255, at.y, at.x >> 8 << 6, 255) / 255.0", "#define at ivec2(gl_FragCoord)");
    draw_columns();
    large.expect([](uint32_t x, uint32_t y) { return opaque(x, y, x >> 8 << 6); }, 0, Cause::tiling,
                 " of a render target");

    shade("vec4(texelFetch(image, ivec2(gl_FragCoord), level).x, 0, 0, 255) / 255.0",
          "uniform highp usampler2D image; layout(location = 0) uniform int level;");
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    fetch_from_levels(GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE, 1);
    fetch_from_levels(GL_R16UI, GL_RED_INTEGER, GL_UNSIGNED_SHORT, 2);
    fetch_from_levels(GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4);
    fetch_from_levels(GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, 8);
    fetch_from_levels(GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, 16);
    return {};
}

constexpr Rung rungs[] = {
    {"copy", "copy between buffers", copy},
    {"compute", "run a compute shader", compute},
    {"clear", "clear a render target, and read it", clear},
    {"triangle", "draw a triangle", triangle},
    {"texture", "sample a texture", texture},
    {"depth", "test and write depth", depth},
    {"blend", "blend", blend},
    {"multisample", "render and resolve four samples", multisample},
    {"tiling", "render to and sample tiled layouts", tiled_layouts},
};

}  // namespace

std::span<const Rung> gl_rungs() { return rungs; }

}  // namespace tepui::tools::selftest
