#include "util/trace.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "util/log.h"
#include "util/options.h"

namespace tepui {
namespace {

constexpr uint32_t max_lines = 10'000;

// Nothing says what a register holds. Bits that would be a tiny or a vast float are mostly an integer.
std::string meaning_of(uint64_t value, unsigned bits) {
    const auto word = static_cast<uint32_t>(value);
    const int half_exponent = static_cast<int>(word >> 10 & 31);
    const float half = std::ldexp(1024.0F + static_cast<float>(word & 1023), half_exponent - 25);
    const float number = bits == 16 ? (word >> 15 ? -half : half) : std::bit_cast<float>(word);
    if (bits == 16 && half_exponent > 0 && half_exponent < 31) return fmt::format(" ({:.4})", number);
    if (bits == 32 && std::abs(number) > 1e-12F && std::abs(number) < 1e12F) return fmt::format(" ({})", number);
    const int64_t integer = static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
    return value > 9 && integer > -(1 << 24) && integer < 1 << 24 ? fmt::format(" ({})", integer) : "";
}

}  // namespace

Result<TraceTarget> TraceTarget::parse(std::string_view text) {
    const std::string_view kind = text.substr(0, text.find(':'));
    TraceTarget target{kind == "pixel"};
    const Failure wrong{"it must be pixel:X,Y or invocation:X[,Y[,Z]]"};
    if (!target.is_pixel && kind != "invocation") return wrong;
    size_t count = 0;
    for (const char* at = text.begin() + kind.size(); at != text.end(); ++count) {
        if (count == target.position.size() || *at != (count == 0 ? ':' : ',')) return wrong;
        const auto [end, error] = std::from_chars(at + 1, text.end(), target.position[count]);
        if (error != std::errc()) return wrong;
        at = end;
    }
    if (target.is_pixel ? count != 2 : count == 0) return wrong;
    return target;
}

const TraceTarget* TraceTarget::chosen() {
    static const std::optional<TraceTarget> target = []() -> std::optional<TraceTarget> {
        const std::string_view text = option_text(Option::trace);
        if (text.empty()) return std::nullopt;
        const Result<TraceTarget> parsed = parse(text);
        if (parsed) return *parsed;
        log("ignoring TEPUI_TRACE={}: {}", text, parsed.error().message);
        return std::nullopt;
    }();
    return target ? &*target : nullptr;
}

Trace::Trace(const TraceTarget& target, unsigned in_lane) : lane(in_lane) {
    const auto [x, y, z] = target.position;
    text_ = target.is_pixel ? fmt::format("pixel {},{}:", x, y) : fmt::format("invocation {},{},{}:", x, y, z);
}

Trace::Trace(Trace&& other) noexcept
    : lane(other.lane),
      text_(std::exchange(other.text_, {})),
      results_(std::move(other.results_)),
      lines_(other.lines_) {}

Trace::~Trace() {
    try {
        if (!text_.empty()) log("{}{}", text_, is_full() ? "\n        and so on" : "");
    } catch (const std::bad_alloc&) {  // then it goes unprinted
    }
}

bool Trace::is_full() const { return lines_ == max_lines; }

void Trace::result(std::string_view name, uint64_t value, unsigned bits) {
    if (!is_full()) results_ += fmt::format("  {}={:#x}{}", name, value, meaning_of(value, bits));
}

void Trace::instruction(uint64_t place, std::string_view text, bool active) {
    if (is_full()) return;
    if (!active) results_ = "  (inactive)";
    text_ += fmt::format("\n{:6}  {:{}}{}", place, text, results_.empty() ? 0 : 46, results_);
    results_.clear();
    ++lines_;
}

void Trace::end_inputs() {
    if (!results_.empty()) text_ += "\ninputs" + std::exchange(results_, {});
}

WorkgroupTrace::WorkgroupTrace(const TraceTarget::Position& group, const TraceTarget::Position& size,
                               unsigned wave_lanes) {
    const TraceTarget* const target = TraceTarget::chosen();
    if (!target || target->is_pixel) return;
    uint32_t index = 0;
    for (size_t axis = group.size(); axis-- > 0;) {
        if (target->position[axis] / size[axis] != group[axis]) return;
        index = index * size[axis] + target->position[axis] % size[axis];
    }
    wave_ = index / wave_lanes;
    trace_.emplace(*target, index % wave_lanes);
}

}  // namespace tepui
