// Culls and sets up filled triangles, a vector of them at a time.
#pragma once

#include "gallium/drivers/cpu/geometry/assembly.h"
#include "util/isa.h"

namespace tepui::cpu {

struct Survivors {
    alignas(64) std::array<PrimitiveList::Column, 3> corners;
    alignas(64) PrimitiveList::Column ids;
    std::array<bool, PrimitiveList::capacity> needs_clipping;
    uint32_t count = 0;
};

// clang-format off
TEPUI_DECLARE_FOR_EACH_ISA(
    void cull_triangles(const RasterState& raster, const uint32_t* vertices, const PrimitiveList& triangles,
                        Survivors& survivors);
    // Writes a Primitive for each survivor, and junk for those that need clipping.
    void set_up_triangles(const Call& call, uint32_t call_index, const uint32_t* vertices, const Survivors& survivors,
                          std::byte* records);
)
// clang-format on

}  // namespace tepui::cpu
