// What a renderer does to save time must not show: its ways with small and with hidden triangles, and with the edges of
// textures.
#include <algorithm>
#include <array>
#include <functional>
#include <random>
#include <thread>

#include "fixture.h"

namespace tepui::test {
namespace {

// Not a whole number of tiles.
constexpr int side = 150;

const std::string vertex_shader = R"(layout(location = 0) in vec4 position;
    flat out int number;
    void main() { gl_Position = position; number = gl_VertexID; })";

class Shortcuts : public EsTest {
protected:
    static void make_framebuffer(GLenum depth_format = GL_NONE) {
        GLuint framebuffer = 0;
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        for (const GLenum format : {GLenum{GL_RGBA8}, depth_format}) {
            if (format == GL_NONE) continue;
            GLuint image = 0;
            glGenRenderbuffers(1, &image);
            glBindRenderbuffer(GL_RENDERBUFFER, image);
            glRenderbufferStorage(GL_RENDERBUFFER, format, side, side);
            glFramebufferRenderbuffer(GL_FRAMEBUFFER, format == GL_RGBA8 ? GL_COLOR_ATTACHMENT0 : GL_DEPTH_ATTACHMENT,
                                      GL_RENDERBUFFER, image);
        }
        glViewport(0, 0, side, side);
    }

    static void draw(const std::vector<float>& xyz) {
        glEnableVertexAttribArray(0);
        glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, xyz.data());
        glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(xyz.size() / 3));
    }

    float uniform(float low, float high) { return std::uniform_real_distribution(low, high)(random); }

    // Triangles that tile more than the screen. They wind both ways, and many edges pass through the centres of pixels.
    std::vector<float> mesh(int pitch) {
        const int count = side / pitch + 4;
        std::vector<std::array<float, 3>> points;
        const auto place = [&](int i) {
            const auto halves = static_cast<int>(random() % (pitch / 2 + 1));
            return static_cast<float>(2 * (i - 1) * pitch + halves) / side - 1;
        };
        for (int i = 0; i < count * count; ++i) points.push_back({place(i % count), place(i / count), 0});
        std::vector<float> xyz;
        for (int i = 0; i < count * (count - 1); ++i) {
            if (i % count == count - 1) continue;
            for (const int corner : {0, 1, count, 1, count, count + 1})
                xyz.insert(xyz.end(), points[i + corner].begin(), points[i + corner].end());
        }
        return xyz;
    }

    std::vector<float> scattered(int triangles, float reach) {
        std::vector<float> xyz;
        for (int i = 0; i < triangles; ++i) {
            const float x = uniform(-1, 1), y = uniform(-1, 1), z = uniform(-0.9F, 0.9F);
            for (int corner = 0; corner < 3; ++corner)
                xyz.insert(xyz.end(),
                           {x + uniform(-reach, reach), y + uniform(-reach, reach), z + uniform(-0.1F, 0.1F)});
        }
        return xyz;
    }

    std::mt19937 random{7};
};

TEST_F(Shortcuts, MeshesOfAnyPitchCoverEachPixelOnce) {
    make_framebuffer();
    glUseProgram(make_program(vertex_shader, "out vec4 color; void main() { color = vec4(1.0 / 255.0); }"));
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    for (const int pitch : {1, 2, 3, 4, 5, 9, 23}) {
        glDisable(GL_SCISSOR_TEST);
        clear_to(transparent);
        glEnable(GL_SCISSOR_TEST);
        glScissor(3, 2, side - 8, side - 3);
        draw(mesh(pitch));
        const std::vector<Pixel> pixels = read_pixels(0, 0, side, side);
        for (int i = 0; i < side * side; ++i) {
            const int x = i % side, y = i / side;
            ASSERT_EQ(pixels[i].r, x >= 3 && x < side - 5 && y >= 2 && y < side - 1) << pitch << ": " << x << ", " << y;
        }
    }
}

