// Shaders, programs, pipelines, uniforms and what they tell about themselves.
#include <array>

#include "fixture.h"

namespace tepui::test {
namespace {

using ProgramTest = EsTest;

constexpr const char* paint_uniform = "uniform vec4 paint; out vec4 color; void main() { color = paint; }";

GLint program_parameter(GLuint program, GLenum name) {
    GLint value = -1;
    glGetProgramiv(program, name, &value);
    return value;
}

Pixel draw_pixel() {
    draw_quad();
    return read_pixel(0, 0);
}

GLuint separate_program(GLenum stage, const std::string& body) {
    const char* strings[] = {"#version 310 es\nprecision highp float;\n", body.c_str()};
    return glCreateShaderProgramv(stage, 2, strings);
}

TEST_F(ProgramTest, ADeletedProgramLivesWhileItIsInUse) {
    const GLuint program = make_program(paint_uniform);
    GLuint shader = 0;
    glGetAttachedShaders(program, 1, nullptr, &shader);
    glUseProgram(program);
    glDeleteShader(shader);
    glDeleteProgram(program);
    EXPECT_TRUE(program_parameter(program, GL_DELETE_STATUS));
    EXPECT_TRUE(glIsShader(shader));
    glUseProgram(0);
    EXPECT_FALSE(glIsProgram(program));
    EXPECT_FALSE(glIsShader(shader));
}

TEST_F(ProgramTest, AFailedLinkLeavesTheOldCodeRunning) {
    const GLuint program = make_program(paint_uniform);
    glUseProgram(program);
    glUniform4f(glGetUniformLocation(program, "paint"), 0, 1, 0, 1);
    const char* missing = "missing";
    glTransformFeedbackVaryings(program, 1, &missing, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    EXPECT_FALSE(program_parameter(program, GL_LINK_STATUS));
    EXPECT_GT(program_parameter(program, GL_INFO_LOG_LENGTH), 1);
    EXPECT_EQ(draw_pixel(), green);
}

TEST_F(ProgramTest, ChecksUniformsAndStopsAtTheEndOfAnArray) {
    const GLuint program = make_program(R"(
        uniform float weights[2]; uniform bool flag; uniform mat2x3 matrix; uniform sampler2D image; out vec4 color;
        void main() { color = vec4(weights[0] + weights[1], flag, matrix[1].x, 1) + texture(image, vec2(0)); })");
    glUseProgram(program);
    const auto at = [&](const char* name) { return glGetUniformLocation(program, name); };
    const float values[] = {1, 2, 3, 4, 5, 6};

    glUniform1fv(at("weights[1]"), 6, values);
    glUniform1f(at("flag"), -0.5F);
    glUniformMatrix2x3fv(at("matrix"), 1, GL_TRUE, values);
    glUniform1f(-1, 0);
    std::array<float, 6> stored{};
    glGetUniformfv(program, at("matrix"), stored.data());
    EXPECT_EQ(stored, (std::array<float, 6>{1, 3, 5, 2, 4, 6}));
    for (const char* name : {"weights[1]", "flag"}) {
        glGetUniformfv(program, at(name), stored.data());
        EXPECT_EQ(stored[0], 1) << name;
    }

    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glUniform1i(at("weights"), 1));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glUniform1fv(at("flag"), 2, values));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glUniformMatrix3x2fv(at("matrix"), 1, GL_FALSE, values));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glUniform1f(-2, 0));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glUniform1i(at("image"), -1));
}

TEST_F(ProgramTest, SamplersOfTwoTypesCannotShareAUnit) {
    const GLuint program = make_program(R"(uniform sampler2D flat_image; uniform samplerCube cube; out vec4 color;
        void main() { color = texture(flat_image, vec2(0)) + texture(cube, vec3(1)); })");
    glUseProgram(program);
    glValidateProgram(program);
    EXPECT_FALSE(program_parameter(program, GL_VALIDATE_STATUS));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, draw_quad());
    glUniform1i(glGetUniformLocation(program, "cube"), 1);
    EXPECT_GL_ERROR(GL_NO_ERROR, draw_quad());
}

