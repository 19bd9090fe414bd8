// What programs give to GL: nonsense, and shaders that are huge or never end.
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "../host.h"
#include "guest.h"

namespace tepui::test {
namespace {

GUEST(BadInput, IndicesAndDivisorsMayBeAnything) {
    const Context context(Api::es);
    const GLuint program = make_program(R"(uniform ivec3 n;
        uniform vec4 table[4];
        uniform sampler2D t;
        out vec4 color;
        void main() {
            vec4 own[4] = table;
            own[n.x] = texelFetch(t, n.xy, n.z);
            float sum = own[n.y][n.z] + table[n.x].x + float(n.x / n.y + n.x % n.y + (n.x << n.z));
            color = vec4(0, 1, sum, 1);
        })");
    glUseProgram(program);
    for (const auto& [x, y, z] : {std::array{INT32_MIN, -1, 99}, {INT32_MAX, 0, -1}, {4, 1 << 28, INT32_MIN}}) {
        glUniform3i(glGetUniformLocation(program, "n"), x, y, z);
        clear_to(red);
        draw_quad();
        EXPECT_EQ(read_pixel(0, 0).g, 255);
    }

    GLuint buffers[2] = {};
    const GLuint indices[] = {0, 0x7fffffff, 0xfffffffe};
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, 16, nullptr, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
    glEnableVertexAttribArray(0);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, nullptr);
    glDrawElements(GL_TRIANGLES, 3000, GL_UNSIGNED_INT, nullptr);
    glDrawArrays(GL_TRIANGLES, INT32_MAX - 3, 3);
    render(7);
}

GUEST(BadInput, AbsurdSizesAreErrors) {
    const Context context(Api::core);
    GLuint buffer = 0, renderbuffer = 0;
    glGenBuffers(1, &buffer);
    glGenRenderbuffers(1, &renderbuffer);
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    const auto expect_error = [] { EXPECT_NE(glGetError(), GLenum{GL_NO_ERROR}); };
    for (const GLsizei size : {INT32_MIN, -1, 1 << 20, INT32_MAX}) {
        SCOPED_TRACE(size);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
        expect_error();
        glTexImage3D(GL_TEXTURE_3D, size, GL_RGBA8, 1, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
        expect_error();
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, size, GL_RGBA8, 1, 1);
        expect_error();
        glBufferData(GL_COPY_READ_BUFFER, GLsizeiptr{size} << 32, nullptr, GL_STATIC_DRAW);
        expect_error();
        glMapBufferRange(GL_COPY_READ_BUFFER, INT64_MAX, size, GL_MAP_READ_BIT);
        expect_error();
    }
    render();
}

GUEST(BadInput, CoordinatesMayBeHugeOrNoNumbers) {
    const Context context(Api::es);
    glUseProgram(make_program("out vec4 c; void main() { c = vec4(0, 1, 0, 1); }"));
    const auto draw_triangle = [](float reach) {
        const float corners[] = {-reach, -reach, reach, -reach, 0, reach};
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, corners);
        glEnableVertexAttribArray(0);
        clear_to(red);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        return std::ranges::count(read_pixels(), green);
    };
    EXPECT_EQ(draw_triangle(NAN), 0);
    draw_triangle(INFINITY);
    for (const float reach : {4.0F, 1e4F, 1e7F, 1e10F, 1e20F, 1e38F})
        EXPECT_EQ(draw_triangle(reach), Context::size * Context::size) << reach;
}

GUEST(BadInput, NewStorageNeverShowsOldMemory) {
    const Context context(Api::core);
    const std::vector<Pixel> secret(size_t{64} * 64, white);
    std::vector<Pixel> seen(secret.size());
    const GLsizeiptr bytes = std::ssize(secret) * 4;
    for (const Pixel* data : {secret.data(), static_cast<const Pixel*>(nullptr)}) {
        GLuint texture = 0, buffer = 0;
        glGenTextures(1, &texture);
        glGenBuffers(1, &buffer);
        glBindTexture(GL_TEXTURE_2D, texture);
        glBindBuffer(GL_ARRAY_BUFFER, buffer);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 64, 64, 0, GL_RGBA, GL_UNSIGNED_BYTE, data);
        glBufferData(GL_ARRAY_BUFFER, bytes, data, GL_STATIC_DRAW);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, seen.data());
        EXPECT_EQ(std::ranges::count(seen, data ? white : transparent), std::ssize(seen));
        glGetBufferSubData(GL_ARRAY_BUFFER, 0, bytes, seen.data());
        EXPECT_EQ(std::ranges::count(seen, data ? white : transparent), std::ssize(seen));
        glDeleteTextures(1, &texture);
        glDeleteBuffers(1, &buffer);
        glFinish();
    }
}

