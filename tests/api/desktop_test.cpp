// Extensions of desktop GL: direct state access and subroutines.
#include <array>

#include "fixture.h"

namespace tepui::test {
namespace {

using Direct = CoreTest;

TEST_F(Direct, FillsABufferThatIsNotBound) {
    GLuint buffer = 0, generated = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, sizeof(Pixel), &red, GL_STATIC_DRAW);
    Pixel read;
    glGetNamedBufferSubData(buffer, 0, sizeof(read), &read);
    EXPECT_EQ(read, red);
    EXPECT_EQ(get_integer(GL_ARRAY_BUFFER_BINDING), 0);
    glGenBuffers(1, &generated);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glNamedBufferData(generated, 4, nullptr, GL_STATIC_DRAW));
}

TEST_F(Direct, TakesTheFacesOfACubeAsLayers) {
    GLuint cube = 0;
    glCreateTextures(GL_TEXTURE_CUBE_MAP, 1, &cube);
    glTextureStorage2D(cube, 1, GL_RGBA8, 1, 1);
    std::array faces{black, black, black, black, black, black};
    glTextureSubImage3D(cube, 0, 0, 0, 0, 1, 1, 6, GL_RGBA, GL_UNSIGNED_BYTE, faces.data());
    glTextureSubImage3D(cube, 0, 0, 0, 3, 1, 1, 2, GL_RGBA, GL_UNSIGNED_BYTE, std::array{red, green}.data());
    glGetTextureImage(cube, 0, GL_RGBA, GL_UNSIGNED_BYTE, sizeof(faces), faces.data());
    EXPECT_EQ(faces, (std::array{black, black, black, red, green, black}));
    EXPECT_GL_ERROR(GL_INVALID_VALUE,
                    glTextureSubImage3D(cube, 0, 0, 0, 5, 1, 1, 2, GL_RGBA, GL_UNSIGNED_BYTE, &faces));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glTextureSubImage2D(cube, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &faces));
}

TEST_F(Direct, ClearsAndBlitsBetweenDrawsToAnotherFramebuffer) {
    GLuint framebuffer = 0, renderbuffer = 0;
    glCreateFramebuffers(1, &framebuffer);
    glCreateRenderbuffers(1, &renderbuffer);
    glNamedRenderbufferStorage(renderbuffer, GL_RGBA8, 1, 1);
    glNamedFramebufferRenderbuffer(framebuffer, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    glUseProgram(make_program("out vec4 color; void main() { color = vec4(0, 1, 0, 1); }"));
    draw_quad(-1, -1, 0, 1);
    glClearNamedFramebufferfv(framebuffer, GL_COLOR, 0, std::array{1.0F, 0.0F, 0.0F, 1.0F}.data());
    draw_quad(0, -1, 1, 1);
    glBlitNamedFramebuffer(framebuffer, 0, 0, 0, 1, 1, 0, 0, 1, 1, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    EXPECT_EQ(read_pixel(0, 0), red);
    EXPECT_EQ(read_pixel(1, 0), green);
    EXPECT_EQ(read_pixel(Context::size - 1, 0), green);
}

TEST_F(Direct, SetsUpAVertexArray) {
    GLuint array = 0, buffer = 0;
    glCreateVertexArrays(1, &array);
    glCreateBuffers(1, &buffer);
    const std::array<int8_t, 6> corners{-1, -1, 3, -1, -1, 3};
    glNamedBufferStorage(buffer, sizeof(corners), corners.data(), 0);
    glVertexArrayVertexBuffer(array, 2, buffer, 0, 2);
    glVertexArrayAttribFormat(array, 0, 2, GL_BYTE, GL_FALSE, 0);
    glVertexArrayAttribBinding(array, 0, 2);
    glEnableVertexArrayAttrib(array, 0);
    glBindVertexArray(array);
    glUseProgram(make_program("out vec4 color; void main() { color = vec4(0, 1, 0, 1); }"));
    glDrawArrays(GL_TRIANGLES, 0, 3);
    EXPECT_EQ(read_pixel(3, 3), green);
}

class Subroutines : public CoreTest {
protected:
    const GLuint program = make_program(R"(#version 330
        #extension GL_ARB_shader_subroutine : require
        subroutine void paint(float level, out vec4 result);
        subroutine float other();
        subroutine(paint) void with_red(float level, out vec4 result) { result = vec4(level, 0, 0, 1); }
        subroutine(paint) void with_green(float l, out vec4 result) { l *= l; result = vec4(0, l, 0, 1); }
        subroutine(other) float one() { return 1.0; }
        subroutine uniform paint brushes[2];
        out vec4 color;
        void main() { brushes[brushes.length() - 1](one(), color); })");

    GLuint index(const char* name) const { return glGetSubroutineIndex(program, GL_FRAGMENT_SHADER, name); }
    void select(GLuint function) const {
        glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 2, std::array{function, function}.data());
    }
    static Pixel drawn() {
        draw_quad();
        return read_pixel(0, 0);
    }
};

TEST_F(Subroutines, AreSelectedUntilTheProgramIsNextUsed) {
    glUseProgram(program);
    EXPECT_EQ(drawn(), red);
    select(index("with_green"));
    EXPECT_EQ(drawn(), green);
    glUseProgram(program);
    EXPECT_EQ(drawn(), red);
}

TEST_F(Subroutines, MustBeOfTheUniformsType) {
    glUseProgram(program);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, select(index("one")));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, select(3));
    EXPECT_EQ(glGetSubroutineUniformLocation(program, GL_FRAGMENT_SHADER, "brushes[1]"), 1);
    EXPECT_EQ(glGetUniformLocation(program, "brushes"), -1);
}

