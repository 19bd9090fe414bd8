// Runs compiled shaders on the simulator's compute unit, which also checks their waits and wait states.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "compiler/aco/aco.h"
#include "gpu/random_check.h"
#include "hw/amd/disassemble.h"
#include "hw/amd/registers.h"
#include "link/build.h"
#include "sim/amd/shader/compute_unit.h"
#include "sim/node/fault.h"

namespace tepui::aco {
namespace {

using Words = std::vector<uint32_t>;

// One wave, as aco.h has the driver start it. The high half of an address numbers its buffer.
class Dispatch final : sim::amd::ShaderBus {
public:
    Dispatch(const Binary& binary, const Words& constants, const Words& input, size_t output_words)
        : binary_(binary),
          buffers_{
              {{}, binary.code, constants, input, Words(output_words), {}, Words(binary.scratch_bytes_per_wave / 4)}} {
        for (const TableEntry& entry : binary.table) {
            for (const uint32_t word : descriptor(entry.index == 0 ? input_buffer : output_buffer))
                buffers_[table].push_back(word);
        }
    }

    Words run() {
        sim::amd::ComputeUnit unit(*this, {});
        unit.begin({.address = address(code),
                    .vgprs = binary_.vgprs,
                    .sgprs = binary_.sgprs,
                    .lds_bytes = binary_.lds_bytes,
                    .budget = 1'000'000},
                   1);
        sim::amd::WaveSetup wave = unit.wave(0);
        const auto [a, b, c, d] = descriptor(constant_buffer);
        const Words sgprs{a, b, c, d, 0, table, 0, scratch, 1, 1, 1, 0, 0, 0, 0};
        for (unsigned i = 0; i < sgprs.size(); ++i) wave.set_sgpr(i, sgprs[i]);
        sim::amd::Lanes& ids = wave.set_vgpr(0);
        std::iota(ids.begin(), ids.end(), 0);
        try {
            unit.run();
        } catch (const sim::Fault& fault) {
            ADD_FAILURE() << fault.message;
        }
        return buffers_[output_buffer];
    }

private:
    enum Buffer : uint32_t { nothing, code, constant_buffer, input_buffer, output_buffer, table, scratch, count };

    static uint64_t address(Buffer buffer) { return uint64_t{buffer} << 32; }

    std::array<uint32_t, 4> descriptor(Buffer buffer) const {
        return hw::amd::BufferDescriptor{.base_address = address(buffer),
                                         .num_records = static_cast<uint32_t>(4 * buffers_[buffer].size()),
                                         .data_format = hw::amd::DataFormat::d32}
            .pack();
    }

    uint8_t* access(uint64_t at, uint64_t size, sim::amd::MemoryAccess) override {
        const uint64_t buffer = at >> 32, offset = at & UINT32_MAX;
        if (buffer >= count || offset + size > 4 * buffers_[buffer].size()) sim::fault("{:#x} is not mapped", at);
        return reinterpret_cast<uint8_t*>(buffers_[buffer].data()) + offset;
    }
    void receive_export(unsigned, const sim::amd::Export&) override { sim::fault("a compute shader exports"); }
    void receive_message(unsigned, uint16_t, uint32_t, uint64_t) override { sim::fault("a compute shader sends"); }
    uint64_t border_colors() override { return 0; }

    const Binary& binary_;
    std::array<Words, count> buffers_;
};

// Adds up the statistics, so that a test can see that it reached what it is for.
struct Runner {
    Options options;
    Statistics* total;

