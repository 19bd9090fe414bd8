// Numbers a device's submissions from 1 on. Fences, queries, reuse of memory and its destruction all wait for a point.
#pragma once

#include <atomic>
#include <mutex>

#include "gallium/drm/kernel.h"

namespace tepui::drm {

// Work that a hang or a refused ioctl has cost counts as done, so nothing waits for ever; losses() tells of it, and
// later work goes to a new channel. Safe to use from any thread.
class Timeline {
public:
    static constexpr uint64_t forever = UINT64_MAX;

    explicit Timeline(Kernel& kernel) : kernel_(kernel) {}

    // Returns the point at which the work is done.
    uint64_t submit(std::span<const Commands> commands, std::span<const BoUse> bos);
    bool wait(uint64_t point, uint64_t timeout_ns = forever);
    // Asks the kernel how far it is, and returns that point.
    uint64_t poll();

    // As Channel's.
    Result<Descriptor> export_fence();
    Result<void> await(int sync_file);

    uint64_t submitted() const { return submitted_; }
    uint64_t completed() const { return completed_; }  // as far as is known
    // How often work was lost.
    uint32_t losses() const { return losses_; }
    void check_for_reset();

private:
    // An application that never waits is held back here, or its work would fill the memory.
    static constexpr uint64_t max_pending = 32;

    void abandon(const std::shared_ptr<Channel>& channel, const Failure& why);

    Kernel& kernel_;
    std::mutex submission_;  // taken before mutex_
    std::mutex mutex_;
    std::shared_ptr<Channel> channel_;
    uint64_t fences_[max_pending] = {};  // the kernel's, by point
    std::atomic<uint64_t> submitted_ = 0, completed_ = 0;
    std::atomic<uint32_t> losses_ = 0;
};

}  // namespace tepui::drm
