// The driver for NVIDIA Maxwell.
#pragma once

#include "gallium/drm/bring_up.h"
#include "pipe/device.h"
#include "util/result.h"

namespace tepui::nouveau {

Result<std::shared_ptr<pipe::Device>> create_device();
// For people: what the driver is for, or why it cannot start here.
std::string describe();

extern const drm::BringUp bring_up;

}  // namespace tepui::nouveau
