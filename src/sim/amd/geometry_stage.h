// The merged ES and GS. A subgroup of waves shades vertices into LDS, and then primitives into the GSVS ring. The
// hardware learns of the output only by messages, and has the copy shader fetch each vertex by its place in the ring.
#pragma once

#include "sim/amd/vertex_stage.h"

namespace tepui::sim::amd {

class GeometryStage final : public PrimitiveSink, WaveListener {
public:
    GeometryStage(Machine& machine, VertexStage& copy_stage);

    void add(const InputPrimitive& primitive) override;
    void flush() override;
    void finish() override;

private:
    struct Thread {
        Primitive shape;  // of places in the subgroup
        uint32_t id, invocation;
        std::array<std::vector<uint16_t>, 4> strips;  // by stream: the vertices of each
        uint32_t emitted = 0;
    };

    void load_wave(unsigned index, unsigned waves);
    void copy_out(unsigned stream);
    void on_message(unsigned wave, uint16_t message, uint32_t m0, uint64_t exec) override;

    Machine& machine_;
    VertexStage& copy_stage_;
    Program program_;
    hw::amd::VgtGsOnchipCntl limits_;
    uint32_t invocations_, most_vertices_, ring_item_dwords_;
    VertexList vertices_;
    std::vector<Thread> threads_;
    uint32_t waves_done_ = 0;  // a mask
};

}  // namespace tepui::sim::amd
