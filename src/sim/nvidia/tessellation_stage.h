// The two tessellation shaders, and the primitive generator between them. A warp holds one patch.
#pragma once

#include "sim/nvidia/geometry_stage.h"
#include "sim/reference/tessellate.h"

namespace tepui::sim::nvidia {

class TessellationStage final : Attributes {
public:
    TessellationStage(Machine& machine, const Vertices& inputs, bool is_last);

    // All the inputs are one patch. The result and the outputs last until the next call.
    std::span<const NumberedPrimitive> shade(uint32_t id);
    const Vertices& outputs() const { return outputs_; }
    // Of each primitive that it makes.
    unsigned corners() const { return patch_.points ? 1 : patch_.domain == Domain::isolines ? 2 : 3; }

private:
    uint32_t load(unsigned lane, unsigned vertex, uint32_t address) override;
    void store(unsigned lane, uint32_t address, uint32_t value, bool defined) override;
    uint32_t& patch_word(uint32_t address);

    Machine& machine_;
    const Vertices& inputs_;
    std::optional<Program> control_;
    std::optional<Vertices> control_points_;
    std::optional<Program> evaluation_;
    Vertices outputs_;
    Patch patch_;
    std::array<uint32_t, 256> patch_words_{};  // the six levels come first
    bool evaluating_ = false;
    uint32_t id_ = 0, first_ = 0;  // the second is the vertex of lane 0
    Tessellation grid_;
    std::vector<NumberedPrimitive> made_;
};

}  // namespace tepui::sim::nvidia
