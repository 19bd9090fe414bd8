// Numbers a device's submissions from 1 on. Fences, queries, reuse of memory and its destruction all wait for a point.
#pragma once

#include <atomic>
#include <mutex>

#include "gallium/drm/trail.h"

namespace tepui::drm {

// Work that a hang or a refused ioctl has cost counts as done, so nothing waits for ever; losses() tells of it, and
// later work goes to a new channel. Safe to use from any thread.
class Timeline {
public:
    static constexpr uint64_t forever = UINT64_MAX;

    explicit Timeline(Kernel& kernel);

    // Opens a channel if there is none, as any other call would.
    Result<void> open();
    // Returns the point at which the work is done.
    uint64_t submit(std::span<const Commands> commands, std::span<const BoUse> bos, Trail trail = {});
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

    // A submission. Its memory is as it was until it counts as done.
    struct Pending {
        uint64_t fence = 0;  // the kernel's
        std::vector<Commands> commands;
        std::vector<BoUse> bos;
        Trail trail;
    };

    // These three need mutex_.
    Result<Channel&> channel();
    Result<uint64_t> send(Channel& channel, std::span<const Commands> commands, std::span<const BoUse> bos);
    void explain_reset() noexcept;

    void abandon(const std::shared_ptr<Channel>& channel, const Failure& why, bool was_reset = false);

    Kernel& kernel_;
    std::mutex submission_;  // taken before mutex_
    std::mutex mutex_;
    std::shared_ptr<Channel> channel_;
    Pending pending_[max_pending];  // by point
    bool records_;
    std::atomic<uint64_t> submitted_ = 0, completed_ = 0;
    std::atomic<uint32_t> losses_ = 0;
};

}  // namespace tepui::drm
