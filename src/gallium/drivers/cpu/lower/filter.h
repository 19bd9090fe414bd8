// Reads the texels around a point of one level, and weighs them.
#pragma once

#include "gallium/drivers/cpu/lower/cube.h"
#include "gallium/drivers/cpu/lower/window.h"
#include "gallium/drivers/cpu/lower/wrap.h"

namespace tepui::cpu {

struct SamplePoint {
    Vector coordinates;
    std::optional<ir::Int> layer;  // in range; a cube's face
    std::array<std::optional<ir::Int>, 3> offset;
    std::optional<ir::Float> reference;
    std::optional<ir::Bool> nearest;  // the lanes that a linear filter is not for
};

class TexelFilter {
public:
    // A colour while it is filtered: Channels or, for UNORM8, bytes 0 and 2 and bytes 1 and 3 as two words of 8.8 fixed
    // point. Those take half of the instructions.
    using Sum = aux::Channels;

    TexelFilter(const View& view, ir::Stage stage);

    // Of the coordinates on a level: a cube has two.
    uint32_t axes() const { return axes_; }

    Sum nearest(const SamplePoint& point, const ViewLevel& level) const;
    Sum linear(const SamplePoint& point, const ViewLevel& level) const;
    // The weight of `b` is in the low weight_bits.
    Sum mix(const Sum& a, const Sum& b, ir::UInt weight) const;
    aux::Channels finish(const Sum& sum) const;

    // The four texels of a linear filter, x the fastest.
    std::array<aux::Channels, 4> gather(const SamplePoint& point, const ViewLevel& level) const;

private:
    using Footprint = std::array<TapPair, 3>;

    Axis axis(const SamplePoint& point, const ViewLevel& level, uint32_t index) const;
    Axis linear_axis(const SamplePoint& point, const ViewLevel& level, uint32_t index) const;
    ir::Int offset_of(const Footprint& footprint, uint32_t number, const SamplePoint& point,
                      const ViewLevel& level) const;
    TexelRows rows_of(const Footprint& footprint, const SamplePoint& point, const ViewLevel& level) const;
    Sum weigh(const Footprint& footprint, const SamplePoint& point, const ViewLevel& level) const;
    std::vector<aux::Words> load(const Footprint& footprint, const SamplePoint& point, const ViewLevel& level) const;
    std::vector<Sum> texels(const Footprint& footprint, const SamplePoint& point, const ViewLevel& level) const;
    std::vector<Sum> fill_cube_corner(const Footprint& footprint, const std::vector<Sum>& texels) const;
    aux::Words border_if(std::optional<ir::Bool> outside, aux::Words texel) const;
    Sum start(const aux::Words& texel, const SamplePoint& point) const;

    const View& view_;
    uint32_t axes_;
    bool seamless_, packed_;
    bool windowed_, in_rows_;  // the ways of window.h that are worth trying
};

}  // namespace tepui::cpu
