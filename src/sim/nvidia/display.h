#pragma once

#include "sim/node/scanout.h"
#include "sim/nvidia/chip.h"

namespace tepui::sim::nvidia {

std::unique_ptr<Tilings> display_tilings(const Chip& chip);

}  // namespace tepui::sim::nvidia
