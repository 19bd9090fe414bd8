// The driver that renders on the host's CPUs.
#pragma once

#include "pipe/device.h"
#include "util/result.h"

namespace tepui::cpu {

Result<std::shared_ptr<pipe::Device>> create_device();

// For people: the instruction set, the threads, and whether shaders can be compiled or why not.
std::string describe();

}  // namespace tepui::cpu
