#include "gallium/drivers/cpu/geometry/setup.h"

#include <algorithm>
#include <cmath>

namespace tepui::cpu {
namespace {

using Math = TriangleMath<int32_t, float, double>;

constexpr int32_t half_pixel = subpixels / 2;

// The first pixel along a line's major axis that it produces from this point on, by the diamond-exit rule of
// OpenGL 3.3, section 3.5.1. Ties go as if the point lay a little further left, and less than that further down.
int32_t next_pixel(int32_t major, int32_t minor, bool x_major, bool forward) {
    const auto from_center = [](int32_t a) { return ((a - 1) & (subpixels - 1)) + 1 - half_pixel; };
    const int32_t pixel = (major - 1) >> subpixel_bits;
    const int32_t along = from_center(major);
    const int32_t across = from_center(minor);
    const int32_t distance = std::abs(along) + std::abs(across);
    // As in hardware, a line from one side of a pixel to the other draws it: those corners are in neither diamond.
    const bool on_kept_edge = distance == half_pixel && across != 0 && (x_major ? along : across) > 0;
    const bool in_diamond = distance < half_pixel || on_kept_edge;
    if (in_diamond || (along <= 0) == forward) return pixel;
    return forward ? pixel + 1 : pixel - 1;
}

// Calls dash(first, end) for each run of the next `length` pixels that the stipple pattern keeps.
template <class Dash>
void for_each_dash(const pipe::Rasterizer& state, int32_t length, uint32_t& counter, Dash dash) {
    if (state.line_stipple == 0xffff) return dash(0, length);
    const auto kept = [&](int32_t i) {
        return (state.line_stipple >> ((counter + i) / state.line_stipple_factor % 16) & 1) != 0;
    };
    for (int32_t i = 0; i < length; ++i) {
        const int32_t first = i;
        while (i < length && kept(i)) ++i;
        if (i != first) dash(first, i);
    }
    counter += length;
}

}  // namespace

void PrimitiveSetup::point() {
    const uint32_t sides = raster_.state.clip_points_by_center ? outcode::sides : 0;
    if (!(corners_.word(0, row::outcodes) & (raster_.clip_codes | sides))) draw_point(corners_.in_window(0));
}

void PrimitiveSetup::line(uint32_t& stipple) {
    const Outline ends = clip_line(raster_, corners_);
    if (ends.count == 2) draw_line(ends.vertices[0], ends.vertices[1], stipple);
}

void PrimitiveSetup::triangle() {
    const pipe::Rasterizer& state = raster_.state;
    const bool filled = state.fill_front == pipe::FillMode::fill && state.fill_back == pipe::FillMode::fill;
    const Outline clipped = clip_triangle(raster_, corners_, !filled);
    if (clipped.count < 3) return;
    if (filled) return fill(clipped);

    float area = 0;
    for (uint32_t i = 2; i < clipped.count; ++i)
        area += Math::area(std::array{clipped.vertices[0], clipped.vertices[i - 1], clipped.vertices[i]}.data());
    if (!set_facing(area)) return;
    if ((record_.back_facing ? state.fill_back : state.fill_front) == pipe::FillMode::fill) return fill(clipped);
    outline(clipped);
}

// Whether the triangle survives culling.
bool PrimitiveSetup::set_facing(float area) {
    record_.back_facing = (area > 0) != raster_.state.front_is_ccw;
    return !(record_.back_facing ? raster_.state.cull_back : raster_.state.cull_front);
}

void PrimitiveSetup::fill(const Outline& outline) {
    for (uint32_t i = 2; i < outline.count; ++i) {
        const WindowVertex v[3] = {outline.vertices[0], outline.vertices[i - 1], outline.vertices[i]};
        const float area = Math::area(v);
        if (area == 0 || !set_facing(area) || Math::bound(edges_, v, raster_.viewport, raster_.multisample) < 0)
            continue;
        Math::set_edges(edges_, v, area);
        Math::set_planes(record_, v, Math::gradients(v, area));
        if (raster_.state.offset_fill) record_.depth.value += Math::depth_offset(record_.depth, v, raster_);
        add();
    }
}

void PrimitiveSetup::outline(const Outline& outline) {
    const pipe::Rasterizer& state = raster_.state;
    const bool lines = (record_.back_facing ? state.fill_back : state.fill_front) == pipe::FillMode::line;
    const WindowVertex* const v = outline.vertices.data();
    float offset = 0;
    if (lines ? state.offset_line : state.offset_point) {
        const float area = Math::area(v);
        const Plane depth = area == 0 ? Plane{} : Math::gradients(v, area).plane(v[0].depth, v[1].depth, v[2].depth);
        offset = Math::depth_offset(depth, v, raster_);
    }
    uint32_t stipple = 0;
    for (uint32_t i = 0; i < outline.count; ++i) {
        if (!outline.boundary[i]) continue;
        WindowVertex from = v[i];
        WindowVertex to = v[(i + 1) % outline.count];
        from.depth += offset;
        to.depth += offset;
        if (lines) {
            draw_line(from, to, stipple);
            continue;
        }
        // Clipping makes no points.
        for (base_corner_ = 0; base_corner_ < 3; ++base_corner_)
            if (std::ranges::equal(from.weight, corners_.in_window(base_corner_).weight)) draw_point(from);
    }
}

void PrimitiveSetup::draw_point(const WindowVertex& center) {
    const uint8_t size_row = corners_.layout.row_of[ir::slot::point_size];
    const bool from_shader = raster_.state.program_point_size && size_row != row::none;
    const float wanted = from_shader ? corners_.number(base_corner_, size_row) : raster_.state.point_size;
    const float size = std::fmin(std::fmax(wanted, 1.0F), max_point_size);
    const auto half = static_cast<int32_t>(std::lrint(size * half_pixel));

    constant_ = true;
    const WindowVertex same[3] = {center, center, center};
    Math::set_planes(record_, same, {});
    record_.weight[0] = {0.5F, 1 / size, 0};
    record_.weight[1] = {0.5F, 0, (raster_.state.point_coord_y_down ? -1 : 1) / size};

    const Bounds& within = raster_.state.clip_points_by_center ? raster_.scissor : raster_.viewport;
    const int32_t left = center.x - half;
    const int32_t right = center.x + half;
    const int32_t bottom = center.y - half;
    const int32_t top = center.y + half;
    if (raster_.multisample) return add_quad({{{left, bottom}, {right, bottom}, {right, top}, {left, top}}}, within);
    const WindowVertex box[3] = {{left, bottom}, {right, top}, {right, top}};
    if (Math::bound(edges_, box, within, false) >= 0) add();
}

void PrimitiveSetup::draw_line(const WindowVertex& from, const WindowVertex& to, uint32_t& stipple) {
    auto dx = static_cast<float>(to.x - from.x);
    auto dy = static_cast<float>(to.y - from.y);
    if (dx == 0 && dy == 0) return;
    // A wide aliased line repeats its fragments across its major axis. Others take values from their nearest point.
    if (!raster_.multisample && raster_.state.line_width >= 1.5F) (std::abs(dx) >= std::abs(dy) ? dy : dx) = 0;
    const float scale = subpixels / (dx * dx + dy * dy);
    const WindowVertex ends[3] = {from, to, from};
    Math::set_planes(record_, ends, {{dx * scale, 0}, {dy * scale, 0}});
    if (raster_.multisample) return draw_smooth_line(from, to, stipple);
    draw_aliased_line(from, to, stipple);
}

// A parallelogram that overshoots both ends, trimmed by its bounds to the columns or rows that the line produces.
void PrimitiveSetup::draw_aliased_line(const WindowVertex& from, const WindowVertex& to, uint32_t& stipple) {
    const bool x_major = std::abs(to.x - from.x) >= std::abs(to.y - from.y);
    const int major = x_major ? 0 : 1;
    const int minor = 1 - major;
    const std::array<int32_t, 2> start{from.x, from.y};
    const std::array<int32_t, 2> end{to.x, to.y};
    const bool forward = end[major] > start[major];
    const int32_t direction = forward ? 1 : -1;
    const auto width = static_cast<int32_t>(std::lrint(std::clamp(raster_.state.line_width, 1.0F, max_line_width)));
    const int32_t shift = (width - 1) * half_pixel;
    const int32_t first = next_pixel(start[major], start[minor] - shift, x_major, forward);
    const int32_t length = (next_pixel(end[major], end[minor] - shift, x_major, forward) - first) * direction;
    if (length <= 0) return;

    const double slope = static_cast<double>(end[minor] - start[minor]) / (end[major] - start[major]);
    const auto rise = static_cast<int32_t>(std::lrint(slope * direction * subpixels));
    std::array<std::array<int32_t, 2>, 4> points;
    for (int i = 0; i < 4; ++i) {
        const bool at_end = i == 1 || i == 2;
        points[i][major] = at_end ? end[major] + direction * subpixels : start[major] - direction * subpixels;
        points[i][minor] = (at_end ? end[minor] + rise : start[minor] - rise) + (i < 2 ? -width : width) * half_pixel;
    }
    for_each_dash(raster_.state, length, stipple, [&](int32_t dash_first, int32_t dash_end) {
        const int32_t a = first + dash_first * direction;
        const int32_t b = first + (dash_end - 1) * direction;
        Bounds within = raster_.viewport;
        int32_t& low = x_major ? within.left : within.bottom;
        int32_t& high = x_major ? within.right : within.top;
        low = std::max(low, std::min(a, b));
        high = std::min(high, std::max(a, b));
        add_quad(points, within);
    });
}

// The rectangle that multisampling asks for.
void PrimitiveSetup::draw_smooth_line(const WindowVertex& from, const WindowVertex& to, uint32_t& stipple) {
    const double dx = to.x - from.x;
    const double dy = to.y - from.y;
    const double length = std::sqrt(dx * dx + dy * dy);
    const double half_width = std::clamp(raster_.state.line_width, 1.0F, max_line_width) * half_pixel / length;
    const auto corner = [&](int32_t pixels, double side) {
        const double t = std::min(pixels * subpixels / length, 1.0);
        return std::array{static_cast<int32_t>(std::lrint(from.x + t * dx + side * dy * half_width)),
                          static_cast<int32_t>(std::lrint(from.y + t * dy - side * dx * half_width))};
    };
    for_each_dash(
        raster_.state, static_cast<int32_t>(std::ceil(length / subpixels)), stipple, [&](int32_t first, int32_t end) {
            add_quad({corner(first, 1), corner(end, 1), corner(end, -1), corner(first, -1)}, raster_.viewport);
        });
}

void PrimitiveSetup::add_quad(const std::array<std::array<int32_t, 2>, 4>& points, const Bounds& within) {
    for (int i = 2; i < 4; ++i) {
        const WindowVertex v[3] = {
            {points[0][0], points[0][1]}, {points[i - 1][0], points[i - 1][1]}, {points[i][0], points[i][1]}};
        const float area = Math::area(v);
        if (area == 0 || Math::bound(edges_, v, within, raster_.multisample) < 0) continue;
        Math::set_edges(edges_, v, area);
        add();
    }
}

void PrimitiveSetup::add() {
    auto* const edges = new (binner_.allocate(sizeof(Edges) + call_.program->primitive_size)) Edges(edges_);
    auto* const primitive = new (edges + 1) Primitive(record_);
    auto* words = reinterpret_cast<uint32_t*>(primitive + 1);
    for (uint32_t i = 1; call_.program->has_noperspective && i < 3; ++i) *words++ = corners_.word(i, row::position + 3);
    const uint32_t provoking = raster_.state.provoking_first ? 0 : 2;
    for (const VaryingSource& varying : call_.program->varyings) {
        if (varying.flat) {
            *words++ = varying.row == row::none ? id_ : corners_.word(provoking, varying.row);
            continue;
        }
        *words++ = corners_.word(base_corner_, varying.row);
        for (uint32_t i = 1; i < 3; ++i)
            *words++ = constant_
                           ? 0
                           : std::bit_cast<uint32_t>(corners_.number(i, varying.row) - corners_.number(0, varying.row));
    }
    binner_.add({primitive, call_index_}, edges_.low, edges_.high, layer_);
}

}  // namespace tepui::cpu