// It is cut off at the nesting limit, which leaves 2^64 calls.
GUEST(BadInput, AListMayCallItselfTwice) {
    const Context context(Api::compatibility);
    glNewList(1, GL_COMPILE);
    glCallList(1);
    glCallList(1);
    glEndList();
    glCallList(1);
    render();
}

GUEST(Endless, AShaderLosesItsContextOnly) {
    const EGLint robust[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT,
                             EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
    const Context bystander(Api::es);
    eglMakeCurrent(display(), bystander.surface, bystander.surface,
                   eglCreateContext(display(), choose_config(display()), EGL_NO_CONTEXT, robust));
    glUseProgram(
        make_program("uniform int n; out vec4 c; void main() { int i = 0; while (i < 1) i += n; c = vec4(i); }"));
    draw_quad();
    glFinish();
    EXPECT_NE(PROC(glGetGraphicsResetStatus)(), GLenum{GL_NO_ERROR});
    Context::release();
    render_in_new_context();
}

std::string repeat(int count, const std::function<std::string(const std::string&)>& part) {
    std::string text;
    for (int i = 0; i < count; ++i) text += part(std::to_string(i));
    return text;
}

std::string repeat(int count, const char* part) {
    return repeat(count, [&](const std::string&) { return part; });
}

enum class Must : bool { work_or_name_a_limit, work };

// `body` leaves 1 in `x`, which starts as 0. It runs on a small stack, in 2 GiB.
void try_shader(Must must, const std::string& body, const std::string& globals = "") {
    std::function<void()> program = [&] {
        const Context context(Api::es);
        try {
            glUseProgram(make_program("uniform float zero; out vec4 color;\n" + globals +
                                      "\nvoid main() { float x = zero;\n" + body + "\ncolor = vec4(0, x, 0, 1); }"));
        } catch (const std::runtime_error& log) {
            const std::string_view text = log.what();
            const bool names_a_limit = text.find("limit") != text.npos || text.find("more than") != text.npos;
            EXPECT_TRUE(must != Must::work && names_a_limit) << text;
            return;
        }
        draw_quad(-1, -1, -0.8F, -0.8F);
        EXPECT_EQ(read_pixel(0, 0), green);
    };
    const rlimit memory{rlim_t{2} << 30, rlim_t{2} << 30};
    if (!is_sanitized()) setrlimit(RLIMIT_DATA, &memory);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size_t{is_sanitized() ? 4096U : 256U} << 10);
    pthread_t thread;
    const auto start = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    ASSERT_EQ(pthread_create(&thread, &attributes, start, &program), 0);
    pthread_join(thread, nullptr);
}

GUEST(LargeShaders, ThousandsOfStatements) {
    try_shader(Must::work, repeat(5000, "x = x * zero + abs(x - 1.0) * zero + 1.0;"));
}

GUEST(LargeShaders, HundredsOfElseIfs) {
    try_shader(Must::work, repeat(500, [](auto& i) {
                               return "if (zero == float(499 - " + i + ")) x = float(" + i + " - 498); else ";
                           }) + "discard;");
}

// Each value comes from the one before, and they are used last first, after all the loops.
void try_live_values(Must must, int values, int loops) {
    const auto name = [](int number) { return "v" + std::to_string(number); };
    std::string body = "float v0 = gl_FragCoord.x;", uses;
    for (int i = 0; i < values; ++i) {
        body += "float " + name(i + 1) + " = " + name(i) + " * zero + 1.0;";
        uses += "x = x * zero + " + name(values - i) + ";";
    }
    try_shader(must, body + "x = " + name(values) + ";" + repeat(loops, "while (x > zero) x -= 1.0;") + uses);
}

GUEST(LargeShaders, HundredsOfLiveValuesAndLoops) { try_live_values(Must::work, 500, 100); }

