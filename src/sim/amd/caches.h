// Which waits, flushes and invalidations GFX9 needs between a write by one unit and an access by another.
#pragma once

#include <vector>

#include "hw/amd/registers.h"
#include "sim/node/coherence.h"

namespace tepui::sim::amd {

enum class Unit : uint8_t {
    cpu,  // and all else that came before the submission
    color,
    depth,
    // These keep data in the L2 cache in a way that shaders do not see.
    color_multisampled,
    depth_multisampled_or_stencil,
    // Their stores, and their loads through the L1 cache.
    vertex_shader,
    pixel_shader,
    compute_shader,
    coherent_load,
    store_or_atomic,  // as an access, which the L2 cache puts in order with other shaders' stores
    scalar_cache,
    instruction_cache,
    micro_engine,
    prefetch_parser,
    dma,
};

class Caches {
public:
    Caches();

    void read(Unit unit, uint64_t address, uint64_t size) const {
        coherence_.read(static_cast<unsigned>(unit), address, size);
    }
    void write(Unit unit, uint64_t address, uint64_t size) {
        coherence_.write(static_cast<unsigned>(unit), address, size);
    }
    void end_work() { coherence_.end_work(); }

    // The kernel has flushed and waited for all earlier work, but invalidates the shaders' caches only if asked.
    void begin_submission(bool invalidate);
    void partial_flush(hw::amd::Event event);
    void acquire(const hw::amd::AcquireMem& packet);
    // What the event does counts once somebody has waited for its address, or for that of a later one.
    void release(const hw::amd::ReleaseMem& packet);
    void waited_for(uint64_t address);
    void finish_dma();
    void sync_prefetch_parser();

private:
    struct Release {
        uint64_t address;
        uint32_t steps;
    };

    void pass(uint32_t steps);

    Coherence coherence_;
    std::vector<Release> releases_;
};

}  // namespace tepui::sim::amd
