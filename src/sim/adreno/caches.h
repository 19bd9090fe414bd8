// Which flushes, invalidations and waits an a6xx needs between a write by one unit and an access by another.
//
// Colour and depth go through the two halves of the CCU, and the 2D engine writes through the colour half. Shaders,
// vertex fetch, streamout and the visibility streams go through the UCHE. The command processor and the copies between
// GMEM and memory see neither. Mesa's tu_cmd_buffer.h describes this hierarchy.
#pragma once

#include "hw/adreno/registers.h"
#include "sim/node/coherence.h"

namespace tepui::sim::adreno {

enum class Unit : uint8_t {
    cpu,  // and all else before and after the submission
    color,
    depth,
    resolve,
    command_processor,
    // These only write.
    draw_store,
    dispatch_store,
    streamout,
    binning,
    // These only read.
    texture,
    storage,
    vertex_fetch,
    constants,  // and descriptors and instructions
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
    // After a draw, a dispatch or a copy.
    void end_work();
    bool is_idle() const { return idle_; }

    // Around a submission the kernel flushes the UCHE and waits. It neither invalidates that nor flushes the CCU.
    void begin_submission();
    void end_submission();
    // Most events concern no cache.
    void event(hw::adreno::Event event);
    void wait_for_idle();
    void wait_for_micro_engine();

private:
    Coherence coherence_;
    bool idle_ = true;
};

}  // namespace tepui::sim::adreno
