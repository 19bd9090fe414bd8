// Which waits and invalidations Maxwell needs between a write by one unit and an access by another.
#pragma once

#include "sim/node/coherence.h"

namespace tepui::sim::nvidia {

enum class Unit : uint8_t {
    render_target,
    shader_store,  // and atomics
    stream_output,
    report,
    transfer,  // the upload, 2D and copy classes
    shader_load,
    texture,
    texture_header,
    sampler,
    constant,
    instruction,
    vertex_fetch,
    front_end,  // for conditions and launch descriptors
    host,       // for an entry of a submission that is not prefetched
    prefetch,
};

namespace step {
constexpr uint32_t idle = 1 << 0, textures = 1 << 1, headers = 1 << 2, samplers = 1 << 3, constants = 1 << 4,
                   instructions = 1 << 5, host_wait = 1 << 6, submission = 1 << 7;
}

class Caches {
public:
    Caches();

    void read(Unit unit, uint64_t address, uint64_t size) const {
        coherence_.read(static_cast<unsigned>(unit), address, size);
    }
    void write(Unit unit, uint64_t address, uint64_t size) {
        read(unit, address, size);
        coherence_.write(static_cast<unsigned>(unit), address, size);
    }
    void end_work() { coherence_.end_work(); }
    // A mask of steps. The wait for idle comes first: without it, the others are of no use for what is being written.
    void pass(uint32_t steps);

private:
    Coherence coherence_;
};

}  // namespace tepui::sim::nvidia
