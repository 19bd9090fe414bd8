#pragma once

#include "sim/amd/chip.h"
#include "sim/node/scanout.h"

namespace tepui::sim::amd {

std::unique_ptr<Tilings> display_tilings(const Chip& chip);

}  // namespace tepui::sim::amd
