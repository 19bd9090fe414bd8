// The rules of rasterisation, and the order of commands around a recorded pass.
#include <algorithm>
#include <cmath>
#include <random>

#include "fixture.h"

namespace tepui::test {
namespace {

constexpr float size = Context::size;

class Raster : public EsTest {
protected:
    // Each fragment adds one to red.
    void SetUp() override {
        glUseProgram(
            make_program("layout(location = 0) in vec4 p; void main() { gl_Position = p; gl_PointSize = 3.0; }",
                         "out vec4 color; void main() { color = vec4(1.0 / 255.0, 0, 0, 0); }"));
        glEnable(GL_BLEND);
        glBlendFunc(GL_ONE, GL_ONE);
        glEnableVertexAttribArray(0);
        clear_to(transparent);
    }

    // In window coordinates.
    static void draw(GLenum mode, std::vector<float> xy, int instances = 1) {
        for (float& coordinate : xy) coordinate = coordinate / size * 2 - 1;
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, xy.data());
        glDrawArraysInstanced(mode, 0, static_cast<GLsizei>(xy.size() / 2), instances);
    }

    // The fragments of each pixel in the lower left corner, top row first.
    static std::string counts(int width, int height) {
        std::string text;
        for (int y = height; y-- > 0; text += '/')
            for (const Pixel pixel : read_pixels(0, y, width, 1)) text += static_cast<char>('0' + pixel.r);
        return text;
    }

    static bool all_counts_are(int count) {
        return std::ranges::all_of(read_pixels(), [&](Pixel pixel) { return pixel.r == count; });
    }
};

TEST_F(Raster, LeftAndBottomEdgesOwnTheirSamples) {
    draw(GL_TRIANGLE_STRIP, {0.5, 0.5, 2.5, 0.5, 0.5, 2.5, 2.5, 2.5});
    EXPECT_EQ(counts(3, 3), "000/110/110/");
}

TEST_F(Raster, FansCoverEachPixelOnceHoweverFarTheyReach) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> inside(0, size);
    int drawn = 0;
    for (const float reach : {40.0F, 3e3F, 1e5F, 1e9F, 1e20F}) {
        for (int i = 0; i < 10; ++i) {
            const float slant = reach * inside(random) / size / 2;
            draw(GL_TRIANGLE_FAN, {inside(random), inside(random), -reach, -slant, slant, -reach, reach, slant, -slant,
                                   reach, -reach, -slant});
            ASSERT_TRUE(all_counts_are(++drawn)) << reach;
        }
    }
}

TEST_F(Raster, AHugeTriangleFillsTheViewport) {
    draw(GL_TRIANGLES, {-1e30F, -1e30F, 3e30F, -1e30F, -1e30F, 3e30F});
    EXPECT_TRUE(all_counts_are(1));
}

TEST_F(Raster, NotANumberDrawsNothing) {
    for (const GLenum mode : {GL_POINTS, GL_LINE_LOOP, GL_TRIANGLES}) draw(mode, {NAN, 1, 5, NAN, INFINITY, 9});
    EXPECT_TRUE(all_counts_are(0));
}

TEST_F(Raster, ALineLeavesOutItsLastPixel) {
    draw(GL_LINES, {0.5, 0.5, 3.5, 0.5, 3.5, 1.5, 0.5, 1.5});
    EXPECT_EQ(counts(4, 2), "0111/1110/");
}

TEST_F(Raster, ALoopTouchesItsCornersOnce) {
    draw(GL_LINE_LOOP, {0.5, 0.5, 2.5, 0.5, 2.5, 2.5, 0.5, 2.5});
    EXPECT_EQ(counts(4, 4), "0000/1110/1010/1110/");
}

TEST_F(Raster, APointIsASquare) {
    draw(GL_POINTS, {2.5, 1.5});
    EXPECT_EQ(counts(5, 4), "00000/01110/01110/01110/");
}

// More primitives than one round holds, so that tiles are stored and loaded again in between.
TEST_F(Raster, TheLastOfManyPrimitivesWins) {
    glDisable(GL_BLEND);
    glUseProgram(make_program(R"(layout(location = 0) in vec4 p; flat out int id;
                                 void main() { gl_Position = p; id = gl_InstanceID; })",
                              R"(flat in int id; out vec4 color;
                                 void main() { color = vec4(ivec4(id) >> ivec4(0, 8, 16, 24) & 255) / 255.0; })"));
    draw(GL_TRIANGLES, {0, 0, 2, 0, 0, 2}, 0x040302);
    EXPECT_EQ(read_pixel(0, 0), (Pixel{1, 3, 4, 0}));
}

TEST_F(Raster, ADrawKeepsTheBufferThatItSaw) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    // One size is copied when it is overwritten, and the other makes the pass run first.
    for (const size_t floats : {size_t{2}, size_t{1} << 20}) {
        clear_to(transparent);
        glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(4 * floats), std::vector<float>(floats).data(),
                     GL_DYNAMIC_DRAW);
        for (const float x : {1.5F, 4.5F}) {
            const float point[] = {x / size * 2 - 1, 1.5F / size * 2 - 1};
            glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(point), point);
            glDrawArrays(GL_POINTS, 0, 1);
        }
        EXPECT_EQ(counts(7, 1), "1111110/");
    }
}

TEST_F(Raster, ClearingDepthKeepsADrawnStencil) {
    glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glEnable(GL_STENCIL_TEST);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    draw(GL_POINTS, {1.5, 1.5});
    glFinish();
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glStencilFunc(GL_EQUAL, 1, 0xff);
    draw(GL_POINTS, {2.5, 1.5});
    EXPECT_EQ(counts(4, 1), "0110/");
}

TEST_F(Raster, ClearingAgainToTheSameColourErasesADraw) {
    for (int frame = 0; frame < 2; ++frame) {
        draw(GL_POINTS, {1.5, 1.5});
        EXPECT_EQ(counts(4, 1), "1110/");
        clear_to(transparent);
        EXPECT_TRUE(all_counts_are(0));
    }
}

TEST_F(Raster, ASurfaceAtTheClearedDepthComparesEqual) {
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_EQUAL);
    for (int i = 1; i <= 100; ++i) {
        const float depth = static_cast<float>(i) / 101;
        glClearDepthf(depth);
        glDepthRangef(depth, depth);
        glClear(GL_DEPTH_BUFFER_BIT);
        draw_quad();
    }
    EXPECT_TRUE(all_counts_are(100));
}

TEST(Multisampling, AnEdgeThroughAPixelCoversHalfOfIt) {
    const Context context(Api::es, nullptr, 4);
    glUseProgram(make_program("out vec4 color; void main() { color = vec4(1); }"));
    clear_to(transparent);
    draw_quad(-1, -1, 1.5F / size * 2 - 1, 1);
    EXPECT_EQ(read_pixel(0, 0), white);
    EXPECT_TRUE(is_near(read_pixel(1, 0), {128, 128, 128, 128}));
    EXPECT_EQ(read_pixel(2, 0), transparent);
}

}  // namespace
}  // namespace tepui::test
