#include "hw/nvidia/decoder.h"

#include <random>

#include "rig.h"

namespace tepui::sim::nvidia {
namespace {

class MaxwellDecoder : public Rig, hw::Listing {
protected:
    // All that has been pushed.
    void decode() {
        hw::Submission submission{.commands = {{commands, pushed()}}};
        for (const uint64_t address : {commands, code, data, pools}) {
            const Buffer& buffer = *addresses_.find(address)->buffer;
            submission.buffers.push_back(hw::Submission::Buffer::live(address, buffer.size(), buffer.data()));
        }
        if (const auto done = hw::nvidia::make_decoder()->decode(submission, *this); !done)
            print(0, done.error().message);
    }

    std::string text;
    std::vector<hw::RegisterState> draws;

private:
    bool wanted() const override { return true; }
    void print(unsigned /*depth*/, std::string_view line) override { text.append(line) += '\n'; }
    void end_draw(std::string_view summary, const hw::RegisterState& registers) override {
        print(0, summary);
        draws.push_back(registers);
    }
};

#define EXPECT_PRINTED(part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

TEST_F(MaxwellDecoder, FollowsMacrosAndUploads) {
    push(nv::MacroCodePointer{});
    push(nv::MacroCode{
        nv::MacroInstruction{.op = nv::MacroOp::add_immediate, .use = nv::MacroUse::move, .exit = true}.pack()});
    push(nv::MacroCode{nv::MacroInstruction{.op = nv::MacroOp::add_immediate,
                                            .use = nv::MacroUse::move_address_send_parameter,
                                            .immediate = nv::DepthTest::reg}
                           .pack()});
    push(nv::MacroStartPointer{});
    push(nv::MacroStart{});
    push(nv::CallMacro::reg, std::array{0U, 1U});
    push(nv::UploadAddress{pools});
    push(nv::UploadLaunch{.is_pitch = true});
    push(nv::UploadData{nv::TextureHeader{.components = nv::Components::r8g8}.pack()[0]});
    load_shader("TEX.LZ R2, R2, 0x2, 2D, 0x1\nEXIT\nNOP\nMOV R7, RZ");
    launch();
    decode();

    ASSERT_EQ(draws.size(), 1U);
    EXPECT_EQ(draws[0][nv::DepthTest::reg], 1U);
    EXPECT_PRINTED("DEPTH_TEST: enable\n");
    EXPECT_PRINTED("COMPUTE_TEX_HEADER_POOL: address_upper=1 address=0x60000 maximum_index=15\n");
    EXPECT_PRINTED("TEX.LZ R2, R2, 0x2, 2D, 0x1");
    EXPECT_PRINTED("texture 0x2: components=r8g8");
    EXPECT_PRINTED("COMPUTE_LAUNCH: 1 by 1 by 1\n");
    EXPECT_EQ(text.find("R7"), std::string::npos);
}

TEST_F(MaxwellDecoder, GivesUpOnMacrosThatNeverEnd) {
    push(nv::MacroCodePointer{});
    push(nv::MacroCode{nv::MacroInstruction{.op = nv::MacroOp::branch, .no_delay_slot = true}.pack()});
    push(nv::MacroStartPointer{});
    push(nv::MacroStart{});
    for (int i = 0; i < 100; ++i) push(nv::CallMacro{});
    decode();
    EXPECT_TRUE(text.ends_with("and not ended\na submission's macros run too long\n"));
}

TEST_F(MaxwellDecoder, GoesOnAfterNonsense) {
    const std::span<const hw::Layout> methods = nv::table().registers;
    std::mt19937 random(6);
    for (int i = 0; i < 3000; ++i) {
        const hw::Layout& method = methods[random() % methods.size()];
        push(method.number + random() % method.dwords, std::array{static_cast<uint32_t>(random() >> random() % 32)});
    }
    push(nv::CallMacro{}, 127);
    push(nv::ClearSurface{.depth = true, .layer = 77});
    decode();
    EXPECT_PRINTED("macro 127 has not been loaded");
    EXPECT_TRUE(text.ends_with("CLEAR_SURFACE: depth layer=77\n"));
}

}  // namespace
}  // namespace tepui::sim::nvidia
