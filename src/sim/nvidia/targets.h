// Colour and depth targets: their tests, blending and clears.
#pragma once

#include "sim/nvidia/formats.h"
#include "sim/nvidia/surface.h"
#include "sim/reference/merge.h"

namespace tepui::sim::nvidia {

struct Rectangle {
    int32_t left, top, right, bottom;
    void narrow(uint32_t to_left, uint32_t to_top, uint32_t to_right, uint32_t to_bottom);
    bool is_empty() const { return left >= right || top >= bottom; }
};
Rectangle surface_clip(const MethodState& methods);

// The layers of a target. The registers count samples, and this counts pixels.
class TargetSurface {
public:
    struct Shape {
        uint64_t address, layer_stride;
        SurfaceLayout layout;
        uint32_t bytes, first_layer, layers;
        bool is_3d = false, writes = true;
    };
    TargetSurface(Machine& machine, const Shape& shape);

    // False if there is no such layer.
    bool select(uint32_t layer);
    uint8_t kind() const { return current_->kind(); }
    std::byte* at(uint32_t x, uint32_t y, uint32_t sample) const {
        return current_->at(grid_.x(x, sample) * shape_.bytes, grid_.y(y, sample), slice_, shape_.bytes);
    }
    // The bits of the mask, in every sample.
    void fill(const Rectangle& area, std::span<const std::byte, 16> value, std::span<const std::byte, 16> mask) const;

private:
    Machine& machine_;
    Shape shape_;
    SampleGrid grid_;
    std::optional<Surface> current_;
    uint32_t layer_ = 0, slice_ = 0;
};

TargetSurface::Shape color_shape(const nv::ColorTarget& target);

class ColorTarget {
public:
    ColorTarget(Machine& machine, unsigned index, unsigned channels);

    static unsigned write_mask(const MethodState& methods, unsigned index);
    bool is_integer() const { return format_.texel.is_integer(); }
    bool takes_second_source() const { return takes_second_source_; }
    void write(uint32_t x, uint32_t y, uint32_t coverage, const Texel& source, const Texel& second_source) const;

    TargetSurface surface;

private:
    void read_blend(const MethodState& methods, unsigned index);

    TargetFormat format_;
    unsigned channels_;
    std::optional<Blend> blend_;
    std::optional<unsigned> logic_table_;
    bool takes_second_source_ = false;
};

// Where a depth format has its parts.
struct DepthLayout {
    static DepthLayout of(nv::DepthFormat format);
    uint32_t quantize(float depth) const;

    uint32_t bytes, depth_offset, depth_bits;  // 32 bits are a float
    std::optional<uint32_t> stencil_offset;
    uint8_t kind, first_compressed_kind;  // of its pages
};

class DepthTarget {
public:
    explicit DepthTarget(Machine& machine);

    static bool is_used(const MethodState& methods);
    // False if there is no such layer.
    bool select(uint32_t layer);
    // Updates the sample, and returns whether it passes.
    bool test(uint32_t x, uint32_t y, uint32_t sample, float depth, bool front_facing) const;

private:
    DepthLayout layout_;
    std::optional<Compare> compare_;
    bool writes_depth_;
    std::optional<std::array<float, 2>> bounds_;
    std::optional<std::array<StencilFace, 2>> faces_;  // back, front
    TargetSurface surface_;
};

Compare compare_of(nv::Comparison comparison);
void clear(Machine& machine, const nv::ClearSurface& what);

}  // namespace tepui::sim::nvidia
