// Each stream is right as it stands, and faults without any one of the steps that it needs.
#include "says.h"
#include "stream_rig.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint32_t white = 0xffffffff;
const Words idle{type7_header(CpWaitForIdle::packet_opcode, 0)},
    wait_for_me{type7_header(CpWaitForMe::packet_opcode, 0)};

const std::string address_in_r1 = "(rpt1)mov.u32u32 r1.x, (r)c0.x\n(rpt5)nop\n";
const std::string store = address_in_r1 + "stg.u32 g[r1.x], r0.y, 1\nend",
                  fetch = address_in_r1 + "ldg.u32 r0.x, g[r1.x], 1\n(sy)end";

struct Needed {
    Words packet;
    const char* name;
};

class Stream : public testing::Test, protected StreamRig {
protected:
    Words start() { return join({set_up(), event(Event::cache_invalidate)}); }
    Words finish() const { return event(Event::ccu_flush_color_ts); }

    void expect_all_needed(const Words& before, const std::vector<Needed>& steps, const Words& after) {
        for (size_t dropped = 0; dropped <= steps.size(); ++dropped) {
            std::vector<Words> stream{before};
            for (size_t i = 0; i < steps.size(); ++i)
                if (i != dropped) stream.push_back(steps[i].packet);
            stream.push_back(after);
            if (dropped == steps.size()) {
                EXPECT_EQ(run(stream), "");
            } else {
                EXPECT_TRUE(says(run(stream), {steps[dropped].name}));
            }
        }
    }

    // Two bins side by side, in one pipe.
    Words binning_pass(const Words& draws, uint32_t room = 256) {
        const uint64_t streams = streams_ = upload(Words(256));
        return join({set(GrasScBinCntl{.render_mode = RenderMode::binning}, RbCntl{.render_mode = RenderMode::binning},
                         VfdRenderMode{RenderMode::binning}, VscBinSize{32, height}, VscExpandedBinCntl{2, 1},
                         VscPipeConfigReg{0, 0, 2, 1}, VscSizeBase{streams}, VscPipeDataDrawBase{streams + 256},
                         VscPipeDataDrawLength{room}, VscPipeDataPrimBase{streams + 512}, VscPipeDataPrimLength{256}),
                     packet(CpSetMarker{.mode = Marker::bin_visibility}), event(Event::binning_start), draws,
                     event(Event::binning_end)});
    }
    Words bin(uint32_t number, const Words& draws) {
        const uint32_t x = 32 * number;
        return join({packet(CpSetMarker{.mode = Marker::bin_render_start}),
                     packet(CpSetBinData5{2, number, streams_ + 256, streams_, streams_ + 512}),
                     packet(CpSetVisibilityOverride{}),
                     set(GrasScBinCntl{}, RbCntl{32, height}, VfdRenderMode{}, RbWindowOffset{x},
                         GrasScWindowScissorTl{x}, GrasScWindowScissorBr{x + 31, height - 1}),
                     resolve(ResolveType::clear, x), draws, resolve(ResolveType::store, x)});
    }
    Words resolve(ResolveType type, uint32_t x = 0) const {
        return join({set(RbResolveWindowOffset{x}, RbResolveCntl2{width - 1, height - 1}, RbResolveCntl3{32, height},
                         RbResolveSystemBufferInfo{.color_format = DataFormat::unorm_8_8_8_8},
                         RbResolveSystemBufferBase{first}, RbResolveSystemBufferPitch{pitch}, RbResolveClearColorDw0{7},
                         RbResolveOperation{.type = type, .clear_mask = 0xf}),
                     event(Event::ccu_resolve)});
    }
    Words after_binning() const { return join({event(Event::cache_flush_ts), idle, wait_for_me}); }

private:
    uint64_t streams_ = 0;
};

TEST_F(Stream, ReadingWhatWasDrawnNeedsAFlushAnInvalidationAndAWait) {
    expect_all_needed(join({start(), draw()}),
                      {{event(Event::ccu_flush_color_ts), "CCU_FLUSH_COLOR_TS"},
                       {event(Event::cache_invalidate), "CACHE_INVALIDATE"},
                       {idle, "CP_WAIT_FOR_IDLE"}},
                      join({copy(second, first), finish()}));
    EXPECT_EQ(pixel(second, width - 1, height - 1), white);
}

TEST_F(Stream, AnInvalidationBeforeTheFlushIsOfNoUse) {
    EXPECT_TRUE(
        says(run({start(), draw(), event(Event::cache_invalidate), finish(), idle, copy(second, first), finish()}),
             {"CP_BLIT at 0x", "CACHE_INVALIDATE"}));
}

TEST_F(Stream, TheTwoHalvesOfTheCcuDoNotSeeEachOther) {
    const Words depth_test =
        join({set(RbDepthCntl{.z_test_enable = true, .z_write_enable = true, .zfunc = hw::adreno::Compare::always},
                  RbDepthBufferInfo{DepthFormat::float32}, RbDepthBufferPitch{pitch}, RbDepthBufferBase{second}),
              draw()});
    const Words filled = join({start(), copy(second, first)});
    expect_all_needed(filled,
                      {{event(Event::ccu_flush_color_ts), "CCU_FLUSH_COLOR_TS"},
                       {event(Event::ccu_invalidate_depth), "CCU_INVALIDATE_DEPTH"}},
                      join({depth_test, finish(), event(Event::ccu_flush_depth_ts)}));
    expect_all_needed(join({start(), depth_test}), {{event(Event::ccu_flush_depth_ts), "CCU_FLUSH_DEPTH_TS"}},
                      finish());
}

