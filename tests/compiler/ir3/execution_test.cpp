// Runs compiled shaders on the simulator's shader processor, which also checks their delay slots and flags.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "compiler/ir/expression.h"
#include "compiler/ir3/ir3.h"
#include "gpu/random_check.h"
#include "hw/adreno/disassemble.h"
#include "link/build.h"
#include "rig.h"
#include "util/arithmetic.h"

namespace tepui::ir3 {
namespace {

using ir::contains;
using Words = std::vector<uint32_t>;

std::string text_of(const Binary& binary) { return hw::adreno::disassemble(binary.code, hw::adreno::Generation::a6xx); }

// As ir3.h has the driver do it.
void load(sim::adreno::Rig& rig, const Binary& binary, Words& constants) {
    const Constants& layout = binary.constants;
    constants.resize(std::max<size_t>(align_up(constants.size(), 4), size_t{4} * layout.pushed));
    rig.constants.assign(size_t{4} * layout.length, 0xdeadbeef);
    auto next = rig.constants.begin() + ptrdiff_t{4} * layout.first;
    if (layout.workgroup_count) next = std::fill_n(next, 4, 1);
    std::ranges::copy(layout.immediates, std::copy_n(constants.begin(), 4 * layout.pushed, next));
    rig.state.full_registers = binary.full_registers;
    rig.state.private_bytes = binary.private_bytes;
    rig.local_id = binary.compute.local_id;
    rig.workgroup_id = binary.compute.workgroup_id;
}

// One workgroup. Storage buffer 0 and every uniform buffer are the input, and storage buffer 1 is the output.
Words dispatch(const Binary& binary, Words constants, Words input, size_t output_words, unsigned lanes = 64) {
    sim::adreno::Rig rig;
    load(rig, binary, constants);
    Words output(output_words);
    for (const Resource& uav : binary.uavs) rig.add_storage_buffer(uav.index == 0 ? input : output);
    for (const Resource& ubo : binary.ubos)
        rig.add_uniform_buffer(ubo.kind == Resource::Kind::constants ? constants : input);
    EXPECT_EQ(rig.run(binary.code, lanes), "") << text_of(binary);
    return output;
}

// Adds up the spills, so that a test can see that it reached what it is for.
struct Runner {
    Options options;
    uint32_t* spilled_bytes;

