#include "sim/reference/tessellate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

namespace tepui::sim {
namespace {

using Point = std::array<double, 2>;
using Cuts = std::vector<double>;     // from 0 to 1
using Chain = std::vector<uint32_t>;  // of vertices

constexpr float greatest_level = 64;

double snapped(double value) { return std::rint(value * 0x1p16) / 0x1p16; }

// The two shorter segments of a fractional spacing lie next to the middle.
Cuts subdivide(float asked, Spacing spacing) {
    const bool odd = spacing == Spacing::fractional_odd, even = spacing == Spacing::fractional_even;
    double level = std::min(std::max(even ? 2.0F : 1.0F, asked), odd ? greatest_level - 1 : greatest_level);
    auto count = static_cast<size_t>(std::ceil(level));
    count += (odd && count % 2 == 0) || (even && count % 2 == 1);
    if (spacing == Spacing::equal) level = static_cast<double>(count);
    Cuts cuts(count + 1);
    for (size_t i = 0; 2 * i <= count; ++i) {
        cuts[i] = snapped(i < count / 2 ? static_cast<double>(i) / level : count % 2 ? 0.5 - 0.5 / level : 0.5);
        cuts[count - i] = 1 - cuts[i];
    }
    return cuts;
}

class Tessellator {
public:
    explicit Tessellator(const Patch& patch) : patch_(patch) {}

    Tessellation run() && {
        const size_t edges = patch_.domain == Domain::quads ? 4 : patch_.domain == Domain::triangles ? 3 : 2;
        if (!std::ranges::all_of(std::span(patch_.outer).first(edges), [](float level) { return level > 0; }))
            return {};
        for (size_t i = 0; i < edges; ++i) outer_[i] = subdivide(patch_.outer[i], patch_.spacing);
        if (patch_.domain == Domain::quads) quads();
        if (patch_.domain == Domain::triangles) triangles();
        if (patch_.domain == Domain::isolines) isolines();
        if (patch_.points) {
            result_.primitives.clear();
            assemble(Topology::points, 0, result_.coordinates.size(), true, result_.primitives);
        }
        return std::move(result_);
    }

private:
    uint32_t vertex(Point at) {
        const std::array coordinates{static_cast<float>(snapped(at[0])), static_cast<float>(snapped(at[1]))};
        const auto [known, is_new] = numbers_.try_emplace(coordinates, result_.coordinates.size());
        if (is_new) result_.coordinates.push_back(coordinates);
        return known->second;
    }

    // The first cut falls on `from`, and the last on `to`.
    Chain chain(Point from, Point to, std::span<const double> cuts) {
        Chain vertices;
        for (const double cut : cuts) {
            const double share = cut == cuts.front() ? 0 : (cut - cuts.front()) / (cuts.back() - cuts.front());
            vertices.push_back(vertex({std::lerp(from[0], to[0], share), std::lerp(from[1], to[1], share)}));
        }
        return vertices;
    }

    // Counter-clockwise.
    void triangle(uint32_t a, uint32_t b, uint32_t c) {
        result_.primitives.push_back({{a, patch_.clockwise ? c : b, patch_.clockwise ? b : c}, 3});
    }

    // Fills the strip between two chains that run one way, with `inner` on the left.
    void stitch(const Chain& outer, const Chain& inner) {
        for (size_t i = 0, j = 0; i + 1 < outer.size() || j + 1 < inner.size();) {
            if (j + 1 == inner.size() ||
                (i + 1 < outer.size() && (2 * i + 1) * (inner.size() + 1) <= (2 * j + 3) * (outer.size() - 1))) {
                triangle(outer[i], outer[i + 1], inner[j]);
                ++i;
            } else {
                triangle(outer[i], inner[j + 1], inner[j]);
                ++j;
            }
        }
    }

    bool is_undivided(size_t inner_levels) const {
        return std::ranges::all_of(outer_, [](const Cuts& cuts) { return cuts.size() <= 2; }) &&
               std::ranges::all_of(std::span(patch_.inner).first(inner_levels),
                                   [](float level) { return !(level > 1); });
    }
    // A level of 1 counts as a little more.
    Cuts inner_cuts(size_t which) const {
        return subdivide(std::max(1 + 0x1p-12F, patch_.inner[which]), patch_.spacing);
    }

    void isolines() {
        const Cuts lines = subdivide(patch_.outer[0], Spacing::equal);
        for (const double v : std::span(lines).first(lines.size() - 1)) {
            const Chain line = chain({0, v}, {1, v}, outer_[1]);
            for (size_t i = 1; i < line.size(); ++i) result_.primitives.push_back({{line[i - 1], line[i]}, 2});
        }
    }

    void quads() {
        if (is_undivided(2)) return stitch(chain({0, 0}, {1, 0}, outer_[1]), chain({0, 1}, {1, 1}, outer_[3]));
        const std::array cuts{inner_cuts(0), inner_cuts(1)};
        const auto inside = [&](size_t axis) { return std::span(cuts[axis]).subspan(1, cuts[axis].size() - 2); };
        const double left = inside(0).front(), right = inside(0).back(), low = inside(1).front(),
                     high = inside(1).back();
        const Point corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
        const Point inner[] = {{left, low}, {right, low}, {right, high}, {left, high}};
        for (size_t side = 0, next = 1; side < 4; next = (++side + 1) % 4)
            stitch(chain(corners[side], corners[next], outer_[next]),
                   chain(inner[side], inner[next], inside(side % 2)));
        for (size_t row = 1; row < inside(1).size(); ++row) {
            const double below = inside(1)[row - 1], above = inside(1)[row];
            stitch(chain({left, below}, {right, below}, inside(0)), chain({left, above}, {right, above}, inside(0)));
        }
    }

    // Rings, down to a point or a triangle.
    void triangles() {
        const auto corners = [](double inset) {
            return std::array<Point, 3>{{{inset * 2 / 3, inset * 2 / 3},
                                         {1 - inset * 4 / 3, inset * 2 / 3},
                                         {inset * 2 / 3, 1 - inset * 4 / 3}}};
        };
        std::array<Chain, 3> ring;
        for (size_t side = 0; side < 3; ++side)
            ring[side] = chain(corners(0)[side], corners(0)[(side + 1) % 3], outer_[(side + 1) % 3]);
        const Cuts cuts = is_undivided(1) ? Cuts{0, 1} : inner_cuts(0);
        for (size_t depth = 1; 2 * depth < cuts.size(); ++depth) {
            const auto inner = corners(cuts[depth]);
            for (size_t side = 0; side < 3; ++side) {
                Chain next =
                    chain(inner[side], inner[(side + 1) % 3], std::span(cuts).subspan(depth, cuts.size() - 2 * depth));
                stitch(ring[side], next);
                ring[side] = std::move(next);
            }
        }
        if (ring[0].size() == 2) triangle(ring[0][0], ring[1][0], ring[2][0]);
    }

    const Patch& patch_;
    std::array<Cuts, 4> outer_;
    std::map<std::array<float, 2>, uint32_t> numbers_;
    Tessellation result_;
};

}  // namespace

Tessellation tessellate(const Patch& patch) { return Tessellator(patch).run(); }

}  // namespace tepui::sim