    Words operator()(const ir::RandomProgram& program) const {
        const Binary binary = compile_compute(program.shader, options);
        total->spilled_sgprs += binary.statistics.spilled_sgprs;
        total->spilled_vgprs += binary.statistics.spilled_vgprs;
        return Dispatch(binary, program.constants, program.input, program.expected.size()).run();
    }
};

TEST(RandomPrograms, AgreeWithTheEvaluator) {
    Statistics total;
    ir::check_random_programs(40, 12, Runner{{}, &total});
    ir::check_random_programs(20, 3, Runner{{}, &total});
    EXPECT_EQ(total.spilled_vgprs, 0U);
}

TEST(RandomPrograms, AgreeWithoutTheOptimizer) {
    Statistics total;
    ir::check_random_programs(30, 12, Runner{{.optimize = false}, &total});
}

TEST(RandomPrograms, AgreeInASmallRegisterFile) {
    Statistics total;
    for (const bool optimize : {true, false})
        ir::check_random_programs(20, 24, Runner{{.optimize = optimize, .sgprs = 40, .vgprs = 24}, &total});
    EXPECT_GT(total.spilled_sgprs, 0U);
    EXPECT_GT(total.spilled_vgprs, 0U);
}

// Each lane has its words `a` and `b`, which shared memory has in `lds` and `more`. `u` and `v` are uniforms.
struct Reached {
    const char* instruction;
    const char* expression;
    uint32_t (*expected)(uint32_t a, uint32_t b, uint32_t u, uint32_t v);
};

#define ROW(instruction, glsl, value)                                                                 \
    Reached {                                                                                         \
        instruction, glsl,                                                                            \
            []([[maybe_unused]] uint32_t a, [[maybe_unused]] uint32_t b, [[maybe_unused]] uint32_t u, \
               [[maybe_unused]] uint32_t v) -> uint32_t { return value; }                             \
    }

const Reached reached[] = {
    ROW("v_xor_b32_e32 v?, 64,", "a ^ 64u", a ^ 64),
    ROW("v_xor_b32_e32 v?, 0x12345,", "a ^ 0x12345u", a ^ 0x12345),
    ROW("v_max_f32_e64 v?, -|v?|,", "uint(max(-abs(float(a % 9u) - 4.0), -float(b & 3u)) + 9.0)",
        9 - std::min<uint32_t>(std::abs(static_cast<int>(a % 9) - 4), b & 3)),
    ROW(" clamp", "uint(clamp(float(a & 3u) - float(b & 3u), 0.0, 1.0))", (a & 3) > (b & 3)),
    ROW(" mul:4", "uint(floor(float(a & 7u) * 0.3) * 4.0)", (a & 7) * 3 / 10 * 4),
    ROW("v_ma?_f32", "uint(float(a & 7u) * float(b & 7u) + float(a >> 29))", (a & 7) * (b & 7) + (a >> 29)),
    ROW("v_madak_f32", "uint(float(a & 7u) * float(b & 7u) + 100.0)", (a & 7) * (b & 7) + 100),
    ROW("v_add3_u32", "a + b + (a ^ u) * b", a + b + (a ^ u) * b),
    ROW("v_lshl_or_b32", "a << 3 | b", a << 3 | b),
    ROW("v_min3_u32", "min(min(a, b), u)", std::min({a, b, u})),
    ROW("v_med3_u32", "clamp(a, 5u, 60u)", std::clamp(a, 5U, 60U)),
    ROW("v_mad_u32_u24", "(a & 0xfffu) * (b >> 20) + u", (a & 0xfff) * (b >> 20) + u),
    ROW("ds_read_b32 v?, v? offset:256", "lds[i] ^ more[i]", a ^ b),
    ROW("src?_sel:BYTE_1", "a + (b >> 8 & 0xffu)", a + (b >> 8 & 0xff)),
    ROW("v_cndmask_b32_e32 v?, 0, v?, vcc", "a & uint(-int(a < b))", a < b ? a : 0),
    ROW("v_addc_co_u32", "a + uint(a < b)", a + (a < b)),
    ROW("ds_read_u8 v?, v?\n", "lds[i] & 0xffu", a & 0xff),
    ROW("ds_read_u8 v?, v? offset:2", "lds[i] >> 16 & 0xffu", a >> 16 & 0xff),
    ROW("ds_read_u16 v?, v? offset:2", "lds[i] >> 16", a >> 16),
    ROW("ds_read_i8 v?, v? offset:1", "uint(bitfieldExtract(int(lds[i]), 8, 8))", static_cast<int8_t>(a >> 8)),
    ROW("ds_read_i16 v?, v?\n", "uint(int(lds[i] << 16) >> 16)", static_cast<int16_t>(a)),
    ROW("ds_read_u16_d16", "bytes(lds[i])", (a >> 16 & 0xff) * (a >> 24)),
    ROW("s_absdiff_i32", "uint(abs(int(u) - int(v)))", std::abs(static_cast<int>(u - v))),
    ROW("s_bitcmp1_b32", "(u & 1u << v) != 0u ? 77u : 88u", (u >> v & 1) != 0 ? 77 : 88),
    ROW("s_bitcmp0_b32", "(u >> v & 1u) == 0u ? 77u : 88u", (u >> v & 1) == 0 ? 77 : 88),
    ROW("s_bitset1_b32", "u | 1u << v", u | 1U << v),
    ROW("s_bitset0_b32", "u & ~(1u << v)", u & ~(1U << v)),
};
#undef ROW

TEST(Glsl, ReachesEachRuleAndGetsTheRightValue) {
    Words input(128);
    for (uint32_t i = 0; i < input.size(); ++i) input[i] = i < 40 ? 3 * i : i * 0x9e3779b9;
    for (const Reached& row : reached) {
        SCOPED_TRACE(row.expression);
        const link::Program program = link::build({link::compute(fmt::format(R"(#version 310 es
            layout(local_size_x = 64) in;
            layout(std430, binding = 0) readonly buffer In {{ uvec2 pairs[]; }};
            layout(std430, binding = 1) buffer Out {{ uint results[]; }};
            uniform uvec2 uv;
            shared uint lds[64], more[64];
            uint bytes(uint word) {{ return (word >> 16 & 0xffu) * (word >> 24); }}
            void main() {{
                uint i = gl_LocalInvocationID.x, a = pairs[i].x, b = pairs[i].y, u = uv.x, v = uv.y;
                lds[i] = a;
                more[i] = b;
                barrier();
                results[i] = {};
            }})",
                                                                             row.expression))});
        const Binary binary = compile_compute(*program.code.shaders[ir::Stage::compute]);
        const std::string code = hw::amd::disassemble(binary.code);
        EXPECT_TRUE(ir::contains(code, row.instruction)) << row.instruction << " is not in\n" << code;
        for (const Words& uv : {Words{0x1234, 2}, Words{3, 17}}) {
            const Words output = Dispatch(binary, uv, input, 64).run();
            for (size_t i = 0; i < output.size(); ++i)
                ASSERT_EQ(output[i], row.expected(input[2 * i], input[2 * i + 1], uv[0], uv[1])) << i << '\n' << code;
        }
    }
}

TEST(Glsl, IndexesUniformsWithTheHardwaresStride) {
    const link::Program program = link::build({link::compute(R"(#version 310 es
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) readonly buffer In { uint indices[]; };
        layout(std430, binding = 1) buffer Out { uint results[]; };
        uniform uvec3 table[20];
        void main() { results[gl_LocalInvocationID.x] = table[indices[gl_LocalInvocationID.x]].y; })")});
    const Binary binary = compile_compute(*program.code.shaders[ir::Stage::compute]);
    EXPECT_TRUE(ir::contains(hw::amd::disassemble(binary.code), "idxen"));
    Words counting(64);
    std::iota(counting.begin(), counting.end(), 0);
    const Words output = Dispatch(binary, counting, counting, 64).run();
    for (uint32_t i = 0; i < 64; ++i) EXPECT_EQ(output[i], 3 * std::min(i, 19U) + 1);
}

// The body changes `x`, which starts as the lane's number `i`, as often as the lane's input says.
Binary compile_loop(const std::string& before, const std::string& body, const Options& options = {}) {
    const link::Program program = link::build({link::compute(fmt::format(R"(#version 310 es
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) readonly buffer In {{ uint trips[]; }};
        layout(std430, binding = 1) buffer Out {{ uint results[]; }};
        void main() {{
            uint i = gl_LocalInvocationID.x, x = i;
            {}
            for (uint left = trips[i]; left != 0u; --left) {{ {} }}
            results[i] = x;
        }})",
                                                                         before, body))});
    return compile_compute(*program.code.shaders[ir::Stage::compute], options);
}

