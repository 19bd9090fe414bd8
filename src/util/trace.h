// The instructions of the one pixel or invocation that TEPUI_TRACE names, with their results:
//
//     tepui: pixel 3,4:
//          8  v_mul_f32_e32 v0, v1, v2                v0=0x3e800000 (0.25)
//         12  v_mov_b32_e32 v3, 0                     (inactive)
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "util/result.h"

namespace tepui {

struct TraceTarget {
    using Position = std::array<uint32_t, 3>;

    static Result<TraceTarget> parse(std::string_view text);
    // Null if nothing is traced.
    static const TraceTarget* chosen();

    bool is_pixel;
    Position position;  // in the render target, or among all the invocations of a dispatch
};

// One run of a shader, in one lane. It is printed when it is destroyed, so a run that faults is too.
class Trace {
public:
    Trace(const TraceTarget& target, unsigned in_lane);
    Trace(Trace&& other) noexcept;
    ~Trace();

    // An endless shader is followed only so far.
    bool is_full() const;
    // Of the instruction that comes next, or of the inputs.
    void result(std::string_view name, uint64_t value, unsigned bits = 32);
    void instruction(uint64_t place, std::string_view text, bool active = true);
    // For registers that have values before the first instruction.
    void end_inputs();

    const unsigned lane;

private:
    std::string text_, results_;
    uint32_t lines_ = 0;
};

// Of a wave's lanes, for each of which `pixel` gives x and y, or nothing if it is not covered.
template <class Pixel>
std::vector<Trace> trace_pixels(unsigned lanes, Pixel pixel) {
    std::vector<Trace> traces;
    const TraceTarget* const target = TraceTarget::chosen();
    for (unsigned lane = 0; target && target->is_pixel && lane < lanes; ++lane)
        if (const std::optional<TraceTarget::Position> at = pixel(lane); at == target->position)
            traces.emplace_back(*target, lane);
    return traces;
}

// Of a workgroup, whose invocations fill its waves with x counting fastest.
class WorkgroupTrace {
public:
    WorkgroupTrace(const TraceTarget::Position& group, const TraceTarget::Position& size, unsigned wave_lanes);
    std::span<Trace> of_wave(unsigned wave) { return {trace_ ? &*trace_ : nullptr, trace_ && wave == wave_}; }

private:
    std::optional<Trace> trace_;
    unsigned wave_ = 0;
};

}  // namespace tepui
