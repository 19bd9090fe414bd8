// Packs quads into waves, runs the pixel shader, and takes its exports to the depth and colour blocks in their order.
#pragma once

#include "sim/amd/color_block.h"
#include "sim/amd/pixel_inputs.h"

namespace tepui::sim::amd {

class PixelStage final : public QuadSink, WaveListener {
public:
    PixelStage(Machine& machine, const RasterState& raster);

    void begin_primitive(const PrimitiveSource& source) { source_ = source; }
    void shade(const Interpolants& planes, std::span<const Quad> quads) override;
    // Runs the quads that wait.
    void flush();

private:
    static constexpr unsigned color_exports = 8, depth_export = color_exports;

    struct Lane {
        Pixel pixel;
        uint32_t coverage;
        bool front_facing;
        DepthRange depth_range;
        std::array<float, 16> depths;  // by sample
    };
    struct Output {
        ColorTarget target;
        unsigned source;  // the export
    };

    void bind_targets();
    uint32_t allowed_samples(const Pixel& pixel) const;
    void find_depths(const Interpolants& planes, Lane& lane) const;
    void on_export(unsigned wave, const Export& data) override;
    const Components& exported(unsigned slot, unsigned lane) const;
    void retire(unsigned index);

    Machine& machine_;
    const RasterState& raster_;
    hw::amd::DbShaderControl control_;
    DepthBlock depth_;
    std::vector<Output> outputs_;
    bool resolves_ = false, tests_early_ = false, alpha_to_mask_ = false;
    uint32_t iterations_ = 1;  // of the shader, for each pixel
    std::array<uint32_t, 2> sample_masks_;
    uint32_t rectangle_rule_;
    std::optional<Program> program_;  // unless nothing needs it
    std::optional<PixelInputs> inputs_;
    PrimitiveSource source_{};

    unsigned quads_ = 0;
    std::array<Lane, wave_size> lanes_;
    std::array<std::array<Components, wave_size>, color_exports + 1> exports_;
    uint32_t exported_ = 0;  // a mask of exports_
    std::optional<uint64_t> alive_;
    bool done_ = false;
};

}  // namespace tepui::sim::amd
