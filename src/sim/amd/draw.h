// The input assembler: from a draw's indices to primitives, which go to the geometry or the vertex stage.
#pragma once

#include "sim/amd/machine.h"

namespace tepui::sim::amd {

struct IndexBuffer {
    uint64_t address;
    uint32_t size;  // in indices; those past it read as 0
    uint32_t first = 0;
};

struct Draw {
    uint32_t count;
    std::optional<IndexBuffer> indices;
};

void draw(Machine& machine, const Draw& work);

}  // namespace tepui::sim::amd
