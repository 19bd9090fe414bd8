// The vertex or domain shader leaves its outputs in local memory, and chains to the geometry shader. That runs once for
// each vertex that it may emit, and is killed unless it does. A header tells both where they stand.
#pragma once

#include "sim/adreno/vertex_stage.h"

namespace tepui::sim::adreno {

class GeometryStage {
public:
    GeometryStage(Machine& machine, VertexSource& source, Setup& setup);

    void add(const InputPrimitive& primitive);
    void finish();

private:
    void run_vertices();
    void run_threads(uint32_t first, unsigned lanes);
    void emit(VertexWords vertex, uint32_t flags, uint32_t primitive_id);

    Machine& machine_;
    Setup& setup_;
    VertexSource& source_;
    Shader shader_;
    Outputs outputs_;
    PcGsParam0 shape_;
    uint32_t header_register_, id_register_;
    std::vector<InputPrimitive> waiting_;
    std::vector<std::byte> local_;
    // The strip so far.
    std::array<std::vector<uint32_t>, 3> last_vertices_;
    uint32_t strip_length_ = 0;
};

}  // namespace tepui::sim::adreno
