// Finds the blocks of a tile that a primitive covers.
#pragma once

#include "gallium/drivers/cpu/geometry/bins.h"
#include "util/isa.h"

namespace tepui::cpu {

// Each writes at most 256 items and returns their end. The tile's position is in pixels. The first tests pixel centres,
// and gives every sample the result.
// clang-format off
TEPUI_DECLARE_FOR_EACH_ISA(
    FragmentItem* rasterize(const Primitive& primitive, int32_t tile_x, int32_t tile_y, FragmentItem* items);
    FragmentItem* rasterize_samples(const Primitive& primitive, int32_t tile_x, int32_t tile_y, FragmentItem* items);
    FragmentItem* unpack_stamp(const BinEntry& entry, FragmentItem* items);
)
// clang-format on

}  // namespace tepui::cpu
