// The compatibility profile. Each test draws in window coordinates.
#include <algorithm>
#include <array>

#include "fixture.h"

namespace tepui::test {
namespace {

using Floats = std::array<float, 4>;

constexpr int size = Context::size;
constexpr Floats pure_red{1, 0, 0, 1}, pure_green{0, 1, 0, 1};

class Legacy : public CompatibilityTest {
protected:
    void SetUp() override {
        glMatrixMode(GL_PROJECTION);
        glOrtho(0, size, 0, size, -1, 1);
        glMatrixMode(GL_MODELVIEW);
        clear_to(black);
    }
};

void fill() { glRecti(0, 0, size, size); }

int count(Pixel color) { return static_cast<int>(std::ranges::count(read_pixels(), color)); }

Floats get_floats(GLenum name) {
    Floats values{};
    glGetFloatv(name, values.data());
    return values;
}

void enable_texel(Pixel texel) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
    glEnable(GL_TEXTURE_2D);
}

TEST_F(Legacy, PrimitivesThatWaitKeepTheirOwnColorsAndMatrices) {
    glColor3f(1, 0, 0);
    glRecti(0, 0, 4, 4);
    glColor3ub(0, 255, 0);
    glRecti(4, 0, 8, 4);
    glTranslatef(8, 0, 0);
    glRecti(0, 0, 4, 4);
    glColor3f(0, 0, 1);
    EXPECT_EQ(read_pixel(1, 1), red);
    EXPECT_EQ(count(green), 32);
    EXPECT_EQ(read_pixel(9, 1), green);
    EXPECT_EQ(get_floats(GL_CURRENT_COLOR), (Floats{0, 0, 1, 1}));
}

TEST_F(Legacy, PrimitivesThatWaitAreDrawnWhenTheContextIsReleased) {
    fill();
    Context::release();
    context.make_current();
    EXPECT_EQ(count(white), size * size);
}

TEST_F(Legacy, MisplacedCommandsAreErrors) {
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glEnd());
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glBegin(GL_POINTS), glEnable(GL_FOG), glEnd());
    EXPECT_FALSE(glIsEnabled(GL_FOG));
    EXPECT_GL_ERROR(GL_STACK_UNDERFLOW, glPopMatrix());
    EXPECT_GL_ERROR(GL_STACK_UNDERFLOW, glPopAttrib());
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glRenderMode(GL_SELECT));
    EXPECT_GL_ERROR(GL_OUT_OF_MEMORY, glEvalMesh2(GL_FILL, 0, INT32_MAX, 0, INT32_MAX));
}

TEST_F(Legacy, AQuadTakesItsFlatColorFromTheProvokingVertex) {
    constexpr GLint corners[] = {0, 0, size, 0, size, size, 0, size};
    constexpr Pixel colors[] = {red, white, white, blue};
    glVertexPointer(2, GL_INT, 0, corners);
    glColorPointer(4, GL_UNSIGNED_BYTE, 0, colors);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glShadeModel(GL_FLAT);
    glDrawArrays(GL_QUADS, 0, 4);
    EXPECT_EQ(count(blue), size * size);
    glDrawArrays(GL_POLYGON, 0, 4);
    EXPECT_EQ(count(red), size * size);
}

TEST_F(Legacy, AQuadsOutlineHasNoDiagonal) {
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glRectf(1.5F, 1.5F, 10.5F, 10.5F);
    EXPECT_EQ(read_pixel(5, 1), white);
    EXPECT_EQ(read_pixels(2, 2, 8, 8), std::vector(64, black));
}

TEST_F(Legacy, LightsBothSides) {
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, GL_TRUE);
    glMaterialfv(GL_FRONT, GL_DIFFUSE, pure_red.data());
    glMaterialfv(GL_BACK, GL_EMISSION, pure_green.data());
    glNormal3f(0.8F, 0, 0.6F);
    glRecti(0, 0, 8, 8);
    glRecti(16, 0, 8, 8);
    EXPECT_TRUE(is_near(read_pixel(2, 2), {163, 10, 10, 255}));  // 0.6 of the light, and 0.04 of ambience
    EXPECT_TRUE(is_near(read_pixel(10, 2), {10, 255, 10, 255}));
}

