// Each stream is correct, and must fault without any one packet of its barrier.
#include <gtest/gtest.h>

#include "rig.h"

namespace tepui::sim::amd {
namespace {

#define EXPECT_FAULT(text, message) EXPECT_PRED_FORMAT2(testing::IsSubstring, text, message)

constexpr const char* store = "v_mov_b32 v1, 1\n buffer_store_dword v1, off, s[0:3], 0";
// Adds one to word 0, and leaves the sum in word 64.
constexpr const char* load = R"(buffer_load_dword v1, off, s[0:3], 0
                                s_waitcnt vmcnt(0)
                                v_add_u32 v1, 1, v1
                                buffer_store_dword v1, off, s[0:3], 0 offset:256)";
constexpr const char* scalar_load = "s_buffer_load_dword s4, s[0:3], 0";

struct Step {
    Words packet;
    const char* fault;  // without it
};

Words acquire(AcquireMem actions) {
    actions.size = UINT64_MAX;
    actions.in_me = true;
    return packet(actions);
}

class StreamChecks : public testing::Test {
protected:
    void expect_each_needed(const Words& writer, const std::vector<Step>& barrier, const Words& reader) {
        std::vector<Words> stream{writer};
        for (const Step& step : barrier) stream.push_back(step.packet);
        stream.push_back(reader);
        EXPECT_EQ(rig.run(stream), "");
        result = rig.word(64);
        for (size_t i = 0; i < barrier.size(); ++i) {
            rig.word(fence_word) = 0;
            std::vector<Words> broken = stream;
            broken[1 + i].clear();
            EXPECT_FAULT(barrier[i].fault, rig.run(broken));
        }
    }

    static constexpr size_t fence_word = 512;
    static constexpr uint64_t fence = Rig::data + 4 * fence_word;
    const Step wait_for_compute{packet(EventWrite{Event::cs_partial_flush, 4}), "CS_PARTIAL_FLUSH"};
    const Step invalidate_l1{acquire({.tcl1_action = true}), "an L1 invalidation"};
    Rig rig;
    uint32_t result = 0;
};

TEST_F(StreamChecks, ALoadOfAShadersStore) {
    expect_each_needed(rig.dispatch(store), {wait_for_compute, invalidate_l1}, rig.dispatch(load));
    EXPECT_EQ(result, 2U);
}

TEST_F(StreamChecks, AScalarLoadOfAShadersStore) {
    expect_each_needed(rig.dispatch(store), {wait_for_compute, {acquire({.sh_kcache_action = true}), "scalar cache"}},
                       rig.dispatch(scalar_load));
}

TEST_F(StreamChecks, AVertexShadersCoherentLoadOfAShadersStore) {
    static_assert(Rig::data == 0x100000);
    expect_each_needed(rig.dispatch(store), {wait_for_compute}, rig.draw(R"(v_mov_b32 v2, 0x100000
                                                                            v_mov_b32 v3, 0
                                                                            global_load_dword v1, v[2:3], off glc
                                                                            s_waitcnt vmcnt(0))"));
}

TEST_F(StreamChecks, AnInvalidationBeforeTheWaitIsOfNoUse) {
    EXPECT_FAULT("an L1 invalidation",
                 rig.run({rig.dispatch(store), invalidate_l1.packet, wait_for_compute.packet, rig.dispatch(load)}));
}

TEST_F(StreamChecks, IndirectArgumentsThatAShaderStored) {
    expect_each_needed(rig.dispatch(store),
                       {wait_for_compute,
                        {packet(PfpSyncMe{}), "PFP_SYNC_ME"},
                        {packet(SetBase{1, Rig::data}), "it depends on SET_BASE"}},
                       packet(DrawIndirect{.base_vertex_loc = SpiShaderUserDataVs::reg % register_space_size,
                                           .start_instance_loc = SpiShaderUserDataVs::reg % register_space_size}));
}

TEST_F(StreamChecks, ALoadOfWhatDmaWrote) {
    const DmaData fill{
        .dst_sel = DmaTarget::l2, .src_sel = DmaSource::data, .source = 7, .destination = Rig::data, .byte_count = 4};
    expect_each_needed(packet(fill), {{packet(DmaData{.cp_sync = true}), "cp_sync"}, invalidate_l1},
                       rig.dispatch(load));
    EXPECT_EQ(result, 8U);
}

TEST_F(StreamChecks, ALoadOfAColourTarget) {
    const ReleaseMem flush{.event = Event::cache_flush_and_inv_ts,
                           .index = 5,
                           .data_sel = ReleaseData::value_32,
                           .address = fence,
                           .data = 1};
    const WaitRegMem wait{
        .function = WaitFunction::equal, .in_memory = true, .address = fence, .reference = 1, .mask = ~0U};
    expect_each_needed(rig.draw(),
                       {{packet(EventWrite{Event::zpass_done, 1}, fence + 16, 0), "a ZPASS_DONE must come"},
                        {packet(flush), "which nothing will change"},
                        {packet(wait), "a RELEASE_MEM that flushes CB, and a wait for it"},
                        invalidate_l1},
                       rig.dispatch(load));
    EXPECT_EQ(rig.word(63), ~0U);
}

TEST_F(StreamChecks, AnExportStillReadsItsRegisters) {
    const auto redraw = [&](const std::string& wait) {
        const uint64_t pixel =
            rig.load("v_mov_b32 v0, 0\n exp mrt0 v0, v0, v0, v0 done vm\n" + wait + "v_mov_b32 v0, 1");
        return rig.run({rig.draw(), set(SpiShaderPgmLoPs{pixel}), packet(DrawIndexAuto{3, IndexSource::auto_index})});
    };
    EXPECT_EQ(redraw("s_waitcnt expcnt(0)\n"), "");
    EXPECT_FAULT("s_waitcnt expcnt is missing", redraw(""));
}

TEST_F(StreamChecks, MemoryMustBeMappedAndListed) {
    EXPECT_FAULT("list", rig.run({rig.dispatch(load, Rig::unlisted)}));
    const std::string message = rig.run({rig.dispatch(load, Rig::unmapped)});
    for (const char* part : {"DISPATCH_DIRECT at 0x", "`buffer_load_dword v1, off, s[0:3], 0` at 0x", "0x102000"})
        EXPECT_FAULT(part, message);
}

TEST_F(StreamChecks, NothingIsUnknownOrUnwritten) {
    EXPECT_FAULT("opcode 0xee is unknown", rig.run({{PacketHeader{.opcode = 0xee, .type = 3}.pack(), 0}}));
    EXPECT_FAULT("register 0xa3ff is unknown", rig.run({set_register(0xa3ff, 0)}));
    EXPECT_FAULT("bits 0x100 of VGT_INDEX_TYPE are unknown", rig.run({set_register(VgtIndexType::reg, 0x100)}));
    EXPECT_FAULT("is no known instruction", rig.run({rig.dispatch(".long 0xffffffff")}));
    Words dispatch = rig.dispatch(store);
    dispatch.erase(dispatch.begin(), dispatch.begin() + std::ssize(set(ComputePgmLo{})));
    EXPECT_FAULT("COMPUTE_PGM_LO, which this submission has not written", rig.run({dispatch}));
}

}  // namespace
}  // namespace tepui::sim::amd
