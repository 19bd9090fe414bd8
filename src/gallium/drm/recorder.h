// TEPUI_CAPTURE, on any GPU.
#pragma once

#include "gallium/drm/kernel.h"
#include "hw/capture/submission.h"

namespace tepui::drm {

// It reads the buffer objects' memory as it is at the time.
hw::Submission describe_submission(uint32_t engine, std::span<const Commands> commands, std::span<const BoUse> bos);
// As a capture has an address.
constexpr uint64_t captured_address(uint64_t address) { return address << 16 >> 16; }

// Appends to the process's one capture, and returns when that is on disk: the ioctl that follows may be the last thing
// that the machine does. A failure is logged, and ends the capture. Safe to call from any thread.
void record(const Kernel::Identity& gpu, const hw::Submission& submission);

}  // namespace tepui::drm
