// How far the GPU got in a submission. Marks cut it into steps: each is a packet that stores its own number once all
// work before it has finished, and holds nothing up. After a hang the stored number is that of the step that did not
// end.
//
//     draw 0   mark 1   draw 1   mark 2   draw 2 (hangs)   mark 3   copy   mark 4          progress = 2
#pragma once

#include <optional>
#include <vector>

#include "gallium/drm/kernel.h"
#include "hw/capture/submission.h"
#include "pipe/state.h"

namespace tepui::drm {

// pipe::Context::push_group's.
struct Group {
    std::string name;
    std::shared_ptr<const Group> parent;
};

struct Step {
    // The application's draws and dispatches, which a context numbers from 0. The driver's own work may lie between.
    uint64_t first, end;
    std::shared_ptr<const Group> group;
    // The last of them, if the mark is right after it. Its buffers may be gone.
    std::optional<pipe::Draw> draw;
    std::optional<pipe::Dispatch> dispatch;
};

struct Trail {
    // The word that marks store, which lasts until the submission counts as done.
    const volatile uint32_t* progress = nullptr;
    uint64_t address = 0;
    std::vector<Step> steps;

    bool is_unfinished() const { return progress && *progress < steps.size(); }
};

// Logs which draw the GPU stopped at, and writes a file with the packets and shaders there. `submissions` are those
// that the channel's state has come from, with the trail's last.
void report_hang(const Kernel::Identity& gpu, const Trail& trail, std::span<const hw::Submission> submissions);

}  // namespace tepui::drm
