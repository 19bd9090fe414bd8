#include "sim/node/queue.h"

#include <algorithm>
#include <cfenv>
#include <thread>

#include "sim/node/injection.h"
#include "util/blocked_signals.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::sim {
namespace {

constexpr uint64_t lateness = 3'000'000;

auto time_point(uint64_t time) {
    return std::chrono::steady_clock::time_point(std::chrono::nanoseconds(std::min<uint64_t>(time, INT64_MAX)));
}

std::optional<Fault> run(const Job& job) {
    static const bool skipped = debug_enabled("skip-jobs");
    if (skipped) return std::nullopt;
    try {
        job.run(job.memory);
        return std::nullopt;
    } catch (Fault& caught) {
        return std::move(caught);
    } catch (const std::exception& error) {
        return Fault{fmt::format("the simulator cannot go on: {}", error.what())};
    }
}

Memory only_commands(const Job& job) {
    std::vector<Memory::Region> kept;
    for (const Memory::Region& region : job.memory.regions())
        if (std::ranges::any_of(job.commands, [&](auto& range) { return job.memory.find(range.address) == &region; }))
            kept.push_back(region);
    return Memory(std::move(kept));
}

}  // namespace

Queue::Queue(std::mutex& kernel_lock, std::string kernel_driver, std::string chip)
    : lock_(kernel_lock),
      kernel_driver_(std::move(kernel_driver)),
      chip_(std::move(chip)),
      capture_path_(option_text(Option::capture)) {}

uint64_t Queue::submit(Job job) {
    if (!working_) {
        const BlockedSignals blocked;
        std::thread([this] { work(); }).detach();
        working_ = true;
    }
    const uint64_t number = ++submitted_;
    bool at_once = false;
    for (const Memory::Region& region : job.memory.regions()) {
        if (region.listed) region.buffer->last_use = number;
        if (region.listed_for_writing) region.buffer->last_write = number;
        at_once |= region.listed_for_writing && region.buffer->shared;
    }
    if (injects(Injection::page_fault)) job.memory = only_commands(job);
    pending_.push_back({std::move(job), monotonic_time() + lateness});
    changed_->notify_all();
    if (at_once) wait(number);
    return number;
}

bool Queue::wait(uint64_t job, uint64_t deadline) {
    if (done(job) || deadline <= monotonic_time()) return done(job);
    awaited_ = std::max(awaited_, job);
    changed_->notify_all();
    return changed_->wait_until(lock_, time_point(deadline), [&] { return done(job); });
}

void Queue::forget_parent() {
    static_cast<void>(changed_.release());  // it counts the parent's threads as waiting
    changed_ = std::make_unique<std::condition_variable_any>();
    pending_.clear();
    completed_ = submitted_;
    working_ = false;
    capture_path_.clear();
}

void Queue::work() {
    std::fesetenv(FE_DFL_ENV);
    std::unique_lock lock(lock_);
    for (;;) {
        changed_->wait(lock, [&] { return !pending_.empty() && !injects(Injection::fence); });
        changed_->wait_until(lock, time_point(pending_.front().due), [&] { return awaited_ > completed_; });
        const Job job = std::move(pending_.front().job);
        pending_.pop_front();

        lock.unlock();
        record(job);
        const std::optional<Fault> caught = run(job);
        if (caught) report(caught->hang ? "hang" : "fault", caught->message);
        lock.lock();

        if (job.finish) job.finish(caught ? &*caught : nullptr);
        ++completed_;
        changed_->notify_all();
    }
}

// Just before the job runs, when its buffers hold what earlier jobs left there.
void Queue::record(const Job& job) {
    if (capture_path_.empty()) return;
    hw::Submission submission{job.engine, job.commands};
    for (const Memory::Region& region : job.memory.regions())
        if (region.listed)
            submission.buffers.push_back(hw::Submission::Buffer::live(
                region.address, region.size, region.buffer->data() + region.offset, region.buffer->kind));
    const auto append = [&]() -> Result<void> {
        if (!capture_) capture_ = TRY(hw::CaptureWriter::create(capture_path_, kernel_driver_, chip_));
        if (capture_) return capture_->append(submission);
        capture_path_.clear();  // the driver writes the file, as it would on silicon
        return {};
    };
    if (const Result<void> written = append(); !written) {
        log("the capture stops: {}", written.error().message);
        capture_path_.clear();
    }
}

}  // namespace tepui::sim
