// Buffers, vertex arrays, draws, transform feedback, queries and dispatches.
#include <cstring>

#include "fixture.h"

namespace tepui::test {
namespace {

using Floats = std::vector<float>;
using Words = std::vector<GLuint>;
using BufferTest = CoreTest;
using LayerTest = CoreTest;
using QueryTest = CoreTest;
using ComputeTest = EsTest;

constexpr const char* paint_green = "out vec4 color; void main() { color = vec4(0, 1, 0, 1); }";

template <class T>
GLuint make_buffer(GLenum target, const std::vector<T>& data) {
    GLuint name = 0;
    glGenBuffers(1, &name);
    glBindBuffer(target, name);
    glBufferData(target, static_cast<GLsizeiptr>(data.size() * sizeof(T)), data.data(), GL_STATIC_DRAW);
    return name;
}

template <class T>
std::vector<T> read_buffer(GLenum target, size_t count) {
    std::vector<T> data(count);
    const auto size = static_cast<GLsizeiptr>(count * sizeof(T));
    if (const void* mapped = glMapBufferRange(target, 0, size, GL_MAP_READ_BIT)) std::memcpy(data.data(), mapped, size);
    glUnmapBuffer(target);
    return data;
}

// Shows what a draw fetches: each point captures the sum of attributes 0 and 1.
template <Api api>
class FetchTest : public ContextTest<api> {
protected:
    FetchTest() {
        const GLuint program = make_program(
            "layout(location = 0) in float a; layout(location = 1) in float b; out float sum;"
            "void main() { sum = a + b; gl_Position = vec4(0); }",
            paint_green);
        const char* varying = "sum";
        glTransformFeedbackVaryings(program, 1, &varying, GL_INTERLEAVED_ATTRIBS);
        glLinkProgram(program);
        glUseProgram(program);
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, make_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, Floats(8)));
        glEnableVertexAttribArray(0);
        glBeginTransformFeedback(GL_POINTS);
    }

    static void set_array(GLuint attribute, const Floats& values) {
        make_buffer(GL_ARRAY_BUFFER, values);
        glVertexAttribPointer(attribute, 1, GL_FLOAT, GL_FALSE, 0, nullptr);
        glEnableVertexAttribArray(attribute);
    }

    static Floats captured(size_t count) {
        glEndTransformFeedback();
        return read_buffer<float>(GL_TRANSFORM_FEEDBACK_BUFFER, count);
    }
};
using Fetch = FetchTest<Api::compatibility>;
using EsFetch = FetchTest<Api::es>;

TEST_F(BufferTest, WritesCopiesAndReadsRanges) {
    make_buffer(GL_COPY_READ_BUFFER, Words{1, 2, 3, 4});
    make_buffer(GL_COPY_WRITE_BUFFER, Words{0, 0, 0, 0});
    const GLuint nine = 9;
    glBufferSubData(GL_COPY_READ_BUFFER, 8, 4, &nine);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 4, 0, 8);
    EXPECT_EQ(read_buffer<GLuint>(GL_COPY_WRITE_BUFFER, 4), (Words{2, 9, 0, 0}));
}

TEST_F(BufferTest, RefusesRangesOutsideAndSizesBeyondReason) {
    make_buffer(GL_ARRAY_BUFFER, Words{1, 2});
    const GLuint data = 0;
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glBufferSubData(GL_ARRAY_BUFFER, 5, 4, &data));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glBufferSubData(GL_ARRAY_BUFFER, INTPTR_MAX, INTPTR_MAX, &data));
    EXPECT_GL_ERROR(GL_OUT_OF_MEMORY, glBufferData(GL_ARRAY_BUFFER, INTPTR_MAX, nullptr, GL_STATIC_DRAW));
    EXPECT_EQ(read_buffer<GLuint>(GL_ARRAY_BUFFER, 2), (Words{1, 2}));
}

