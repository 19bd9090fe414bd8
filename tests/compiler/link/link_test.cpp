#include <fmt/core.h>

#include <random>

#include "build.h"
#include "compiler/ir/print.h"
#include "compiler/link/binary.h"

namespace tepui::link {
namespace {

using ir::Op;
using Slots = std::vector<uint64_t>;
constexpr uint32_t generic = ir::slot::generic;

const Variable& named(const std::vector<Variable>& list, std::string_view name) {
    return list[find_variable(list, name).value().variable];
}

TEST(Link, RefusesWhatTheSpecificationsDo) {
    const std::string main = " void main() {}";
    const std::string es3 = "#version 300 es\nprecision mediump float;";
    const std::string points = "layout(points) in; layout(points, max_vertices = 1) out;";
    struct Case {
        const char* message;
        std::vector<Source> sources;
        Options options;
    };
    const Case cases[] = {
        {"`main` is not defined", {vertex("void f() {}")}},
        {"defined in two shaders", {vertex(main), vertex(main)}},
        {"`f` is called but not defined", {vertex("void f(); void main() { f(); }")}},
        {"is recursive", {vertex("void g(); void f() { g(); } " + main), vertex("void f(); void g() { f(); }")}},
        {"both float and int", {vertex("float a;" + main), vertex("int a;")}},
        {"both float[4] and float[2]", {vertex("float a[]; void main() { a[3] = 1.; }"), vertex("float a[2];")}},
        {"different initialisers", {vertex("uniform int a = 1;" + main), fragment("uniform int a = 2;" + main)}},
        {"different precisions",
         {vertex(es3 + "uniform highp float a;" + main), fragment(es3 + "uniform float a;" + main)}},
        {"different members", {vertex("uniform B { int a; };" + main), fragment("uniform B { int b; };" + main)}},
        {"also a member of", {vertex("uniform B { int a; };" + main), fragment("uniform int a;" + main)}},
        {"cannot be linked", {vertex(es3 + main), fragment("#version 100\n" + main)}},
        {"no fragment shader", {vertex(es3 + main)}, {.api = Api::es}},
        {"does not write `gl_Position`", {vertex("#version 120\n" + main)}},
        {"is not an output", {vertex(main), fragment("in vec4 v; void main() { gl_FragColor = v; }")}},
        {"differ in type", {vertex("out vec3 v;" + main), fragment("in vec4 v;" + main)}},
        {"differ in interpolation", {vertex("flat out vec4 v;" + main), fragment("in vec4 v;" + main)}},
        {"`gl_BackColor` and `gl_Color` differ",
         {vertex("void main() { gl_BackColor = vec4(1); }"),
          fragment("flat in vec4 gl_Color; void main() { gl_FragColor = gl_Color; }")}},
        {"`gl_PerVertex` alike",
         {vertex("out gl_PerVertex { vec4 gl_Position; };" + main), vertex("void f() { gl_PointSize = 1.; }")}},
        {"no input primitive", {vertex(main), geometry("layout(points, max_vertices = 1) out;" + main)}},
        {"has 1 vertices", {vertex(main), geometry(points), geometry("in float v[2];" + main)}},
        {"needs a location", {vertex(es3 + main), fragment(es3 + "out vec4 a, b;" + main)}},
        {"shares a location",
         {fragment("out vec4 a[2], b; void main() { a[0] = b = vec4(1); }")},
         {.fragment_outputs = {{"a", 0}, {"b", 1}}}},
        {"does not fit", {vertex("in mat4 m; void main() { gl_Position = m[0]; }")}, {.attributes = {{"m", 13}}}},
        {"belongs to another uniform",
         {vertex("layout(location = 1) uniform int a[2];" + main),
          fragment("layout(location = 2) uniform int b;" + main)}},
        {"overlap",
         {vertex("layout(binding = 0) uniform atomic_uint a[2];" + main),
          fragment("layout(binding = 0, offset = 4) uniform atomic_uint b;" + main)}},
        {"17 uniform blocks", {vertex("uniform B { int a; } b[17];" + main)}},
        {"shares a location", {vertex(es3 + "in vec4 a, b;" + main)}, {.attributes = {{"a", 1}, {"b", 1}}}},
        {"20000 uniform components", {vertex("uniform vec4 a[5000]; void main() { gl_Position = a[4999]; }")}},
        {"`v[2]` is not an output", {vertex("out float v[2];" + main)}, {.feedback_varyings = {"v[2]"}}},
        {"twice", {vertex("out float v[2];" + main)}, {.feedback_varyings = {"v", "v[1]"}}},
    };
    for (const Case& test : cases) {
        const Result<Program> program = try_build(test.sources, test.options);
        ASSERT_FALSE(program) << test.message;
        EXPECT_NE(program.error().message.find(test.message), std::string::npos) << program.error().message;
    }
}

TEST(Link, SizesAnArrayByItsHighestIndexInAnyShader) {
    const Program program = build({vertex("out B { float a[]; }; void f(); void main() { a[1] = 1.; f(); }"),
                                   vertex("out B { float a[]; }; void f() { a[4] = 1.; }")});
    EXPECT_EQ(named(program.outputs, "a").array_size, 5);
}

Program program_with_uniforms() {
    return build({vertex(R"(
        struct S { mat3 m; bool b[2]; };
        uniform S s[2];
        uniform float both = 2.0, unused;
        layout(location = 1) uniform int idle;
        void main() { gl_Position = vec4(s[1].m[0], both); })"),
                  fragment(R"(
        layout(binding = 3) uniform sampler2D t[2];
        uniform float both;
        uniform vec2 p;
        void main() { gl_FragColor = texture(t[1], p) * both + gl_DepthRange.far; })")});
}

TEST(Link, LaysOutUniforms) {
    const Program program = program_with_uniforms();
    EXPECT_FALSE(find_variable(program.uniforms, "unused"));
    EXPECT_EQ(named(program.uniforms, "s[1].b").word, named(program.uniforms, "s[0].m").word + 20);
    EXPECT_EQ(uniform_location(program, "s[1].b[1]"), uniform_location(program, "s[1].b") + 1);
    for (const char* name : {"s[1].b[2]", "s[1].b[01]", "s[1]", "both[0]", "gl_DepthRange.far"})
        EXPECT_EQ(uniform_location(program, name), -1) << name;
    EXPECT_EQ(program.locations[1].uniform, UniformLocation::inactive);

    const Variable& both = named(program.uniforms, "both");
    EXPECT_EQ(both.referenced_by, bit(Stage::vertex) | bit(Stage::fragment));
    EXPECT_EQ(program.words[both.word], 0x40000000);
    EXPECT_EQ(program.tables[Stage::vertex].word_count, 23);
    const StageTables& tables = program.tables[Stage::fragment];
    EXPECT_EQ(tables.first_word, both.word);
    EXPECT_EQ(tables.word_count, 6);
    ASSERT_EQ(tables.textures.size(), 1);
    EXPECT_EQ(program.words[tables.textures[0].word], 4);
    EXPECT_EQ(program.state.at(0).name, "gl_DepthRange");
}

TEST(Link, ListsTheUniformsThatAreReadUpToTheirLastElement) {
    const Program program = build({vertex(R"(uniform float fixed_index[9], any_index[9], folded; uniform int i;
        void main() { float dead = folded; gl_Position = vec4(fixed_index[3], any_index[i], gl_LightSource[1].ambient.xy); })")});
    EXPECT_EQ(named(program.uniforms, "fixed_index").array_size, 4);
    EXPECT_EQ(named(program.uniforms, "any_index").array_size, 9);
    EXPECT_TRUE(find_variable(program.uniforms, "folded"));
    EXPECT_TRUE(find_variable(program.uniforms, "gl_LightSource[1].ambient"));
    EXPECT_FALSE(find_variable(program.uniforms, "gl_LightSource[2].ambient"));
}

TEST(Link, LaysOutBlocks) {
    const Program program = build({compute(R"(#version 310 es
        layout(local_size_x = 1) in;
        struct S { vec2 v; float f[2]; };
        layout(std140) uniform U { float a; vec3 b; float c; layout(row_major) mat2x3 m; S s; } u;
        layout(std430, binding = 2) buffer B { float a; mat2 m; S s[]; } b[2];
        void main() { b[1].a = u.a; })")});
    struct Expected {
        const char* name;
        int offset, array_stride, matrix_stride;
    };
    for (const Expected& expected : {Expected{"U.b", 16, 0, 0},
                                     {"U.c", 28, 0, 0},
                                     {"U.m", 32, 0, 16},
                                     {"U.s.f", 96, 16, 0},
                                     {"B.m", 8, 0, 8},
                                     {"B.s[0].f", 32, 4, 0}}) {
        const Variable& variable =
            named(expected.name[0] == 'U' ? program.uniforms : program.buffer_variables, expected.name);
        EXPECT_EQ(std::tie(variable.offset, variable.array_stride, variable.matrix_stride),
                  std::tie(expected.offset, expected.array_stride, expected.matrix_stride))
            << expected.name;
    }
    EXPECT_EQ(program.uniform_blocks.at(0).size, 128);
    EXPECT_EQ(named(program.buffer_variables, "B.s[0].v").top_level_array_size, 0);
    EXPECT_EQ(named(program.buffer_variables, "B.s[0].v").top_level_array_stride, 16);
    const Block& second = program.storage_blocks[find_block(program.storage_blocks, "B[1]").value()];
    EXPECT_EQ(std::tuple(second.binding, second.size, second.referenced_by), std::tuple(3, 40, bit(Stage::compute)));
    EXPECT_EQ(program.storage_blocks[0].referenced_by, 0);
}

TEST(Link, PacksOnlyTheVaryingsThatAreReadOrCaptured) {
    const Program program = build(
        {vertex(
             "in vec4 p; out vec4 dead, half_read; out float kept; void main() { dead = half_read = p; kept = p.x; }"),
         fragment("in vec4 half_read; void main() { gl_FragDepth = half_read.y + half_read.w; }")},
        {.feedback_varyings = {"kept"}});
    EXPECT_EQ(immediates(program.code, Stage::vertex, Op::store_output), (Slots{generic, generic + 1, generic + 2}));
    EXPECT_EQ(immediates(program.code, Stage::fragment, Op::load_input), (Slots{generic, generic + 1}));
    EXPECT_EQ(program.code.feedback.at(0).slot, generic + 2);
    EXPECT_EQ(program.code.feedback_strides[0], 4);
}

TEST(Link, SharesVaryingsThatAreConstantOrEqual) {
    const Program program =
        build({vertex("in vec2 p; out vec4 v; flat out float f; out float kept;"
                      "void main() { v = vec4(0.25, p.x, p.x, p.y); f = p.y; kept = 2.0; }"),
               fragment("in vec4 v; flat in float f; out vec4 color; void main() { color = v; gl_FragDepth = f; }")},
              {.feedback_varyings = {"kept"}});
    const std::string code = ir::to_string(program.code.shaders[Stage::fragment]->function);
    EXPECT_NE(code.find("store_output[0] 0.25"), std::string::npos) << code;
    EXPECT_EQ(immediates(program.code, Stage::fragment, Op::load_input), (Slots{generic, generic + 1, generic + 2}));
    EXPECT_EQ(program.code.shaders[Stage::fragment]->inputs[generic + 2].interpolation, ir::Interpolation::flat);
    EXPECT_EQ(immediates(program.code, Stage::vertex, Op::store_output).size(), 4U);
    EXPECT_EQ(program.code.feedback.at(0).slot, generic + 3);
}

TEST(Link, MakesThePositionExactAndNothingElse) {
    const Program program = build(
        {vertex("in float p; void main() { float t = p / 3.1 + p; gl_Position = vec4(t); gl_PointSize = sqrt(t); }")});
    for (const ir::Instr& instr : program.code.shaders[Stage::vertex]->function.instrs) {
        if (!info(instr.op).is(ir::OpInfo::alu)) continue;
        EXPECT_EQ(instr.exact, instr.op != Op::fsqrt);
    }
}

TEST(Link, PlacesAttributesAroundThoseThatAreBound) {
    const Program program = build({vertex(R"(in vec4 a, b; in mat2 m; layout(location = 5) in ivec4 c;
        void main() { gl_Position = gl_Vertex + gl_Color + a + b + vec4(m) + c; })")},
                                  {.attributes = {{"b", 2}, {"c", 9}}});
    for (const auto& [name, location] : {std::pair("a", 1), {"b", 2}, {"m", 3}, {"c", 5}, {"gl_Color", -1}})
        EXPECT_EQ(interface_location(program.inputs, name), location) << name;
    EXPECT_EQ(program.attributes[0], AttributeSource::vertex);
    EXPECT_EQ(program.attributes[6], AttributeSource::color);
    EXPECT_EQ(program.attribute_kinds[5], ir::ScalarKind::signed_integer);
}

TEST(Combine, MatchesByLocationOrElseByName) {
    const Program first =
        build({vertex("out vec2 a; layout(location = 3) out float b; void main() { a = vec2(b = 1.); }")},
              {.separable = true});
    const Program second = build({fragment(R"(layout(location = 3) flat in float c; in vec3 missing; in vec2 a;
        void main() { gl_FragDepth = c / a.y + missing.x; })")},
                                 {.separable = true});
    PerStage<const Program*> programs{};
    programs[Stage::vertex] = &first;
    programs[Stage::fragment] = &second;
    const ir::Program code = combine(programs);
    EXPECT_EQ(immediates(code, Stage::fragment, Op::load_input), (Slots{generic + 2, generic + 1}));
    EXPECT_EQ(code.shaders[Stage::fragment]->inputs[generic + 2].interpolation, ir::Interpolation::flat);
    EXPECT_FALSE(check_interfaces(programs));
}

TEST(Limits, BoundTheArraysThatStayInMemory) {
    const auto with_arrays_of = [](const std::string& length) {
        return try_build({fragment("uniform int i, j; float a[" + length + "], b[" + length +
                                   "]; void main() { a[i] = 1.0; b[i] = 2.0; gl_FragColor = vec4(a[j] + b[j]); }")});
    };
    EXPECT_TRUE(with_arrays_of("500000"));
    const Result<Program> refused = with_arrays_of("600000");
    ASSERT_FALSE(refused);
    EXPECT_NE(refused.error().message.find("the limit is 1048576"), std::string::npos);
}

TEST(Limits, WeighOperationsByWhatTheyExpandTo) {
    const auto with = [](const char* statement) {
        std::string body;
        for (int i = 0; i < 4200; ++i) body += statement;
        return try_build({fragment("uniform ivec4 u; void main() { ivec4 n = u;" + body + "gl_FragColor = n; }")});
    };
    EXPECT_TRUE(with("n = n * n.yzwx;"));
    const Result<Program> refused = with("n = u / n.yzwx;");
    ASSERT_FALSE(refused);
    EXPECT_NE(refused.error().message.find("the limit is 524288"), std::string::npos);
}

TEST(Limits, AreSharedByTheStages) {
    std::string body = "uniform ivec4 u; void main() { ivec4 n = u;";
    for (int i = 0; i < 2100; ++i) body += "n = u / n.yzwx;";
    const Source first = vertex(body + "gl_Position = n; }"), second = fragment(body + "gl_FragColor = n; }");
    EXPECT_TRUE(try_build({first}));
    EXPECT_TRUE(try_build({second}));
    const Result<Program> refused = try_build({first, second});
    ASSERT_FALSE(refused);
    EXPECT_NE(refused.error().message.find("the limit is 524288"), std::string::npos);
}

TEST(Limits, BoundTheValuesThatLiveAcrossBranches) {
    const auto with = [](int values, bool used_before_the_branches) {
        std::string body = "float v0 = gl_FragCoord.x, x = 0.0;", uses, branches;
        for (int i = 0; i < values; ++i) {
            body += fmt::format("float v{} = v{} * u + 1.0;", i + 1, i);
            uses += fmt::format("x = x * u + v{};", values - i);
            branches += "while (x > u) x -= 1.0;";
        }
        body += used_before_the_branches ? uses + branches : fmt::format("x = v{};", values) + branches + uses;
        return try_build({fragment("uniform float u; void main() {" + body + "gl_FragColor = vec4(x); }")});
    };
    EXPECT_TRUE(with(1400, false));
    EXPECT_TRUE(with(1500, true));
    const Result<Program> refused = with(1500, false);
    ASSERT_FALSE(refused);
    EXPECT_NE(refused.error().message.find("live values"), std::string::npos);
}

TEST(Binary, OpensWholeOrNotAtAll) {
    const Program program = program_with_uniforms();
    const std::vector<std::byte> binary = save(program, 7);
    const Result<Program> loaded = load(binary, 7);
    ASSERT_TRUE(loaded);
    EXPECT_EQ(ir::to_string(loaded->code), ir::to_string(program.code));
    EXPECT_EQ(named(loaded->uniforms, "t").type, named(program.uniforms, "t").type);
    EXPECT_EQ(save(*loaded, 7), binary);
    EXPECT_FALSE(load(binary, 8));
    std::mt19937 random(1);
    for (size_t i = 0; i < binary.size(); ++i) {
        std::vector<std::byte> damaged = binary;
        damaged[i] ^= std::byte(1 << random() % 8);
        ASSERT_FALSE(load(damaged, 7)) << i;
        ASSERT_FALSE(load(std::span(binary).first(i), 7)) << i;
    }
}

}  // namespace
}  // namespace tepui::link
