// The GPU's one queue, for all rings and clients. Jobs are numbered from 1 and finish in order, so a number is a fence.
//
// Work completes late, so that a driver that reads too early fails here too: when somebody waits for it, or after a few
// milliseconds, since drivers also poll fences in plain memory. Work that writes a shared buffer runs at once, as
// another process cannot wait for it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "hw/capture/writer.h"
#include "sim/node/fault.h"
#include "sim/node/memory.h"
#include "util/clock.h"

namespace tepui::sim {

constexpr uint64_t never = UINT64_MAX;

struct Job {
    Memory memory;
    // What a capture records: which engine reads which commands.
    uint32_t engine = 0;
    std::vector<hw::CommandRange> commands;
    // On the GPU's thread, without the kernel's lock.
    std::function<void(const Memory&)> run;
    // With the lock, before the job counts as done. The fault is null if there was none, and has been reported.
    std::function<void(const Fault*)> finish;
};

// Callers hold the kernel's lock, as every ioctl does.
class Queue {
public:
    Queue(std::mutex& kernel_lock, std::string kernel_driver, std::string chip);

    // Returns the job's number, which also becomes the last use of its buffers.
    uint64_t submit(Job job);
    uint64_t submitted() const { return submitted_; }
    bool done(uint64_t job) const { return job <= completed_; }
    // Until a time of monotonic_time(); other ioctls run meanwhile. A deadline that has passed only asks, and hurries
    // nothing.
    bool wait(uint64_t job, uint64_t deadline = never);

    // In a forked child, which has neither the thread nor the duty to finish its parent's work.
    void forget_parent();

private:
    struct Pending {
        Job job;
        uint64_t due;
    };

    void work();
    void record(const Job& job);

    std::mutex& lock_;
    std::string kernel_driver_, chip_;
    std::deque<Pending> pending_;
    uint64_t submitted_ = 0, completed_ = 0, awaited_ = 0;
    bool working_ = false;
    std::unique_ptr<std::condition_variable_any> changed_ = std::make_unique<std::condition_variable_any>();
    std::string capture_path_;
    std::optional<hw::CaptureWriter> capture_;
};

}  // namespace tepui::sim
