// The geometry shader. A warp has a lane for each input primitive, and runs once for each invocation.
#pragma once

#include "sim/nvidia/vertices.h"
#include "sim/reference/assembly.h"

namespace tepui::sim::nvidia {

// Its vertices are indices into a stage's outputs.
struct NumberedPrimitive {
    Primitive shape;
    uint32_t id = 0;
    uint32_t stream = 0;
};

class GeometryStage final : Attributes {
public:
    GeometryStage(Machine& machine, const Vertices& inputs, unsigned input_vertices, bool provoking_first);

    // Of at most a warp of primitives. The result and the outputs last until the next call.
    std::span<const NumberedPrimitive> shade(std::span<const NumberedPrimitive> primitives);
    const Vertices& outputs() const { return outputs_; }

private:
    // Vertices 0 to 31 of the outputs are those that the lanes are writing.
    struct Thread {
        std::vector<NumberedPrimitive> made;
        std::vector<uint32_t> strip;
        uint32_t stream = 0, emitted = 0;
    };

    uint32_t load(unsigned lane, unsigned vertex, uint32_t address) override;
    void store(unsigned lane, uint32_t address, uint32_t value, bool defined) override;
    void emit(unsigned lane, unsigned stream, hw::nvidia::Emit what) override;
    void cut(unsigned lane);

    Machine& machine_;
    Program program_;
    const Vertices& inputs_;
    Vertices outputs_;
    Topology topology_;
    bool provoking_first_;
    std::span<const NumberedPrimitive> primitives_;
    std::array<Thread, warp_lanes> threads_;
    std::vector<NumberedPrimitive> made_;
};

}  // namespace tepui::sim::nvidia
