#include "gallium/drm/timeline.h"

#include <algorithm>

#include "util/log.h"

namespace tepui::drm {

uint64_t Timeline::submit(std::span<const Commands> commands, std::span<const BoUse> bos) {
    const std::lock_guard in_order(submission_);
    if (submitted_ >= max_pending) wait(submitted_ + 1 - max_pending);

    std::shared_ptr<Channel> channel;
    const auto attempt = [&]() -> Result<void> {
        const std::lock_guard lock(mutex_);
        if (!channel_) channel_ = TRY(kernel_.open_channel());
        channel = channel_;
        fences_[(submitted_ + 1) % max_pending] = TRY(channel->submit(commands, bos));
        ++submitted_;
        return {};
    };
    if (const Result<void> done = attempt(); !done) {
        wait(submitted_);  // earlier work may be running still
        abandon(channel, done.error());
    }
    return submitted_;
}

bool Timeline::wait(uint64_t point, uint64_t timeout_ns) {
    if (point <= completed_) return true;
    std::unique_lock lock(mutex_);
    if (point <= completed_) return true;
    const std::shared_ptr<Channel> channel = channel_;
    const uint64_t fence = fences_[point % max_pending];
    lock.unlock();

    const Result<bool> reached = channel->wait(fence, timeout_ns);
    if (!reached) {
        abandon(channel, reached.error());
    } else if (*reached) {
        lock.lock();
        completed_ = std::max(completed_.load(), point);
    }
    return !reached || *reached;
}

uint64_t Timeline::poll() {
    while (completed_ < submitted_ && wait(completed_ + 1, 0)) {
    }
    return completed_;
}

Result<Descriptor> Timeline::export_fence() {
    const std::lock_guard lock(mutex_);
    if (!channel_) channel_ = TRY(kernel_.open_channel());
    return channel_->export_fence();
}

Result<void> Timeline::await(int sync_file) {
    const std::lock_guard lock(mutex_);
    if (!channel_) channel_ = TRY(kernel_.open_channel());
    return channel_->await(sync_file);
}

void Timeline::check_for_reset() {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Channel> channel = channel_;
    lock.unlock();
    if (channel && channel->was_reset()) abandon(channel, {"the GPU was reset"});
}

void Timeline::abandon(const std::shared_ptr<Channel>& channel, const Failure& why) {
    const std::lock_guard lock(mutex_);
    if (channel != channel_) return;  // it has been already
    channel_ = nullptr;
    completed_ = submitted_.load();
    ++losses_;
    log("the context is lost: {}", why.message);
}

}  // namespace tepui::drm
