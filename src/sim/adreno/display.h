#pragma once

#include "sim/adreno/chip.h"
#include "sim/node/scanout.h"

namespace tepui::sim::adreno {

std::unique_ptr<Tilings> display_tilings(const Chip& chip);

}  // namespace tepui::sim::adreno
