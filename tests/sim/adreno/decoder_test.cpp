#include "hw/adreno/decoder.h"

#include "says.h"
#include "stream_rig.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint64_t base = 0x1000;

struct Lines : hw::Listing {
    // The stream follows `called`, which lies at `base`.
    Lines(const Words& called, const Words& stream) {
        const Words words = join({called, stream});
        const auto bytes = std::as_bytes(std::span(words));
        const hw::Submission submission{.commands = {{base + 4 * called.size(), stream.size()}},
                                        .buffers = {hw::Submission::Buffer::live(base, bytes.size(), bytes.data())}};
        EXPECT_TRUE(make_decoder()->decode(submission, *this));
    }

    bool wanted() const override { return true; }
    void print(unsigned, std::string_view line) override { (text += line) += '\n'; }
    void end_draw(std::string_view, const hw::RegisterState& registers) override { draws.push_back(registers); }

    std::string text;
    std::vector<hw::RegisterState> draws;
};

TEST(AdrenoDecoder, AGroupCountsFromTheNextDrawOfItsPass) {
    const Words group = set(RbMrtBase{0x123400000040}), draw = packet(CpDrawIndxOffset{.count = 3});
    const Words name_it = packet(CpSetDrawState{.size = 3, .sysmem = true, .address = base});
    const Lines lines(group,
                      join({packet(CpSetMarker{.mode = Marker::bin_visibility}), name_it, draw,
                            packet(CpSetMarker{.mode = Marker::direct_render}), name_it, packet(CpBlit{}), draw}));
    ASSERT_EQ(lines.draws.size(), 3U);
    EXPECT_TRUE(lines.draws[1].empty());
    EXPECT_EQ(lines.draws[2].at(RbMrtBase::reg), 0x40U);
    EXPECT_TRUE(says(lines.text, {"RB_MRT_BASE[0]: address=0x123400000040", "count=3"}));
}

TEST(AdrenoDecoder, NamesWhatIsWrongAndGoesOn) {
    const Words calls_itself = packet(CpIndirectBuffer{base, 4});
    const Lines lines(calls_itself,
                      join({calls_itself, packet(CpIndirectBuffer{0x9000, 4}), {type7_header(0x7f, 0), 0}}));
    EXPECT_TRUE(
        says(lines.text, {"nest too deep", "lacks part of the commands at 0x9000", "packet 0x7f", "no whole packet"}));
}

}  // namespace
}  // namespace tepui::sim::adreno