// Each boolean is a pair of SGPRs, and the lanes of one VGPR hold 32 of them.
TEST(Glsl, KeepsMoreBooleansThanRegistersHold) {
    std::string flags, body;
    for (int i = 0; i < 100; ++i) {
        flags += fmt::format("bool f{0} = i * {0}u % 7u < 3u;", i);
        body += fmt::format("x = f{} ? 3u * x : x + 1u;", i);
    }
    const Binary binary = compile_loop(flags, body, {.sgprs = 40, .vgprs = 24});
    EXPECT_GT(binary.statistics.spilled_sgprs, 64U);
    Words trips(64, 2);
    trips[0] = 0;
    const Words output = Dispatch(binary, {}, trips, 64).run();
    for (uint32_t lane = 0; lane < 64; ++lane) {
        uint32_t x = lane;
        for (uint32_t i = 0; i < trips[lane] * 100; ++i) x = lane * (i % 100) % 7 < 3 ? 3 * x : x + 1;
        EXPECT_EQ(output[lane], x);
    }
}

// A branch reaches 2^15 words, and the loop's body has more.
TEST(Glsl, BranchesBeyondTheReachOfOneInstruction) {
    constexpr uint32_t steps = 9000;
    std::string body;
    for (uint32_t i = 0; i < steps; ++i) body += fmt::format("x = (x ^ {}u) + {}u;", 100 + i, 70'000 + i);
    const Binary binary = compile_loop("", body);
    ASSERT_GT(binary.code.size(), 1U << 15);
    Words trips(64);
    trips[3] = 1, trips[40] = 2;
    const Words output = Dispatch(binary, {}, trips, 64).run();
    for (uint32_t lane = 0; lane < 64; ++lane) {
        uint32_t x = lane;
        for (uint32_t i = 0; i < trips[lane] * steps; ++i) x = (x ^ (100 + i % steps)) + 70'000 + i % steps;
        EXPECT_EQ(output[lane], x);
    }
}

TEST(Glsl, ReachesDppWithADerivative) {
    const link::Program program = link::build({link::vertex("out float x; void main() { x = gl_Vertex.x; }"),
                                               link::fragment("in float x; void main() { gl_FragDepth = dFdx(x); }")});
    const std::string code =
        hw::amd::disassemble(compile_fragment(*program.code.shaders[ir::Stage::fragment], {}).code);
    EXPECT_TRUE(ir::contains(code, "v_sub_f32_dpp v?, v?, v? quad_perm:[1,1,3,3]")) << code;
}

}  // namespace
}  // namespace tepui::aco
