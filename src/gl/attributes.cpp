#include "gl/attributes.h"

#include <algorithm>
#include <cstring>

#include "gl/vertex_array.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

// From `begin` up to, but without, `end`.
struct Interval {
    uint64_t begin = UINT64_MAX, end = 0;

    bool empty() const { return begin >= end; }
    bool touches(const Interval& other) const { return begin <= other.end && other.begin <= end; }
    void add(const Interval& other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
};

// Generic attribute 0 and the conventional position stand in for each other, and the generic one comes first.
uint32_t find_source(link::AttributeSource source, uint32_t entry, uint32_t enabled) {
    constexpr uint32_t position = conventional_attribute(link::AttributeSource::vertex);
    const uint32_t attribute = source == link::AttributeSource::generic ? entry : conventional_attribute(source);
    if (attribute != 0 && attribute != position) return attribute;
    return !(enabled & 1) && (enabled >> position & 1) ? position : 0;
}

pipe::VertexAttribute constant_attribute(const CurrentValue& value, aux::Uploader& uploader) {
    pipe::BufferRange range = uploader.upload(value.bits.data(), sizeof(value.bits));
    pipe::VertexAttribute attribute{std::move(range.buffer), static_cast<int64_t>(range.offset)};
    if (value.kind != ir::ScalarKind::floating)
        attribute.format = {pipe::VertexType::u32, 4, pipe::VertexConversion::integer};
    return attribute;
}

template <class Index>
Interval scan(const std::byte* indices, size_t count, const pipe::Draw& draw) {
    Interval used;
    for (size_t i = 0; i < count; ++i) {
        Index index;
        std::memcpy(&index, indices + i * sizeof(index), sizeof(index));
        if (!draw.restart || index != draw.restart_index) used.add({index, uint64_t{index} + 1});
    }
    return used;
}

Interval scan_indices(const void* data, size_t count, const pipe::Draw& draw) {
    const auto* indices = static_cast<const std::byte*>(data);
    const auto scanner = draw.index_size == 1 ? scan<uint8_t> : draw.index_size == 2 ? scan<uint16_t> : scan<uint32_t>;
    const Interval used = scanner(indices, count, draw);
    if (used.empty()) return {};
    const auto shift = [&](uint64_t index) {
        return static_cast<uint64_t>(std::max<int64_t>(static_cast<int64_t>(index) + draw.base_vertex, 0));
    };
    return {shift(used.begin), shift(used.end)};
}

// glDrawRangeElements is not believed: applications get it wrong, and the price would be a wild read.
Interval used_vertices(Context& context, const pipe::Draw& draw, const void* client_indices) {
    if (draw.index_size == 0) return {draw.first, uint64_t{draw.first} + draw.count};
    if (!draw.indices) return scan_indices(client_indices, draw.count, draw);

    const uint64_t offset = draw.index_offset + uint64_t{draw.first} * draw.index_size;
    if (offset >= draw.indices->size()) return {};
    const size_t count = std::min<size_t>(draw.count, (draw.indices->size() - offset) / draw.index_size);
    const MappedRange indices(context, *draw.indices, {offset, count * draw.index_size}, pipe::Access::read);
    return scan_indices(indices.data(), count, draw);
}

Interval used_bytes(const ClientArrays::Array& array, const pipe::VertexAttribute& attribute, const pipe::Draw& draw,
                    Interval elements) {
    if (attribute.divisor)
        elements = {draw.first_instance, uint64_t{draw.first_instance} + divide_up(draw.instances, attribute.divisor)};
    if (elements.empty()) return {};
    return {array.address + elements.begin * attribute.stride,
            array.address + (elements.end - 1) * attribute.stride + array.element_size};
}

}  // namespace

Status check_vertex_buffers(const Context& context) {
    const VertexArray& array = *context.vertices->array;
    for (const unsigned i : SetBits(array.enabled))
        if (const Buffer* buffer = array.bindings[array.attributes[i].binding].buffer.get())
            TRY(buffer->check_usable());
    return {};
}

void update_attributes(const Context& context, const AttributeSources& sources, aux::Uploader& uploader,
                       Attributes& attributes, ClientArrays& client) {
    const VertexArray& array = *context.vertices->array;
    client.mask = 0;
    for (uint32_t entry = 0; entry < attributes.size(); ++entry) {
        pipe::VertexAttribute& out = attributes[entry];
        if (sources[entry] == link::AttributeSource::unused) {
            if (out.buffer) out = {};
            continue;
        }
        const uint32_t source = find_source(sources[entry], entry, array.enabled);
        if (!(array.enabled >> source & 1)) {
            out = constant_attribute(context.vertices->current[source], uploader);
            continue;
        }
        const VertexAttribute& attribute = array.attributes[source];
        const VertexBinding& binding = array.bindings[attribute.binding];
        if (binding.buffer) {
            out.buffer = binding.buffer->storage;
        } else {
            out.buffer = nullptr;
        }
        out.offset = static_cast<int64_t>(static_cast<uint64_t>(binding.offset) + attribute.relative_offset);
        out.stride = binding.stride;
        out.divisor = binding.divisor;
        out.format = attribute.format.fetch;
        if (binding.in_client) {
            client.mask |= 1U << entry;
            client.arrays[entry] = {static_cast<uintptr_t>(out.offset), attribute.format.bytes};
        }
    }
}

// Interleaved arrays overlap, and are copied as one.
void upload_client_arrays(Context& context, const ClientArrays& client, const pipe::Draw& draw,
                          const void* client_indices, aux::Uploader& uploader, Attributes& attributes) {
    const Interval vertices = used_vertices(context, draw, client_indices);
    std::array<Interval, ir::max_attributes> bytes;
    uint32_t left = 0;
    for (const unsigned i : SetBits(client.mask)) {
        bytes[i] = used_bytes(client.arrays[i], attributes[i], draw, vertices);
        attributes[i].buffer = nullptr;
        left |= bytes[i].empty() ? 0 : 1U << i;
    }

    while (left) {
        Interval span = bytes[*SetBits(left)];
        uint32_t group = 0;
        for (const unsigned i : SetBits(left)) {
            if (!span.touches(bytes[i])) continue;
            span.add(bytes[i]);
            group |= 1U << i;
        }
        if (span.end - span.begin > context.limits.buffer_size) throw std::bad_alloc();
        const pipe::BufferRange copy =
            uploader.upload(reinterpret_cast<const void*>(span.begin), span.end - span.begin);
        for (const unsigned i : SetBits(group)) {
            attributes[i].buffer = copy.buffer;
            attributes[i].offset = static_cast<int64_t>(copy.offset + client.arrays[i].address - span.begin);
        }
        left &= ~group;
    }
}

}  // namespace tepui::gl
