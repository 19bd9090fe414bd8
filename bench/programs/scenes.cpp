// Scenes that each load one part of a renderer, in OpenGL ES 3.1 at high precision. bench/race runs them.
//
//     scenes NAME AMOUNT SECONDS [PICTURE]
//
// Prints the renderer, and then milliseconds. AMOUNT counts what the scene is named for.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "gl.h"

namespace {

using Frame = std::function<void()>;
using Pixels = std::vector<uint32_t>;

int width = 1920, height = 1080;
GLuint screen = 0;  // the framebuffer that holds the picture

const std::string prologue = "#version 310 es\nprecision highp float;\n";

GLuint make_program(const std::string& vertex, const std::string& fragment) {
    return bench::link({{GL_VERTEX_SHADER, prologue + vertex}, {GL_FRAGMENT_SHADER, prologue + fragment}});
}

// Draws a strip of four vertices over `box`.
GLuint make_quad_program(const std::string& color, const std::string& functions = "") {
    return make_program(R"(layout(location = 0) uniform vec4 box;
        out vec2 uv;
        void main() {
            uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
            gl_Position = vec4(box.xy + uv * box.zw, 0, 1);
        })",
                        "uniform highp sampler2D image; in vec2 uv; out vec4 color;" + functions +
                            "void main() { color = " + color + "; }");
}

void draw_quad(float x = -1, float y = -1, float across = 2, float up = 2) {
    glUniform4f(0, x, y, across, up);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

GLuint make_framebuffer(int samples, bool depth) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    const auto attach = [&](GLenum attachment, GLenum format) {
        GLuint image = 0;
        glGenRenderbuffers(1, &image);
        glBindRenderbuffer(GL_RENDERBUFFER, image);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, image);
    };
    attach(GL_COLOR_ATTACHMENT0, GL_RGBA8);
    if (depth) attach(GL_DEPTH_ATTACHMENT, GL_DEPTH24_STENCIL8);
    glViewport(0, 0, width, height);
    return framebuffer;
}

void open_screen(int across, int up, bool depth = false) {
    width = across;
    height = up;
    screen = make_framebuffer(0, depth);
}

Pixels read_screen() {
    Pixels pixels(size_t{1} * width * height);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, screen);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    return pixels;
}

Pixels pattern(uint32_t across, uint32_t up, uint32_t blue) {
    Pixels pixels;
    for (uint32_t y = 0; y < up; ++y)
        for (uint32_t x = 0; x < across; ++x)
            pixels.push_back(255 * x / across | 255 * y / up << 8 | blue << 16 | 192U << 24);
    return pixels;
}

GLuint make_texture(int across, int up, uint32_t blue) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, across, up, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 pattern(across, up, blue).data());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
    return texture;
}

template <class T>
GLuint make_buffer(GLenum target, const std::vector<T>& contents) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, static_cast<GLsizeiptr>(contents.size() * sizeof(T)), contents.data(), GL_STATIC_DRAW);
    return buffer;
}

// A lit, wavy sheet over most of the screen, with a depth test.
Frame sheet(int triangles) {
    const auto rows = static_cast<uint32_t>(std::sqrt(triangles / 2.0 * 9 / 16)), columns = triangles / 2 / rows;
    std::vector<float> vertices;
    std::vector<uint32_t> indices;
    for (uint32_t row = 0; row <= rows; ++row) {
        for (uint32_t column = 0; column <= columns; ++column) {
            const float x = 2.0F * static_cast<float>(column) / static_cast<float>(columns) - 1;
            const float y = 2.0F * static_cast<float>(row) / static_cast<float>(rows) - 1;
            vertices.insert(vertices.end(), {x, y, std::sin(9 * x) * std::sin(7 * y) / 20, std::cos(9 * x) / 2,
                                             std::cos(7 * y) / 2, 1});
            const uint32_t at = row * (columns + 1) + column, above = at + columns + 1;
            if (row < rows && column < columns)
                indices.insert(indices.end(), {at, at + 1, above, above, at + 1, above + 1});
        }
    }
    make_buffer(GL_ARRAY_BUFFER, vertices);
    make_buffer(GL_ELEMENT_ARRAY_BUFFER, indices);
    for (GLuint attribute = 0; attribute < 2; ++attribute) {
        glEnableVertexAttribArray(attribute);
        glVertexAttribFormat(attribute, 3, GL_FLOAT, GL_FALSE, 12 * attribute);
        glVertexAttribBinding(attribute, 0);
    }
    GLint buffer = 0;
    glGetIntegerv(GL_ARRAY_BUFFER_BINDING, &buffer);
    glBindVertexBuffer(0, buffer, 0, 24);
    glUseProgram(make_program(R"(layout(location = 0) in vec4 position;
        layout(location = 1) in vec3 normal;
        layout(location = 0) uniform mat4 transform;
        out vec3 light;
        void main() {
            gl_Position = transform * position;
            light = vec3(0.9, 0.7, 0.4) * max(dot(normalize(normal), vec3(0.48, 0.6, 0.64)), 0.1);
        })",
                              "in vec3 light; out vec4 color; void main() { color = vec4(light, 1); }"));
    constexpr float transform[] = {0.93F, 0.03F, 0, 0, -0.02F, 0.9F, 0, 0.05F, 0, 0.3F, 1, 0, 0, 0, 0, 1};
    glUniformMatrix4fv(0, 1, GL_FALSE, transform);
    glEnable(GL_DEPTH_TEST);
    return [count = static_cast<GLsizei>(indices.size())] {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
        glDrawElements(GL_TRIANGLES, count, GL_UNSIGNED_INT, nullptr);
    };
}

