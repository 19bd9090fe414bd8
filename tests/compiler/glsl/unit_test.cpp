// What a compile gives: values, facts for the linker and messages; and that it gives them within its bounds.
#include <gtest/gtest.h>
#include <pthread.h>

#include <algorithm>
#include <bit>
#include <random>

#include "compiler/glsl/builtin_functions.h"
#include "compiler/glsl/parse/builtins.h"

namespace tepui::glsl {
namespace {

const Variable* global(const Unit& unit, std::string_view name) {
    for (const Variable* variable : unit.globals)
        if (variable->name == name) return variable;
    return nullptr;
}

std::string repeat(std::string_view text, size_t count) {
    std::string result;
    while (count-- > 0) result += text;
    return result;
}

// `line` once for each number from 1, with that in place of '@' and the one before in place of '%'.
std::string numbered(std::string_view line, int count) {
    std::string result;
    for (int i = 1; i <= count; ++i)
        for (const char c : line) result += c == '@' || c == '%' ? std::to_string(i - (c == '%')) : std::string(1, c);
    return result;
}

Compiled compile_on_small_stack(const std::string& source) {
    struct Job {
        const std::string& source;
        Compiled result;
    } job{source};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    const auto run = [](void* data) -> void* {
        Job& work = *static_cast<Job*>(data);
        work.result = compile(work.source, {});
        return nullptr;
    };
    pthread_t thread;
    EXPECT_EQ(pthread_create(&thread, &attributes, run, &job), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    return job.result;
}

TEST(GlslFold, GivesTheValuesOfConstantExpressions) {
    const std::pair<const char*, std::array<float, 4>> cases[] = {
        {"vec4(1, 2, 3, 4).wzyx * 2.0 - 1.0", {7, 5, 3, 1}},
        {"vec4(7 / 2, -7 / 2, 7 % 4, 1 << 4)", {3, -3, 3, 16}},
        {"vec4(0xffffffffu >> 28, -16 >> 2, 010, int(-2.9))", {15, -4, 8, -2}},
        {"vec4(mat2(1, 2, 3, 4) * mat2(5, 6, 7, 8))", {23, 34, 31, 46}},
        {"vec4(mat2(1, 2, 3, 4) * vec2(1, 10), vec2(1, 10) * mat2(1, 2, 3, 4))", {31, 42, 21, 43}},
        {"vec4(mat3(mat2(5))[2], mat3(2)[1].y)", {0, 0, 1, 2}},
        {"vec4(ivec3(mat2(1.5, 2.5, 3.5, 4.5)), true)", {1, 2, 3, 1}},
        {"vec4(S(1, vec2(2, 3)).v, S(1, vec2(0.0)) == S(1, vec2(-0.0)), float[](4.0, 5.0)[1])", {2, 3, 1, 5}},
        {"vec4(true ? 1 : 2, true ^^ true, 1e-60, isinf(1e60))", {1, 0, 0, 1}},
        {"vec4(length(vec2(3, 4)), clamp(9.0, 0.0, 2.0), mod(7.0, 4.0), mix(2.0, 4.0, 0.5))", {5, 2, 3, 3}},
        {"pow(vec4(-3, -2, 2, 0), vec4(2, 3, 10, 0))", {9, -8, 1024, 1}},
        {"vec4(inverse(mat2(2, 0, 0, 4)))", {0.5, 0, 0, 0.25}},
        {"vec4(unpackHalf2x16(packHalf2x16(vec2(1.5, -2))), bitCount(7), gl_MaxDrawBuffers)", {1.5, -2, 3, 8}},
    };
    for (const auto& [expression, expected] : cases) {
        const Compiled result = compile(
            std::string("#version 310 es\nstruct S { int i; vec2 v; }; const vec4 c = ") + expression + ';', {});
        ASSERT_TRUE(result.unit) << result.log;
        std::array<float, 4> value;
        for (size_t i = 0; i < 4; ++i) value[i] = std::bit_cast<float>(global(*result.unit, "c")->value->words[i]);
        EXPECT_EQ(value, expected) << expression;
    }
}

// A body is otherwise parsed only when some shader calls that very overload.
TEST(GlslLibrary, EveryOverloadCompiles) {
    size_t overloads = 0;
    for (const std::string& name : builtin_function_names()) {
        const Options options;
        const Source source("");
        Diagnostics log(source, name);
        Unit unit;
        unit.language.compatibility = true;
        Arena scratch;
        NameTable names(scratch);
        Context context{options, unit, scratch, names, log};
        context.in_library = true;
        EXPECT_NO_THROW({
            const Overloads& family = builtin_overloads(context, names.intern(name));
            for (const Overload& overload : family.all) define_builtin(context, family, overload);
            overloads += family.all.size();
        });
        EXPECT_EQ(log.take_log(), "");
    }
    EXPECT_GT(overloads, 900U);
}

TEST(GlslUnit, RecordsWhatLinkingNeeds) {
    const Compiled result = compile(R"(#version 150
        #extension GL_ARB_shader_atomic_counters : require
        uniform float unused, implicit[];
        layout(binding = 1, offset = 8) uniform atomic_uint first;
        layout(binding = 1) uniform atomic_uint third;
        layout(std140, row_major) uniform;
        uniform B { mat2 a; layout(column_major) mat2 b; float open[]; } block;
        in vec4 colors[];
        layout(triangles) in;
        layout(points, max_vertices = 5) out;
        invariant gl_Position;
        float elsewhere();
        void main() { gl_Position = colors[0] * implicit[6] * elsewhere() * elsewhere() * block.open[2]; }
    )",
                                    {.stage = ir::Stage::geometry});
    ASSERT_TRUE(result.unit) << result.log;
    const Unit& unit = *result.unit;
    EXPECT_FALSE(global(unit, "unused")->used);
    EXPECT_EQ(global(unit, "implicit")->max_index, 6);
    EXPECT_EQ(global(unit, "third")->qualifiers.offset, 12);
    EXPECT_EQ(ir::to_string(global(unit, "colors")->type), "vec4[3]");
    EXPECT_TRUE(global(unit, "gl_Position")->assigned && global(unit, "gl_Position")->qualifiers.invariant);
    EXPECT_EQ(global(unit, "gl_PointSize"), nullptr);
    EXPECT_EQ(unit.layout.max_vertices, 5U);

    const Type& block = *global(unit, "block")->type;
    EXPECT_EQ(block.packing, ir::Packing::std140);
    EXPECT_TRUE(block.members[0].qualifiers.row_major && !block.members[1].qualifiers.row_major);
    EXPECT_EQ(block.scalars, 4U + 4 + 3);
    ASSERT_EQ(unit.main->callees.size(), 1U);
    EXPECT_FALSE(unit.main->callees[0]->defined);

    Arena arena;
    EXPECT_TRUE(ir::same_type(ir::copy_type(arena, &block), &block));
    EXPECT_FALSE(ir::same_type(ir::struct_type(arena, block.name, block.members), &block));
}

TEST(GlslLog, QuotesTheLineAndGoesOnWithoutEchoes) {
    const Compiled result =
        compile("vec4 color;\nvoid main() {\n\tvec4 a = /* é */ colour;\n  a.x = 1.0;\n  color = 1;\n}",
                {.file_name = "a.vert"});
    EXPECT_EQ(result.log,
              "a.vert:3:20: error: 'colour' is not declared; did you mean 'color'?\n"
              "    3 | \tvec4 a = /* é */ colour;\n"
              "      | \t                 ^\n"
              "a.vert:5:11: error: cannot convert int to vec4 in this assignment; this version of GLSL converts no "
              "type implicitly\n"
              "    5 |   color = 1;\n"
              "      |           ^\n");
}

TEST(GlslLog, WarnsOfExtensionsOnlyWhenAsked) {
    const auto log = [](const std::string& behavior) {
        return compile("#version 100\n#extension GL_OES_standard_derivatives : " + behavior +
                           "\nvoid main() { gl_FragColor = dFdx(gl_FragCoord); }",
                       {.stage = ir::Stage::fragment})
            .log;
    };
    EXPECT_EQ(log("enable"), "");
    EXPECT_TRUE(log("warn").starts_with("0:3:30: warning: 'dFdx' uses an extension"));
    EXPECT_TRUE(log("disable").starts_with("0:3:30: error: 'dFdx' needs GLSL ES 3.00 or GL_OES_standard_derivatives"));
}

TEST(GlslText, ReadsFilesAsPeopleSaveThem) {
    for (const char* source : {"\xef\xbb\xbf#version 120\n#define A \\\n 4\nconst int c = A + __LINE__;\n",
                               "#version 120\r\n#define A \\\r\n 4\r\nconst int c = A + __LINE__; // \xe9",
                               "#version 120\r#define A \\\r 4\rconst int c = A /* 日本 */ + __LINE__;"}) {
        const Compiled result = compile(source, {});
        ASSERT_TRUE(result.unit) << result.log;
        EXPECT_EQ(global(*result.unit, "c")->value->words[0], 8U);
    }
    EXPECT_TRUE(compile("#version 120\n\xef\xbb\xbf#define A 4\nint c = A;", {}).unit) << "a file after a header";
    EXPECT_TRUE(compile(std::string("int c;") + '\0', {}).unit);
    EXPECT_NE(compile("int\xc2\xa0x;", {}).log.find("the byte 0xc2"), std::string::npos);
}

TEST(GlslBounds, TakesLongShadersOnASmallStack) {
    const std::string start = "#version 130\nuniform float u; void main() { float x = u; ";
    for (const std::string& body : {
             repeat("x += u;", 100000),
             "x = u" + repeat(" + u * x", 100000) + ';',
             "if (x > u" + repeat(" && x++ > u", 10000) + ") x = u;",
             "x = (u" + repeat(", x++", 10000) + ");",
             repeat("if (x > u) x = u; else ", 10000) + ';',
             "x = " + repeat("sin(", 120) + "asin(u)" + repeat(")", 120) + ';',
             repeat("for (;;) switch (1) { default: ", 60) + "x = u;" + repeat("}", 60),
             '\n' + repeat("#if 1\n", 10000) + repeat("#endif\n", 10000),
             "\n#define M0 u\n" + numbered("#define M@ M%\n", 10000) + "x = M10000;",
             "} void f0() {" + numbered("} void f@() { f%(); f%();", 10000),
         }) {
        const Compiled result = compile_on_small_stack(start + body + '}');
        EXPECT_TRUE(result.unit) << body.substr(0, 60) << result.log;
    }
}

TEST(GlslBounds, NamesTheLimitThatAShaderExceeds) {
    const std::string start = "#version 310 es\nuniform int u; void main() { int x; ";
    for (const std::string& body : {
             repeat("{", 10000),
             repeat("(", 10000),
             repeat("- ", 10000),
             repeat("abs(", 10000),
             repeat("int[", 10000),
             repeat("x = ", 10000),
             repeat("true ? 1 : ", 10000),
             repeat("if (true) ", 10000),
             repeat("1 || 1 ^^ 1 && 1 | 1 ^ 1 & 1 == 1 < 1 << 1 + 1 * abs(", 10000),
             "int a" + repeat("[1]", 10000),
             "int a" + repeat("[65536]", 2) + ';',
             "struct S0 { int a; };" + numbered("struct S@ { S% a, b; };", 40),
             "struct S0 { int a; };" + numbered("struct S@ { S% a, b; };", 14),
             "const int a[] = int[](0" + repeat(", 0", 4095) + ");" + repeat("a == a;", 5000),
             "\n#if " + repeat("(", 10000),
             "\n#define F(a) a\n" + repeat("F(", 10000) + repeat(")", 10000),
             "\n#define M0\n" + numbered("#define M@ M% M%\n", 60) + "M60",
             "\n#define P(a) a##a\n#define D(a) P(a)\n" + repeat("D(", 40) + 'x' + repeat(")", 40),
             repeat("x", 100000),
         }) {
        const Compiled result = compile_on_small_stack(start + body + "\n}");
        EXPECT_FALSE(result.unit);
        EXPECT_NE(result.log.find("the limit of"), std::string::npos)
            << body.substr(0, 60) << result.log.substr(0, 300);
    }
}

TEST(GlslBounds, SurvivesAChainOfSelections) {
    const Compiled result = compile_on_small_stack(
        "#version 130\n#extension GL_ARB_shading_language_420pack : require\nvoid f(vec2 v, int i) { i = v[i++]" +
        repeat(".xx[i]", 10000) + ".xx.length(); }");
    EXPECT_NE(result.log.find("deeper than the limit of"), std::string::npos) << result.log;
}

TEST(GlslBounds, KeepsTheLogShort) {
    const Compiled call = compile("float x = sin(1.0" + repeat(", 1.0", 100000) + ");", {});
    EXPECT_NE(call.log.find("float, ...) matches no overload"), std::string::npos);
    EXPECT_LT(call.log.size(), 1000U);
    const Compiled brackets = compile("#version 120\nvoid main() {" + repeat("float[y;", 20000) + '}', {});
    EXPECT_EQ(std::ranges::count(brackets.log, '^'), 1) << brackets.log;
}

TEST(GlslBounds, AnswersEveryDamagedShader) {
    const std::string original = R"(#version 150 compatibility
        #define TWICE(a) ((a) + (a))
        struct S { vec3 v; mat2 m[2]; }; uniform B { S s[2]; float open[]; } b; uniform sampler2D t;
        layout(lines) in; in vec4 c[]; out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; };
        float f(inout vec2 p, const int n[2]) { for (int i = 0; i < n.length(); ++i) p.yx[i] *= 2; return p.x; }
        void main() {
            vec2 p = TWICE(c[1].xy) * b.s[0].m[1];
            switch (int(p.x)) { case 1: break; default: p = b.open[1] > 0.5 ? p : texture(t, p).xy; }
            gl_Position = vec4(f(p, int[](1, 2)), mat3(p.x)[0]) + gl_in[0].gl_TexCoord[1];
        })";
    ASSERT_TRUE(compile(original, {.stage = ir::Stage::geometry}).unit);
    std::minstd_rand random(1);
    for (int round = 0; round < 3000; ++round) {
        std::string source = original;
        const size_t at = random() % source.size(), removed = random() % 8, from = random() % source.size();
        source.replace(at, removed, original, from, random() % 12);
        const Compiled result = compile(source, {.stage = ir::Stage::geometry});
        ASSERT_EQ(!result.unit, result.log.find(": error: ") != std::string::npos) << source << result.log;
    }
}

}  // namespace
}  // namespace tepui::glsl
