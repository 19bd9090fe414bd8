// From the rasteriser's quads to the targets: masks, the early tests, the pixel shader, and the late tests.
#pragma once

#include "sim/nvidia/pixel_inputs.h"
#include "sim/nvidia/targets.h"

namespace tepui::sim::nvidia {

class PixelStage final : public QuadSink {
public:
    PixelStage(Machine& machine, const RasterState& raster, const Vertices& vertices);

    // False if a target has no layer at all.
    bool begin_primitive(const PrimitiveSource& source);
    void shade(const Interpolants& planes, std::span<const Quad> quads) override;

private:
    struct Output {
        ColorTarget target;
        unsigned color;
    };
    // A colour of each lane.
    using Colors = std::array<Texel, warp_lanes>;

    void bind_outputs();
    uint32_t allowed_samples(const Interpolants& planes, uint32_t x, uint32_t y) const;
    // The samples that remain. Without a depth, they have the primitive's.
    uint32_t test(const Interpolants& planes, const PixelLane& lane, std::optional<float> depth);
    void flush(const Interpolants& planes);
    void read_color(const Warp& warp, unsigned color, bool is_integer, Colors& colors) const;
    void test_late(const Interpolants& planes, const Warp& warp, LaneMask alive);

    Machine& machine_;
    const MethodState& methods_;
    const RasterState& raster_;
    uint32_t samples_;  // of the targets; the rasteriser has as many, or one for all
    unsigned passes_ = 1;
    std::array<uint32_t, 4> sample_masks_;
    bool stippled_, window_clipped_, round_points_, counts_;
    bool tests_early_ = true, takes_sample_mask_ = false;
    std::optional<nv::AlphaFunc> alpha_test_;
    nv::AntiAliasAlphaControl alpha_control_;
    std::optional<DepthTarget> depth_;
    std::optional<Program> program_;
    std::optional<PixelInputs> inputs_;
    std::vector<Output> outputs_;

    PrimitiveSource source_{};
    std::array<PixelLane, warp_lanes> lanes_{};
    unsigned count_ = 0;
};

}  // namespace tepui::sim::nvidia
