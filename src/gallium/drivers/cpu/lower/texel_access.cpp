#include "gallium/drivers/cpu/lower/texel_access.h"

#include "gallium/drivers/cpu/lower/branch.h"
#include "gallium/drivers/cpu/lower/buffers.h"
#include "gallium/drivers/cpu/lower/window.h"

namespace tepui::cpu {
namespace {

using namespace ir;

struct Location {
    Bool inside;
    Int column, row_offset, offset;  // safe to read in every lane
    bool one_level;                  // so that any lane's column lies within any lane's row
};

Bool below(Int index, Int count) { return index.as<UInt>() < count.as<UInt>(); }

Int nearest_level(const View& view, Int level) { return min(level.as<UInt>(), view.last_level().as<UInt>()).as<Int>(); }

Location locate(const View& view, const TextureOperands& operands) {
    Builder& builder = view.builder();
    const bool multisample = view.access.dimension == Dimension::multisample;
    const bool has_level = operands.level != Value::none && !multisample && view.access.dimension != Dimension::buffer;
    const Int index = has_level ? Int(builder, operands.level) : Int(builder, 0);
    const bool top = builder.constant_value(index) == 0;
    const ViewLevel level = top ? view.top_level() : view.level(nearest_level(view, index));

    Bool inside = top ? Bool(builder, true) : below(index, view.last_level() + 1);
    Int offset = level.offset;
    const auto step = [&](Int position, Int count, Int stride) {
        inside = inside & below(position, count);
        offset = offset + position * stride;
    };
    const auto position = [&](uint32_t axis) {
        const Int coordinate(builder, operands.coordinates[axis]);
        return operands.offset[axis] == Value::none ? coordinate : coordinate + Int(builder, operands.offset[axis]);
    };
    for (uint32_t i = 1; i < view.access.axes(); ++i) step(position(i), level.size[i], level.stride[i]);
    if (operands.layer != Value::none) step(Int(builder, operands.layer), level.size[2], level.stride[2]);
    if (multisample) {
        step(Int(builder, operands.level), view.field<Int>(offsetof(ViewDescriptor, samples)),
             view.field<Int>(offsetof(ViewDescriptor, sample_stride)));
    }
    const Bool in_row = below(position(0), level.size[0]);
    const Int column = select(in_row, position(0), 0), row_offset = select(inside, offset, level.offset);
    return {inside & in_row, column, row_offset, row_offset + column * level.stride[0],
            builder.constant_value(index).has_value()};
}

}  // namespace

aux::Channels load_texel(const View& view, const TextureOperands& operands, Op op) {
    if (!view.is_bound()) return view.swizzle(view.zeros());
    const Location location = locate(view, operands);
    const auto gathered = [&] { return Texels{view.load(location.offset, op)}; };
    const TexelRows rows(view, location.column, location.row_offset);
    const auto in_rows = [&] { return Texels{rows.load(Int(view.builder(), 0))}; };
    const bool tries_rows = op == Op::read && location.one_level && TexelRows::holds(view.format);
    aux::Words words = (tries_rows ? choose(any(rows.misses()), gathered, in_rows) : gathered())[0];
    for (uint32_t i = 0; i < aux::word_count(view.format); ++i) words[i] = select(location.inside, words[i], 0U);
    return view.swizzle(view.unpack(words));
}

void store_texel(const View& view, const TextureOperands& operands, Bool may_write) {
    if (!view.format.is_color() || view.format.layout != Layout::plain) return;
    Builder& builder = view.builder();
    const Location location = locate(view, operands);
    aux::Channels color;
    for (size_t i = 0; i < 4; ++i) color[i] = UInt(builder, operands.data[i]);
    const aux::Words words = aux::pack_color(view.format, color);

    std::vector<Value> store{view.base(), location.offset};
    for (uint32_t i = 0; i < aux::word_count(view.format); ++i) store.push_back(words[i]);
    when(may_write & location.inside,
         [&] { builder.emit(Op::store_global, store, view.format.bytes < 4 ? view.format.bytes : 4); });
}

UInt atomic_texel(const View& view, const TextureOperands& operands, Bool may_write) {
    if (view.format.bytes != 4) return {view.builder(), 0U};
    const Location location = locate(view, operands);
    const AtomicOp op = view.access.atomic;
    return atomic_if(may_write & location.inside, op, view.base(), location.offset,
                     std::span(operands.data).first(op == AtomicOp::compare_exchange ? 2 : 1));
}

aux::Channels view_size(const View& view, Int level) {
    aux::Channels result = view.zeros();
    if (!view.is_bound()) return result;
    const Dimension dimension = view.access.dimension;
    const bool top = dimension == Dimension::buffer || view.builder().constant_value(level) == 0;
    const auto size = (top ? view.top_level() : view.level(nearest_level(view, level))).size;
    const uint32_t axes = dimension == Dimension::cube ? 2 : view.access.axes();
    for (uint32_t i = 0; i < axes; ++i) result[i] = size[i].as<UInt>();
    if (view.access.array) result[axes] = size[2].as<UInt>();
    return result;
}

}  // namespace tepui::cpu
