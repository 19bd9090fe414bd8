#include "gallium/drivers/cpu/profile.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "util/log.h"
#include "util/thread_pool.h"

namespace tepui::cpu {
namespace {

constexpr uint64_t period = 1'000'000'000;
constexpr size_t most_lines = 24;

}  // namespace

uint64_t* Accounts::find(std::string_view name) {
    const auto found = table.find(name);
    return found != table.end() ? &found->second : &table[std::string(name)];
}

uint64_t* Accounts::turn_to(uint64_t* account) {
    const uint64_t now = monotonic_time();
    if (current_) *current_ += now - since_;
    since_ = now;
    return std::exchange(current_, account);
}

void Profile::collect(Accounts& accounts) {
    for (const auto& [name, time] : accounts.table) totals_[name] += time;
    accounts.table.clear();
}

// One that follows no work ends no frame.
void Profile::add_flush() { flushes_ += std::exchange(running_at_flush_, running_) != running_; }

bool Profile::is_due() const { return monotonic_time() - start_ >= period; }

void Profile::print() {
    if (running_ == 0) return;
    const uint64_t frames = std::max<uint64_t>(flushes_, 1), elapsed = monotonic_time() - start_;
    const auto per_frame = [&](uint64_t time) { return static_cast<double>(time) / 1e6 / static_cast<double>(frames); };
    log("profile: {} frames of {:.2f} ms: {:.2f} ms rendering, and {:.2f} ms in the application and in GL calls",
        frames, per_frame(elapsed), per_frame(running_), per_frame(elapsed - running_));

    const uint64_t available = running_ * thread_count();
    std::vector<std::pair<uint64_t, std::string_view>> lines;
    uint64_t booked = 0;
    for (const auto& [name, time] : totals_) {
        lines.emplace_back(time, name);
        booked += time;
    }
    lines.emplace_back(available - std::min(booked, available), "threads waiting");
    std::ranges::sort(lines, std::ranges::greater());
    while (lines.size() > most_lines) {
        lines[lines.size() - 2] = {lines[lines.size() - 2].first + lines.back().first, "the rest"};
        lines.pop_back();
    }
    for (const auto& [time, name] : lines)
        log("{:9.3f} ms {:5.1f}%  {}", per_frame(time / thread_count()), 100 * per_frame(time) / per_frame(available),
            name);
    *this = {};
}

}  // namespace tepui::cpu
