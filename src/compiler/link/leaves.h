// GL sees a symbol as a list of leaves: what is left when structures, and all arrays but the innermost, are spelt out.
#pragma once

#include "compiler/ir/layout.h"
#include "compiler/ir/module.h"
#include "compiler/link/program.h"

namespace tepui::link {

// Of one symbol.
constexpr uint32_t max_leaves = 1 << 16;

struct Leaf {
    std::string name;  // without an array's last subscript
    const ir::Type* type = nullptr;
    ir::Qualifiers qualifiers;  // the location is this leaf's own, if the shader gives one
    uint32_t scalar = 0;        // its first, in the flattened symbol

    // In a uniform block or a storage block.
    uint32_t offset = 0;
    ir::Layout layout;
    uint32_t top_level_array_size = 1, top_level_array_stride = 0;

    Variable reflect(StageMask referenced_by) const;
};

// The leaves of an array of uniform or storage blocks are those of one block. Of a storage block's member that is an
// array of aggregates, only the first element counts.
Result<std::vector<Leaf>> leaves_of(const ir::Symbol& symbol);

// How many locations a type takes, saturating: a matrix takes one as a uniform, and else one a column.
uint32_t location_count(const ir::Type* type, ir::Storage storage);

// "[1][2]" for element 5 of a type [2][3].
std::string subscripts(const ir::Type* type, uint32_t element);

}  // namespace tepui::link
