// The depth block: depth, stencil and bounds tests, and the counters of occlusion queries.
#pragma once

#include <cmath>

#include "sim/amd/render_surface.h"

namespace tepui::sim::amd {

struct DepthRange {
    float least = -INFINITY, greatest = INFINITY;

    float clamp(float depth) const { return depth > greatest ? greatest : depth >= least ? depth : least; }
};

class DepthBlock {
public:
    struct Fragment {
        Pixel pixel;
        bool front_facing;
        std::optional<uint8_t> stencil_reference;
        const float* depths;  // at each of the rasteriser's samples, if needs_depths()
    };

    DepthBlock(Machine& machine, uint32_t raster_samples);

    bool needs_depths() const { return control_.z_enable; }
    bool has_effect() const { return depth_ || stencil_ || counts_; }
    // Updates the surfaces and the counters, and returns the samples of `coverage` that pass.
    uint32_t test(const Fragment& fragment, uint32_t coverage);

private:
    struct StencilFace {
        hw::amd::Compare compare;
        hw::amd::StencilOp fail, depth_fail, pass;
        hw::amd::DbStencilrefmask values;
    };

    void bind_depth(SurfaceShape shape, const RenderSurface::View& view);
    void bind_stencil(SurfaceShape shape, const RenderSurface::View& view);
    bool test_sample(const Fragment& fragment, uint32_t sample, float depth);
    bool test_stencil(const Fragment& fragment, uint32_t sample, bool depth_passes);

    Machine& machine_;
    uint32_t raster_samples_;
    hw::amd::DbDepthControl control_;
    std::optional<RenderSurface> depth_, stencil_;
    uint32_t depth_scale_ = 0;  // of 1.0, or 0 for floats
    std::array<double, 2> bounds_{};
    std::array<StencilFace, 2> faces_{};  // back, front
    bool counts_ = false;
    uint32_t samples_counted_ = 1;
};

}  // namespace tepui::sim::amd
