// Runs compiled shaders on the simulator's multiprocessor, which also checks their stall counts and barriers.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/nv50/nv50.h"
#include "gpu/random_check.h"
#include "hw/nvidia/disassemble.h"
#include "link/build.h"
#include "sim/node/fault.h"
#include "sim/nvidia/shader/shader.h"

namespace tepui::nv50 {
namespace {

namespace sm = sim::nvidia;
using Words = std::vector<uint32_t>;

// Every texture has 16 by 16 texels, and a sample is the level that was asked for.
class LevelTextures final : public sm::Textures {
    sm::Channels sample(const sm::TextureLookup& lookup) override { return {std::bit_cast<uint32_t>(lookup.lod)}; }
    sm::Channels gather(const sm::TextureLookup&, unsigned) override { refuse(); }
    sm::Channels fetch(const sm::TexelAddress&) override { refuse(); }
    std::array<float, 2> levels(const sm::TextureLookup&) override { refuse(); }
    sm::Channels query(uint32_t, hw::nvidia::Query, uint32_t) override { return {16, 16, 1, 1}; }
    sm::Channels load(const sm::TexelAddress&) override { refuse(); }
    void store(const sm::TexelAddress&, const sm::Channels&) override { refuse(); }
    std::byte* element(const sm::TexelAddress&, unsigned, bool) override { refuse(); }
    [[noreturn]] static void refuse() { sim::fault("the textures can only be sampled"); }
};

// One workgroup of two warps. The two storage buffers straddle multiples of 4 GiB, so that addresses carry.
class Dispatch final : sm::ShaderMemory {
public:
    Dispatch(const Binary& binary, const Words& constants, const Words& input, size_t output_words)
        : binary_(binary), constants_(constants), buffers_{input, Words(output_words)} {
        Table table{};
        for (uint32_t i = 0; i < buffers_.size(); ++i)
            table.storage_buffers[i] = {address_of(i), static_cast<uint32_t>(4 * buffers_[i].size())};
        table_.resize(binary.table_bytes / 4);
        std::copy_n(std::bit_cast<std::array<uint32_t, sizeof(table) / 4>>(table).begin(), table_.size(),
                    table_.begin());
    }

    Words run() {
        LevelTextures textures;
        std::vector<std::byte> shared(binary_.shared_bytes);
        std::array<sm::Warp, 2> warps;
        try {
            sm::Shader shader(*this, textures,
                              {.stage = sm::Stage::compute,
                               .registers = binary_.registers,
                               .local_bytes = binary_.local_bytes,
                               .budget = 1'000'000});
            for (uint32_t i = 0; i < warps.size(); ++i)
                shader.start(warps[i],
                             {.lanes = ~0U, .shared = shared, .workgroup_size = {64, 1, 1}, .first_thread = 32 * i});
            shader.run(warps);
        } catch (const sim::Fault& fault) {
            ADD_FAILURE() << fault.message;
        }
        return buffers_[1];
    }

private:
    static uint64_t address_of(uint64_t buffer) { return ((buffer + 1) << 33) - 64; }

    const std::byte* instructions(uint64_t address, uint64_t size) override {
        if (address + size > 8 * binary_.code.size()) sim::fault("the code has ended");
        return reinterpret_cast<const std::byte*>(binary_.code.data()) + address;
    }
    std::span<const uint32_t> constants(unsigned number) override {
        return number == bank::table ? table_ : constants_;
    }
    const std::byte* read(uint64_t address, uint64_t size) override { return write(address, size); }
    std::byte* write(uint64_t address, uint64_t size) override {
        for (uint32_t i = 0; i < buffers_.size(); ++i) {
            if (address >= address_of(i) && address + size <= address_of(i) + 4 * buffers_[i].size())
                return reinterpret_cast<std::byte*>(buffers_[i].data()) + (address - address_of(i));
        }
        sim::fault("{:#x} is not mapped", address);
    }

    const Binary& binary_;
    Words constants_, table_;
    std::array<Words, 2> buffers_;
};

// Loads a lane's eight inputs at the start, as two compound values whose parts live on through the program.
ir::Shader with_wide_loads(ir::Shader shader) {
    std::vector<ir::Value> words;
    ir::rewrite(shader.function, [&](ir::Builder& b, ir::Rewriter& rewriter, const ir::Instr& instr) {
        for (uint32_t half = 0; words.size() < 8; ++half) {
            const ir::UInt lane(b,
                                b.emit(ir::Op::load_system, {}, static_cast<uint64_t>(ir::SystemValue::local_id_x))[0]);
            const ir::Results four = b.emit(ir::Op::load_storage, {lane * 32U + 16 * half}, 0, 4);
            for (uint32_t i = 0; i < four.count; ++i) words.push_back(four[i]);
        }
        if (instr.op != ir::Op::load_storage) return;
        // The offset is (8 * lane + word) * 4.
        const ir::Function& function = b.function();
        const ir::Instr& sum = function.definition(function.operands(function.definition(rewriter.operands()[0]))[0]);
        rewriter.replace(
            {words[sum.op == ir::Op::iadd ? function.definition(function.operands(sum)[1]).immediate : 0]});
    });
    return shader;
}

// Adds up the statistics, so that a test can see that it reached what it is for.
struct Runner {
    Options options;
    Statistics* total;
    bool wide = false;

