// Builds the interference graph of one file at a time, simplifies it and selects.
//
// An edge says at which distances from each other two nodes collide, so a scalar may have the register of a compound
// value's part while only the other parts are live. A node is sure of a colour if its neighbours cannot block all of
// its aligned positions. Simplification asks that of the smallest file in which it holds, not of the real one, because
// every register that is saved lets more warps run.
#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>

#include "compiler/nv50/allocate/steps.h"

namespace tepui::nv50 {
namespace {

using Positions = std::bitset<256>;

constexpr int none = -1;
constexpr int widest = 7;  // of the distances in an edge

struct Edge {
    uint32_t to;
    uint16_t distances;  // bit widest + d: this node must not be at the position of `to` plus d
};

struct Vertex {
    std::vector<Edge> edges;
    std::vector<uint32_t> hints;  // of the web's
    Positions fixed_in_the_way;
    int blocked = 0;  // how many of its positions the neighbours that are still in the graph can take
    float cost = 0;   // of spilling it; zero if that would gain nothing
    bool removed = false;
};

class Colorer {
public:
    Colorer(const AllocationState& state, const Web& web)
        : state_(state), web_(web), vertices_(web.nodes.size()), seen_at_(web.nodes.size()) {
        coloring_.positions.assign(web.nodes.size(), none);
        std::fill_n(coloring_.positions.begin(), machine::max_files, 0);
        for (uint32_t i = 0; i < web.hints.size(); ++i) {
            for (const uint32_t id : {web.hints[i].base, web.hints[i].value}) vertex_of(id).hints.push_back(i);
        }
        weigh();
    }

    Result<Coloring> run() {
        for (uint32_t file = 0; file < state_.rules.files.size(); ++file) {
            std::vector<uint32_t> nodes;
            for (uint32_t n = machine::max_files; n < web_.nodes.size(); ++n) {
                if (web_.nodes[n].file == file && !web_.nodes[n].values.empty()) nodes.push_back(n);
            }
            build(file, nodes);
            TRY(select(simplify(nodes), web_.pressure[file] / state_.rules.files[file].unit));
        }
        return std::move(coloring_);
    }

private:
    Vertex& vertex_of(uint32_t id) { return vertices_[web_.places[id].node]; }
    int width(uint32_t n) const { return static_cast<int>(web_.nodes[n].units.size()); }

    // Each definition would be a store and each use a load, but a constant needs no store and loads cheaply.
    void weigh() {
        std::vector<float> price(state_.program.value_count(), 1);
        for (const Block& block : state_.program.blocks) {
            const auto charge = [&](uint32_t id) {
                if (!state_.is_brief(id)) vertex_of(id).cost += price[id] * weight_of(block);
            };
            for (const Instr* instr : block.instrs) {
                for (const Operand& operand : instr->operands) {
                    if (operand.is_value()) charge(operand.id);
                }
                for (const Def& def : instr->defs) {
                    if (is_loaded_constant(*instr)) price[def.id] = 0.125F;
                    if (def.is_value() && !def.unused) charge(def.id);
                }
            }
        }
    }

    struct Tenancy {
        Span span;
        uint32_t node;
        int unit;
    };

    void collide(const Tenancy& a, const Tenancy& b) {
        if (Web::is_file(a.node)) return;
        const int distance = b.unit - a.unit;
        Vertex& vertex = vertices_[a.node];
        if (!Web::is_file(b.node)) {
            vertex.edges.push_back({b.node, static_cast<uint16_t>(1 << (widest + distance))});
        } else if (distance >= 0 && distance % web_.nodes[a.node].alignment == 0) {
            vertex.fixed_in_the_way[distance] = true;
        }
    }

    // One sweep over all spans, in order of their starts.
    void build(uint32_t file, std::span<const uint32_t> nodes) {
        std::vector<Tenancy> all, open;
        const auto list = [&](uint32_t n) {
            for (int unit = 0; unit < width(n); ++unit) {
                for (const Span& span : web_.nodes[n].units[unit]) all.push_back({span, n, unit});
            }
        };
        list(file);
        for (const uint32_t n : nodes) list(n);
        std::ranges::stable_sort(all, {}, [](const Tenancy& tenancy) { return tenancy.span.start; });
        for (const Tenancy& next : all) {
            std::erase_if(open, [&](const Tenancy& old) { return old.span.end <= next.span.start; });
            if (!Web::is_file(next.node)) vertices_[next.node].edges.reserve(2 * open.size() + 4);
            for (const Tenancy& old : open) {
                if (old.node == next.node || old.span.content == next.span.content) continue;
                collide(next, old);
                collide(old, next);
            }
            open.push_back(next);
        }
        for (const uint32_t n : nodes) merge_edges(n);
    }

    void merge_edges(uint32_t n) {
        Vertex& vertex = vertices_[n];
        uint32_t kept = 0;
        for (const Edge edge : vertex.edges) {
            uint32_t& at = seen_at_[edge.to];
            if (at < kept && vertex.edges[at].to == edge.to) {
                vertex.edges[at].distances |= edge.distances;
            } else {
                vertex.edges[at = kept++] = edge;
            }
        }
        vertex.edges.resize(kept);
        vertex.blocked = static_cast<int>(vertex.fixed_in_the_way.count());
        for (const Edge& edge : vertex.edges) vertex.blocked += squeeze(n, edge.to, edge.distances);
    }

