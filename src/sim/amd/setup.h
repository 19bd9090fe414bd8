// The clipper, set-up and scan converter: their registers, as the reference rasteriser's state.
#pragma once

#include "sim/amd/pixel_stage.h"
#include "sim/reference/assembly.h"

namespace tepui::sim::amd {

class Setup {
public:
    Setup(Machine& machine, unsigned position_count, bool rectangles);

    // Its vertices are lanes of `outputs`.
    void draw(const VertexOutputs& outputs, const Primitive& primitive);
    void finish() { pixels_.flush(); }

private:
    void read_faces();
    void read_lines();
    void select_viewport(unsigned index);
    Vertex read_vertex(const VertexOutputs& outputs, unsigned lane) const;
    bool is_discarded(std::span<const Vertex> vertices) const;

    Machine& machine_;
    const RegisterFile& registers_;
    bool rectangles_, provoking_last_, gives_w_;
    hw::amd::PaClVsOutCntl outputs_;
    std::array<float, 2> discard_band_;
    float point_size_, least_point_, greatest_point_;
    std::vector<std::array<float, 4>> user_planes_;
    unsigned stipple_reset_ = 0;
    std::optional<unsigned> viewport_;
    DepthRange depth_range_;
    RasterState state_;
    PixelStage pixels_;
    Rasterizer rasterizer_;
};

}  // namespace tepui::sim::amd
