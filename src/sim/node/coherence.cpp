#include "sim/node/coherence.h"

#include <algorithm>
#include <utility>

#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim {

Coherence::Coherence(std::span<const char* const> units, std::span<const char* const> steps,
                     std::span<const Rule> rules)
    : units_(units), steps_(steps), rules_(rules), current_(units.size()) {}

void Coherence::add(Ranges& ranges, uint64_t start, uint64_t end) {
    auto next = ranges.upper_bound(start);
    const bool joins = next != ranges.begin() && std::prev(next)->second >= start;
    const auto range = joins ? std::prev(next) : ranges.emplace_hint(next, start, end);
    for (; next != ranges.end() && next->first <= end; next = ranges.erase(next)) end = std::max(end, next->second);
    range->second = std::max(range->second, end);
}

void Coherence::write(unsigned unit, uint64_t address, uint64_t size) {
    if (size > 0) add(current_[unit], address, address + size);
}

void Coherence::keep(Writes writes) {
    if (!writes.missing || writes.ranges.empty()) return;
    for (const Rule& rule : rules_)
        if (rule.writer == writes.writer && rule.steps & writes.missing) wary_ |= 1U << rule.reader;
    const auto same = std::ranges::find_if(
        earlier_, [&](const Writes& each) { return each.writer == writes.writer && each.missing == writes.missing; });
    if (same == earlier_.end()) return earlier_.push_back(std::move(writes));
    if (same->ranges.size() < writes.ranges.size()) same->ranges.swap(writes.ranges);
    for (const auto& [start, end] : writes.ranges) add(same->ranges, start, end);
}

void Coherence::end_work() {
    for (unsigned unit = 0; unit < current_.size(); ++unit) {
        if (current_[unit].empty()) continue;
        uint32_t missing = 0;
        for (const Rule& rule : rules_)
            if (rule.writer == unit) missing |= rule.steps;
        keep({unit, missing, std::exchange(current_[unit], {})});
    }
}

void Coherence::pass(uint32_t steps, uint32_t after) {
    end_work();
    wary_ = 0;
    for (Writes& writes : std::exchange(earlier_, {})) {
        if (!(writes.missing & after)) writes.missing &= ~steps;
        keep(std::move(writes));
    }
}

void Coherence::check(unsigned unit, uint64_t address, uint64_t size) const {
    if (size == 0) return;
    for (const Writes& writes : earlier_) {
        const auto after = writes.ranges.lower_bound(address + size);
        if (after == writes.ranges.begin() || std::prev(after)->second <= address) continue;
        for (const Rule& rule : rules_) {
            if (rule.writer != writes.writer || rule.reader != unit || !(rule.steps & writes.missing)) continue;
            std::string names;
            for (const unsigned step : SetBits(rule.steps & writes.missing))
                names += fmt::format("{}{}", names.empty() ? "" : ", ", steps_[step]);
            fault("{} accesses {:#x}, which {} wrote, with none of these between them: {}", units_[unit],
                  std::max(address, std::prev(after)->first), units_[writes.writer], names);
        }
    }
}

}  // namespace tepui::sim
