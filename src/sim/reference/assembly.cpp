// After OpenGL 4.6's section 10.1 and its table 13.2 of provoking vertices.
#include "sim/reference/assembly.h"

#include <algorithm>

namespace tepui::sim {
namespace {

class Assembler {
public:
    Assembler(uint32_t first, uint32_t count, bool provoking_first, std::vector<Primitive>& out)
        : first_(first), count_(count), provoking_first_(provoking_first), out_(out) {}

    // Of `size` consecutive vertices, from every `step`th on.
    void consecutive(uint32_t size, uint32_t step) {
        for (uint32_t i = 0; i + size <= count_; i += step) {
            Primitive& primitive = add({i, i + 1, i + 2, i + 3, i + 4, i + 5});
            primitive.count = size;
            primitive.continues = step < size && i > 0;
        }
    }

    void line_loop() {
        consecutive(2, 1);
        if (count_ >= 2) add({count_ - 1, 0}).continues = true;
    }

    void triangle_strip() {
        for (uint32_t i = 0; i + 3 <= count_; ++i) {
            const uint32_t odd = i % 2;
            provoking_first_ ? add({i, i + 1 + odd, i + 2 - odd}) : add({i + odd, i + 1 - odd, i + 2});
        }
    }

    void triangle_fan() {
        for (uint32_t i = 1; i + 2 <= count_; ++i) provoking_first_ ? add({i, i + 1, 0}) : add({0, i, i + 1});
    }

    // Its first vertex provokes under either convention.
    void polygon() {
        for (uint32_t i = 1; i + 2 <= count_; ++i) {
            const unsigned opens = i == 1, closes = i + 2 == count_;
            Primitive& primitive = provoking_first_ ? add({0, i, i + 1}) : add({i, i + 1, 0});
            primitive.edges = provoking_first_ ? opens | 0b010 | closes << 2 : 0b001 | closes << 1 | opens << 2;
            primitive.second_half = !opens;
        }
    }

    void quads() {
        for (uint32_t i = 0; i + 4 <= count_; i += 4) quad(i, i + 1, i + 2, i + 3);
    }

    void quad_strip() {
        for (uint32_t i = 0; i + 4 <= count_; i += 2)
            provoking_first_ ? quad(i, i + 1, i + 3, i + 2) : quad(i + 2, i, i + 1, i + 3);
    }

    void triangle_strip_adjacency() {
        for (uint32_t i = 0; i + 6 <= count_; i += 2) {
            const uint32_t before = i == 0 ? 1 : i - 2, after = i + 8 <= count_ ? i + 6 : i + 5;
            if (i % 4 == 0)
                add({i, before, i + 2, after, i + 4, i + 3});
            else if (provoking_first_)
                add({i, i + 3, i + 4, after, i + 2, before});
            else
                add({i + 2, before, i, i + 3, i + 4, after});
        }
    }

private:
    Primitive& add(std::initializer_list<uint32_t> vertices) {
        Primitive& primitive = out_.emplace_back();
        std::ranges::transform(vertices, primitive.vertices.begin(), [&](uint32_t vertex) { return first_ + vertex; });
        primitive.count = vertices.size();
        return primitive;
    }

    // The corners go round, and the first or the last of them provokes.
    void quad(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
        if (provoking_first_) {
            add({a, b, c}).edges = 0b011;
            add({a, c, d}).edges = 0b110;
        } else {
            add({a, b, d}).edges = 0b101;
            add({b, c, d}).edges = 0b011;
        }
        out_.back().second_half = true;
    }

    uint32_t first_, count_;
    bool provoking_first_;
    std::vector<Primitive>& out_;
};

}  // namespace

Primitive Primitive::drawn() const {
    Primitive result = *this;
    if (count == 4) result.vertices = {vertices[1], vertices[2]};
    if (count == 6) result.vertices = {vertices[0], vertices[2], vertices[4]};
    if (count > 3) result.count /= 2;
    return result;
}

void assemble(Topology topology, uint32_t first, uint32_t count, bool provoking_first, std::vector<Primitive>& out) {
    Assembler assembler(first, count, provoking_first, out);
    switch (topology) {
    case Topology::points: return assembler.consecutive(1, 1);
    case Topology::lines: return assembler.consecutive(2, 2);
    case Topology::line_strip: return assembler.consecutive(2, 1);
    case Topology::line_loop: return assembler.line_loop();
    case Topology::triangles: return assembler.consecutive(3, 3);
    case Topology::triangle_strip: return assembler.triangle_strip();
    case Topology::triangle_fan: return assembler.triangle_fan();
    case Topology::quads: return assembler.quads();
    case Topology::quad_strip: return assembler.quad_strip();
    case Topology::polygon: return assembler.polygon();
    case Topology::lines_adjacency: return assembler.consecutive(4, 4);
    case Topology::line_strip_adjacency: return assembler.consecutive(4, 1);
    case Topology::triangles_adjacency: return assembler.consecutive(6, 6);
    case Topology::triangle_strip_adjacency: return assembler.triangle_strip_adjacency();
    }
}

}  // namespace tepui::sim