Frame triangles(int count) {
    open_screen(width, height, true);
    return sheet(count);
}

Frame multisample(int triangles) {
    open_screen(width, height);
    return [samples = make_framebuffer(4, true), draw = sheet(triangles)] {
        glBindFramebuffer(GL_FRAMEBUFFER, samples);
        draw();
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, screen);
        glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    };
}

// Sprites of 8 by 8 pixels, each with another texture, blending or program than the last.
Frame draws(int count) {
    open_screen(width, height);
    const std::array programs{make_quad_program("texture(image, uv)"), make_quad_program("texture(image, uv).bgra")};
    const std::array textures{make_texture(16, 16, 0), make_texture(16, 16, 255)};
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glUseProgram(programs[0]);
    return [=] {
        glClear(GL_COLOR_BUFFER_BIT);
        for (int i = 0; i < count; ++i) {
            const int which = i / 3 % 2;
            if (i % 3 == 0) glBindTexture(GL_TEXTURE_2D, textures[which]);
            if (i % 3 == 1) (which ? glDisable : glEnable)(GL_BLEND);
            if (i % 3 == 2) glUseProgram(programs[which]);
            const int column = i % 273, row = i / 273 % 179;
            draw_quad(static_cast<float>(column) * 14 / 1920 - 1, static_cast<float>(row) * 12 / 1080 - 1, 16.0F / 1920,
                      16.0F / 1080);
        }
    };
}

// Sums numbers in shared memory, 256 to a workgroup, until one is left. The picture shows its bytes.
Frame compute(int count) {
    open_screen(4, 1);
    std::vector<uint32_t> numbers(count);
    for (uint32_t i = 0; i < numbers.size(); ++i) numbers[i] = i * i >> 7;
    const std::array buffers{make_buffer(GL_SHADER_STORAGE_BUFFER, numbers),
                             make_buffer(GL_SHADER_STORAGE_BUFFER, std::vector<uint32_t>(count / 256 + 1)),
                             make_buffer(GL_SHADER_STORAGE_BUFFER, std::vector<uint32_t>(count / 256 + 1))};
    const GLuint show = make_quad_program("vec4(float(sum >> uint(uv.x * 4.0) * 8u & 255u) / 255.0)",
                                          "layout(binding = 1) uniform Result { highp uint sum; };");
    const GLuint reduce = bench::link({{GL_COMPUTE_SHADER, prologue + R"(layout(local_size_x = 256) in;
        layout(std430, binding = 0) readonly buffer Source { uint numbers[]; };
        layout(std430, binding = 1) writeonly buffer Sums { uint sums[]; };
        layout(location = 0) uniform uint count;
        shared uint partial[256];
        void main() {
            uint i = gl_LocalInvocationIndex;
            partial[i] = gl_GlobalInvocationID.x < count ? numbers[gl_GlobalInvocationID.x] : 0u;
            for (uint reach = 128u; reach > 0u; reach /= 2u) {
                barrier();
                if (i < reach) partial[i] += partial[i + reach];
            }
            if (i == 0u) sums[gl_WorkGroupID.x] = partial[0];
        })"}});
    return [=] {
        glUseProgram(reduce);
        size_t from = 0;
        for (GLuint left = count; left > 1; left = (left + 255) / 256) {
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffers[from]);
            from = from % 2 + 1;
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, buffers[from]);
            glUniform1ui(0, left);
            glDispatchCompute((left + 255) / 256, 1, 1);
            glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT);
        }
        glBindBufferBase(GL_UNIFORM_BUFFER, 1, buffers[from]);
        glUseProgram(show);
        draw_quad();
    };
}

void open_screen_of(int pixels) {
    const auto up = static_cast<int>(std::lround(std::sqrt(pixels * 9.0 / 16)));
    open_screen(pixels / up, up);
}

// As a video player does.
Frame upload(int pixels) {
    open_screen_of(pixels);
    make_texture(width, height, 0);
    glUseProgram(make_quad_program("texture(image, uv)"));
    return [image = pattern(width, height, 128)] {
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, image.data());
        draw_quad();
    };
}

