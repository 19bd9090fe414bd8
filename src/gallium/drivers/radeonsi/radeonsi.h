// The driver for AMD GFX9.
#pragma once

#include "gallium/drm/bring_up.h"
#include "pipe/device.h"
#include "util/result.h"

namespace tepui::radeonsi {

Result<std::shared_ptr<pipe::Device>> create_device();

// For people: what the driver is for, or why it cannot start here.
std::string describe();

extern const drm::BringUp bring_up;

}  // namespace tepui::radeonsi
