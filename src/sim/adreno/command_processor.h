#pragma once

#include "hw/capture/submission.h"
#include "sim/adreno/machine.h"

namespace tepui::sim::adreno {

// Runs the command buffers of one submission. A fault names the packet and its address.
void execute(Machine& machine, const Memory& memory, std::span<const hw::CommandRange> commands);

}  // namespace tepui::sim::adreno
