// Work that strains a hardware driver's submissions, tables and barriers. Every driver must give the same results.
#include <array>
#include <cstring>

#include "fixture.h"

namespace tepui::test {
namespace {

using Ordering = CoreTest;

constexpr const char* uniform_color = "uniform vec4 value; out vec4 color; void main() { color = value; }";

GLuint bind_new_buffer(GLenum target, GLsizeiptr size, const void* data) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, size, data, GL_DYNAMIC_DRAW);
    return buffer;
}

void bind_new_vertex_array() {
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
}

void attach_renderbuffer(GLenum attachment, GLenum format, GLsizei size) {
    GLuint renderbuffer = 0;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, format, size, size);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
}

// One pixel of the pbuffer, counting along its rows.
void aim_at(int index) { glViewport(index % Context::size, index / Context::size % Context::size, 1, 1); }

TEST_F(Ordering, AQueryAndAllStateSurviveManySubmissions) {
    constexpr int pixels = Context::size * Context::size, draws = 24 * pixels;
    glUseProgram(make_program(uniform_color));
    glUniform4f(0, 1 / 255.0F, 0, 0, 0);
    clear_to(transparent);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    GLuint query = 0, samples = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    for (int i = 0; i < draws; ++i) {
        aim_at(i);
        draw_quad();
    }
    glEndQuery(GL_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
    EXPECT_EQ(samples, draws);
    EXPECT_EQ(read_pixels(), std::vector(pixels, Pixel{.r = 24}));
}

TEST_F(Ordering, EachDrawHasItsOwnBorderColor) {
    glUseProgram(make_program("uniform sampler2D image; out vec4 c; void main() { c = texture(image, vec2(-2)); }"));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &red);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    std::vector<Pixel> expected;
    for (int i = 0; i < Context::size * Context::size; ++i) {
        const float border[] = {static_cast<float>(i) / 255, 2, -1, 1};
        glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, border);
        aim_at(i);
        draw_quad();
        expected.push_back({static_cast<uint8_t>(i), 255, 0, 255});
    }
    EXPECT_EQ(read_pixels(), expected);
}

TEST_F(Ordering, EachDrawSeesTheBufferAsItWas) {
    glUseProgram(make_program("uniform Block { vec4 value; }; out vec4 color; void main() { color = value; }"));
    // A driver may copy a small buffer, but has to order the writes to a large one.
    for (const GLsizeiptr size : {64, 1 << 20}) {
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, bind_new_buffer(GL_UNIFORM_BUFFER, size, nullptr));
        for (int i = 0; i < 3; ++i) {
            std::array<float, 4> value{0, 0, 0, 1};
            value[i] = 1;
            glBufferSubData(GL_UNIFORM_BUFFER, 0, sizeof value, value.data());
            aim_at(i);
            draw_quad();
        }
        EXPECT_EQ(read_pixels(0, 0, 3, 1), (std::vector{red, green, blue})) << size;
        clear_to(black);
    }
}

TEST_F(Ordering, AnotherContextMayUnmapABusyBuffer) {
    glUseProgram(make_program("uniform Block { vec4 value; }; out vec4 color; void main() { color = value; }"));
    const std::vector<float> zeros(1 << 16);
    const GLuint buffer = bind_new_buffer(GL_UNIFORM_BUFFER, 4 << 16, zeros.data());
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    draw_quad();
    *static_cast<float*>(glMapBufferRange(GL_UNIFORM_BUFFER, 68, 4, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT)) =
        7;
    {
        const Context other(Api::core, &context);
        glBindBuffer(GL_UNIFORM_BUFFER, buffer);
        EXPECT_TRUE(glUnmapBuffer(GL_UNIFORM_BUFFER));
        float written = 0;
        glGetBufferSubData(GL_UNIFORM_BUFFER, 68, 4, &written);
        EXPECT_EQ(written, 7);
    }
    context.make_current();
}

using Strides = CompatibilityTest;

