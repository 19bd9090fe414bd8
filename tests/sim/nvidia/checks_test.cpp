// Each kind of check bites: a correct stream runs, and faults once one wait, stall or invalidation is taken out.
#include <algorithm>

#include "rig.h"
#include "sim/nvidia/surface.h"

namespace tepui::sim::nvidia {
namespace {

// c[0][0] points at a word. This stores one more than that behind it.
constexpr std::string_view increment = R"(
    MOV R0, c[0x0][0x0] {stall=1}
    MOV R1, c[0x0][0x4] {stall=6}
    LDG.E R2, [R0] {write=0 stall=2}
    IADD R2, R2, 0x1 {wait=0 stall=7}
    ISETP.NE.AND P0, PT, R2, RZ, PT {stall=13}
    @P0 STG.E [R0+0x4], R2 {read=1 stall=3}
    MOV R2, RZ {wait=1 stall=1}
    EXIT
)";

class Maxwell : public Rig {
protected:
    Maxwell() { point_at(words_at); }

    void point_at(uint64_t address) const { std::memcpy(words(data), &address, sizeof address); }
    void upload(uint64_t address, uint32_t value) {
        push(nv::UploadAddress{address});
        push(nv::UploadLines{4, 1});
        push(nv::UploadLaunch{.is_pitch = true});
        push(nv::UploadData{value});
    }
    void clear_target(uint64_t address, uint32_t value) {
        push(nv::RenderEnable{nv::RenderMode::always});
        push(nv::ColorTarget{
            .address = address, .width = 16, .height = 8, .format = nv::ColorFormat::r32_uint, .layers = 1});
        push(nv::CtSelect{1});
        push(nv::AntiAlias{});
        push(nv::SurfaceClip{.width = 16, .height = 8});
        push(nv::ClearSurfaceControl{});
        push(nv::ColorClearValue::reg, std::array{value, 0U, 0U, 0U});
        push(nv::ClearSurface{.channels = 0xf});
    }