    Words operator()(const ir::RandomProgram& program) const {
        const Binary binary = compile_compute(wide ? with_wide_loads(program.shader) : program.shader, {}, options);
        EXPECT_LE(binary.registers, options.registers);
        total->spills += binary.statistics.spills;
        total->spilled_parts += binary.statistics.spilled_parts;
        return Dispatch(binary, program.constants, program.input, program.expected.size()).run();
    }
};

TEST(RandomPrograms, AgreeWithTheEvaluator) {
    Statistics total;
    ir::check_random_programs(30, 12, Runner{{}, &total});
    ir::check_random_programs(20, 3, Runner{{.chip = Chip::gm20b}, &total, true});
    EXPECT_EQ(total.spills, 0U);
}

TEST(RandomPrograms, AgreeWithoutTheOptimizer) {
    Statistics total;
    ir::check_random_programs(20, 12, Runner{{.optimize = false}, &total});
}

TEST(RandomPrograms, AgreeInARegisterFileThatSpillsCompoundValues) {
    for (const bool optimize : {true, false}) {
        Statistics total;
        ir::check_random_programs(16, 16,
                                  Runner{{.optimize = optimize, .registers = 12, .predicates = 3}, &total, true});
        EXPECT_GT(total.spills, total.spilled_parts);
        EXPECT_GT(total.spilled_parts, 0U);
    }
}

// Each lane has its words `a` and `b`, and the small whole floats `x` and `y`. `u` and `v` are uniforms.
struct Reached {
    const char* instruction;
    const char* expression;
    uint32_t (*expected)(uint32_t a, uint32_t b, int x, int y, uint32_t u);
};

#define ROW(instruction, glsl, value)                                                             \
    Reached {                                                                                     \
        instruction, glsl,                                                                        \
            []([[maybe_unused]] uint32_t a, [[maybe_unused]] uint32_t b, [[maybe_unused]] int x,  \
               [[maybe_unused]] int y, [[maybe_unused]] uint32_t u) -> uint32_t { return value; } \
    }

const Reached reached[] = {
    ROW("FFMA ", "int(x * y - x)", x* y - x),
    ROW("FFMA32I", "int(x * 4097.0 + y)", x * 4097 + y),
    ROW("FMUL32I", "int(-x * 4097.0)", -x * 4097),
    ROW("FADD32I", "int(4097.0 - x)", 4097 - x),
    ROW("FFMA.SAT", "int(clamp(x * y + x, 0.0, 1.0))", x* y + x > 0),
    ROW("FMUL.M4", "int(x * y * -4.0)", x* y * -4),
    ROW("FSET.BF", "int(max(step(x, y), x))", std::max<int>(y >= x, x)),
    ROW("FCMP", "int(0.0 > -x ? 77.0 : y)", x > 0 ? 77 : y),
    ROW("ICMP", "int(a) < 0 ? b : uv.x", a >> 31 != 0 ? b : u),
    ROW("ISET.", "-int(a < b) ^ (a >= uv.x ? -1 : 0)", (a < b) != (a >= u) ? ~0U : 0),
    ROW(".OR P", "a < b || x > y ? a : b", a<b || x> y ? a : b),
    ROW("@P? FMUL", "int(a < b ? x * y : x)", a < b ? x * y : x),
    ROW("@P? FADD", "int(x + float(a < b) * y)", a < b ? x + y : x),
    ROW("@P? MOV32I", "a < b ? 0x12345678u : a", a < b ? 0x12345678 : a),
    ROW("ISCADD", "b - (a << 3)", b - (a << 3)),
    ROW("BFE.U32", "a >> 8 & 0xffu", a >> 8 & 0xff),
    ROW(", ~R", "a & ~b | ~a & ~uv.x", (a & ~b) | (~a & ~u)),
    ROW("XMAD.PSL", "a * b + a * 1000u", a* b + a * 1000),
    ROW("LDS.64", "lds[i ^ 1u] == pairs[i ^ 1u] ? a : b", a),
    ROW("@P? LDS", "lds[a & ~63u | i].y", a < 64 ? b : 0),
    ROW("ATOMS.CAS", "atomicCompSwap(lds[i].x, a, b) + lds[i].x", a + b),
    ROW("ATOM.E.MAX.S32", "atomicMax(sums[i], x_bits) + sums[i]", std::max(x, 0)),
    ROW("@!P? MOV", "pairs[i + 64u].y + pairs[i + 0x1fffff00u].x", 0),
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
            layout(std430, binding = 1) buffer Out {{ int sums[]; }};
            uniform uvec2 uv;
            shared uvec2 lds[64];
            void main() {{
                uint i = gl_LocalInvocationID.x;
                uvec2 pair = pairs[i];
                uint a = pair.x, b = pair.y;
                int x_bits = int(a & 7u) - 3;
                float x = float(x_bits), y = float(int(b >> 29) - 3);
                lds[i] = pair;
                barrier();
                sums[i] = int({});
            }})",
                                                                             row.expression))});
        const Binary binary = compile_compute(*program.code.shaders[ir::Stage::compute]);
        const std::string code = hw::nvidia::disassemble(binary.code);
        EXPECT_TRUE(ir::contains(code, row.instruction)) << row.instruction << " is not in\n" << code;
        const Words output = Dispatch(binary, {0x1234, 2}, input, 64).run();
        for (size_t i = 0; i < output.size(); ++i) {
            const uint32_t a = input[2 * i], b = input[2 * i + 1];
            ASSERT_EQ(output[i], row.expected(a, b, static_cast<int>(a & 7) - 3, static_cast<int>(b >> 29) - 3, 0x1234))
                << i << '\n'
                << code;
        }
    }
}

