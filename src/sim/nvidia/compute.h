// The compute class: a launch descriptor becomes a grid of workgroups.
#pragma once

#include "sim/nvidia/machine.h"

namespace tepui::sim::nvidia {

void dispatch(Machine& machine);

}  // namespace tepui::sim::nvidia