    const uint64_t words_at = allocate();
};

TEST_F(Maxwell, RunsTheCorrectShader) {
    words(words_at)[0] = 41;
    load_shader(increment);
    launch();
    EXPECT_EQ(submit(), "");
    EXPECT_EQ(words(words_at)[1], 42U);
}

struct Edit {
    const char *name, *from, *to, *fault;
};

class MaxwellShader : public Maxwell, public testing::WithParamInterface<Edit> {};

TEST_P(MaxwellShader, FaultsAfterOneEdit) {
    std::string text(increment);
    load_shader(text.replace(text.find(GetParam().from), std::strlen(GetParam().from), GetParam().to));
    launch();
    EXPECT_TRUE(faults_with({"compute shader, `", GetParam().fault}));
}

INSTANTIATE_TEST_SUITE_P(
    Checks, MaxwellShader,
    testing::Values(Edit{"RegisterStall", "stall=6", "stall=5", "reads R1 1 cycles before"},
                    Edit{"PredicateStall", "stall=13", "stall=12", "reads P0 1 cycles before"},
                    Edit{"WriteBarrier", "write=0 ", "", "may still be writing: that sets no barrier"},
                    Edit{"WaitForWrite", "wait=0 ", "", "nothing has waited for barrier 0"},
                    Edit{"WaitForRead", "wait=1 ", "", "may still be reading"},
                    Edit{"BarrierStall", "write=0 stall=2", "write=0 stall=1", "before that is set"},
                    Edit{"UnwrittenRegister", "MOV R1,", "MOV R3,", "a register that nothing has written"},
                    Edit{"RegisterCount", "MOV R2, RZ", "MOV R8, RZ", "beyond the shader's 8 registers"},
                    Edit{"UnboundBank", "c[0x0][0x4]", "c[0x1][0x4]", "nothing is bound to constant bank 1"},
                    Edit{"Stack", "EXIT", "SYNC", "no SSY has given it a target"},
                    Edit{"UnknownInstruction", "EXIT", ".word 0xffffffffffffffff", "the instruction is unknown"}),
    [](const auto& edit) { return edit.param.name; });

TEST_F(Maxwell, AShaderThatNeverEndsHangs) {
    load_shader("BRA 0x8");
    launch();
    EXPECT_TRUE(faults_with({"hang: "}));
}

TEST_F(Maxwell, AnUnmappedAddressFaults) {
    point_at(0x1000);
    load_shader(increment);
    launch();
    EXPECT_TRUE(faults_with({"unmapped address 0x1000"}));
}

TEST_F(Maxwell, ABufferMustBeListed) {
    unlist(words_at);
    load_shader(increment);
    launch();
    EXPECT_TRUE(faults_with({"missing from the submission's list"}));
}

TEST_F(Maxwell, UnknownMethodsAndBitsFault) {
    push(0x0050, std::array{0U});
    EXPECT_TRUE(faults_with({"the method is unknown"}));
    push(nv::DepthTest::reg, std::array{2U});
    EXPECT_TRUE(faults_with({"DEPTH_TEST = 0x2 at 0x", "bits 0x2"}));
}

TEST_F(Maxwell, StateThatWasNeverWrittenFaults) {
    push(nv::ClearSurface{.channels = 0xf});
    EXPECT_TRUE(faults_with({"depends on CLEAR_SURFACE_CONTROL"}));
}

TEST_F(Maxwell, ALayoutNeedsItsKindOfPage) {
    clear_target(allocate(0xfe), 1);
    EXPECT_EQ(submit(), "");
    clear_target(allocate(0), 1);
    EXPECT_TRUE(faults_with({"in pages of kind 0x0"}));
}

TEST_F(Maxwell, AMacroMustGetItsParameters) {
    using enum nv::MacroUse;
    constexpr nv::MacroOp add = nv::MacroOp::add_immediate;
    // It sends its second parameter from the delay slot of its exit.
    push(nv::MacroCodePointer{});
    push(nv::MacroCode{nv::MacroInstruction{.op = add, .use = move, .exit = true}.pack()});
    push(nv::MacroCode{
        nv::MacroInstruction{.op = add, .use = move_address_send_parameter, .immediate = nv::DepthTest::reg}.pack()});
    push(nv::MacroStartPointer{});
    push(nv::MacroStart{});
    push(nv::CallMacro::reg, std::array{0U, 1U});
    push(nv::NoOperation{});
    EXPECT_EQ(submit(), "");
    push(nv::CallMacro{});
    push(nv::NoOperation{});
    EXPECT_TRUE(faults_with({"a macro still waits for a parameter"}));
}

// Each runs with its barrier, and without.
class MaxwellBarrier : public Maxwell, public testing::WithParamInterface<bool> {
protected:
    template <class Register>
    void barrier(const Register& value) {
        if (GetParam()) push(value);
    }
    void expect_needed(const char* missing) {
        if (GetParam())
            EXPECT_EQ(submit(), "");
        else
            EXPECT_TRUE(faults_with({std::string("between them: ") + missing}));
    }
    nv::TextureHeader show(uint64_t texture) {
        load_shader(R"(
            MOV R2, RZ
            MOV R3, RZ
            TLD.LZ R2, R2, RZ, 0x2, 2D, 0x1 {write=0 stall=2}
            MOV R0, c[0x0][0x0]
            MOV R1, c[0x0][0x4]
            STG.E [R0], R2 {wait=0}
            EXIT)");
        const nv::TextureHeader header{.components = nv::Components::r32,
                                       .r_type = nv::ChannelType::uint,
                                       .x = nv::Source::r,
                                       .address = texture,
                                       .kind = nv::HeaderKind::block_linear,
                                       .width_minus_one = 15,
                                       .type = nv::TextureType::d2,
                                       .height_minus_one = 7};
        std::ranges::copy(header.pack(), words(pools));
        return header;
    }
};

TEST_P(MaxwellBarrier, FromATargetToATexture) {
    const uint64_t texture = allocate(0xfe);
    show(texture);
    clear_target(texture, 7);
    barrier(nv::InvalidateTextureDataCache{});
    launch();
    expect_needed("INVALIDATE_TEXTURE_DATA_CACHE");
    EXPECT_EQ(words(words_at)[0], GetParam() ? 7U : 0U);
}

TEST_P(MaxwellBarrier, AnInvalidationIsOfNoUseBeforeIdle) {
    const uint64_t texture = allocate(0xfe);
    show(texture);
    clear_target(texture, 7);
    barrier(nv::WaitForIdle{});
    push(nv::InvalidateTextureDataCacheNoWfi{});
    launch();
    expect_needed("INVALIDATE_TEXTURE_DATA_CACHE");
}

TEST_P(MaxwellBarrier, FromAnUploadToATextureHeader) {
    upload(pools, show(allocate(0xfe)).pack()[0]);
    barrier(nv::InvalidateTextureHeaderCache{});
    launch();
    expect_needed("INVALIDATE_TEXTURE_HEADER_CACHE");
}

TEST_P(MaxwellBarrier, FromAnUploadToASampler) {
    show(allocate(0xfe));
    load_shader("MOV R2, RZ\nMOV R3, RZ\nTEX.LZ R2, R2, 0x2, 2D, 0x1 {write=0 stall=2}\nEXIT {wait=0}");
    const uint64_t samplers = pools + 1024;
    const nv::TextureSampler sampler{
        .mag_filter = nv::Filter::nearest, .min_filter = nv::Filter::nearest, .mip_filter = nv::MipFilter::none};
    push(nv::ComputeTexSamplerPool{samplers});
    upload(samplers + 4, sampler.pack()[1]);
    barrier(nv::InvalidateSamplerCache{});
    launch();
    expect_needed("INVALIDATE_SAMPLER_CACHE");
}

TEST_P(MaxwellBarrier, FromAnUploadToConstants) {
    load_shader(increment);
    upload(data, words(data)[0]);
    barrier(nv::InvalidateShaderCaches{.constant = true});
    launch();
    expect_needed("INVALIDATE_SHADER_CACHES with constant");
}

TEST_P(MaxwellBarrier, FromAnUploadToInstructions) {
    load_shader(increment);
    upload(code + 256, words(code + 256)[0]);
    barrier(nv::InvalidateShaderCaches{.instruction = true});
    launch();
    expect_needed("INVALIDATE_SHADER_CACHES with instruction");
}

TEST_P(MaxwellBarrier, FromAStoreToALoad) {
    std::string in_place(increment);
    load_shader(in_place.erase(in_place.find("+0x4]"), 4));
    launch();
    barrier(nv::WaitForIdle{});
    launch();
    expect_needed("WAIT_FOR_IDLE");
}

TEST_P(MaxwellBarrier, FromAReportToThePushBuffer) {
    push(nv::ReportSemaphore{.address = words_at, .payload = 1, .one_word = true});
    push(nv::WaitForIdle{});
    barrier(nv::HostSemaphore{words_at, 1, nv::HostOperation::acquire_equal});
    push_from(nv::DepthTest::reg, words_at, false);
    expect_needed("SET_REFERENCE, or the acquisition of a semaphore");
}

TEST_P(MaxwellBarrier, AnEntryThatTheGpuWritesIsNotPrefetched) {
    upload(words_at, 1);
    push(nv::SetReference{});
    push_from(nv::DepthTest::reg, words_at, !GetParam());
    expect_needed("the end of the submission, unless the entry has NO_PREFETCH");
}

INSTANTIATE_TEST_SUITE_P(Checks, MaxwellBarrier, testing::Bool());

// Mesa reaches these only through the GPU, so it cannot reveal a wrong order. The offsets within a GOB are those of the
// Tegra X1 manual's figure, and of Mesa's nil/copy.rs.
TEST(MaxwellSurface, HasTheDocumentedOrder) {
    const SurfaceLayout layout{.row_bytes = 200, .height = 40, .depth = 3, .block_height = 1, .block_depth = 1};
    const std::array<uint32_t, 4> expected[] = {{15, 0, 0, 15},  {0, 1, 0, 16},    {16, 0, 0, 32},   {0, 2, 0, 64},
                                                {0, 6, 0, 192},  {32, 0, 0, 256},  {63, 7, 0, 511},  {0, 8, 0, 512},
                                                {0, 0, 1, 1024}, {64, 0, 0, 2048}, {0, 16, 0, 8192}, {0, 0, 2, 24576}};
    for (const auto& [x, y, z, offset] : expected)
        EXPECT_EQ(layout.offset(x, y, z), offset) << x << ' ' << y << ' ' << z;
    EXPECT_EQ(layout.size(), 49152U);
}

}  // namespace
}  // namespace tepui::sim::nvidia
