// From a draw's elements to primitives, and the list of vertices that these need.
#pragma once

#include "gallium/drivers/cpu/scene.h"

namespace tepui::cpu {

// Few enough that their vertices stay in the cache from shading to set-up.
struct PrimitiveList {
    static constexpr uint32_t capacity = 256;
    static constexpr uint32_t stride = capacity + lanes;
    using Column = std::array<uint32_t, stride>;

    // VertexLayout::offset of each vertex. The provoking one is first or last, as the rasteriser's state says.
    alignas(64) std::array<Column, 6> corners;
    alignas(64) Column ids;
    std::array<bool, capacity> starts_strip;  // of lines
    uint32_t corner_count = 0, count = 0;

    // Makes the entries up to the end of the last block safe to read.
    void pad();
    void drop_adjacency();
};

struct VertexList {
    static constexpr uint32_t capacity = PrimitiveList::capacity * 6 + 2 * lanes;

    alignas(64) std::array<uint32_t, capacity> ids, instances;
    uint32_t count = 0;
};

uint32_t count_primitives(ir::Primitive primitive, uint32_t elements);

class Assembler {
public:
    // Primitives are numbered through all instances. `count` is at most PrimitiveList::capacity.
    void assemble(const Call& call, uint64_t first, uint32_t count);

    PrimitiveList primitives;
    VertexList vertices;

private:
    void list_vertices(const Call& call, uint32_t first, uint32_t count, uint32_t instance, uint32_t* offsets);
    template <class Index>
    void list_indexed(const Call& call, uint32_t first, uint32_t count, uint32_t* offsets);
    void add_run(const Call& call, const Segment& segment, uint32_t first, uint32_t count, uint32_t instance);

    // By the low bits of an index, the vertex that it last became. Entries are checked, so they need no clearing.
    std::array<uint16_t, 2048> recent_{};
    std::array<uint32_t, VertexList::capacity> offsets_;
};

}  // namespace tepui::cpu
