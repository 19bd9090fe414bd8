#include "gallium/drivers/cpu/lower/view.h"

namespace tepui::cpu {

using namespace ir;

ViewLevel View::level(Int index) const {
    const bool top = builder().constant_value(index) == 0;
    const auto entry = [&](size_t table) {
        if (top) return field<Int>(table);
        const Address address = advance(table_, offset_ + static_cast<int32_t>(table));
        return Int(builder(), builder().emit(Op::read_table, {address, index})[0]);
    };
    const auto extent = [&](size_t offset, bool shrinks) {
        return top || !shrinks ? field<Int>(offset) : max(field<Int>(offset) >> index, 1);
    };
    const Int width = extent(offsetof(ViewDescriptor, width), true);
    const Int row_stride = (width * int32_t{format.bytes} + field<Int>(offsetof(ViewDescriptor, row_padding))) &
                           field<Int>(offsetof(ViewDescriptor, row_mask));
    return {
        .size = {width, extent(offsetof(ViewDescriptor, height), true),
                 extent(offsetof(ViewDescriptor, depth), access.dimension == Dimension::d3)},
        .stride = {Int(builder(), format.bytes), row_stride, entry(offsetof(ViewDescriptor, layer_stride))},
        .offset = entry(offsetof(ViewDescriptor, offset)),
        .is_top = top,
    };
}

aux::Words View::load(Int offset, Op op) const {
    const uint32_t count = aux::word_count(format);
    // Whole words are quickest to gather, but an image's neighbours may be in the middle of a store.
    const uint32_t unit = op == Op::load_global && format.bytes < 4 ? format.bytes : 4;
    const Results results = builder().emit(op, {base(), offset}, unit, count);
    aux::Words words;
    for (uint32_t i = 0; i < count; ++i) words[i] = UInt(builder(), results[i]);
    return words;
}

std::array<aux::Words, 2> View::load_pair(Int offset) const {
    const uint32_t count = aux::word_count(format);
    if (count > 2) return {load(offset), load(offset + format.bytes)};
    if (format.bytes < 4) {
        const aux::Words both = load(offset);
        return {both, {both[0] >> 8U * format.bytes}};
    }
    const Results results = builder().emit(Op::read, {base(), offset}, 4, 2 * count);
    std::array<aux::Words, 2> pair;
    for (uint32_t i = 0; i < 2 * count; ++i) pair[i / count][i % count] = UInt(builder(), results[i]);
    return pair;
}

aux::Channels View::unpack(const aux::Words& texel) const {
    if (format.is_color()) return aux::unpack_color(format, texel);
    return aux::unpack_color({.channels = {key.read_stencil ? format.stencil : format.depth}}, texel);
}

aux::Channels View::swizzle(const aux::Channels& color) const {
    const uint32_t one = access.kind == ScalarKind::floating ? std::bit_cast<uint32_t>(1.0F) : 1;
    aux::Channels result;
    for (size_t i = 0; i < 4; ++i) {
        const Swizzle source = key.swizzle[i];
        result[i] = source < Swizzle::zero ? color[static_cast<size_t>(source)]
                                           : UInt(builder(), source == Swizzle::one ? one : 0);
    }
    return result;
}

aux::Channels View::zeros() const {
    const UInt zero(builder(), 0U);
    return {zero, zero, zero, zero};
}

}  // namespace tepui::cpu
