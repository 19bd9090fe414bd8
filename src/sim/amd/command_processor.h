// Executes PM4 packets, each to its end before the next. What silicon would overlap, `Caches` checks.
#pragma once

#include "hw/capture/submission.h"
#include "sim/amd/machine.h"

namespace tepui::sim::amd {

struct Commands {
    std::span<const hw::CommandRange> buffers;
    bool compute_ring = false;
    bool invalidate_caches = false;  // AMDGPU_IB_FLAG_EMIT_MEM_SYNC
};

void execute(Machine& machine, const Memory& memory, const Commands& commands);

}  // namespace tepui::sim::amd
