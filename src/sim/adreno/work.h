// What the command processor can set the rest of the GPU to do. Each takes the rest from the registers.
#pragma once

#include <optional>

#include "sim/adreno/machine.h"

namespace tepui::sim::adreno {

struct IndexBuffer {
    uint64_t address;
    uint32_t size, first;  // in indices
};

struct Draw {
    DrawInitiator initiator;
    uint32_t count, instances;
    std::optional<IndexBuffer> indices;
    std::optional<std::vector<VisibleInstance>> visible;  // if a visibility stream has a say
};

void draw(Machine& machine, Draw work);
void dispatch(Machine& machine, const std::array<uint32_t, 3>& groups);
// CP_BLIT: the 2D engine.
void blit(Machine& machine);
// The event ccu_resolve: loads, clears or stores a bin.
void resolve(Machine& machine);

}  // namespace tepui::sim::adreno
