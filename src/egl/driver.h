#pragma once

#include <span>

#include "pipe/device.h"
#include "util/result.h"

namespace tepui::egl {

// A row of the driver table. Each is an EGL device.
struct Driver {
    const char* name;  // as TEPUI_DRIVER has it
    bool software;
    Result<std::shared_ptr<pipe::Device>> (*create_device)();
    std::string (*describe)();            // how the driver would run here, in lines for a person
    const char* kernel_driver = nullptr;  // as its render node names it
};

// The library that EGL is linked into defines this. The first row is the default.
std::span<const Driver> driver_table();

}  // namespace tepui::egl
