#include "gallium/auxiliary/separate_primitives.h"

#include <array>
#include <cstddef>

namespace tepui::aux {
namespace {

// A primitive takes `span` vertices, and the next begins `step` later. `corners` count from its first vertex.
struct Pattern {
    uint8_t span, step, size;
    std::array<int8_t, 6> last_provokes, first_provokes;
};

constexpr int8_t hub = -1;  // the first vertex of all

// By Shape.
constexpr Pattern patterns[] = {
    {1, 1, 1, {0}, {0}},
    {2, 2, 2, {0, 1}, {0, 1}},
    {2, 1, 2, {0, 1}, {0, 1}},
    {2, 1, 2, {0, 1}, {0, 1}},
    {3, 3, 3, {0, 1, 2}, {0, 1, 2}},
    {3, 1, 3, {0, 1, 2}, {0, 1, 2}},
    {3, 1, 3, {hub, 1, 2}, {1, 2, hub}},
    {4, 4, 6, {0, 1, 3, 1, 2, 3}, {0, 1, 2, 0, 2, 3}},
    {4, 2, 6, {0, 1, 3, 2, 0, 3}, {0, 1, 3, 0, 3, 2}},
    {3, 1, 3, {1, 2, hub}, {hub, 1, 2}},
};

}  // namespace

void separate_primitives(Shape shape, uint32_t first, uint32_t count, bool provoking_first,
                         std::vector<uint32_t>& indices) {
    const Pattern& pattern = patterns[static_cast<size_t>(shape)];
    if (count < pattern.span) return;
    const auto& corners = provoking_first ? pattern.first_provokes : pattern.last_provokes;
    const size_t start = indices.size(), primitives = (count - pattern.span) / pattern.step + 1;
    indices.resize(start + primitives * pattern.size);

    uint32_t* out = &indices[start];
    for (uint32_t i = 0; i < primitives; ++i, out += pattern.size) {
        for (size_t k = 0; k < pattern.size; ++k)
            out[k] = first + (corners[k] == hub ? 0 : i * pattern.step + corners[k]);
        if (shape == Shape::triangle_strip && i % 2) std::swap(out[1], out[provoking_first ? 2 : 0]);
    }
    if (shape == Shape::line_loop) indices.insert(indices.end(), {first + count - 1, first});
}

bool is_inner_edge(Shape shape, uint32_t count, uint32_t from, uint32_t to) {
    switch (shape) {
    case Shape::quads: return to % 4 != (from + 1) % 4;
    case Shape::quad_strip: return from + 3 == to || to + 3 == from;
    case Shape::polygon: return to != (from + 1) % count;
    default: return false;
    }
}

}  // namespace tepui::aux