TEST_F(Legacy, CombinesTexturesAndAddsFog) {
    enable_texel({255, 128, 0, 255});
    glActiveTexture(GL_TEXTURE1);
    enable_texel({0, 0, 100, 255});
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_ADD);
    glColor3f(0.5F, 1, 1);
    fill();
    EXPECT_TRUE(is_near(read_pixel(3, 3), {128, 128, 100, 255}));

    glEnable(GL_FOG);
    glFogi(GL_FOG_MODE, GL_LINEAR);
    glTranslatef(0, 0, -0.5F);
    fill();
    EXPECT_TRUE(is_near(read_pixel(3, 3), {64, 64, 50, 255}));
}

TEST_F(Legacy, FixedFunctionAppliesAroundTheUsersShaders) {
    glUseProgram(
        make_program("#version 110\nvoid main() { gl_Position = ftransform(); gl_ClipVertex = gl_Vertex; }",
                     "#version 110\nvoid main() { gl_FragColor = vec4(gl_Fog.color.rgb, gl_FragCoord.y < 8.0); }"));
    constexpr double right_of_four[] = {1, 0, 0, -4};
    glClipPlane(GL_CLIP_PLANE2, right_of_four);
    glEnable(GL_CLIP_PLANE2);
    glAlphaFunc(GL_GREATER, 0.5F);
    glEnable(GL_ALPHA_TEST);
    glFogfv(GL_FOG_COLOR, pure_green.data());
    fill();
    EXPECT_EQ(count(green), 12 * 8);
    EXPECT_EQ(count(black), size * size - 12 * 8);
}

TEST_F(Legacy, StipplesPolygons) {
    std::array<GLubyte, 128> pattern{}, returned{};
    pattern[4] = 0x20;
    glPolygonStipple(pattern.data());
    glGetPolygonStipple(returned.data());
    EXPECT_EQ(returned, pattern);
    glEnable(GL_POLYGON_STIPPLE);
    fill();
    EXPECT_EQ(count(white), 1);
    EXPECT_EQ(read_pixel(2, 1), white);
}

TEST_F(Legacy, AListKeepsCopiesOfWhatItsCommandsPointedTo) {
    Floats color = pure_green;
    std::array<GLint, 8> corners{0, 0, 4, 0, 4, 4, 0, 4};
    Pixel pixel = blue;
    glVertexPointer(2, GL_INT, 0, corners.data());
    glEnableClientState(GL_VERTEX_ARRAY);
    const GLuint list = glGenLists(1);
    glNewList(list, GL_COMPILE);
    glColor4fv(color.data());
    glDrawArrays(GL_QUADS, 0, 4);
    glWindowPos2i(9, 9);
    glDrawPixels(1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    glCallList(list);  // ends at the limit of nesting
    glEndList();
    EXPECT_EQ(count(black), size * size);

    color = pure_red;
    corners = {};
    pixel = red;
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 1000);
    glCallList(list);
    EXPECT_EQ(count(green), 16);
    EXPECT_EQ(read_pixel(9, 9), blue);
}

TEST_F(Legacy, AListGivesItsErrorsWhenItRuns) {
    EXPECT_GL_ERROR(GL_NO_ERROR, glNewList(1, GL_COMPILE), glDrawArrays(GL_POINTS, 0, -1), glEndList());
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glCallList(1));
}

TEST_F(Legacy, PoppingRestoresOnlyThePushedGroups) {
    glPushAttrib(GL_COLOR_BUFFER_BIT | GL_TEXTURE_BIT);
    enable_texel(red);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glColor3f(0, 1, 0);
    fill();
    glPopAttrib();
    fill();
    EXPECT_EQ(count(green), size * size);
    EXPECT_EQ(get_integer(GL_TEXTURE_BINDING_2D), 0);
}

