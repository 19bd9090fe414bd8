// From a coordinate to the texels that a filter takes along one axis. They lie inside the level, or in its
// gutters, for any input.
#pragma once

#include <optional>

#include "compiler/ir/expression.h"
#include "pipe/state.h"

namespace tepui::cpu {

// As on GPUs. With more, the rounding errors of coordinates would give weight to the neighbours of a texel's centre.
constexpr int32_t weight_bits = 8;
constexpr uint32_t weight_mask = (1U << weight_bits) - 1;

struct Axis {
    pipe::Wrap wrap;
    ir::Float coordinate;
    bool normalized;
    ir::Int size;
    std::optional<ir::Int> offset;  // in texels
    bool gutters;                   // at both ends: see gutters.h
};

struct Tap {
    ir::Int index;
    std::optional<ir::Bool> outside;  // where the border takes the texel's place
};

struct TapPair {
    std::array<Tap, 2> taps;
    ir::UInt weight;        // the second tap's, in the low weight_bits
    bool adjacent = false;  // the second is always the next in memory
};

Tap nearest_tap(const Axis& axis);
// In the lanes of `nearest`, the first tap is the nearest texel and has all the weight.
TapPair linear_taps(const Axis& axis, std::optional<ir::Bool> nearest);
// In order and each the right texel, whatever its weight.
TapPair gather_taps(const Axis& axis);

}  // namespace tepui::cpu
