// What a simulator does wrong on purpose, as TEPUI_SIM_FAULT asks. Each stands for a board that is not brought up yet.
#pragma once

#include <string_view>

namespace tepui::sim {

enum class Injection {
    permission,    // the node cannot be opened
    old_kernel,    // its driver's interface is of minor version 0
    firmware,      // the kernel driver has not started the GPU
    unknown_chip,  // the chip has the ID of a neighbour that no driver's table lists
    fence,         // no job ever runs
    page_fault,    // a job reaches only the buffers that hold its commands
    tiling,        // beyond their first tiles, colour targets are laid out otherwise than textures
};

constexpr std::string_view injection_names[] = {"permission", "old-kernel", "firmware", "unknown-chip",
                                                "fence",      "page-fault", "tiling"};

bool injects(Injection injection);

}  // namespace tepui::sim
