// Where the members of a block lie in its buffer. `shared` and `packed` blocks are laid out as std140.
#pragma once

#include "compiler/ir/type.h"

namespace tepui::ir {

// All in bytes. Sizes are exact for types whose count of scalars has not saturated.
struct Layout {
    Packing packing = Packing::std140;
    bool row_major = false;

    // The layout within a member: a block's members choose the order of all their matrices.
    Layout of_member(const Type* record, uint32_t member) const;

    uint64_t size(const Type* type) const { return extent(type).size; }  // an unsized array has one element
    uint64_t array_stride(const Type* array) const;
    uint32_t matrix_stride(const Type* matrix) const;

    // Where `member` begins if the one before it ends at `end`.
    uint64_t place_member(const Type* record, uint32_t member, uint64_t end) const;

private:
    struct Extent {
        uint64_t size;
        uint32_t alignment;
    };
    Extent extent(const Type* type) const;
    uint32_t aggregate_alignment(uint32_t alignment) const { return packing == Packing::std430 ? alignment : 16; }
};

}  // namespace tepui::ir