    Words operator()(const ir::RandomProgram& program) const {
        const Binary binary = compile_compute(program.shader, options);
        *spilled_bytes += binary.statistics.spilled_bytes;
        return dispatch(binary, program.constants, program.input, program.expected.size(),
                        program.shader.workgroup_size[0]);
    }
};

TEST(RandomPrograms, AgreeWithTheEvaluator) {
    uint32_t spilled = 0;
    ir::check_random_programs(40, 12, Runner{{}, &spilled});
    ir::check_random_programs(20, 3, Runner{{}, &spilled});
    EXPECT_EQ(spilled, 0U);
}

TEST(RandomPrograms, AgreeWithoutTheOptimizer) {
    uint32_t spilled = 0;
    ir::check_random_programs(30, 12, Runner{{.optimize = false}, &spilled});
}

TEST(RandomPrograms, AgreeInASmallRegisterFile) {
    uint32_t spilled = 0;
    for (const bool optimize : {true, false})
        ir::check_random_programs(20, 24, Runner{{.optimize = optimize, .registers = 6}, &spilled});
    EXPECT_GT(spilled, 0U);
}

// Word n of the input and of the uniforms. Lane i has words 2i and 2i + 1 as `a` and `b`.
constexpr uint32_t input_word(uint32_t n) { return n < 40 ? 3 * n : n * 0x9e3779b9; }
constexpr uint32_t uniform_word(uint32_t n) { return 7 * n + 5; }

struct Reached {
    const char* instruction;
    const char* expression;
    uint32_t (*expected)(uint32_t a, uint32_t b);
};

#define ROW(instruction, glsl, value)                                                                                 \
    Reached {                                                                                                         \
        instruction, glsl, []([[maybe_unused]] uint32_t a, [[maybe_unused]] uint32_t b) -> uint32_t { return value; } \
    }

// `u` has 3000 words, and `block` 32 vec4s.
const Reached reached[] = {
    ROW(", 64\n", "a ^ 64u", a ^ 64),
    ROW("xor.b r?.?, r?.?, c0.x", "a ^ 0x12345u", a ^ 0x12345),
    ROW("(absneg)", "uint(max(-abs(float(a & 7u) - 4.0), -float(b & 3u)) + 9.0)",
        9 - std::min<uint32_t>(std::abs(static_cast<int>(a & 7) - 4), b & 3)),
    ROW("add.f (sat)", "uint(clamp(float(a & 3u) - float(b & 3u), 0.0, 1.0))", (a & 3) > (b & 3)),
    ROW("mad.f32", "uint(float(a & 7u) * float(b & 7u) - float(a >> 30) + 3.0)", (a & 7) * (b & 7) - (a >> 30) + 3),
    ROW("madsh.m16", "a * b", (a * b)),
    ROW("mul.u24", "(a & 0xfffu) * (b >> 20)", (a & 0xfff) * (b >> 20)),
    ROW("cbits.b h", "uint(bitCount(a))", std::popcount(a)),
    ROW("clz.s", "uint(findMSB(int(a) - 6))", std::bit_width(static_cast<int>(a - 6) < 0 ? 5 - a : a - 6) - 1),
    ROW("cov.f32f16", "packHalf2x16(vec2(a & 1u, 2))", 0x40000000 | (a & 1) * 0x3c00),
    ROW("stc.u32", "a + u[1] * u[2]", a + uniform_word(1) * uniform_word(2)),
    ROW("stc.u32", "a + u[2999] + block[3].z", a + uniform_word(2999) + input_word(14)),
    ROW("ldc.offset1.1", "block[a & 31u].y", input_word((a & 31) * 4 + 1)),
    ROW("sel.b32", "u[a & 1023u]", uniform_word(a & 1023)),
    ROW("ldp.u32", "reversed(a, b & 15u)", a + 15 - (b & 15)),
    ROW("brao", "a < b && b > 9u ? atomicAdd(results[i], 4u) + results[i] : 1u", a < b && b > 9 ? 4 : 1),
    ROW("atomic.cmpxchg", "atomicCompSwap(own[i], a, b) ^ own[i]", a ^ b),
    ROW("br !p0", "own[a]", a < 64 ? input_word(2 * a) : 0),
    ROW("atomic.b.cmpxchg", "atomicCompSwap(results[i], 0u, b) + results[i]", b),
    ROW("r48.x", "gl_WorkGroupID.x + gl_NumWorkGroups.y + a", a + 1),
};
#undef ROW

Binary compile_row(const Reached& row) {
    const link::Program program = link::build({link::compute(fmt::format(R"(#version 310 es
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) readonly buffer In {{ uvec2 pairs[]; }};
        layout(std430, binding = 1) buffer Out {{ uint results[]; }};
        layout(std140) uniform Block {{ uvec4 block[32]; }};
        uniform uint u[3000];
        shared uint own[64];
        uint reversed(uint first, uint n) {{
            uint list[16];
            for (uint k = 0u; k < 16u; ++k) list[15u - k] = first + k;
            return list[n];
        }}
        void main() {{
            uint i = gl_LocalInvocationID.x, a = pairs[i].x, b = pairs[i].y;
            own[i] = a;
            barrier();
            results[i] = {};
        }})",
                                                                         row.expression))});
    return compile_compute(*program.code.shaders[ir::Stage::compute]);
}

TEST(Glsl, ReachesEachFormAndGetsTheRightValue) {
    Words input(128), uniforms(3000);
    for (uint32_t i = 0; i < input.size(); ++i) input[i] = input_word(i);
    for (uint32_t i = 0; i < uniforms.size(); ++i) uniforms[i] = uniform_word(i);
    for (const Reached& row : reached) {
        SCOPED_TRACE(row.expression);
        const Binary binary = compile_row(row);
        const std::string code = text_of(binary);
        EXPECT_TRUE(contains(code, row.instruction)) << row.instruction << " is not in\n" << code;
        const Words output = dispatch(binary, uniforms, input, 64);
        for (size_t i = 0; i < output.size(); ++i)
            ASSERT_EQ(output[i], row.expected(input[2 * i], input[2 * i + 1])) << i << '\n' << code;
    }
}

// Location n has n + lane / 64.
struct Ramps : sim::adreno::Varyings {
    static float at(unsigned location, unsigned lane) { return static_cast<float>(64 * location + lane) / 64; }