// As a test of rendering does.
Frame read_back(int pixels) {
    open_screen_of(pixels);
    glUseProgram(make_quad_program("vec4(uv, 0.5, 1)"));
    return [image = std::make_shared<Pixels>(pixels)] {
        draw_quad();
        glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, image->data());
    };
}

// Bumps under some lights. Each seed gives another program.
GLuint make_lit_program(int lights, int seed) {
    return make_quad_program("vec4(shade(), 1)", "const int lights = " + std::to_string(lights) +
                                                     "; const float seed = " + std::to_string(seed) + R"(.0;
        vec3 shade() {
            vec3 normal = normalize(vec3(sin(uv * (20.0 + seed / 16.0)), 2)), sum = vec3(0);
            vec3 base = texture(image, uv).rgb;
            for (int i = 0; i < lights; ++i) {
                vec3 to_light = normalize(vec3(vec2(cos(float(i) + seed), sin(float(i))) - uv, 1));
                sum += base * max(dot(normal, to_light), 0.0) + pow(max(reflect(-to_light, normal).z, 0.001), 24.0);
            }
            return sum / float(lights);
        })");
}

Frame shading(int pixels) {
    open_screen_of(pixels);
    make_texture(256, 256, 200);
    glUseProgram(make_lit_program(8, 0));
    return [] { draw_quad(); };
}

// Each frame links one more program, and draws a sixteenth of the screen with each of the last sixteen.
Frame programs(int /*count*/) {
    open_screen(800, 600);
    make_texture(256, 256, 200);
    return [made = std::vector<GLuint>()]() mutable {
        const auto count = static_cast<int>(made.size());
        made.push_back(make_lit_program(1 + count % 3, count));
        glClear(GL_COLOR_BUFFER_BIT);
        for (int i = std::max(count - 15, 0); i <= count; ++i) {
            const int column = i % 4, row = i / 4 % 4;
            glUseProgram(made[i]);
            draw_quad(static_cast<float>(column) / 2 - 1, static_cast<float>(row) / 2 - 1, 0.5F, 0.5F);
        }
    };
}

Frame triangle(int /*count*/) {
    open_screen(256, 256);
    glUseProgram(make_quad_program("vec4(uv, 0.5, 1)"));
    return [] {
        glClear(GL_COLOR_BUFFER_BIT);
        glUniform4f(0, -1, -1, 2, 2);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    };
}

double time_of(const Frame& frame) {
    const double start = bench::milliseconds();
    frame();
    glFinish();
    return bench::milliseconds() - start;
}

// The first quarter of the time is for compilers and caches.
double median_frame(const Frame& frame, int /*amount*/, double seconds) {
    std::vector<double> times;
    for (const double share : {250, 750}) {
        times.clear();
        for (double spent = 0; spent < share * seconds; spent += times.back()) times.push_back(time_of(frame));
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

double longest_frame(const Frame& frame, int frames, double /*seconds*/) {
    double longest = 0;
    for (int i = 0; i < frames; ++i) longest = std::max(longest, time_of(frame));
    return longest;
}

// The caller knows when it started the process.
double clock_at_first_pixel(const Frame& frame, int /*amount*/, double /*seconds*/) {
    frame();
    read_screen();
    return bench::milliseconds();
}

struct Scene {
    std::string_view name;
    Frame (*make)(int amount);
    double (*measure)(const Frame& frame, int amount, double seconds) = median_frame;
};

constexpr Scene scenes[] = {
    {"triangles", triangles},
    {"draws", draws},
    {"multisample", multisample},
    {"compute", compute},
    {"upload", upload},
    {"read", read_back},
    {"shading", shading},
    {"programs", programs, longest_frame},
    {"triangle", triangle, clock_at_first_pixel},
};

void save_picture(const char* path) {
    std::FILE* const file = std::fopen(path, "wb");
    if (!file) bench::fail("cannot write the picture");
    std::fprintf(file, "P6\n%d %d\n255\n", width, height);
    for (const uint32_t pixel : read_screen()) std::fwrite(&pixel, 1, 3, file);
    std::fclose(file);
}

}  // namespace

int main(int argc, char** argv) {
    const Scene* const scene = argc < 4 ? std::end(scenes) : std::ranges::find(scenes, argv[1], &Scene::name);
    if (scene == std::end(scenes)) bench::fail("usage: scenes NAME AMOUNT SECONDS [PICTURE]");
    const auto amount = static_cast<int>(std::strtol(argv[2], nullptr, 10));
    const double seconds = std::strtod(argv[3], nullptr);
    if (amount < 16 || !(seconds > 0)) bench::fail("AMOUNT must be at least 16, and SECONDS positive");

    bench::start(EGL_OPENGL_ES_API, 3, 1);
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    std::printf("%f\n", scene->measure(scene->make(amount), amount, seconds));
    if (argc > 4) save_picture(argv[4]);
    if (glGetError() != GL_NO_ERROR) bench::fail("a GL call failed");

    // Whoever watches the memory lets it go on by closing its input.
    std::fflush(stdout);
    std::getchar();
    return 0;
}
