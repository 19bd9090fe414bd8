#include "gallium/drivers/cpu/geometry/assembly.h"

#include <algorithm>
#include <cstring>

namespace tepui::cpu {
namespace {

using Type = ir::Primitive;

// The elements that one primitive lies beyond the last.
uint32_t advance_of(Type type) {
    constexpr EnumArray<Type, uint8_t> advances{{1, 2, 1, 1, 3, 1, 1, 4, 1, 6, 2}};
    return advances[type];
}

// The elements of triangle `n` of a strip with adjacency: OpenGL 3.3, table 2.4.
std::array<uint32_t, 6> strip_adjacency_corners(uint32_t n, bool last, bool provoking_first) {
    const uint32_t base = 2 * n;
    const uint32_t before = n == 0 ? 1 : base - 2;
    const uint32_t after = last ? base + 5 : base + 6;
    if (n % 2 == 0) return {base, before, base + 2, after, base + 4, base + 3};
    if (provoking_first) return {base, base + 3, base + 4, after, base + 2, before};
    return {base + 2, before, base, base + 3, base + 4, after};
}

}  // namespace

uint32_t count_primitives(Type primitive, uint32_t elements) {
    if (elements < corner_count(primitive)) return 0;
    return (elements - corner_count(primitive)) / advance_of(primitive) + (primitive == Type::line_loop ? 2 : 1);
}

void PrimitiveList::pad() {
    for (uint32_t corner = 0; corner < corner_count; ++corner) std::fill_n(&corners[corner][count], lanes, 0);
    std::fill_n(&ids[count], lanes, 0);
}

void PrimitiveList::drop_adjacency() {
    if (corner_count == 4) {
        corners[0] = corners[1];
        corners[1] = corners[2];
    } else if (corner_count == 6) {
        corners[1] = corners[2];
        corners[2] = corners[4];
    } else {
        return;
    }
    corner_count /= 2;
}

void Assembler::assemble(const Call& call, uint64_t first, uint32_t count) {
    const Elements& elements = call.elements;
    primitives.corner_count = corner_count(elements.primitive);
    primitives.count = vertices.count = 0;

    auto instance = static_cast<uint32_t>(first / elements.primitives);
    auto next = static_cast<uint32_t>(first % elements.primitives);
    auto segment = std::ranges::upper_bound(elements.segments, next, {}, &Segment::first_primitive) - 1;
    while (primitives.count < count) {
        const uint32_t skipped = next - segment->first_primitive;
        const uint32_t run =
            std::min(count - primitives.count, count_primitives(elements.primitive, segment->count) - skipped);
        add_run(call, *segment, skipped, run, instance);
        next += run;
        if (++segment == elements.segments.end()) {
            segment = elements.segments.begin();
            next = 0;
            ++instance;
        }
    }
    primitives.pad();
    for (uint32_t i = vertices.count; i % lanes != 0; ++i) {
        vertices.ids[i] = vertices.ids[i - 1] + (elements.index_size == 0 ? 1 : 0);
        vertices.instances[i] = vertices.instances[i - 1];
    }
}

template <class Index>
void Assembler::list_indexed(const Call& call, uint32_t first, uint32_t count, uint32_t* offsets) {
    const uint32_t rows = call.program->vertex_layout.rows;
    const std::byte* const indices = call.elements.indices + size_t{first} * sizeof(Index);
    const uint32_t base_vertex = call.elements.base_vertex;
    const uint32_t run_start = vertices.count;
    uint32_t end = run_start;
    for (uint32_t i = 0; i < count; ++i) {
        Index index;
        std::memcpy(&index, indices + i * sizeof(Index), sizeof(Index));
        const uint32_t id = index + base_vertex;
        uint16_t& entry = recent_[id % recent_.size()];
        // Whether an index repeats is hard to predict, so this has no branch.
        const bool known = static_cast<int>(entry - run_start < end - run_start) & (vertices.ids[entry] == id);
        const uint32_t vertex = known ? entry : end;
        vertices.ids[end] = id;
        end += known ? 0 : 1;
        entry = vertex;
        offsets[i] = VertexLayout::offset(rows, vertex);
    }
    vertices.count = end;
}

void Assembler::list_vertices(const Call& call, uint32_t first, uint32_t count, uint32_t instance, uint32_t* offsets) {
    const uint32_t start = vertices.count;
    switch (call.elements.index_size) {
    case 1: list_indexed<uint8_t>(call, first, count, offsets); break;
    case 2: list_indexed<uint16_t>(call, first, count, offsets); break;
    case 4: list_indexed<uint32_t>(call, first, count, offsets); break;
    default:
        const uint32_t rows = call.program->vertex_layout.rows;
        for (uint32_t i = 0; i < count; ++i) vertices.ids[start + i] = first + i;
        for (uint32_t i = 0; i < count; ++i) offsets[i] = VertexLayout::offset(rows, start + i);
        vertices.count += count;
    }
    std::fill(&vertices.instances[start], &vertices.instances[vertices.count], instance);
}

void Assembler::add_run(const Call& call, const Segment& segment, uint32_t first, uint32_t count, uint32_t instance) {
    const Type type = call.elements.primitive;
    const uint32_t advance = advance_of(type);
    const uint32_t corners = primitives.corner_count;
    const uint32_t reach = type == Type::triangle_strip_adjacency ? 2 : 0;
    const uint32_t begin = std::max(first * advance, reach) - reach;
    const auto end = static_cast<uint32_t>(
        std::min<uint64_t>(uint64_t{first + count - 1} * advance + corners + reach / 2, segment.count));
    list_vertices(call, segment.first + begin, end - begin, instance, offsets_.data());
    uint32_t hub = offsets_[0];
    if (begin != 0 && (type == Type::triangle_fan || type == Type::line_loop))
        list_vertices(call, segment.first, 1, instance, &hub);

    const bool provoking_first = call.raster->state.provoking_first;
    const uint32_t start = primitives.count;
    const auto at = [&](uint32_t element) { return offsets_[element - begin]; };
    const auto for_each = [&](auto corners_of) {
        for (uint32_t i = 0; i < count; ++i) {
            const auto offsets = corners_of(first + i);
            for (size_t corner = 0; corner < offsets.size(); ++corner)
                primitives.corners[corner][start + i] = offsets[corner];
        }
    };
    switch (type) {
    case Type::line_loop:
        for_each([&](uint32_t n) { return std::array{at(n), n + 1 == segment.count ? hub : at(n + 1)}; });
        break;
    case Type::triangles:
        for_each([&](uint32_t n) { return std::array{at(3 * n), at(3 * n + 1), at(3 * n + 2)}; });
        break;
    case Type::triangle_strip:
        for_each([&](uint32_t n) {
            const uint32_t odd = n % 2;
            return provoking_first ? std::array{at(n), at(n + 1 + odd), at(n + 2 - odd)}
                                   : std::array{at(n + odd), at(n + 1 - odd), at(n + 2)};
        });
        break;
    case Type::triangle_fan:
        for_each([&](uint32_t n) {
            return provoking_first ? std::array{at(n + 1), at(n + 2), hub} : std::array{hub, at(n + 1), at(n + 2)};
        });
        break;
    case Type::triangle_strip_adjacency:
        for_each([&](uint32_t n) {
            auto offsets = strip_adjacency_corners(n, n + 1 == count_primitives(type, segment.count), provoking_first);
            for (uint32_t& element : offsets) element = at(element);
            return offsets;
        });
        break;
    default:
        for (uint32_t corner = 0; corner < corners; ++corner)
            for (uint32_t i = 0; i < count; ++i) primitives.corners[corner][start + i] = offsets_[i * advance + corner];
    }
    for (uint32_t i = 0; i < count; ++i) primitives.ids[start + i] = segment.first_primitive + first + i;
    std::fill_n(&primitives.starts_strip[start], count, advance != 1);
    if (first == 0) primitives.starts_strip[start] = true;
    primitives.count += count;
}

}  // namespace tepui::cpu
