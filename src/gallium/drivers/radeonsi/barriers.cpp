#include "gallium/drivers/radeonsi/barriers.h"

namespace tepui::radeonsi {
namespace {

using namespace amd;

constexpr uint32_t counters_offset = 16, counter_bytes = 16;

}  // namespace

Barriers::Barriers(Stream& stream, drm::Allocator& allocator, const Gpu& gpu)
    : stream_(stream),
      memory_(allocator.allocate(counters_offset + counter_bytes * gpu.render_backends, drm::Heap::device,
                                 drm::Contents::zeros)) {}

// All clients but the CPU go through L2, so only the caches in front of it are stale.
void Barriers::emit_required() {
    if (required_ & Work::targets) {
        flush_targets(pending_ & Work::unaligned_targets);
        required_ |= Work::draws | Work::unaligned_targets;
    } else if (required_ & Work::draws) {
        stream_.event(Event::ps_partial_flush);
    }
    if (required_ & Work::dispatches) stream_.event(Event::cs_partial_flush);
    acquire({});
    pending_ &= ~std::exchange(required_, 0);
}

// ACQUIRE_MEM does not wait for the pipeline on GFX9, so the flush is an event at its end, which writes a fence.
void Barriers::flush_targets(bool through_memory) {
    stream_.event(Event::flush_and_inv_cb_meta);
    stream_.event(Event::flush_and_inv_db_meta);
    release({.event = Event::cache_flush_and_inv_ts,
             .tc_wb_action = through_memory,
             .tc_action = through_memory,
             .int_sel = ReleaseInterrupt::data_after_write_confirm,
             .data_sel = ReleaseData::value_32,
             .address = memory_->address,
             .data = ++fence_});
    stream_.emit(WaitRegMem{.function = WaitFunction::equal,
                            .in_memory = true,
                            .address = memory_->address,
                            .reference = fence_,
                            .mask = ~0U,
                            .poll_interval = 4});
}

void Barriers::store_timestamp(uint64_t address) {
    release({.event = Event::bottom_of_pipe_ts, .data_sel = ReleaseData::timestamp, .address = address});
}

void Barriers::store_word(uint64_t address, uint32_t value) {
    release({.event = Event::bottom_of_pipe_ts, .data_sel = ReleaseData::value_32, .address = address, .data = value});
}

// GFX9 can hang unless a dump of the occlusion counters comes right before each such event (Mesa's si_fence.c).
void Barriers::release(ReleaseMem packet) {
    stream_.sample(Event::zpass_done, memory_->address + counters_offset);
    packet.index = index_of(packet.event);
    stream_.emit(packet);
}

// The prefetching parser reads indices and indirect arguments, so it has to wait too.
void Barriers::acquire(AcquireMem actions) {
    actions.tcl1_action = actions.sh_kcache_action = actions.in_me = true;
    actions.size = UINT64_MAX;
    actions.poll_interval = 10;
    stream_.emit(actions);
    stream_.emit(PfpSyncMe{});
    stream_.context_rolled = true;
}

}  // namespace tepui::radeonsi
