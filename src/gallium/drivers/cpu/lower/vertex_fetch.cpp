#include "gallium/drivers/cpu/lower/vertex_fetch.h"

#include <algorithm>

#include "gallium/auxiliary/vertex_format.h"
#include "gallium/drivers/cpu/descriptors.h"
#include "gallium/drivers/cpu/resource.h"
#include "util/arithmetic.h"

namespace tepui::cpu {

using namespace ir;

VertexDescriptor describe_attribute(const pipe::VertexAttribute& attribute) {
    const VertexDescriptor nothing{.base = no_memory()};
    if (!attribute.buffer) return nothing;
    const int64_t offset = attribute.offset, stride = attribute.stride;
    const int64_t last_start = static_cast<int64_t>(attribute.buffer->size()) - aux::element_size(attribute.format);
    if (offset > last_start || (stride == 0 && offset < 0)) return nothing;

    const int64_t first = offset < 0 ? divide_up(-offset, stride) : 0;
    const int64_t end = std::min<int64_t>(stride ? (last_start - offset) / stride + 1 : INT64_MAX, int64_t{1} << 32);
    if (first >= end) return nothing;
    return {own(*attribute.buffer).memory->data(), static_cast<uint32_t>(offset), attribute.stride,
            static_cast<uint32_t>(first), static_cast<uint32_t>(std::min<int64_t>(end - first, UINT32_MAX))};
}

aux::Channels fetch_vertex(Address descriptor, pipe::VertexFormat format, UInt element) {
    Builder& builder = *descriptor.builder;
    const auto field = [&](int32_t offset) { return read<UInt>(descriptor, offset); };
    const Bool inside = element - field(offsetof(VertexDescriptor, first)) < field(offsetof(VertexDescriptor, count));
    const UInt start = field(offsetof(VertexDescriptor, offset)) + element * field(offsetof(VertexDescriptor, stride));
    const UInt offset = select(inside, start, static_cast<uint32_t>(zeros_offset));
    const auto load = [&](uint32_t skip, uint32_t count) {
        const auto base = read<Address>(descriptor, offsetof(VertexDescriptor, base));
        const Results results = builder.emit(Op::read, {base, offset + skip}, 4, count);
        aux::Words words;
        for (uint32_t i = 0; i < count; ++i) words[i] = UInt(builder, results[i]);
        return words;
    };

    return aux::unpack_vertex(builder, format, load);
}

}  // namespace tepui::cpu
