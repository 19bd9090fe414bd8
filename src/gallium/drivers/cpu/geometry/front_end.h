// One thread's way from a draw's elements to binned primitives.
#pragma once

#include "gallium/drivers/cpu/geometry/assembly.h"
#include "gallium/drivers/cpu/geometry/bins.h"
#include "gallium/drivers/cpu/geometry/triangles.h"

namespace tepui::cpu {

// Consecutive primitives of one call, which are assembled together.
struct Chunk {
    uint32_t call;
    uint32_t count;
    uint64_t first;
};

// The most primitives in a chunk of this call.
uint32_t chunk_capacity(const Call& call);

class FrontEnd {
public:
    explicit FrontEnd(Workspace& workspace);

    void process(const Scene& scene, const Chunk& chunk);

    Binner binner;

private:
    struct alignas(64) Row {
        uint32_t words[lanes];
    };
    static uint32_t* make_room(std::vector<Row>& rows, const VertexLayout& layout, uint32_t vertices);

    void bin_clear(const Clear& clear);
    const uint32_t* shade_vertices();
    void shade_geometry(const uint32_t* inputs);
    void prepare_triangles(uint32_t corners, const uint32_t* vertices, uint32_t count);
    void assemble_strips(const uint32_t* vertices);
    void consume(PrimitiveList& list, const uint32_t* vertices);
    void capture(const PrimitiveList& list, const uint32_t* vertices) const;
    void bin_filled_triangles(const PrimitiveList& list, const uint32_t* vertices);
    void bin_others(const PrimitiveList& list, const uint32_t* vertices);
    uint32_t layer_of(const uint32_t* vertices, uint32_t first_corner, uint32_t last_corner) const;

    Workspace& workspace_;
    const Isa isa_ = host_isa();
    const Call* call_ = nullptr;
    uint32_t call_index_ = 0, layers_ = 0;
    uint32_t stipple_ = 0;
    bool filled_triangles_ = false;  // and so the vertices are in grouped_ too

    std::array<uint32_t, VertexList::capacity / lanes> block_numbers_;  // the items of both kernels
    Assembler assembler_;
    std::vector<Row> shaded_, emitted_, grouped_;
    alignas(64) PrimitiveList::Column emitted_counts_;
    PrimitiveList strips_;
    Survivors survivors_;
};

}  // namespace tepui::cpu
