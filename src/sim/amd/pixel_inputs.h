// What a pixel wave starts with: the VGPRs of SPI_PS_INPUT_ENA, and the values that it interpolates.
#pragma once

#include "sim/amd/data_format.h"
#include "sim/amd/depth_block.h"
#include "sim/reference/raster.h"

namespace tepui::sim::amd {

// A vertex wave's exports, by lane.
struct VertexOutputs {
    std::array<std::array<Components, wave_size>, 4> positions{};
    std::array<std::array<Components, wave_size>, 32> parameters{};
};

struct PrimitiveSource {
    const VertexOutputs* outputs;
    std::array<uint32_t, 3> lanes;
    uint32_t provoking_lane, layer;
    DepthRange depth_range;
};

class PixelInputs {
public:
    static constexpr unsigned quads_per_wave = wave_size / 4;

    PixelInputs(const RegisterFile& registers, const RasterState& raster);

    // The next quad is of another primitive.
    void forget_primitive() { current_ = nullptr; }
    // Fills the lanes of the wave's quad `slot`, for one of its samples if the shader runs for each.
    void add(unsigned slot, const PrimitiveSource& source, const Interpolants& planes, const Quad& quad,
             std::optional<unsigned> sample);
    // Hands over the first `quads`, and starts anew. The wave's primitive mask goes in `sgpr`.
    void load(WaveSetup wave, unsigned quads, unsigned sgpr);

private:
    // The bits of SPI_PS_INPUT_ENA.
    enum Input : uint8_t {
        perspective_sample,
        perspective_center,
        perspective_centroid,
        pull_model,
        linear_sample,
        linear_center,
        linear_centroid,
        line_stipple,
        position_x,
        position_y,
        position_z,
        position_w,
        front_face,
        ancillary,
        sample_coverage,
        fixed_position,
        input_count,
    };
    using Offset = std::array<float, 2>;

    Interpolant interpolant(const hw::amd::SpiPsInputCntl& control, const PrimitiveSource& source, bool is_point) const;
    Interpolant sprite_coordinates(const std::array<hw::amd::SpriteSelect, 4>& selects) const;
    Offset centroid(uint32_t coverage) const;

    const RasterState& raster_;
    uint32_t enabled_;
    std::array<uint8_t, input_count> first_vgpr_{};
    hw::amd::SpiBarycCntl barycentrics_;
    hw::amd::SpiInterpControl0 interpolation_;
    uint64_t centroid_order_ = 0;
    std::vector<hw::amd::SpiPsInputCntl> controls_;
    unsigned interpolant_count_;

    std::array<Lanes, 24> vgprs_;
    std::vector<Interpolant> interpolants_;  // room for a primitive a quad
    const Interpolant* current_ = nullptr;
    std::array<const Interpolant*, quads_per_wave> of_quad_{};
    uint32_t new_primitives_ = 0;  // a bit a quad
};

}  // namespace tepui::sim::amd
