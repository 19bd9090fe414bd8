// The stencil and depth tests of one sample of a block.
#pragma once

#include "compiler/ir/expression.h"
#include "gallium/drivers/cpu/keys.h"

namespace tepui::cpu {

// A sample's block in each surface of the tile.
struct BlockAddress {
    ir::Address tile;  // TileArguments
    ir::Int offset;
    uint32_t samples;
    bool may_lag = false;  // its loads, behind the stores of earlier items

    ir::UInt load(uint32_t surface, uint32_t word) const;
    void store(uint32_t surface, uint32_t word, ir::UInt value) const;
};

struct DepthStencilTest {
    const DepthStencilKey& key;
    BlockAddress block;
    ir::Float depth;
    ir::Bool back_facing;
    ir::Address stencil_values;  // of the face
    ir::UInt stencil_reference;

    // The lanes of `live` that pass. The second also updates the surfaces.
    ir::Bool predict(ir::Bool live) const;
    ir::Bool apply(ir::Bool live) const;
};

}  // namespace tepui::cpu
