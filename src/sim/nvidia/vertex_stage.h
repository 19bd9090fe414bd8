// Vertex fetch, and the vertex shader.
#pragma once

#include "sim/nvidia/vertices.h"

namespace tepui::sim::nvidia {

class VertexStage final : Attributes {
public:
    VertexStage(Machine& machine, uint32_t instance, bool is_last);

    // The outputs become those of these vertices. The base vertex is yet to be added to the indices.
    void shade(std::span<const uint32_t> indices);
    const Vertices& outputs() const { return outputs_; }

private:
    // One attribute's way from memory.
    struct Input {
        TexelFormat format;
        bool active = false, swaps = false;
        uint64_t address = 0, last_byte = 0;
        uint32_t stride = 0;
        std::optional<uint32_t> element;  // if it is by instance
        std::array<Texel, warp_lanes> values;
        LaneMask fetched = 0;
    };

    uint32_t load(unsigned lane, unsigned vertex, uint32_t address) override;
    void store(unsigned lane, uint32_t address, uint32_t value, bool defined) override;
    uint32_t generic(unsigned lane, uint32_t address);
    std::unique_ptr<Input> read_input(unsigned index) const;
    Texel fetch(const Input& input, uint32_t index) const;

    Machine& machine_;
    Program program_;
    Vertices outputs_;
    uint32_t instance_, base_vertex_;
    std::array<std::unique_ptr<Input>, nv::VertexAttribute::reg_count> inputs_;
    std::span<const uint32_t> indices_;
    uint32_t first_ = 0;  // the vertex of lane 0
};

}  // namespace tepui::sim::nvidia
