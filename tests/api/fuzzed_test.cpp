// Sequences in which tests/fuzz/gl_calls.cpp found a fault. Some show it only under the sanitizers.
#include "fixture.h"

namespace tepui::test {
namespace {

using Fuzzed = CompatibilityTest;
using FuzzedCore = CoreTest;

TEST_F(Fuzzed, APrimitiveMayHaveAColorAndNoVertices) {
    clear_to(green);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glBegin(GL_POLYGON);
    glColor3f(1, 0, 0);
    glEnd();
    EXPECT_EQ(read_pixel(0, 0), green);
}

TEST_F(Fuzzed, AnArrayMayBeUnalignedInItsBuffer) {
    const GLint corners[] = {-1, -1, 3, -1, -1, 3};
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, 1 + sizeof corners, nullptr, GL_STATIC_DRAW);
    glBufferSubData(GL_ARRAY_BUFFER, 1, sizeof corners, corners);
    glVertexPointer(2, GL_INT, 0, reinterpret_cast<const void*>(1));
    glEnableClientState(GL_VERTEX_ARRAY);
    glBegin(GL_TRIANGLES);
    for (int i = 0; i < 3; ++i) glArrayElement(i);
    glEnd();
    EXPECT_EQ(read_pixel(0, 0), white);
}

TEST_F(FuzzedCore, AStageThatHasGoneKeepsNoUniforms) {
    const GLuint both = make_program("uniform vec4 paint; out vec4 color; void main() { color = paint; }");
    glUseProgram(both);
    draw_quad();
    glDeleteProgram(both);
    glUseProgram(link_program({compile_shader(GL_VERTEX_SHADER, "in vec4 p; void main() { gl_Position = p; }")}));
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    draw_quad();
    float depth = 0;
    glReadPixels(0, 0, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    EXPECT_NEAR(depth, 0.5, 1e-6);
}

}  // namespace
}  // namespace tepui::test