TEST_F(Stream, ASubmissionInvalidatesFirstAndFlushesLast) {
    expect_all_needed(set_up(), {{event(Event::cache_invalidate), "which the CPU wrote"}}, join({draw(), finish()}));
    expect_all_needed(join({start(), draw()}), {{finish(), "the end of the submission"}}, {});
}

TEST_F(Stream, AShadersStoreNeedsAWaitAndTheCommandProcessorAFlushToo) {
    const Words stored = join({start(), dispatch(store, first)});
    expect_all_needed(stored, {{idle, "CP_WAIT_FOR_IDLE"}}, dispatch(fetch, first));
    expect_all_needed(stored, {{event(Event::cache_flush_ts), "CACHE_FLUSH_TS"}, {idle, "CP_WAIT_FOR_IDLE"}},
                      packet(CpExecCsIndirect{first}));
}

TEST_F(Stream, AStoredBinNeedsItsOwnFlush) {
    expect_all_needed(join({start(), resolve(ResolveType::store)}), {{event(Event::ccu_resolve_ts), "CCU_RESOLVE_TS"}},
                      join({event(Event::cache_invalidate), idle, copy(second, first), finish()}));
}

TEST_F(Stream, MovingTheCcuNeedsAWait) {
    expect_all_needed(join({start(), draw(), finish()}), {{idle, "RB_CCU_CNTL"}}, set(RbCcuCntl{}));
}

TEST_F(Stream, BinsReplayOnlyTheDrawsThatReachThem) {
    const Words binned = join({start(), binning_pass(draw(20))});
    expect_all_needed(
        binned,
        {{event(Event::cache_flush_ts), "CACHE_FLUSH_TS"}, {idle, "CP_WAIT_FOR_IDLE"}, {wait_for_me, "CP_WAIT_FOR_ME"}},
        join({bin(0, draw()), bin(1, draw())}));
    EXPECT_EQ(pixel(first, 31, 5), white);
    EXPECT_EQ(pixel(first, 32, 5), 7U);
}

TEST_F(Stream, VisibilityStreamsMustFitAndHoldEveryDraw) {
    EXPECT_TRUE(says(run({start(), binning_pass(draw(), 0)}), {"draw stream needs 4 bytes, and has 0"}));
    const Words nothing_binned = binning_pass({});
    EXPECT_TRUE(says(run({start(), nothing_binned, after_binning(), bin(0, draw())}), {"stream has ended"}));
}

TEST_F(Stream, ABinMustFitGmem) {
    EXPECT_TRUE(says(run({start(), set(RbCntl{width, height}, RbMrtBaseGmem{(1 << 20) - 4096}), draw()}),
                     {"past the end of GMEM"}));
}

TEST_F(Stream, AGroupRunsOnlyInItsPasses) {
    const Words mask = set(RbMrtControl{.component_enable = 1});
    for (const bool sysmem : {false, true}) {
        const CpSetDrawState group{.size = 2, .gmem = true, .sysmem = sysmem, .address = upload(mask)};
        EXPECT_EQ(run({start(), packet(group), draw(), finish()}), "");
        EXPECT_EQ(pixel(first, 0, 0), sysmem ? 0xff : white);
    }
}

TEST_F(Stream, AddressesMustBeMappedAndListed) {
    EXPECT_TRUE(says(run({start(), set(RbMrtBase{unmapped}), draw()}), {"CP_DRAW_INDX_OFFSET at 0x", "unmapped"}));
    EXPECT_TRUE(says(run({start(), dispatch(fetch, unlisted)}), {"ldg.u32", "missing from the submission's list"}));
}

TEST_F(Stream, ADrawMayDependOnlyOnWrittenRegisters) {
    EXPECT_TRUE(
        says(run({set_up(RbDepthCntl::reg), event(Event::cache_invalidate), draw()}), {"depends on RB_DEPTH_CNTL"}));
}

TEST_F(Stream, WhatIsUnknownFaults) {
    EXPECT_TRUE(says(run({{type7_header(0x7f, 0)}}), {"opcode 0x7f is unknown"}));
    EXPECT_TRUE(says(run({{type4_header(0x8fff, 1), 0}}), {"register 0x8fff is unknown"}));
    EXPECT_TRUE(says(run({{type4_header(RbDepthCntl::reg, 1), 1U << 31}}), {"RB_DEPTH_CNTL has the unknown bits"}));
    EXPECT_TRUE(says(run({{idle[0] ^ 1 << 23}}), {"no header"}));
    EXPECT_TRUE(says(run({{type7_header(CpNop::packet_opcode, 1)}}), {"past the end"}));
    EXPECT_TRUE(says(run({set(CpAlwaysOnCounter{})}), {"protects"}));
}

TEST_F(Stream, AWaitThatNothingEndsIsAHang) {
    const Words wait = packet(CpWaitRegMem{PollTest::equal, false, Poll::memory, first, 1, ~0U});
    expect_all_needed(
        {}, {{packet(CpEventWrite{.event = Event::cache_flush_ts, .address = first, .value = 1}), "nothing writes"}},
        wait);
}

}  // namespace
}  // namespace tepui::sim::adreno