TEST_F(Strides, MayBeOfAnyLength) {
    constexpr size_t stride = 20001;
    glUseProgram(make_program(R"(
        layout(location = 0) in vec4 value;
        out vec4 passed;
        void main() {
            passed = value;
            gl_Position = vec4((gl_VertexID + 0.5) / 8 - 1, 0.5 / 8 - 1, 0, 1);
        })",
                              "in vec4 passed; out vec4 color; void main() { color = passed; }"));
    const std::vector colors{red, green, blue};
    std::vector<std::byte> bytes(3 + 2 * stride + sizeof(Pixel));
    for (size_t i = 0; i < colors.size(); ++i) std::memcpy(&bytes[3 + i * stride], &colors[i], sizeof(Pixel));
    glEnableVertexAttribArray(0);
    glVertexAttribPointer(0, 4, GL_UNSIGNED_BYTE, GL_TRUE, stride, &bytes[3]);
    clear_to(black);
    glDrawArrays(GL_POINTS, 1, 2);
    EXPECT_EQ(read_pixels(0, 0, 3, 1), (std::vector{black, green, blue}));

    bind_new_buffer(GL_ARRAY_BUFFER, std::ssize(bytes), bytes.data());
    glVertexAttribPointer(0, 4, GL_UNSIGNED_BYTE, GL_TRUE, stride, reinterpret_cast<const void*>(3));
    glDrawArrays(GL_POINTS, 0, 2);
    glBufferSubData(GL_ARRAY_BUFFER, 3 + 2 * stride, sizeof white, &white);
    glDrawArrays(GL_POINTS, 2, 1);
    EXPECT_EQ(read_pixels(0, 0, 3, 1), (std::vector{red, green, white}));
}

using Varyings = CoreTest;

TEST_F(Varyings, AllArriveOrTheProgramDoesNotLink) {
    const auto draw_with = [](int vectors) {
        const std::string all = "vec4 all_of[" + std::to_string(vectors) + "];";
        glUseProgram(make_program("out " + all + R"(
            layout(location = 0) in vec4 position;
            void main() {
                gl_Position = position;
                for (int i = 0; i < all_of.length(); ++i) all_of[i] = vec4(1, 2, 3, 4) + 4 * i + position.z;
            })",
                                  "in " + all + R"(
            out vec4 color;
            void main() {
                color = vec4(0, 1, 0, 1);
                for (int i = 0; i < all_of.length(); ++i)
                    if (distance(all_of[i], vec4(1, 2, 3, 4) + 4 * i) > 0.1) color = vec4(1, 0, 0, 1);
            })"));
        clear_to(black);
        draw_quad();
        return read_pixel(8, 8);
    };
    const int vectors = get_integer(GL_MAX_VERTEX_OUTPUT_COMPONENTS) / 4;
    EXPECT_EQ(draw_with(vectors - 1), green);
    if (get_integer(GL_MAX_VARYING_COMPONENTS) / 4 == vectors) {
        EXPECT_EQ(draw_with(vectors), green);
    } else {
        EXPECT_ANY_THROW(draw_with(vectors));  // the position counts too
    }
}

TEST_F(Ordering, FeedbackGoesOnAfterAFlushAndAClear) {
    const GLuint program = glCreateProgram();
    const char* const varying = "id";
    glAttachShader(program, compile_shader(GL_VERTEX_SHADER, "flat out int id; void main() { id = gl_VertexID; }"));
    glTransformFeedbackVaryings(program, 1, &varying, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    glUseProgram(program);
    bind_new_vertex_array();
    std::array<GLint, 5> captured{};
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0,
                     bind_new_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, sizeof captured, nullptr));
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 10, 2);
    glFlush();
    glDrawArrays(GL_POINTS, 20, 1);
    glColorMask(GL_TRUE, GL_FALSE, GL_TRUE, GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_POINTS, 30, 3);
    glEndTransformFeedback();
    glGetBufferSubData(GL_TRANSFORM_FEEDBACK_BUFFER, 0, sizeof captured, captured.data());
    EXPECT_EQ(captured, (std::array{10, 11, 20, 30, 31}));
}

TEST_F(Ordering, IndicesMayStartAtAnyByte) {
    glUseProgram(
        make_program("void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }",
                     "out vec4 color; void main() { color = vec4(0, 1, 0, 1); }"));
    bind_new_vertex_array();
    const uint8_t bytes[] = {9, 0, 0, 1, 0, 2, 0};
    bind_new_buffer(GL_ELEMENT_ARRAY_BUFFER, sizeof bytes, bytes);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, reinterpret_cast<const void*>(1));
    EXPECT_EQ(read_pixel(8, 8), green);
}

TEST_F(Ordering, DepthAndStencilMayDifferInSize) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8, Context::size);
    attach_renderbuffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT16, 200);
    attach_renderbuffer(GL_STENCIL_ATTACHMENT, GL_STENCIL_INDEX8, 20);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_UNSUPPORTED)
        GTEST_SKIP() << "the device keeps stencil only beside depth";
    glClearStencil(5);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glUseProgram(make_program(uniform_color));
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_STENCIL_TEST);
    glStencilOp(GL_KEEP, GL_DECR, GL_INCR);
    draw_quad(-1, -1, 0, 1);
    glFinish();
    draw_quad(-1, -1, 1, 1, 0.5F);
    std::array<uint8_t, 2> stencil{};
    glReadPixels(Context::size / 2 - 1, 0, 2, 1, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, stencil.data());
    EXPECT_EQ(stencil, (std::array<uint8_t, 2>{5, 6}));
}

}  // namespace
}  // namespace tepui::test