TEST_F(Fetch, AddsACurrentValueToAnArray) {
    set_array(0, {1, 2, 3});
    glVertexAttrib1f(1, 10);
    glDrawArrays(GL_POINTS, 1, 2);
    glVertexAttrib4Nub(1, 255, 0, 0, 0);
    glDrawArrays(GL_POINTS, 0, 1);
    EXPECT_EQ(captured(3), (Floats{12, 13, 2}));
}

TEST_F(Fetch, CopiesInterleavedClientArraysAtEachDraw) {
    float vertices[][2] = {{1, 10}, {2, 20}, {3, 30}};
    const GLubyte indices[] = {3, 0xff, 2};
    glVertexAttribPointer(0, 1, GL_FLOAT, GL_FALSE, sizeof(vertices[0]), &vertices[0][0]);
    glVertexAttribPointer(1, 1, GL_FLOAT, GL_FALSE, sizeof(vertices[0]), &vertices[0][1]);
    glEnableVertexAttribArray(1);
    glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
    glDrawElementsBaseVertex(GL_POINTS, 3, GL_UNSIGNED_BYTE, indices, -1);
    vertices[0][0] = 5;
    glDrawArrays(GL_POINTS, 0, 1);
    EXPECT_EQ(captured(3), (Floats{33, 22, 15}));
}

TEST_F(Fetch, StepsWithInstances) {
    set_array(0, {1});
    set_array(1, {10, 20, 30});
    glVertexAttribDivisor(1, 2);
    glDrawArraysInstancedBaseInstance(GL_POINTS, 0, 1, 3, 1);
    EXPECT_EQ(captured(3), (Floats{21, 21, 31}));
}

TEST_F(Fetch, TakesCommandsFromABuffer) {
    set_array(0, {1, 2, 3});
    make_buffer(GL_DRAW_INDIRECT_BUFFER, Words{1, 1, 2, 0, 2, 1, 0, 0});
    glMultiDrawArraysIndirect(GL_POINTS, nullptr, 2, 0);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glMultiDrawArraysIndirect(GL_POINTS, nullptr, 3, 0));
    EXPECT_EQ(captured(3), (Floats{3, 1, 2}));
}

TEST_F(Fetch, SeesEachVersionOfABuffer) {
    set_array(0, {1});
    glDrawArrays(GL_POINTS, 0, 1);
    const Floats next{2, 3};
    glBufferSubData(GL_ARRAY_BUFFER, 0, 4, next.data());
    glDrawArrays(GL_POINTS, 0, 1);
    glBufferData(GL_ARRAY_BUFFER, 8, next.data(), GL_STREAM_DRAW);
    glDrawArrays(GL_POINTS, 1, 1);
    EXPECT_EQ(captured(3), (Floats{1, 2, 3}));
}

TEST_F(Fetch, DrawsFromAPersistentMappingButNoOther) {
    set_array(0, {1});
    glDrawArrays(GL_POINTS, 0, 1);
    glMapBuffer(GL_ARRAY_BUFFER, GL_READ_ONLY);
    for (int attempt = 0; attempt < 2; ++attempt) EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArrays(GL_POINTS, 0, 1));
    glUnmapBuffer(GL_ARRAY_BUFFER);

    constexpr GLbitfield access = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glBufferStorage(GL_ARRAY_BUFFER, 4, nullptr, access);
    *static_cast<float*>(glMapBufferRange(GL_ARRAY_BUFFER, 0, 4, access)) = 7;
    glDrawArrays(GL_POINTS, 0, 1);
    EXPECT_EQ(captured(2), (Floats{1, 7}));
}

TEST_F(Fetch, ReadsZerosFromADeletedBuffer) {
    const GLuint buffer = make_buffer(GL_ARRAY_BUFFER, Floats{1, 2});
    glVertexAttribPointer(0, 1, GL_FLOAT, GL_FALSE, 0, reinterpret_cast<void*>(4));
    glDeleteBuffers(1, &buffer);
    glVertexAttrib1f(1, 5);
    glDrawArrays(GL_POINTS, 0, 1);
    EXPECT_EQ(captured(1), Floats{5});
}

