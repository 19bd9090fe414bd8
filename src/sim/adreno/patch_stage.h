// Tessellation, one patch at a time. The vertex shader leaves the control points in local memory and chains to the hull
// shader. That stores its outputs to memory, where the tessellator finds the levels and the domain shader the rest.
#pragma once

#include "sim/adreno/vertex_stage.h"
#include "sim/reference/tessellate.h"

namespace tepui::sim::adreno {

// Its vertices' indices count the coordinates of the latest patch.
class PatchShaders final : public VertexSource {
public:
    PatchShaders(Machine& machine, PatchType type);

    // The primitives stay until the next patch.
    std::span<const Primitive> tessellate(std::span<const uint32_t> indices, uint32_t instance, uint32_t id);

    Wave& start(const VertexIds& ids, std::span<std::byte> local) override;
    void run(Wave& wave) override { domain_.run(wave); }
    uint32_t primitive_id_register() const override { return machine_.registers.get<VfdCntl3>().regid_dsprimid; }

private:
    void run_hull(std::span<const uint32_t> indices, uint32_t instance);

    Machine& machine_;
    VertexShader vertex_;
    Shader hull_, domain_;
    Patch patch_;
    uint32_t id_ = 0;
    std::vector<std::byte> local_;
    Tessellation result_;
};

}  // namespace tepui::sim::adreno