GUEST(LargeShaders, ThousandsOfLiveValuesAndLoops) { try_live_values(Must::work_or_name_a_limit, 10'000, 10'000); }

GUEST(LargeShaders, AHundredThousandStatements) {
    try_shader(Must::work_or_name_a_limit, repeat(100'000, "x = x * zero + 1.0;"));
}

// A GPU makes a hundred instructions of each.
GUEST(LargeShaders, AHundredThousandDivisions) {
    try_shader(Must::work_or_name_a_limit, "ivec4 n = ivec4(gl_FragCoord) + 1;" + repeat(25'000, "n = 9 / n.yzwx;") +
                                               "x = 1.0 + zero * float(n.x + n.y + n.z + n.w);");
}

GUEST(LargeShaders, AHundredThousandTerms) {
    try_shader(Must::work_or_name_a_limit, "x = 1.0" + repeat(100'000, " + zero") + ";");
}

GUEST(LargeShaders, TenThousandLevels) {
    try_shader(Must::work_or_name_a_limit, repeat(10'000, "if (zero < 1.0) {") + "x = 1.0;" + repeat(10'000, "}"));
    try_shader(Must::work_or_name_a_limit, "x = " + repeat(10'000, "(") + "1.0" + repeat(10'000, ")") + ";");
}

GUEST(LargeShaders, MacrosAndCallsThatDouble) {
    const auto next = [](const std::string& i) { return std::to_string(std::stoi(i) + 1); };
    try_shader(Must::work_or_name_a_limit, "x = 1.0 M40;",
               "#define M0 + zero\n" +
                   repeat(40, [&](auto& i) { return "#define M" + next(i) + " M" + i + " M" + i + "\n"; }));
    try_shader(Must::work_or_name_a_limit, "x = 1.0 + f40(x);",
               "float f0(float a) { return a * a; }" + repeat(40, [&](auto& i) {
                   return "float f" + next(i) + "(float a) { return f" + i + "(f" + i + "(a)); }";
               }));
}

GUEST(OrdinaryFiles, CompileAsTheyWereSaved) {
    const Context context(Api::es);
    glUseProgram(
        make_program("\xef\xbb\xbf#version 300 es\r\n// gr\xc3\xbcn, gr\xfcn\r\nout lowp vec4 c;\r\n"
                     "void main() { c = vec4(0, 1, 0, 1); } // no end of line"));
    draw_quad();
    EXPECT_EQ(read_pixel(0, 0), green);
}

// A filtered, blended and multisampled picture of functions that are only approximate.
std::vector<Pixel> draw_picture() {
    const Context context(Api::es, nullptr, 4);
    const Pixel texels[] = {red, green, blue, white};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glUseProgram(make_program(R"(uniform sampler2D t; in vec2 uv; out vec4 c;
        void main() { c = fract(1e4 * sin(uv.xyyx * 9.0) / pow(1.0 + uv.x, 1.3)) * texture(t, uv * uv * 5.0); })"));
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_COLOR);
    for (const float edge : {1.0F, 0.77F, 0.31F}) draw_quad(-edge, -1, edge, edge);
    return read_pixels();
}

TEST(SameBytes, AtAnyThreadCountVectorWidthAndTier) {
    if (is_simulated()) GTEST_SKIP();
    const ScratchFolder folder;
    const auto picture_with = [&](const char* threads, const char* isa, const char* tier) {
        const std::filesystem::path file = folder.path / "picture";
        const pid_t child = spawn([&] {
            for (const auto& [name, value] :
                 {std::pair("TEPUI_THREADS", threads), {"TEPUI_ISA", isa}, {"TEPUI_TIER", tier}})
                setenv(name, value, 1);
            std::ofstream out(file);
            for (const Pixel pixel : draw_picture()) PrintTo(pixel, &out);
        });
        EXPECT_EQ(outcome_of(child), "");
        return std::string(std::istreambuf_iterator<char>(std::ifstream(file).rdbuf()), {});
    };
    const std::string first = picture_with("1", "baseline", "interpret");
    ASSERT_FALSE(first.empty());
    for (const char* isa : {"baseline", "avx2", "avx512"})
        for (const char* tier : {"interpret", "compile"})
            EXPECT_TRUE(picture_with("3", isa, tier) == first) << isa << ' ' << tier;
}

}  // namespace
}  // namespace tepui::test
