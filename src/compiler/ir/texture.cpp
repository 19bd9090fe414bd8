#include "compiler/ir/texture.h"

#include <cassert>

namespace tepui::ir {
namespace {

// Calls `visit` with each field that the instruction lists, in order.
template <class Operands, class Visit>
void for_each_field(Op op, const TextureAccess& access, Operands& operands, Visit visit) {
    const auto visit_first = [&](auto& fields, uint32_t count) {
        for (uint32_t i = 0; i < count; ++i) visit(fields[i]);
    };
    const bool image = op == Op::load_image || op == Op::store_image || op == Op::atomic_image;
    const bool has_level = image ? access.dimension == Dimension::multisample
                                 : op == Op::sample_bias || op == Op::sample_level || op == Op::fetch;

    visit_first(operands.coordinates, access.axes());
    if (access.array && op != Op::query_lod) visit(operands.layer);
    if (access.shadow && op != Op::query_lod) visit(operands.reference);
    if (has_level) visit(operands.level);
    if (op == Op::sample_gradient) {
        visit_first(operands.ddx, access.axes());
        visit_first(operands.ddy, access.axes());
    }
    if (access.offset) visit_first(operands.offset, access.axes());
    if (op == Op::store_image) visit_first(operands.data, 4);
    if (op == Op::atomic_image) visit_first(operands.data, access.atomic == AtomicOp::compare_exchange ? 2 : 1);
}

}  // namespace

TextureOperands unpack_operands(Op op, const TextureAccess& access, std::span<const Value> operands) {
    TextureOperands fields;
    size_t next = 0;
    for_each_field(op, access, fields, [&](Value& field) { field = operands[next++]; });
    assert(next == operands.size());
    return fields;
}

std::vector<Value> pack_operands(Op op, const TextureAccess& access, const TextureOperands& operands) {
    std::vector<Value> list;
    for_each_field(op, access, operands, [&](Value field) { list.push_back(field); });
    return list;
}

}  // namespace tepui::ir