// A shader that writes its depth leaves no way to tell that a fragment is hidden before it has run.
TEST_F(Shortcuts, HiddenTrianglesAreDroppedAsIfTested) {
    const std::array triangles{scattered(60, 2), scattered(300, 0.3F), scattered(4, 2), scattered(6, 1.5F)};
    const auto render = [&](size_t draws, const std::string& statement) {
        glUseProgram(make_program(vertex_shader, R"(flat in int number; out vec4 color; void main() {
            color = vec4(number & 255, number >> 8, 0, 255) / 255.0;)" +
                                                     statement + "}"));
        glEnable(GL_DEPTH_TEST);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        for (size_t i = 0; i < draws; ++i) {
            // Both of these put depths farther away than they were.
            glDepthFunc(i == 2 ? GL_GREATER : GL_LEQUAL);
            if (i == 1) glScissor(10, 10, 70, 70), glEnable(GL_SCISSOR_TEST), glClear(GL_DEPTH_BUFFER_BIT);
            glDisable(GL_SCISSOR_TEST);
            draw(triangles[i]);
        }
        return read_pixels(0, 0, side, side);
    };
    for (const GLenum format : {GL_DEPTH_COMPONENT16, GL_DEPTH24_STENCIL8, GL_DEPTH_COMPONENT32F}) {
        make_framebuffer(format);
        for (const std::string statement : {"", "if (int(gl_FragCoord.x) % 50 == 0) discard;"}) {
            for (const size_t draws : {2, 4})
                EXPECT_TRUE(render(draws, statement) == render(draws, statement + "gl_FragDepth = gl_FragCoord.z;"));
        }
    }
}

// The corner of a texture that repeats lies between its four corner texels, however the last of them was written.
TEST_F(Shortcuts, OppositeEdgesOfATextureMeetAfterEveryKindOfWrite) {
    constexpr int last = 4;
    GLuint texture = 0, framebuffer = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, last + 1, last + 1);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    clear_to(transparent);
    const GLuint sample =
        make_program("uniform sampler2D image; out vec4 color; void main() { color = texture(image, vec2(0)); }");

    const std::pair<Pixel, std::function<void()>> writes[] = {
        {{64, 0, 0, 64}, [] { glTexSubImage2D(GL_TEXTURE_2D, 0, last, last, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &red); }},
        {{0, 64, 0, 64},
         [] {
             glUseProgram(make_program("out vec4 color; void main() { color = vec4(0, 1, 0, 1); }"));
             glViewport(last, last, 1, 1);
             draw_quad();
         }},
        {{0, 0, 64, 64},
         [] {
             glBindFramebuffer(GL_FRAMEBUFFER, 0);
             clear_to(blue);
             glCopyTexSubImage2D(GL_TEXTURE_2D, 0, last, last, 0, 0, 1, 1);
         }},
        {{64, 64, 64, 64},
         [&] {
             glUseProgram(link_program({compile_shader(GL_COMPUTE_SHADER, R"(#version 310 es
                 layout(local_size_x = 1) in;
                 layout(rgba8) writeonly uniform highp image2D image;
                 void main() { imageStore(image, imageSize(image) - 1, vec4(1)); })")}));
             glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
             glDispatchCompute(1, 1, 1);
             glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
         }},
        {green, [] { clear_to(green); }},
    };
    for (const auto& [expected, write] : writes) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        write();
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glViewport(0, 0, Context::size, Context::size);
        glUseProgram(sample);
        draw_quad();
        EXPECT_TRUE(is_near(read_pixel(0, 0), expected));
    }
}

TEST_F(Shortcuts, EdgesMeetAfterAnotherContextsWrite) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_RGBA8, 1, 1, 2);
    glUseProgram(make_program(R"(uniform highp sampler2DArray image; in vec2 uv; out vec4 color;
        void main() { color = texture(image, vec3(0, 0, gl_FragCoord.x > 8.0)); })"));
    draw_quad(-1, -1, 0, 1);
    std::thread([&] {
        const Context loader(Api::es, &context);
        glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, 1, 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &white);
        glFinish();
    }).join();
    glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
    draw_quad(0, -1, 1, 1);
    EXPECT_EQ(read_pixel(12, 0), white);
}

}  // namespace
}  // namespace tepui::test