TEST_F(Legacy, ABitmapHasTheLitRasterColorAndMovesThePosition) {
    constexpr GLubyte bits[] = {0xa0};
    glEnable(GL_LIGHTING);
    glMaterialfv(GL_FRONT, GL_AMBIENT, Floats{}.data());
    glMaterialfv(GL_FRONT, GL_EMISSION, pure_red.data());
    glRasterPos2i(4, 2);
    glBitmap(3, 1, 0, 0, 5, 0, bits);
    EXPECT_EQ(read_pixels(4, 2, 3, 1), (std::vector{red, black, red}));
    EXPECT_EQ(get_floats(GL_CURRENT_RASTER_POSITION), (Floats{9, 2, 0.5F, 1}));
    glRasterPos2i(-1, 0);
    EXPECT_EQ(get_integer(GL_CURRENT_RASTER_POSITION_VALID), GL_FALSE);
}

TEST_F(Legacy, ZoomsScalesAndCopiesPixels) {
    constexpr Pixel pixels[] = {white, blue};
    glWindowPos2i(4, 0);
    glPixelZoom(-2, 1);
    glPixelTransferf(GL_GREEN_SCALE, 0);
    glDrawPixels(2, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glPixelTransferf(GL_GREEN_SCALE, 1);
    constexpr Pixel magenta{255, 0, 255, 255};
    EXPECT_EQ(read_pixels(0, 0, 5, 1), (std::vector{blue, blue, magenta, magenta, black}));

    glPixelZoom(1, 1);
    glWindowPos2i(0, 5);
    glCopyPixels(1, 0, 2, 1, GL_COLOR);
    EXPECT_EQ(read_pixels(0, 5, 3, 1), (std::vector{blue, magenta, black}));
}

TEST_F(Legacy, Accumulates) {
    clear_to(red);
    glAccum(GL_LOAD, 0.25F);
    clear_to(green);
    glAccum(GL_ACCUM, 0.25F);
    glAccum(GL_RETURN, 2);
    EXPECT_TRUE(is_near(read_pixel(7, 7), {128, 128, 0, 255}));
}

TEST_F(Legacy, SelectsWhatSurvivesClipping) {
    std::array<GLuint, 8> hits{};
    glSelectBuffer(hits.size(), hits.data());
    glRenderMode(GL_SELECT);
    glPushName(1);
    glRecti(-8, -8, -4, -4);
    glLoadName(2);
    glRecti(-8, -8, 4, 4);
    EXPECT_EQ(glRenderMode(GL_RENDER), 1);
    EXPECT_EQ(hits, (std::array<GLuint, 8>{1, UINT32_MAX / 2, UINT32_MAX / 2, 2}));
    EXPECT_EQ(count(black), size * size);
}

TEST_F(Legacy, FeedsBackAnEvaluatedCurve) {
    constexpr float points[] = {0, 0, 0, 8, 16, 0, 16, 0, 0};
    glMap1f(GL_MAP1_VERTEX_3, 0, 1, 3, 3, points);
    glEnable(GL_MAP1_VERTEX_3);
    glMapGrid1f(2, 0, 1);
    std::array<float, 10> values{};
    glFeedbackBuffer(values.size(), GL_2D, values.data());
    glRenderMode(GL_FEEDBACK);
    glEvalMesh1(GL_LINE, 0, 2);
    EXPECT_EQ(glRenderMode(GL_RENDER), 10);
    EXPECT_EQ(values, (std::array<float, 10>{GL_LINE_RESET_TOKEN, 0, 0, 8, 8, GL_LINE_TOKEN, 8, 8, 16, 0}));
}

}  // namespace
}  // namespace tepui::test
