// Culls and sets up filled triangles, a vector of them at a time.
#pragma once

#include "gallium/drivers/cpu/geometry/assembly.h"
#include "util/isa.h"

namespace tepui::cpu {

struct Survivors {
    static constexpr uint32_t needs_clipping = ~0U;  // in the place of a stamp

    alignas(64) std::array<PrimitiveList::Column, 3> corners;
    alignas(64) PrimitiveList::Column ids, lows, highs, stamps;
    uint32_t count = 0;
    bool need_edges = false;  // some have no stamp
};

// clang-format off
TEPUI_DECLARE_FOR_EACH_ISA(
    // Copies shaded vertices so that each has its words side by side, in groups of four. The others read this form.
    void group_rows(const uint32_t* vertices, uint32_t rows, uint32_t count, uint32_t* grouped);
    void cull_triangles(const RasterState& raster, const uint32_t* grouped, const PrimitiveList& triangles,
                        Survivors& survivors);
    // Writes a Primitive for each survivor, after its Edges if they need them, and junk for those that need clipping.
    void set_up_triangles(const Call& call, const uint32_t* grouped, const Survivors& survivors, std::byte* records);
)
// clang-format on

}  // namespace tepui::cpu
