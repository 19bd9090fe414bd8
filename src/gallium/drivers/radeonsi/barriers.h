// Waits and cache flushes. A barrier is asked for when a hazard arises, is emitted before the next command, and waits
// only for the kinds of work that have run since the last one.
#pragma once

#include "gallium/drivers/radeonsi/chip.h"
#include "gallium/drivers/radeonsi/stream.h"

namespace tepui::radeonsi {

struct Work {
    enum : uint8_t {
        draws = 1 << 0,  // their shaders
        dispatches = 1 << 1,
        copies = 1 << 2,
        targets = 1 << 3,  // what draws left in the colour and depth blocks' caches
        // Stencil and multisampled targets, which those blocks and shaders reach through different channels of L2.
        unaligned_targets = 1 << 4,
        shaders = draws | dispatches,
        all = (1 << 5) - 1,
    };
};

class Barriers {
public:
    Barriers(Stream& stream, drm::Allocator& allocator, const Gpu& gpu);

    // For each submission. Before it, the CPU and other processes may have written anything.
    void join(drm::Batch& batch) { batch.use(memory_, drm::Use::write); }
    void invalidate_all() { acquire({.tc_wb_action = true, .tc_action = true, .sh_icache_action = true}); }

    void note(uint8_t work) { pending_ |= work; }
    // Later commands follow such work that is noted by now, and see what it wrote.
    void require(uint8_t work) { required_ |= pending_ & work; }
    void emit() {
        if (required_) emit_required();
    }

    // Stores the GPU's clock once all earlier work has finished.
    void store_timestamp(uint64_t address);
    void store_word(uint64_t address, uint32_t value);

private:
    void emit_required();
    void flush_targets(bool through_memory);
    void release(amd::ReleaseMem packet);
    void acquire(amd::AcquireMem actions);

    Stream& stream_;
    drm::MemoryRef memory_;  // a fence, and then counters that nothing reads
    uint32_t fence_ = 0;
    uint8_t pending_ = 0, required_ = 0;
};

}  // namespace tepui::radeonsi
