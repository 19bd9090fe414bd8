// Most wraps fold the coordinate into the texture before it becomes an integer, which takes a few instructions.
// Offsets, borders and gathers wrap each texel's index instead, as the specification does. A linear filter's position
// is in 24.8 fixed point. Floats are bounded before they are converted, or integers after, so that NaN is harmless.
#include "gallium/drivers/cpu/lower/wrap.h"

namespace tepui::cpu {
namespace {

using namespace ir;
using pipe::Wrap;

constexpr float one_texel = 1 << weight_bits;
// Further outside the texture than any offset reaches.
constexpr float margin = 64;

bool has_border(Wrap wrap) { return wrap == Wrap::clamp_to_border || wrap == Wrap::clamp; }
bool folds(const Axis& axis) { return !axis.offset && !has_border(axis.wrap); }

Int unsigned_min(Int a, Int b) { return min(a.as<UInt>(), b.as<UInt>()).as<Int>(); }

Float scale_of(const Axis& axis) { return axis.normalized ? to_float(axis.size) : Float(*axis.size.builder, 1.0F); }

// Whole periods taken off.
Float reduce(const Axis& axis) {
    const Float s = axis.coordinate;
    if (axis.wrap == Wrap::repeat) return s - floor(s);
    if (axis.wrap == Wrap::mirrored_repeat) return fma((s * 0.5F).apply(Op::fround), -2.0F, s);
    return s;
}

// What remains is to clamp to the edge, or with `repeat` to join the edges.
Float fold(const Axis& axis) {
    const bool mirrors = axis.wrap == Wrap::mirrored_repeat || axis.wrap == Wrap::mirror_clamp_to_edge;
    return mirrors ? abs(reduce(axis)) : reduce(axis);
}

// In texels, without the offset.
Float bounded_position(const Axis& axis) {
    const Float position = reduce(axis) * scale_of(axis), size = to_float(axis.size);
    if (axis.wrap == Wrap::clamp) return clamp(position, 0.0F, size);
    return clamp(position, -margin - size, size + margin);
}

Int modulo(Int index, Int period) {
    return index - truncate_to_int(floor((to_float(index) + 0.5F) / to_float(period))) * period;
}

Tap wrap_index(const Axis& axis, Int index) {
    const Int last = axis.size - 1;
    if (axis.offset) index = index + *axis.offset;
    switch (axis.wrap) {
    case Wrap::repeat: return {unsigned_min(modulo(index, axis.size), last)};
    case Wrap::mirrored_repeat:
        index = modulo(index, 2 * axis.size);
        return {unsigned_min(min(index, axis.size + last - index), last)};
    case Wrap::clamp_to_edge: return {clamp(index, 0, last)};
    case Wrap::mirror_clamp_to_edge: return {min(index ^ index >> 31, last)};
    default: return {clamp(index, 0, last), index.as<UInt>() > last.as<UInt>()};
    }
}

// A position that is to be snapped must not round into the next texel.
Int to_fixed(Float position, std::optional<Bool> nearest) {
    return round_to_int(nearest ? select(*nearest, floor(position), position) : position);
}

// The centre of the texel that a position lies in.
Int snap(Int position) { return (position + (1 << weight_bits) / 2) & -(1 << weight_bits); }

TapPair wrap_each(const Axis& axis, std::optional<Bool> nearest) {
    Int position = to_fixed(fma(bounded_position(axis), one_texel, -one_texel / 2), nearest);
    if (nearest) {
        const Int centre =
            axis.wrap == Wrap::clamp ? min(snap(position), (axis.size - 1) << weight_bits) : snap(position);
        position = select(*nearest, centre, position);
    }
    const Int first = position >> weight_bits;
    return {{wrap_index(axis, first), wrap_index(axis, first + 1)}, position.as<UInt>()};
}

}  // namespace

Tap nearest_tap(const Axis& axis) {
    if (!folds(axis)) return wrap_index(axis, truncate_to_int(floor(bounded_position(axis))));
    Float position = fold(axis) * scale_of(axis);
    if (axis.wrap == Wrap::clamp_to_edge) position = max(position, 0.0F);
    return {unsigned_min(truncate_to_int(position), axis.size - 1)};
}

TapPair linear_taps(const Axis& axis, std::optional<Bool> nearest) {
    if (!folds(axis)) return wrap_each(axis, nearest);
    const bool repeats = axis.wrap == Wrap::repeat;
    const Int last = axis.size - 1;
    const Float exact = fma(repeats ? max(fold(axis), 0.0F) : fold(axis), scale_of(axis) * one_texel, -one_texel / 2);
    Int position = to_fixed(repeats ? exact : max(exact, 0.0F), nearest);
    if (nearest) position = select(*nearest, unsigned_min(snap(position), last << weight_bits), position);
    if (!repeats) position = unsigned_min(position, last << weight_bits);

    // At an edge that clamps, what lies beyond has no weight.
    const Int first = position >> weight_bits, second = first + 1;
    if (axis.gutters) return {{Tap{first}, Tap{second}}, position.as<UInt>(), true};
    return {{Tap{unsigned_min(first, last)}, Tap{repeats ? select(second > last, 0, second) : min(second, last)}},
            position.as<UInt>()};
}

TapPair gather_taps(const Axis& axis) {
    const Int first = truncate_to_int(floor(bounded_position(axis) - 0.5F));
    return {{wrap_index(axis, first), wrap_index(axis, first + 1)}};
}

}  // namespace tepui::cpu