    void flat(unsigned location, sim::adreno::Lanes& result) const override {
        for (unsigned lane = 0; lane < result.size(); ++lane)
            result[lane] = std::bit_cast<uint32_t>(at(location, lane));
    }
    void interpolate(unsigned location, const sim::adreno::Lanes&, const sim::adreno::Lanes&,
                     sim::adreno::Lanes& result) const override {
        flat(location, result);
    }
};

Binary compile_colour(std::string_view precision, std::string_view expression) {
    const link::Program program = link::build(
        {link::vertex("#version 300 es\nin vec2 p; flat out vec2 v; void main() { v = p; }"),
         link::fragment(fmt::format("#version 300 es\nprecision {} float; flat in vec2 v; out vec4 colour;"
                                    "uniform float k; uniform highp float big; void main() {{ colour = vec4({}); }}",
                                    precision, expression))});
    return compile_fragment(*program.code.shaders[ir::Stage::fragment], {.color_targets = 1});
}

// The red of lane 33, with `uniform` as the first uniform in use.
float shade(const Binary& binary, float uniform) {
    const Ramps ramps;
    sim::adreno::Rig rig;
    Words constants{std::bit_cast<uint32_t>(uniform)};
    load(rig, binary, constants);
    rig.launch.varyings = &ramps;
    EXPECT_EQ(rig.run(binary.code, 64), "") << text_of(binary);
    return std::bit_cast<float>(rig.waves[0].get(binary.fragment.colors[0], 33));
}

TEST(Precision, MediumpRunsOnHalfFloats) {
    const char* expression = "max(v.x * v.y + k, 0.3) * inversesqrt(v.y)";
    const float x = Ramps::at(0, 33), y = Ramps::at(1, 33), exact = (x * y + 0.1F) / std::sqrt(y);
    const Binary medium = compile_colour("mediump", expression), high = compile_colour("highp", expression);
    EXPECT_TRUE(contains(text_of(medium), "mad.f16")) << text_of(medium);
    EXPECT_FALSE(contains(text_of(high), "hr")) << text_of(high);
    EXPECT_NEAR(shade(medium, 0.1F), exact, 0x1p-9);
    EXPECT_NEAR(shade(high, 0.1F), exact, 0x1p-22);
}

TEST(Precision, OneHighpOperandOrALargeConstantKeepsAllBits) {
    EXPECT_EQ(shade(compile_colour("mediump", "v.x + big"), 70000), 70000 + Ramps::at(0, 33));
    EXPECT_EQ(shade(compile_colour("mediump", "v.x * 1048576.0"), 0), Ramps::at(0, 33) * 1048576);
}

TEST(Precision, WhatLeadsToAFractionKeepsAllBits) {
    const float scaled = Ramps::at(0, 33) * 1234.5F;
    EXPECT_EQ(shade(compile_colour("mediump", "fract(v.x * 1234.5)"), 0), scaled - std::floor(scaled));
}

// A store has no result. Its first_result names the next value, or none at the end of a shader.
TEST(Precision, AFloorDoesNotWidenWhatIsStoredBeforeIt) {
    ir::Shader shader{.stage = ir::Stage::fragment};
    shader.inputs.fill({ir::Interpolation::flat});
    ir::Builder b(shader.function);
    const auto input = [&](uint32_t i) {
        return ir::Float(b, b.emit(ir::Op::load_input, {}, ir::slot::generic + i)[0]);
    };
    const ir::Float x = input(0), y = input(1);
    b.relaxed = true;
    b.emit(ir::Op::store_output, {x * y + x}, 0);
    b.emit(ir::Op::store_output, {floor(y)}, 1);
    const std::string code = text_of(compile_fragment(shader, {}));
    EXPECT_TRUE(contains(code, "mad.f16")) << code;
}

