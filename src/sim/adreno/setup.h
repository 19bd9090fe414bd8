// Takes whole primitives from the VPC to streamout, and to the rasteriser. That feeds the pixel stage, or in a binning
// pass the visibility streams.
#pragma once

#include <memory>

#include "sim/adreno/pixel_stage.h"

namespace tepui::sim::adreno {

// The registers of the last stage before the rasteriser.
struct OutputRegisters {
    uint32_t control, sources, locations, vpc, pc, clip, clip_locations, layer, layer_locations;
};

class Setup final : QuadSink {
public:
    Setup(Machine& machine, const DrawInitiator& initiator);

    const OutputRegisters& last_stage() const { return last_stage_; }

    void add(uint32_t stream, std::span<const VertexWords> vertices, uint32_t primitive_id);
    // After all that a geometry shader has made of one.
    void end_input_primitive(bool ends_instance);
    void finish();

private:
    void read_state(const OutputRegisters& own);
    void read_samples();
    void select_viewport(uint32_t index);
    Vertex vertex_of(VertexWords words) const;
    void shade(const Interpolants& interpolants, std::span<const Quad> quads) override;

    Machine& machine_;
    const StateRegisters& registers_;
    const OutputRegisters& last_stage_;
    bool binning_, rectangles_, provoking_last_;
    VpcRastStreamCntl stream_;
    // Locations, or unused_location.
    uint32_t position_, point_size_, layer_, viewport_;
    std::array<uint32_t, 2> distances_;
    float point_size_default_, least_point_size_, greatest_point_size_;

    RasterState state_;
    Rasterizer rasterizer_{state_, *this};
    PixelSource source_;
    std::unique_ptr<PixelStage> pixels_;  // from the first pixel on, as none of its state counts before
};

}  // namespace tepui::sim::adreno
