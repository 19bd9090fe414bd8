// The colour block: blending, logic operations and format conversion for up to eight targets.
#pragma once

#include "sim/amd/data_format.h"
#include "sim/amd/render_surface.h"
#include "sim/reference/merge.h"

namespace tepui::sim::amd {

// A target's elements, with their channels in its order.
struct ColorFormat {
    explicit ColorFormat(const hw::amd::CbColorInfo& info);
    // As red, green, blue and alpha.
    Components load(const std::byte* data) const;

    ElementFormat element;
    std::array<uint8_t, 4> channels;  // of each component
};

SurfaceShape read_color_shape(const RegisterFile& registers, unsigned index, uint32_t element_bytes);

class ColorTarget {
public:
    // Writes the channels of `mask`, red first.
    ColorTarget(Machine& machine, unsigned index, unsigned mask, uint32_t raster_samples);

    bool has_second_source() const { return has_second_source_; }
    // Colours are red, green, blue and alpha.
    void write(const Pixel& pixel, uint32_t coverage, const Components& source, const Components& second_source);
    // The mean of a pixel's samples.
    Components resolve(const Pixel& pixel);

private:
    void read_blend(const RegisterFile& registers);
    void expand_fast_clear(Machine& machine);
    void store(const Components& color, std::byte* element) const;

    unsigned index_;
    uint32_t raster_samples_;
    hw::amd::CbColorInfo info_;
    ColorFormat format_;
    SurfaceShape shape_;
    RenderSurface surface_;
    unsigned component_mask_ = 0;
    bool is_opaque_;
    std::optional<Blend> blend_;
    bool has_second_source_ = false;
    std::optional<unsigned> logic_table_;
};

}  // namespace tepui::sim::amd