// A fragment shader with many live floats of both widths, and its red in lane 33. All are integers that a half holds.
std::pair<ir::Shader, float> mixed_widths(unsigned seed, size_t live) {
    struct Term {
        ir::Float code;
        float value;
    };
    std::mt19937 random(seed);
    ir::Shader shader{.stage = ir::Stage::fragment};
    shader.inputs.fill({ir::Interpolation::flat});
    ir::Builder b(shader.function);
    std::vector<Term> pool;
    for (unsigned i = 0; i < live; ++i) {
        const ir::Float input(b, b.emit(ir::Op::load_input, {}, ir::slot::generic + i % 8)[0]);
        const auto scale = static_cast<float>(1 + i / 8 % 3);
        pool.push_back({(input * scale).apply(ir::Op::ftrunc) - 9.0F, std::trunc(Ramps::at(i % 8, 33) * scale) - 9});
    }
    // These stay, so that no input is dropped and each keeps its location.
    for (unsigned i = 0; i < 8; ++i) pool.push_back(pool[i]);
    for (size_t step = 0; step < 4 * live; ++step) {
        const Term x = pool[random() % live], y = pool[random() % live], z = pool[random() % live];
        b.relaxed = random() % 3 != 0;
        const ir::Float sum = x.code * y.code - z.code,
                        rest = sum - (sum * 0.0625F).apply(ir::Op::ftrunc) * 16.0F + 3.0F;
        const float whole = x.value * y.value - z.value, value = whole - std::trunc(whole / 16) * 16 + 3;
        pool[step % live] = random() % 4 == 0
                                ? Term{select(x.code < y.code, rest, -z.code), x.value < y.value ? value : -z.value}
                                : Term{rest, value};
    }
    b.relaxed = false;
    Term total{ir::Float(b, 0.0F), 0};
    for (const Term& term : pool) total = {total.code + term.code, total.value + term.value};
    b.emit(ir::Op::store_output, {total.code}, 0);
    return {std::move(shader), total.value};
}

TEST(Precision, HalfAndFullRegistersShareOneFile) {
    uint32_t spilled = 0;
    for (unsigned seed = 0; seed < 12; ++seed) {
        const auto [shader, red] = mixed_widths(seed, 8 + 16 * seed);
        const Binary binary = compile_fragment(shader, {}, {.registers = static_cast<uint8_t>(seed % 2 == 0 ? 6 : 48)});
        spilled += binary.statistics.spilled_bytes;
        EXPECT_TRUE(contains(text_of(binary), "mad.f16")) << seed;
        ASSERT_EQ(shade(binary, 0), red) << seed;
    }
    EXPECT_GT(spilled, 0U);
}

TEST(Stages, EndlessLoopsCompile) {
    const auto endless = [](const char* output) {
        return fmt::format(
            "layout(binding = 0) uniform atomic_uint n; void main() {{ {}; for (;;) atomicCounterIncrement(n); }}",
            output);
    };
    const link::Program program =
        link::build({link::vertex(endless("gl_Position = gl_Vertex")),
                     link::geometry("layout(points) in; layout(points, max_vertices = 1) out; void main() {"
                                    "gl_Position = gl_in[0].gl_Position + gl_PrimitiveIDIn; EmitVertex(); }"),
                     link::fragment(endless("gl_FragDepth = gl_FragCoord.x"))});
    const auto& stages = program.code.shaders;
    const GeometryBinaries both = compile_geometry(*stages[ir::Stage::vertex], *stages[ir::Stage::geometry], {});
    for (const Binary& binary : {both.vertex, compile_fragment(*stages[ir::Stage::fragment], {})})
        EXPECT_TRUE(contains(text_of(binary), "jump")) << text_of(binary);
}

TEST(Stages, TooManyVaryingsLeaveRoomForThePosition) {
    const link::Program program = link::build(
        {link::vertex(
             "out vec4 v[32]; void main() { gl_PointSize = 2.0; for (int i = 0; i < 32; ++i) v[i] = gl_Vertex + i; }"),
         link::fragment("in vec4 v[32]; uniform int n; void main() { gl_FragColor = v[n]; }")});
    const Binary fragment = compile_fragment(*program.code.shaders[ir::Stage::fragment], {});
    const VertexOutputs outputs = compile_vertex(*program.code.shaders[ir::Stage::vertex],
                                                 {.varyings = fragment.fragment.varyings, .point_size = true})
                                      .outputs;
    EXPECT_EQ(outputs.stride, max_locations);
    EXPECT_EQ(outputs.outputs.size(), 32U);
    EXPECT_EQ(outputs.locations[ir::slot::position], max_locations - 4);
    EXPECT_EQ(outputs.locations[ir::slot::point_size], no_location);
}

}  // namespace
}  // namespace tepui::ir3
