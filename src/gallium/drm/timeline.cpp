#include "gallium/drm/timeline.h"

#include <algorithm>

#include "gallium/drm/recorder.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::drm {

Timeline::Timeline(Kernel& kernel) : kernel_(kernel), records_(!option_text(Option::capture).empty()) {}

Result<void> Timeline::open() {
    const std::lock_guard lock(mutex_);
    TRY(channel());
    return {};
}

Result<Channel&> Timeline::channel() {
    if (channel_) return *channel_;
    std::shared_ptr<Channel> opened = TRY(kernel_.open_channel());
    if (const std::optional<Commands> preamble = opened->preamble())
        TRY(send(*opened, {&*preamble, 1}, std::array{BoUse{preamble->bo, false}}));
    return *(channel_ = std::move(opened));
}

Result<uint64_t> Timeline::send(Channel& channel, std::span<const Commands> commands, std::span<const BoUse> bos) {
    if (records_) record(kernel_.identity(), describe_submission(channel.engine(), commands, bos));
    return channel.submit(commands, bos);
}

uint64_t Timeline::submit(std::span<const Commands> commands, std::span<const BoUse> bos, Trail trail) {
    const std::lock_guard in_order(submission_);
    if (submitted_ >= max_pending) wait(submitted_ + 1 - max_pending);
    if (records_) wait(submitted_);  // a capture has the buffers as the work finds them

    std::shared_ptr<Channel> used;
    const auto attempt = [&]() -> Result<void> {
        const std::lock_guard lock(mutex_);
        TRY(channel());
        used = channel_;
        Pending& next = pending_[(submitted_ + 1) % max_pending];
        next.commands.assign(commands.begin(), commands.end());
        next.bos.assign(bos.begin(), bos.end());
        next.trail = std::move(trail);
        next.fence = TRY(send(*used, commands, bos));
        ++submitted_;
        return {};
    };
    if (const Result<void> done = attempt(); !done) {
        wait(submitted_);  // earlier work may be running still
        abandon(used, done.error());
    }
    return submitted_;
}

bool Timeline::wait(uint64_t point, uint64_t timeout_ns) {
    if (point <= completed_) return true;
    std::unique_lock lock(mutex_);
    if (point <= completed_) return true;
    const std::shared_ptr<Channel> channel = channel_;
    const uint64_t fence = pending_[point % max_pending].fence;
    lock.unlock();

    // Some kernels signal the fence of work that they have given up. Afterwards its memory could not be looked at.
    const Result<bool> reached = channel->wait(fence, timeout_ns);
    if (reached && !*reached) return false;
    if (channel->was_reset()) {
        abandon(channel, {"the GPU was reset"}, true);
    } else if (!reached) {
        abandon(channel, reached.error());
    } else {
        lock.lock();
        completed_ = std::max(completed_.load(), point);
    }
    return true;
}

uint64_t Timeline::poll() {
    while (completed_ < submitted_ && wait(completed_ + 1, 0)) {
    }
    return completed_;
}

Result<Descriptor> Timeline::export_fence() {
    const std::lock_guard lock(mutex_);
    return TRY(channel()).export_fence();
}

Result<void> Timeline::await(int sync_file) {
    const std::lock_guard lock(mutex_);
    return TRY(channel()).await(sync_file);
}

void Timeline::check_for_reset() {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Channel> channel = channel_;
    lock.unlock();
    if (channel && channel->was_reset()) abandon(channel, {"the GPU was reset"}, true);
}

void Timeline::abandon(const std::shared_ptr<Channel>& channel, const Failure& why, bool was_reset) {
    const std::lock_guard lock(mutex_);
    if (channel != channel_) return;  // it has been already
    if (was_reset) explain_reset();
    channel_ = nullptr;
    completed_ = submitted_.load();
    ++losses_;
    log("the context is lost: {}", why.message);
}

// If all marks have been passed, the cause is another process or what follows a last mark. Then nothing is known.
void Timeline::explain_reset() noexcept {
    for (uint64_t point = completed_ + 1; point <= submitted_; ++point) {
        const Pending& work = pending_[point % max_pending];
        if (!work.trail.is_unfinished()) continue;
        try {
            std::vector<hw::Submission> submissions;
            if (const std::optional<Commands> preamble = channel_->preamble())
                submissions.push_back(describe_submission(0, {&*preamble, 1}, std::array{BoUse{preamble->bo, false}}));
            submissions.push_back(describe_submission(0, work.commands, work.bos));
            report_hang(kernel_.identity(), work.trail, submissions);
        } catch (const std::bad_alloc&) {  // the loss itself is still told
        }
        return;
    }
}

}  // namespace tepui::drm