TEST_F(EsFetch, PausesAndRefusesToOverflow) {
    set_array(0, {1, 2, 3, 4, 5, 6, 7, 8});
    glDrawArrays(GL_POINTS, 0, 1);
    glPauseTransformFeedback();
    glDrawArrays(GL_POINTS, 1, 1);
    glResumeTransformFeedback();
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArrays(GL_POINTS, 0, 8));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArrays(GL_LINES, 0, 2));
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glLinkProgram(get_integer(GL_CURRENT_PROGRAM)));
    glDrawArrays(GL_POINTS, 2, 1);
    EXPECT_EQ(captured(3), (Floats{1, 3, 0}));
}

TEST_F(EsFetch, CountsAStripAsSeparatePrimitives) {
    set_array(0, {1, 2, 3, 4, 5, 6});
    glEndTransformFeedback();
    glBeginTransformFeedback(GL_LINES);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDrawArrays(GL_LINE_STRIP, 0, 6));
    glDrawArrays(GL_LINE_STRIP, 0, 3);
    EXPECT_EQ(captured(5), (Floats{1, 2, 2, 3, 0}));
}

TEST_F(LayerTest, AClearReachesLayersThatOnlyOneAttachmentHas) {
    GLuint framebuffer = 0, textures[2];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenTextures(2, textures);
    const GLenum buffers[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    for (int i = 0; i < 2; ++i) {
        glBindTexture(GL_TEXTURE_2D_ARRAY, textures[i]);
        glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_RGBA8, 1, 1, 1 + 2 * i);
        glFramebufferTexture(GL_FRAMEBUFFER, buffers[i], textures[i], 0);
    }
    glDrawBuffers(2, buffers);
    clear_to(green);
    std::vector<Pixel> layers(3);
    glGetTexImage(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA, GL_UNSIGNED_BYTE, layers.data());
    EXPECT_EQ(layers, std::vector(3, green));
}

TEST_F(QueryTest, CountsSamplesAndConditionsRendering) {
    glUseProgram(make_program(paint_green));
    GLuint queries[2], samples = 0;
    glGenQueries(2, queries);
    glBeginQuery(GL_SAMPLES_PASSED, queries[0]);
    draw_quad(-1, -1, 0, 0);
    glEndQuery(GL_SAMPLES_PASSED);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, queries[1]);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    glGetQueryObjectuiv(queries[0], GL_QUERY_RESULT, &samples);
    EXPECT_EQ(samples, GLuint{Context::size * Context::size / 4});

    for (const GLuint query : queries) {
        clear_to(red);
        glBeginConditionalRender(query, GL_QUERY_WAIT);
        draw_quad();
        glEndConditionalRender();
        EXPECT_EQ(read_pixel(0, 0), query == queries[0] ? green : red);
    }
}

TEST_F(ComputeTest, DispatchesDirectlyAndFromABuffer) {
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glDispatchCompute(1, 1, 1));
    glUseProgram(link_program({compile_shader(GL_COMPUTE_SHADER, R"(#version 310 es
        layout(local_size_x = 2) in;
        layout(std430, binding = 3) buffer Data { uint words[]; };
        void main() { words[gl_GlobalInvocationID.x] += 1u; })")}));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, make_buffer(GL_SHADER_STORAGE_BUFFER, Words(5)));
    make_buffer(GL_DISPATCH_INDIRECT_BUFFER, Words{2, 1, 1});
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    glDispatchComputeIndirect(0);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    EXPECT_EQ(read_buffer<GLuint>(GL_SHADER_STORAGE_BUFFER, 5), (Words{2, 2, 1, 1, 0}));
}

}  // namespace
}  // namespace tepui::test
