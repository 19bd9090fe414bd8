// The merged LS and HS, and the tessellator. A group of waves shades the control points of some patches, and leaves
// their factors in one ring and their outputs in another. The domain shader then runs as the ES or the VS.
#pragma once

#include "sim/amd/vertex_stage.h"
#include "sim/reference/tessellate.h"

namespace tepui::sim::amd {

// Of a group's outputs in the off-chip ring. One group runs at a time, and takes the ring's last buffer.
uint32_t offchip_offset(const RegisterFile& registers);

class HullStage final : WaveListener {
public:
    HullStage(Machine& machine, PrimitiveSink& next);

    // Control points, by their vertex IDs.
    void draw(std::span<const Primitive> points, uint32_t instance);

private:
    void run_group(std::span<const Primitive> points, uint32_t instance, uint32_t first_id);
    void emit_patch(uint32_t index, uint32_t instance, uint32_t id);

    Machine& machine_;
    PrimitiveSink& next_;
    Program program_;
    hw::amd::VgtLsHsConfig config_;
    Patch mode_;
};

}  // namespace tepui::sim::amd
