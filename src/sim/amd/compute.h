#pragma once

#include "sim/amd/machine.h"

namespace tepui::sim::amd {

// Runs the workgroups one after another.
void dispatch(Machine& machine, const hw::amd::DispatchDirect& packet);

}  // namespace tepui::sim::amd
