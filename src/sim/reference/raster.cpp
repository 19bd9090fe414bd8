#include "sim/reference/raster.h"

#include <algorithm>
#include <cmath>

#include "sim/reference/clip.h"

namespace tepui::sim {
namespace {

using Plane = Interpolants::Plane;

// Twice the signed area.
double area(const Corner& a, const Corner& b, const Corner& c) {
    return (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
}

// Sets every plane that a corner has a value for. `fit` makes one from a function of a corner.
template <class Fit>
void fit_planes(Interpolants& interpolants, double offset, Fit fit) {
    interpolants.depth = fit([&](const Corner& corner) { return corner.z + offset; });
    interpolants.inverse_w = fit([](const Corner& corner) { return corner.inverse_w; });
    for (int i = 0; i < 2; ++i)
        interpolants.over_w[i] = fit([&](const Corner& corner) { return corner.weights[i + 1] * corner.inverse_w; });
}

auto through(const Corner& a, const Corner& b, const Corner& c) {
    return [&, scale = 1 / area(a, b, c)](auto value) {
        const double to_b = value(b) - value(a), to_c = value(c) - value(a);
        const double per_x = (to_b * (c.y - a.y) - to_c * (b.y - a.y)) * scale;
        const double per_y = (to_c * (b.x - a.x) - to_b * (c.x - a.x)) * scale;
        return Plane{value(a) - per_x * a.x - per_y * a.y, per_x, per_y};
    };
}

double depth_offset(const DepthOffset& offset, double slope, std::span<const Corner> corners) {
    double units = offset.units;
    if (offset.float_depth) {
        double greatest = 0x1p-126;
        for (const Corner& corner : corners) greatest = std::max(greatest, std::abs(corner.z));
        units = std::ldexp(units, std::ilogb(greatest) - 23);
    }
    const double sum = offset.scale * slope + units;
    return offset.clamp > 0   ? std::min<double>(sum, offset.clamp)
           : offset.clamp < 0 ? std::max<double>(sum, offset.clamp)
                              : sum;
}

int64_t to_fixed(double value) { return std::llrint(value * 256); }

int64_t floor_divide(int64_t value, int64_t divisor) { return value / divisor - (value % divisor < 0); }

// a * x + b * y + c, in 256ths of a pixel, is at least 0 on the inside.
struct Edge {
    int64_t a, b, c;

    // Narrows [first, end) to the pixels of a row whose sample at (x, y) within the pixel is inside.
    void narrow(int64_t x, int64_t y, int64_t& first, int64_t& end) const {
        const int64_t at_zero = a * x + b * y + c;
        if (a > 0) first = std::max(first, -floor_divide(at_zero, 256 * a));
        if (a < 0) end = std::min(end, floor_divide(at_zero, -256 * a) + 1);
        if (a == 0 && at_zero < 0) end = first;
    }
};

}  // namespace

Rasterizer::Rasterizer(const RasterState& state, QuadSink& sink) : state_(state), sink_(sink) {}
Rasterizer::~Rasterizer() = default;

void Rasterizer::begin(std::span<const Vertex> vertices) {
    vertices_ = vertices;
    interpolants_ = {};
    for (size_t i = 1; i < vertices.size(); ++i) interpolants_.w[i - 1] = vertices[i].position[3];
    clip(state_, vertices, corners_);
}

bool Rasterizer::draw(std::span<const Vertex> vertices) {
    begin(vertices);
    if (corners_.empty()) return false;
    const double offset = depth_offset(state_.point_and_line_offset, 0, corners_);
    if (vertices.size() == 1) draw_point(corners_[0], offset);
    if (vertices.size() == 2) draw_line(corners_[0], corners_[1], offset);
    if (vertices.size() == 3) draw_polygon();
    return true;
}

void Rasterizer::draw_rectangle(std::span<const Vertex, 3> vertices) {
    begin(vertices);
    if (corners_.size() != 3 || area(corners_[0], corners_[1], corners_[2]) == 0) return;
    const auto [left, right] = std::minmax({corners_[0].x, corners_[1].x, corners_[2].x});
    const auto [top, bottom] = std::minmax({corners_[0].y, corners_[1].y, corners_[2].y});
    fit_planes(interpolants_, 0, through(corners_[0], corners_[1], corners_[2]));
    cover(std::array<Point, 4>{{{left, top}, {right, top}, {right, bottom}, {left, bottom}}});
    flush();
}

void Rasterizer::draw_polygon() {
    double whole = 0, largest = 0, slope = 0;
    for (size_t i = 2; i < corners_.size(); ++i) {
        const double part = area(corners_[0], corners_[i - 1], corners_[i]);
        whole += part;
        if (std::abs(part) <= largest) continue;
        largest = std::abs(part);
        const Plane depth =
            through(corners_[0], corners_[i - 1], corners_[i])([](const Corner& corner) { return corner.z; });
        slope = std::max(std::abs(depth.per_x), std::abs(depth.per_y));
    }
    interpolants_.front_facing = (whole > 0) == state_.front_is_positive;
    const RasterState::Face& face = interpolants_.front_facing ? state_.front : state_.back;
    if (face.cull) return;
    const double offset = depth_offset(face.offset, slope, corners_);

    for (size_t i = 0; i < corners_.size(); ++i) {
        const Corner &a = corners_[0], &b = corners_[i], &c = corners_[(i + 1) % corners_.size()];
        if (face.fill == FillMode::point && b.edge && b.original) draw_point(b, offset);
        if (face.fill == FillMode::line && b.edge) draw_line(b, c, offset);
        if (face.fill != FillMode::fill || area(a, b, c) * whole <= 0) continue;
        fit_planes(interpolants_, offset, through(a, b, c));
        cover(std::array<Point, 3>{{{a.x, a.y}, {b.x, b.y}, {c.x, c.y}}});
        flush();
    }
}

void Rasterizer::draw_point(const Corner& corner, double offset) {
    const double size = vertices_[std::ranges::max_element(corner.weights) - corner.weights.begin()].point_size;
    if (!(size > 0)) return;
    const double half = std::min(size, 0x1p16) / 2;
    const double left = corner.x - half, right = corner.x + half, top = corner.y - half, bottom = corner.y + half;
    fit_planes(interpolants_, offset, [&](auto value) { return Plane{value(corner)}; });
    interpolants_.point_coordinate = {Plane{-left / size, 1 / size, 0}, Plane{-top / size, 0, 1 / size}};
    interpolants_.shape = FillMode::point;
    cover(std::array<Point, 4>{{{left, top}, {right, top}, {right, bottom}, {left, bottom}}});
    flush();
}

void Rasterizer::draw_line(const Corner& from, const Corner& to, double offset) {
    const double dx = to.x - from.x, dy = to.y - from.y;
    if ((dx == 0 && dy == 0) || !(state_.line_width > 0)) return;
    // The direction in which the line is measured, and the line's length in it.
    const bool x_major = std::abs(dx) >= std::abs(dy);
    const double length = state_.rectangular_lines ? std::hypot(dx, dy) : std::abs(x_major ? dx : dy);
    const double along_x = state_.rectangular_lines || x_major ? dx / length : 0;
    const double along_y = state_.rectangular_lines || !x_major ? dy / length : 0;
    const Plane distance{-along_x * from.x - along_y * from.y, along_x, along_y};
    fit_planes(interpolants_, offset, [&](auto value) {
        const double rate = (value(to) - value(from)) / length;
        return Plane{value(from) + rate * distance.at_origin, rate * along_x, rate * along_y};
    });
    interpolants_.shape = FillMode::line;

    // A parallelogram has the pixel that it starts in, and not the one that it ends in, whichever way it runs.
    const double back = !state_.rectangular_lines && along_x + along_y < 0 ? 1.0 / 256 : 0;
    const double half = std::min(state_.line_width, 0x1p16F) / 2, side_x = -along_y * half, side_y = along_x * half;
    const Point start{from.x - along_x * back, from.y - along_y * back},
        end{to.x - along_x * back, to.y - along_y * back};
    cover(std::array<Point, 4>{{{start[0] + side_x, start[1] + side_y},
                                {end[0] + side_x, end[1] + side_y},
                                {end[0] - side_x, end[1] - side_y},
                                {start[0] - side_x, start[1] - side_y}}});
    if (state_.stipple_pattern != 0xffff) stipple(distance);
    stipple_position_ += length;
    flush();
}

void Rasterizer::cover(std::span<const Point> outline) {
    const double turn = (outline[1][0] - outline[0][0]) * (outline[2][1] - outline[0][1]) -
                        (outline[2][0] - outline[0][0]) * (outline[1][1] - outline[0][1]);
    const int64_t sign = turn > 0 ? 1 : -1;
    std::array<Edge, 4> edges{};
    int64_t top = state_.bottom, bottom = state_.top;
    for (size_t i = 0; i < outline.size(); ++i) {
        const Point &from = outline[i], &to = outline[(i + 1) % outline.size()];
        const int64_t x = to_fixed(from[0]), y = to_fixed(from[1]);
        const int64_t a = sign * (y - to_fixed(to[1])), b = sign * (to_fixed(to[0]) - x);
        const bool owned = a > 0 || (a == 0 && (state_.owns_bottom_edge ? b < 0 : b > 0));
        edges[i] = {a, b, -a * x - b * y - !owned};
        top = std::min(top, (y >> 8) - 1);
        bottom = std::max(bottom, (y >> 8) + 1);
    }
    top = std::max<int64_t>(top, state_.top);
    bottom = std::min<int64_t>(bottom, state_.bottom);

    for (int64_t y = top & ~1; y < bottom; y += 2) {
        // For each of the two rows and each sample, the pixels in which it is covered.
        std::array<std::array<int64_t, 2>, 32> spans;
        int64_t least = state_.right, greatest = state_.left;
        for (unsigned i = 0; i < 2 * state_.samples; ++i) {
            const int64_t row = y + i % 2;
            const auto& position = state_.sample_positions[i / 2];
            int64_t first = state_.left, end = row >= top && row < bottom ? state_.right : first;
            for (const Edge& edge : edges)
                edge.narrow(to_fixed(position[0]), 256 * row + to_fixed(position[1]), first, end);
            spans[i] = {first, end};
            if (first >= end) continue;
            least = std::min(least, first);
            greatest = std::max(greatest, end);
        }
        for (int64_t x = least & ~1; x < greatest; x += 2) {
            Quad quad{static_cast<int32_t>(x), static_cast<int32_t>(y), {}};
            for (unsigned i = 0; i < 2 * state_.samples; ++i)
                for (const int column : {0, 1})
                    quad.coverage[i % 2 * 2 + column] |= (x + column >= spans[i][0] && x + column < spans[i][1])
                                                         << i / 2;
            if (quad.coverage != decltype(quad.coverage){}) quads_.push_back(quad);
        }
    }
}

void Rasterizer::stipple(const Plane& distance) {
    for (Quad& quad : quads_) {
        for (int pixel = 0; pixel < 4; ++pixel) {
            const int x = quad.x + pixel % 2, y = quad.y + pixel / 2;
            const double position = stipple_position_ + std::max(distance(x + 0.5, y + 0.5), 0.0);
            const auto bit = static_cast<uint64_t>(position) / std::max<unsigned>(state_.stipple_factor, 1) % 16;
            if (!(state_.stipple_pattern >> bit & 1)) quad.coverage[pixel] = 0;
        }
    }
    std::erase_if(quads_, [](const Quad& quad) { return quad.coverage == decltype(quad.coverage){}; });
}

void Rasterizer::flush() {
    if (!quads_.empty()) sink_.shade(interpolants_, quads_);
    quads_.clear();
}

}  // namespace tepui::sim
