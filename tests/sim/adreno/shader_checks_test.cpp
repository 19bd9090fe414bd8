// Each program is right as it stands, and faults without the part in braces.
#include "compiler/ir3/assembler.h"
#include "rig.h"
#include "says.h"

namespace tepui::sim::adreno {
namespace {

class Ones : public Varyings {
    void interpolate(unsigned, const Lanes&, const Lanes&, Lanes& result) const override { result.fill(1); }
    void flat(unsigned, Lanes& result) const override { result.fill(1); }
};

// r0.x counts lanes, and c0.xy is the address of a word.
std::string run(const std::string& text) {
    const Result<ir3::Assembly> code = ir3::assemble(text, hw::adreno::Generation::a6xx);
    if (!code) return code.error().message;
    Rig rig;
    const Ones varyings;
    std::array<uint32_t, 1> word{};
    rig.launch.varyings = &varyings;
    rig.constants[1] = rig.map(word) >> 32;
    return rig.run(code->words, 64);
}

struct Case {
    const char *program, *message;
};

constexpr Case cases[] = {
    // Delay slots
    {"add.u r1.x, r0.x, 1\n(rpt1)nop\n{nop\n}add.u r1.y, r1.x, 1",
     "r1.x is read 2 after instruction 0 wrote it, and needs 3"},
    {"add.u r1.x, r0.x, 1\n{nop\n}mad.u24 r1.y, r0.x, r0.x, r1.x", "and needs 1"},
    {"add.u r1.x, r0.x, 1\n(rpt4)nop\n{nop\n}rcp r1.y, r1.x", "and needs 6"},
    {"add.u r1.x, r0.x, 1\n(rpt4)nop\n{nop\n}mov.u16u16 hr3.x, hr2.x", "and needs 6"},
    {"mov.s16s16 a0.x, 0\n(rpt4)nop\n{nop\n}mov.u32u32 r1.x, c<a0.x + 1>", "a0.x is read 5"},
    // (ss) and (sy)
    {"rcp r1.x, r0.x\n{(ss)}add.f r1.y, r1.x, r1.x", "missing (ss): the result of instruction 0"},
    {"rcp r1.x, r0.x\n{(ss)}mov.u32u32 r0.x, 0", "missing (ss): it overwrites r0.x"},
    {"ldl.u32 r1.x, l[r0.y], 1\n{(ss)}add.u r1.y, r1.x, 1", "missing (ss)"},
    {"stl.u32 l[r0.y], r0.x, 1\n{(ss)nop\n}bar.g", "missing (ss): a store to local memory"},
    {"(rpt1)mov.u32u32 r1.x, (r)c0.x\n(rpt5)nop\nldg.u32 r2.x, g[r1.x], 1\n{(sy)}add.u r2.y, r2.x, 1", "missing (sy)"},
    {"dsx (f32)(x)r1.x, r0.x\n{(sy)}mov.u32u32 r1.x, 0", "missing (sy)"},
    // (jp) and (ei)
    {"cmps.u.lt p0.x, r0.x, 9\n(rpt5)nop\nbr p0.x, #join\nmov.u32u32 r1.x, 0\njoin:\n{(jp)}nop", "missing (jp)"},
    {"ldlv.u32 r1.x, l[0], 1\n{(ss)}bary.f (ei)r1.y, 0, r0.x", "missing (ss): (ei)"},
    // Registers that nothing has written
    {"{mov.u32u32 r1.x, 0\n}(rpt2)nop\ncmps.u.lt p0.x, r1.x, 9\n(rpt5)nop\nkill p0.x",
     "depends on r1.x, which nothing had written"},
};

TEST(ShaderChecks, EachBites) {
    for (const auto& [program, message] : cases) {
        SCOPED_TRACE(program);
        std::string whole = std::string(program) + "\n(sy)(ss)end", cut = whole;
        cut.erase(cut.find('{'), cut.find('}') + 1 - cut.find('{'));
        std::erase_if(whole, [](char letter) { return letter == '{' || letter == '}'; });
        EXPECT_EQ(run(whole), "");
        EXPECT_TRUE(says(run(cut), {message, "compute shader, instruction "}));
    }
}

TEST(ShaderChecks, VaryingsAreGoneAfterEi) {
    EXPECT_EQ(run("bary.f r1.x, 0, r0.x\nbary.f (ei)r1.y, 1, r0.x\nend"), "");
    EXPECT_TRUE(says(run("bary.f (ei)r1.x, 0, r0.x\nbary.f r1.y, 1, r0.x\nend"), {"after (ei)"}));
}

TEST(ShaderChecks, OnlyAScalarAluWaitsForItsOwnResults) {
    const auto code =
        ir3::assemble("mov.u32u32 r49.x, 1\n(rpt2)nop\nadd.u r49.y, r49.x, 1\n(ss)end", hw::adreno::Generation::a6xx);
    Rig rig;
    EXPECT_TRUE(says(rig.run(code->words, 1), {"missing (ss)"}));
    rig.state.has_scalar_alu = true;
    EXPECT_EQ(rig.run(code->words, 1), "");
}

// As Mesa's compiler orders them.
TEST(Shader, CompareAndSwapTakesTheNewValueFirst) {
    const auto code = ir3::assemble(R"(
        mov.u32u32 r1.y, 7
        mov.u32u32 r1.z, 5
        (rpt5)nop
        atomic.b.cmpxchg.untyped.1d.u32.1.imm r1.x, r0.x, 0
        (sy)end)",
                                    hw::adreno::Generation::a6xx);
    ASSERT_TRUE(code) << code.error().message;
    Rig rig;
    std::array<uint32_t, 2> words{5, 6};
    rig.add_storage_buffer(words);
    EXPECT_EQ(rig.run(code->words, 2), "");
    EXPECT_EQ(words, (std::array<uint32_t, 2>{7, 6}));
}

TEST(ShaderChecks, AProgramMustEnd) {
    EXPECT_TRUE(says(run("nop"), {"has no end"}));
    EXPECT_TRUE(says(run("again:\njump #again"), {"has not ended after"}));
}

}  // namespace
}  // namespace tepui::sim::adreno
