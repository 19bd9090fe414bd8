// Lowering, judged by what the optimiser folds a shader to: its inputs are variables that the front end cannot see
// through.
#include <pthread.h>

#include <bit>
#include <cmath>

#include "../../host.h"
#include "build.h"
#include "compiler/glsl/builtin_functions.h"

namespace tepui::link {
namespace {

using ir::Op;

// The value of `float f(int)` for an argument.
float run(const std::string& functions, int argument) {
    const Program program = build(
        {fragment(functions + "\nout float result; void main() { result = f(" + std::to_string(argument) + "); }")});
    const ir::Function& function = program.code.shaders[Stage::fragment]->function;
    const ir::Instr& value = function.definition(function.operands(function.instrs.back())[0]);
    EXPECT_EQ(value.op, Op::constant) << functions;
    return std::bit_cast<float>(static_cast<uint32_t>(value.immediate));
}

TEST(Lower, ControlFlowAndDereferences) {
    struct Case {
        const char* functions;
        std::vector<float> results;  // for 0, 1, 2 ...
    };
    const Case cases[] = {
        {"float f(int n) { if (n == 0) return 5.; if (n == 1) { return 6.; } else if (n == 2) n = 9; return n; }",
         {5, 6, 9, 3}},
        {"float f(int n) { float s = 0.; for (int i = 0; i < 4; ++i) { if (i == n) continue; s += i; } return s; }",
         {6, 5, 4, 3}},
        {"float f(int n) { for (int i = 0; i < 2; ++i) for (int k = 0; k < 2; ++k) if (2 * i + k == n) return 10 * i + "
         "k;"
         "                 return -1.; }",
         {0, 1, 10, 11, -1}},
        {"float f(int n) { float s = 0.; switch (n) { case 0: s += 1.; default: s += 2.; case 1: s += 4.; break;"
         "                 case 2: if (s == 0.) break; s = 99.; case 3: return 7.; } return s; }",
         {7, 4, 0, 7, 6}},
        {"float f(int n) { float s = 0.; int i = 0; do { switch (i) { case 1: continue; case 2: break; default: s += "
         "1.; }"
         "                 s += 10.; } while (++i < n); return s; }",
         {11, 11, 11, 21, 32}},
        {"void g(inout float a, out float b, float c) { c += 1.; b = a + c; a = 0.; }"
         "float f(int n) { float a = n, b, c = 1.; g(a, b, c); return 100. * a + 10. * b + c; }",
         {21, 31}},
        {"float g(float a, float b) { return a - b; } float f(int n) { return g(g(9., n), g(n, 1.)); }", {10, 8}},
        {"struct S { bool b; vec2 v[2]; }; float f(int n) { S s[2]; s[0] = S(false, vec2[](vec2(1, 2), vec2(3, 4)));"
         "  s[1] = s[0]; s[n].b = true; s[1].v[n][n] = 9.; return s[1].b ? s[1].v[1].y : s[0].v[n].x + s[1].v[0].x; }",
         {10, 9}},
        // An index out of range stands for the last element.
        {"float f(int n) { float a[3] = float[](1., 2., 3.); return a[n - 1]; }", {3, 1, 2, 3, 3}},
        {"float f(int n) { mat3x2 m = mat3x2(1, 2, 3, 4, 5, n); return (m * vec3(1, 10, 100)).y + (vec2(1, 0) * m).z; "
         "}",
         {47, 147}},
    };
    for (const Case& test : cases) {
        for (size_t i = 0; i < test.results.size(); ++i)
            EXPECT_EQ(run(test.functions, i), test.results[i]) << test.functions;
    }
}

TEST(BuiltinFunctions, AgreeWithTheirDefinitions) {
    const double x = 0.375;
    const std::pair<const char*, double> cases[] = {
        {"tan(x)", std::tan(x)},
        {"asin(x)", std::asin(x)},
        {"acos(-x)", std::acos(-x)},
        {"atan(1. / x)", std::atan(1 / x)},
        {"atan(-x, -1.)", std::atan2(-x, -1)},
        {"tanh(x) + tanh(x * 1e4)", std::tanh(x) + 1},
        {"asinh(-x) + acosh(1. + x) + atanh(x)", std::asinh(-x) + std::acosh(1 + x) + std::atanh(x)},
        {"mod(-x, 0.25)", 0.125},
        {"smoothstep(0.25, 0.5, x)", 0.5},
        {"frexp(x * 1e-39, e) + e",
         [&] {
             int e = 0;
             const double m = std::frexp(float(x) * 1e-39F, &e);
             return m + e;
         }()},
        {"unpackSnorm4x8(packSnorm4x8(vec4(0, -x, 0, 1))).y", -48 / 127.0},
        {"unpackHalf2x16(packHalf2x16(vec2(1, x))).y", x},
        {"determinant(m)", 24 * x - 2},
        {"distance(inverse(m) * m * vec4(1, 2, 3, 4), vec4(1, 2, 3, 4))", 0},
        {"distance(inverse(mat3(m)) * mat3(m) * vec3(1, 2, 3), vec3(1, 2, 3))", 0},
        {"transpose(outerProduct(vec2(1, x), vec3(2, 3, 4)))[1][2]", 4 * x},
    };
    for (const auto& [expression, expected] : cases) {
        std::string function = "float f(int n) { float x = n / 8.; int e;";
        function += "mat4 m = mat4(x, 1, 0, 0,  0, 2, 1, 0,  0, 0, 3, 1,  2, 0, 0, 4);";
        function.append("return ").append(expression).append("; }");
        EXPECT_NEAR(run(function, 3), expected, 1e-5) << expression;
    }
}

TEST(BuiltinFunctions, ExistOnlyWhereTheyShould) {
    const auto exists = [](std::string_view name, const glsl::Language& language) {
        return !glsl::builtin_function_source(name, &language).empty();
    };
    EXPECT_TRUE(exists("texture2DLod", {Stage::vertex, 100, true}));
    EXPECT_FALSE(exists("texture2DLod", {Stage::fragment, 100, true}));
    EXPECT_FALSE(exists("texture2D", {Stage::fragment, 300, true}));
    EXPECT_FALSE(exists("texture", {Stage::fragment, 120}));
    EXPECT_FALSE(exists("dFdx", {Stage::vertex, 330}));
    EXPECT_FALSE(exists("textureLodGrad", {Stage::fragment, 330}));
    EXPECT_TRUE(
        exists("shadow2DRectProjGradARB", {Stage::vertex, 110, false, true, glsl::Extension::ARB_shader_texture_lod}));
}

TEST(Lower, ASamplerChosenInALoopIsEachOfItsArray) {
    const Program program = build({fragment(R"(#version 110
        uniform sampler2D other, s[3];
        vec4 look(sampler2D of) { return texture2D(of, gl_FragCoord.xy); }
        void main() { gl_FragColor = vec4(0); for (int i = 0; i < 3; ++i) gl_FragColor += look(s[i]); })")});
    EXPECT_EQ(program.tables[Stage::fragment].textures.size(), 3);
    EXPECT_EQ(immediates(program.code, Stage::fragment, Op::sample).size(), 3);
}

TEST(Lower, DiscardedLanesLeaveLoopsThatMightNotEnd) {
    const auto breaks = [](const std::string& step) {
        const Program program =
            build({fragment("flat in int n; void main() { if (n == 0) discard; int i = 0;"
                            "for (; i < n + 9; " +
                            step + ") {} gl_FragDepth = i; }")});
        return immediates(program.code, Stage::fragment, Op::break_if).size();
    };
    EXPECT_EQ(breaks("i++"), 1);
    EXPECT_EQ(breaks("i += n"), 2);
}

std::string chain_of_calls(int count, const std::string& body) {
    std::string text = "float f0(float x) { return x * 1.5; }\n";
    for (int i = 1; i <= count; ++i)
        text += "#undef G\n#define G f" + std::to_string(i - 1) + "\nfloat f" + std::to_string(i) + "(float x) {" +
                body + "}\n";
    return text + "void main() { gl_FragColor = vec4(f" + std::to_string(count) + "(gl_FragCoord.x)); }";
}

TEST(Lower, RefusesCallsThatExpandExponentially) {
    const Result<Program> program = try_build({fragment(chain_of_calls(40, "return G(G(x));"))});
    ASSERT_FALSE(program);
    EXPECT_NE(program.error().message.find("operations"), std::string::npos);
}

TEST(Lower, DeepCallsFitASmallStack) {
    const auto body = [](void*) -> void* {
        for (const char* text :
             {"return G(x);", "for (int i = 0; i < x; ++i) if (x > 1.) switch (i) { case 1: x = G(x); } return x;",
              "float a[2]; a[int(G(x))] = x; return a[0];"}) {
            EXPECT_TRUE(try_build({fragment(chain_of_calls(40, text))}));
            const Result<Program> program = try_build({fragment(chain_of_calls(2000, text))});
            EXPECT_TRUE(!program && program.error().message.find("deep") != std::string::npos);
        }
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size_t{test::is_sanitized() ? 4096U : 192U} << 10);
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &attributes, body, nullptr), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

}  // namespace
}  // namespace tepui::link