    // How many positions of `n` a neighbour can block. It does not matter from which end the distances count.
    int squeeze(uint32_t n, uint32_t neighbour, uint16_t distances) const {
        const int alignment = web_.nodes[n].alignment, step = std::min<int>(alignment, web_.nodes[neighbour].alignment);
        constexpr unsigned multiples_of[] = {0x7fff, 0x2aaa, 0x0888, 0x0080};
        const int count = std::popcount(distances & multiples_of[std::countr_zero<unsigned>(step)]);
        return step < alignment ? std::min(count, 1) : count;
    }

    // The highest position to which its neighbours can push a node.
    int worst(uint32_t n) const { return vertices_[n].blocked * web_.nodes[n].alignment; }
    bool is_safe(uint32_t n, int size) const { return worst(n) + width(n) <= size && worst(n) <= web_.nodes[n].last; }

    // The node that is sure of a colour in the smallest file or, if none is in any, the best to spill.
    uint32_t least_constrained(std::span<const uint32_t> nodes) const {
        return *std::ranges::min_element(nodes, {}, [&](uint32_t n) {
            const Vertex& vertex = vertices_[n];
            if (worst(n) <= web_.nodes[n].last) return std::pair(0, static_cast<float>(worst(n) + width(n)));
            if (vertex.cost == 0) return std::pair(2, static_cast<float>(width(n)));
            return std::pair(1, vertex.cost / static_cast<float>(vertex.edges.size() * width(n) + 1));
        });
    }

    // Gives the order in which nodes leave the graph.
    std::vector<uint32_t> simplify(std::vector<uint32_t> left) {
        std::vector<uint32_t> order;
        const auto remove = [&](uint32_t n) {
            vertices_[n].removed = true;
            order.push_back(n);
        };
        int size = 0;
        for (size_t done = 0; !left.empty();) {
            const uint32_t first = least_constrained(left);
            if (worst(first) <= web_.nodes[first].last) size = std::max(size, worst(first) + width(first));
            remove(first);
            for (const uint32_t n : left) {
                if (n != first && is_safe(n, size)) remove(n);
            }
            for (; done < order.size(); ++done) {
                for (const Edge& edge : vertices_[order[done]].edges) {
                    if (vertices_[edge.to].removed) continue;
                    vertices_[edge.to].blocked -= squeeze(edge.to, order[done], edge.distances);
                    if (is_safe(edge.to, size)) remove(edge.to);
                }
            }
            std::erase_if(left, [&](uint32_t n) { return vertices_[n].removed; });
        }
        return order;
    }

    Positions taken_around(uint32_t n) const {
        Positions taken = vertices_[n].fixed_in_the_way;
        for (const Edge& edge : vertices_[n].edges) {
            if (coloring_.positions[edge.to] == none) continue;
            for (unsigned left = edge.distances; left != 0; left &= left - 1) {
                const size_t position = coloring_.positions[edge.to] + std::countr_zero(left) - widest;
                if (position < taken.size()) taken[position] = true;
            }
        }
        return taken;
    }

    // A hint is followed only among the `size` units that are needed anyway.
    int choose(uint32_t n, int size) const {
        const Node& node = web_.nodes[n];
        const Positions taken = taken_around(n);
        for (const uint32_t i : vertices_[n].hints) {
            const Affinity& hint = web_.hints[i];
            const Place base = web_.places[hint.base], value = web_.places[hint.value];
            const int distance = base.offset + hint.offset - value.offset;
            const int other = coloring_.positions[base.node == n ? value.node : base.node];
            const int wish = base.node == n ? other - distance : other + distance;
            if (other != none && wish >= 0 && wish <= std::min(node.last, size - width(n)) &&
                wish % node.alignment == 0 && !taken[wish])
                return wish;
        }
        for (int position = 0; position <= node.last; position += node.alignment) {
            if (!taken[position]) return position;
        }
        return none;
    }

    Result<void> select(std::span<const uint32_t> order, int size) {
        for (auto n = order.rbegin(); n != order.rend(); ++n) {
            const int position = coloring_.positions[*n] = choose(*n, size);
            if (position != none) {
                size = std::max(size, position + width(*n));
            } else if (vertices_[*n].cost != 0) {
                condemn(*n);
            } else {
                TRY(make_room_for(*n));
            }
        }
        return {};
    }

    void condemn(uint32_t n) {
        for (const uint32_t id : web_.nodes[n].values) {
            if (!state_.is_brief(id)) coloring_.victims.push_back(id);
        }
        vertices_[n].cost = 0;
    }

    // Brief values stay, so a neighbour has to go.
    Result<void> make_room_for(uint32_t n) {
        const auto cost = [&](const Edge& edge) {
            return vertices_[edge.to].cost != 0 ? vertices_[edge.to].cost : INFINITY;
        };
        const auto cheapest = std::ranges::min_element(vertices_[n].edges, {}, cost);
        if (cheapest != vertices_[n].edges.end() && vertices_[cheapest->to].cost != 0) condemn(cheapest->to);
        if (coloring_.victims.empty()) return Failure{"an instruction needs more registers than there are"};
        return {};
    }

    const AllocationState& state_;
    const Web& web_;
    std::vector<Vertex> vertices_;   // by node
    std::vector<uint32_t> seen_at_;  // by node: where it may be in the list of edges that is being merged
    Coloring coloring_;
};

}  // namespace

Result<Coloring> color(const AllocationState& state, const Web& web) { return Colorer(state, web).run(); }

}  // namespace tepui::nv50
