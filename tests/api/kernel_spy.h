// Stands between the driver and a simulator's render node, to count buffers and to make ioctls fail.
#pragma once

#include <cstdint>
#include <string_view>

namespace tepui::test {

// What the spy knows of a kernel driver. Ioctls go by their number, with DRM_COMMAND_BASE.
struct KernelDriver {
    std::string_view pipe_driver;
    unsigned create_buffer, submit;
    // Changes an ioctl's answer, if it is the one that names the chip, to a chip that the driver lacks.
    void (*disguise)(unsigned number, void* argument);
    const char* disguise_name;  // as the refusal must have it
};

// The one under the driver that TEPUI_DRIVER names.
const KernelDriver& kernel_driver();

struct KernelSpy {
    int ioctls = 0, buffers = 0;  // so far, and that exist

    int failing_ioctl = -1;  // counted from 0; it fails with EIO
    int buffer_limit = INT32_MAX;
    bool refuses_submissions = false;
    bool disguises = false;
};

extern KernelSpy spy;

}  // namespace tepui::test
