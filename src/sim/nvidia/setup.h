// The clipper and the rasteriser: their methods, as the reference rasteriser's state.
#pragma once

#include "sim/nvidia/pixel_stage.h"
#include "sim/reference/assembly.h"

namespace tepui::sim::nvidia {

class Setup {
public:
    Setup(Machine& machine, const Vertices& vertices);

    void draw(const Primitive& primitive, uint32_t id);

private:
    void refuse_unknown_modes() const;
    void read_faces();
    void read_lines();
    void select_viewport(unsigned index);
    Vertex read_vertex(uint32_t index) const;

    Machine& machine_;
    const MethodState& methods_;
    const Vertices& vertices_;
    bool provoking_last_;
    nv::RtLayer layer_;
    std::optional<float> point_size_;  // unless the vertices have theirs
    std::optional<unsigned> viewport_;
    std::array<float, 2> depth_range_{};
    RasterState state_;
    PixelStage pixels_;
    Rasterizer rasterizer_;
};

}  // namespace tepui::sim::nvidia
