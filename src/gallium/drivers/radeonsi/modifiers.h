// Swizzle modes by the names under which processes exchange them.
#pragma once

#include "gallium/drivers/radeonsi/chip.h"
#include "hw/amd/registers.h"
#include "pipe/sharing.h"

namespace tepui::radeonsi {

pipe::Modifier modifier_of(const Gpu& gpu, hw::amd::SwizzleMode mode);
hw::amd::SwizzleMode mode_of(pipe::Modifier modifier);

}  // namespace tepui::radeonsi