TEST(Glsl, LoadsAVectorAtOnceFromAnIndexThatIsChecked) {
    const link::Program program = link::build({link::compute(R"(#version 310 es
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) readonly buffer In { uvec4 fours[]; };
        layout(std430, binding = 1) buffer Out { uint sums[]; };
        uniform uint first;
        void main() {
            uvec4 v = fours[first + gl_LocalInvocationID.x];
            sums[gl_LocalInvocationID.x] = v.x + v.y + v.z + v.w;
        })")});
    const Binary binary = compile_compute(*program.code.shaders[ir::Stage::compute]);
    EXPECT_TRUE(ir::contains(hw::nvidia::disassemble(binary.code), ".128")) << hw::nvidia::disassemble(binary.code);
    EXPECT_EQ(Dispatch(binary, {~0U}, {1, 2, 3, 4, 5, 6, 7, 8}, 4).run(), (Words{0, 10, 26, 0}));
}

TEST(Glsl, TakesTheGradientsOfAnUnnormalizedTextureAsTexels) {
    const link::Program program = link::build({link::compute(R"(#version 310 es
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) readonly buffer In { float step; };
        layout(std430, binding = 1) buffer Out { int level; };
        uniform highp sampler2DShadow depths;
        void main() { level = int(round(textureGrad(depths, vec3(0), vec2(step, 0), vec2(0, 1)))); })")});
    const auto level = [&](const ResourceKey& resources) {
        const Binary binary = compile_compute(*program.code.shaders[ir::Stage::compute], {resources});
        return Dispatch(binary, {}, {std::bit_cast<uint32_t>(4.0F)}, 1).run()[0];
    };
    EXPECT_EQ(level({}), 6U);
    EXPECT_EQ(level({.unnormalized_textures = 1}), 2U);
}

std::string vertex_code(const std::string& text) {
    const link::Program program =
        link::build({link::vertex(text), link::fragment("in vec2 v; void main() { gl_FragDepth = v.x + v.y; }")});
    return hw::nvidia::disassemble(compile_vertex(*program.code.shaders[ir::Stage::vertex], {}).code);
}

// The product has another use in one shader, and the same sum is there with its terms exchanged.
TEST(Glsl, FusesAPositionWhateverElseIsComputed) {
    for (const char* other : {"p", "vec2(p.y * u.y, p.y * u.y + p.x * u.x)"}) {
        const std::string code = vertex_code(fmt::format(
            "uniform vec4 u; in vec2 p; out vec2 v; void main() {{ v = {}; gl_Position.x = p.x * u.x + p.y * u.y; }}",
            other));
        EXPECT_TRUE(ir::contains(code, "FFMA R?, R?, c[0x0][0x4], R?")) << code;
    }
}

// Were the loop unrolled, as it may be in another shader, its products would be constants, and rounded.
TEST(Glsl, FusesNothingThatIsDeclaredInvariant) {
    const std::string loop = R"(in vec2 p; out vec2 v; void main() {
        v = p;
        gl_Position = p.xyxy;
        for (int i = 0; i < 100; ++i) gl_Position.x += float(i) * 0.1;
    })";
    EXPECT_TRUE(ir::contains(vertex_code(loop), "FFMA"));
    EXPECT_FALSE(ir::contains(vertex_code("invariant gl_Position;" + loop), "FFMA"));
}

TEST(Glsl, FusesFtransformEvenIfItIsInvariant) {
    const std::string shader = "out vec2 v; void main() { v = vec2(0); gl_Position = ftransform(); }";
    EXPECT_EQ(vertex_code("invariant gl_Position;" + shader), vertex_code(shader));
}

}  // namespace
}  // namespace tepui::nv50
