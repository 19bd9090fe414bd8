// The render back end: depth and stencil tests, and blending. Its targets are in memory, or are a bin in GMEM.
// LRZ only drops early what the depth test would drop later, and is left out.
#pragma once

#include <optional>

#include "sim/adreno/pixel_inputs.h"
#include "sim/adreno/plane.h"
#include "sim/reference/merge.h"

namespace tepui::sim::adreno {

// `shape` says where the target is in memory, and `gmem_offset` names the register that says where it is in GMEM.
Plane open_target(Machine& machine, Unit unit, Plane::Access access, const SurfaceShape& shape,
                  const ElementFormat& format, uint32_t gmem_offset);
bool renders_to_gmem(const StateRegisters& registers);

class DepthUnit {
public:
    DepthUnit(Machine& machine, const RasterState& raster);

    // Takes the samples that fail out of the coverage, and counts the rest. A shader may give four values of each kind.
    void test(WaveQuad& quad, const uint32_t* depths = nullptr, const uint32_t* references = nullptr);

private:
    void open_planes();
    float depth_at(const WaveQuad& quad, unsigned pixel, unsigned sample) const;
    bool test_sample(std::byte* depth, std::byte* stencil, float incoming, const StencilFace& face) const;

    Machine& machine_;
    const RasterState& raster_;
    RbDepthCntl control_;
    DepthFormat format_;
    bool tests_depth_, tests_stencil_;
    float least_ = 0, greatest_ = 1;
    std::array<StencilFace, 2> faces_;  // back and front
    std::optional<Plane> depth_, stencil_;
};

class ColorUnit {
public:
    ColorUnit(Machine& machine, uint32_t samples);

    void read(const Wave& wave);
    // The alpha test, and alpha to coverage.
    void cover_by_alpha(Lanes& masks) const;
    void write(std::span<const WaveQuad> quads);

private:
    using Colors = std::array<Lanes, 4>;

    struct Target {
        uint32_t index, mask;
        Plane plane;
        std::optional<Blend> blend;
        std::optional<uint32_t> logic_op;
    };

    void add_target(uint32_t index, uint32_t mask);
    void merge(const Target& target, unsigned lane, std::byte* sample) const;

    Machine& machine_;
    const StateRegisters& registers_;
    uint32_t samples_;
    RbBlendCntl control_;
    RbAlphaTestCntl alpha_test_;
    uint32_t outputs_ = 0;  // a mask of those that count
    std::vector<Target> targets_;
    std::array<Colors, RbMrtControl::reg_count> colors_;
};

}  // namespace tepui::sim::adreno