TEST_F(ProgramTest, DescribesAndRebindsABlock) {
    const GLuint program = make_program(
        "layout(std140) uniform Paint { float unused; vec4 paint; }; out vec4 color; void main() { color = paint; }");
    const GLuint member = glGetProgramResourceIndex(program, GL_UNIFORM, "paint");
    const GLenum properties[] = {GL_TYPE, GL_OFFSET, GL_LOCATION};
    std::array<GLint, 3> values{};
    glGetProgramResourceiv(program, GL_UNIFORM, member, 3, properties, 3, nullptr, values.data());
    EXPECT_EQ(values, (std::array{GL_FLOAT_VEC4, 16, -1}));

    const float data[] = {0, 0, 0, 0, 0, 0, 1, 1};
    glBindBufferBase(GL_UNIFORM_BUFFER, 5, 1);
    glBufferData(GL_UNIFORM_BUFFER, sizeof(data), data, GL_STATIC_DRAW);
    glUseProgram(program);
    EXPECT_EQ(draw_pixel(), transparent);
    glUniformBlockBinding(program, glGetUniformBlockIndex(program, "Paint"), 5);
    EXPECT_EQ(draw_pixel(), blue);
}

TEST_F(ProgramTest, ABinaryLoadsUnlessItIsDamaged) {
    const GLuint original = make_program(paint_uniform), copy = glCreateProgram();
    const GLint size = program_parameter(original, GL_PROGRAM_BINARY_LENGTH);
    std::vector<char> binary(size);
    GLenum format = 0;
    glGetProgramBinary(original, size, nullptr, &format, binary.data());

    glProgramBinary(copy, format, binary.data(), size);
    glUseProgram(copy);
    glUniform4f(glGetUniformLocation(copy, "paint"), 1, 0, 0, 1);
    EXPECT_EQ(draw_pixel(), red);

    binary[size / 2] ^= 1;
    glProgramBinary(copy, format, binary.data(), size);
    EXPECT_FALSE(program_parameter(copy, GL_LINK_STATUS));
}

TEST_F(ProgramTest, TheBinaryHintWaitsForTheNextLink) {
    const GLuint program = make_program(paint_uniform);
    glProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    EXPECT_FALSE(program_parameter(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT));
    glLinkProgram(program);
    EXPECT_TRUE(program_parameter(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT));
}

TEST_F(ProgramTest, APipelineJoinsSeparatePrograms) {
    const GLuint vertex = separate_program(GL_VERTEX_SHADER, R"(layout(location = 0) in vec4 position;
        uniform vec4 paint; out vec4 shade; void main() { gl_Position = position; shade = paint; })");
    const GLuint fragment =
        separate_program(GL_FRAGMENT_SHADER, "in vec4 shade; out vec4 color; void main() { color = shade; }");
    const GLuint mismatched =
        separate_program(GL_FRAGMENT_SHADER, "in vec2 shade; out vec4 color; void main() { color = shade.xyxy; }");
    GLuint pipeline = 0;
    glGenProgramPipelines(1, &pipeline);
    glBindProgramPipeline(pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, vertex);
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, fragment);
    glProgramUniform4f(vertex, glGetUniformLocation(vertex, "paint"), 0, 1, 0, 1);
    EXPECT_EQ(draw_pixel(), green);

    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, mismatched);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, draw_quad());
}

TEST_F(ProgramTest, AnotherContextsUniformReachesTheNextDraw) {
    const GLuint program = make_program(paint_uniform);
    glUseProgram(program);
    EXPECT_EQ(draw_pixel(), transparent);
    {
        const Context other(Api::es, &context);
        glProgramUniform4f(program, glGetUniformLocation(program, "paint"), 0, 0, 1, 1);
    }
    context.make_current();
    EXPECT_EQ(draw_pixel(), blue);
}

}  // namespace
}  // namespace tepui::test
