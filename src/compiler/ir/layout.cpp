#include "compiler/ir/layout.h"

#include <algorithm>

#include "util/arithmetic.h"

namespace tepui::ir {
namespace {

uint32_t vector_alignment(uint32_t components) { return components == 3 ? 16 : 4 * components; }

}  // namespace

Layout Layout::of_member(const Type* record, uint32_t member) const {
    return record->is_block() ? Layout{record->packing, record->members[member].qualifiers.row_major} : *this;
}

uint32_t Layout::matrix_stride(const Type* matrix) const {
    return aggregate_alignment(vector_alignment(row_major ? matrix->columns : matrix->rows));
}

uint64_t Layout::array_stride(const Type* array) const {
    const Extent element = extent(array->element);
    return align_up(element.size, aggregate_alignment(element.alignment));
}

uint64_t Layout::place_member(const Type* record, uint32_t member, uint64_t end) const {
    return align_up(end, of_member(record, member).extent(record->members[member].type).alignment);
}

Layout::Extent Layout::extent(const Type* type) const {
    if (type->is_matrix()) {
        const uint32_t stride = matrix_stride(type);
        return {uint64_t{stride} * (row_major ? type->rows : type->columns), stride};
    }
    if (type->is_array()) {
        const Extent element = extent(type->element);
        const uint32_t alignment = aggregate_alignment(element.alignment);
        return {align_up(element.size, alignment) * std::max(type->length, 1U), alignment};
    }
    if (type->members.empty()) return {uint64_t{4} * type->scalars, vector_alignment(type->scalars)};

    Extent record{0, aggregate_alignment(4)};
    for (uint32_t i = 0; i < type->members.size(); ++i) {
        const Extent member = of_member(type, i).extent(type->members[i].type);
        record = {align_up(record.size, member.alignment) + member.size, std::max(record.alignment, member.alignment)};
    }
    return {align_up(record.size, record.alignment), record.alignment};
}

}  // namespace tepui::ir
