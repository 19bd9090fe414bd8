// The driver for Qualcomm's Adreno 6xx, as the driver table sees it.
#pragma once

#include "pipe/device.h"
#include "util/result.h"

namespace tepui::freedreno {

Result<std::shared_ptr<pipe::Device>> create_device();
std::string describe();

}  // namespace tepui::freedreno