using DesktopShaders = CoreTest;

TEST_F(DesktopShaders, KeepAnUnreadUniformThatHasAnInitialiser) {
    const GLuint program = make_program("uniform int n = 7; out vec4 color; void main() { color = vec4(1); }");
    GLint value = 0;
    glGetUniformiv(program, glGetUniformLocation(program, "n"), &value);
    EXPECT_EQ(value, 7);
}

TEST_F(DesktopShaders, KeepTheSignWhenLdexpUnderflows) {
    glUseProgram(make_program(R"(#version 330
        #extension GL_MESA_shader_integer_functions : require
        uniform int e = -127;
        out vec4 color;
        void main() { color = vec4(0, floatBitsToUint(ldexp(-0.5, e)) == 0x80000000u, 0, 1); })"));
    draw_quad();
    EXPECT_EQ(read_pixel(0, 0), green);
}

TEST_F(DesktopShaders, NormalizePackedValuesSymmetrically) {
    glVertexAttribP4ui(1, GL_INT_2_10_10_10_REV, GL_TRUE, 0x200 | 0x1ff << 10);
    std::array<float, 4> value{};
    glGetVertexAttribfv(1, GL_CURRENT_VERTEX_ATTRIB, value.data());
    EXPECT_EQ(value, (std::array{-1.0F, 1.0F, 1.0F / 1023, 1.0F / 3}));
}

TEST_F(DesktopShaders, NameTheMembersOfGlInByTheirBlock) {
    const char* const source = R"(#version 330
        layout(points) in;
        layout(points, max_vertices = 1) out;
        void main() { gl_Position = gl_in[0].gl_Position; EmitVertex(); })";
    const GLuint program = glCreateShaderProgramv(GL_GEOMETRY_SHADER, 1, &source);
    EXPECT_EQ(glGetProgramResourceIndex(program, GL_PROGRAM_INPUT, "gl_PerVertex.gl_Position"), 0U);
    EXPECT_EQ(glGetProgramResourceIndex(program, GL_PROGRAM_OUTPUT, "gl_Position"), 0U);
}

}  // namespace
}  // namespace tepui::test
