// The driver for Qualcomm's Adreno 6xx, as the driver table sees it.
#pragma once

#include "gallium/drm/bring_up.h"
#include "pipe/device.h"
#include "util/result.h"

namespace tepui::freedreno {

Result<std::shared_ptr<pipe::Device>> create_device();
std::string describe();

extern const drm::BringUp bring_up;

}  // namespace tepui::freedreno
