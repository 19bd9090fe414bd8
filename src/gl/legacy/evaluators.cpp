// Bézier curves and surfaces, which are evaluated on the host and specify vertices as glVertex does.
#include <algorithm>

#include "gl/legacy/immediate.h"
#include "gl/legacy/lists.h"
#include "gl/texture/units.h"

namespace tepui::gl {
namespace legacy {
namespace {

struct MapKind {
    uint32_t attribute;
    uint8_t size;
    Vec4 initial{0, 0, 0, 1};
};

// In the order of their enums, in which the last that is enabled for an attribute wins.
constexpr std::array<MapKind, map_count> map_kinds{{
    {attribute::color, 4, {1, 1, 1, 1}},
    {attribute::index, 1, {1, 0, 0, 1}},
    {attribute::normal, 3, {0, 0, 1, 1}},
    {attribute::tex_coord, 1},
    {attribute::tex_coord, 2},
    {attribute::tex_coord, 3},
    {attribute::tex_coord, 4},
    {0, 3},
    {0, 4},
}};
constexpr size_t first_vertex_map = GL_MAP1_VERTEX_3 - GL_MAP1_COLOR_4;

using Point2 = std::array<float, 2>;

struct Axis {
    float from = 0, to = 1;
    GLint order = 1, stride = 0;  // the stride is the user's, while the points are read
};

// A curve is a surface of order 1 in v.
struct Map {
    std::array<Axis, 2> axes;
    std::vector<Vec4> points;  // v runs fastest
};

}  // namespace

struct Evaluators {
    Evaluators() {
        for (auto& of_dimension : maps)
            for (size_t i = 0; i < map_count; ++i) of_dimension[i].points = {map_kinds[i].initial};
    }

    std::array<std::array<Map, map_count>, 2> maps;
};

namespace {

using Weights = std::array<float, max_map_order>;

// The Bernstein polynomials of an order at t, or their derivatives.
Weights basis(size_t order, float t, bool derivative) {
    Weights weights{1};
    if (derivative && order == 1) return {};
    for (size_t degree = 1; degree < order; ++degree) {
        const bool differentiate = derivative && degree + 1 == order;
        const float up = differentiate ? static_cast<float>(degree) : t, stay = differentiate ? -up : 1 - t;
        for (size_t i = degree + 1; i-- > 0;) weights[i] = stay * weights[i] + (i > 0 ? up * weights[i - 1] : 0);
    }
    return weights;
}

// With `along` an axis, the derivative along it.
Vec4 evaluate(const Map& map, const Point2& at, int along = -1) {
    std::array<Weights, 2> weights;
    for (int i = 0; i < 2; ++i) {
        const Axis& axis = map.axes[i];
        weights[i] = basis(axis.order, (at[i] - axis.from) / (axis.to - axis.from), along == i);
    }
    Vec4 sum{};
    for (size_t i = 0, columns = map.axes[1].order; i < map.points.size(); ++i)
        for (size_t c = 0; c < 4; ++c) sum[c] += weights[0][i / columns] * weights[1][i % columns] * map.points[i][c];
    return sum;
}

Vec4 surface_normal(const Map& map, const Point2& at) {
    const Vec4 point = evaluate(map, at);
    const auto tangent = [&](int axis) {
        const Vec4 d = evaluate(map, at, axis);
        return Vec3{d[0] * point[3] - d[3] * point[0], d[1] * point[3] - d[3] * point[1],
                    d[2] * point[3] - d[3] * point[2]};
    };
    const Vec3 u = tangent(0), v = tangent(1);
    const auto [x, y, z] =
        normalized({u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]});
    return {x, y, z, 1};
}

// The current values are left as they were.
void specify(Profile& profile, size_t dimension, const Point2& at) {
    const auto& enabled = profile.state.enables.maps[dimension];
    const auto& maps = made(profile.evaluators).maps[dimension];
    const size_t vertex_map = first_vertex_map + enabled[first_vertex_map + 1];
    if (!enabled[vertex_map]) return;
    const auto value_of = [&](size_t map) {
        Vec4 value = evaluate(maps[map], at);
        if (map_kinds[map].size < 4) value[3] = 1;
        return value;
    };

    constexpr std::array changed{attribute::color, attribute::index, attribute::normal, attribute::tex_coord};
    std::array<Vec4, changed.size()> before;
    for (size_t i = 0; i < changed.size(); ++i) before[i] = profile.current(changed[i]);
    for (size_t map = 0; map < first_vertex_map; ++map)
        if (enabled[map]) set_attribute(profile.context, map_kinds[map].attribute, value_of(map));
    if (dimension == 1 && profile.state.enables.auto_normal)
        set_attribute(profile.context, attribute::normal, surface_normal(maps[vertex_map], at));
    set_attribute(profile.context, 0, value_of(vertex_map));
    for (size_t i = 0; i < changed.size(); ++i) set_attribute(profile.context, changed[i], before[i]);
}

float on_grid(const GridAxis& axis, int64_t step) {
    if (step == axis.steps) return axis.to;
    return axis.from + static_cast<float>(step) * ((axis.to - axis.from) / static_cast<float>(axis.steps));
}

void specify_on_line(Profile& profile, int64_t i) { specify(profile, 0, {on_grid(profile.state.grids.line, i)}); }

void specify_on_surface(Profile& profile, int64_t i, int64_t j) {
    const auto& [u, v] = profile.state.grids.surface;
    specify(profile, 1, {on_grid(u, i), on_grid(v, j)});
}

template <class Step>
Status draw_run(Profile& profile, GLenum mode, int64_t first, int64_t last, Step step) {
    TRY(profile.immediate->begin(mode));
    for (int64_t i = first; i <= last; ++i) step(i);
    return profile.immediate->end();
}

Status check_mesh_size(int64_t columns, int64_t rows) {
    constexpr int64_t limit = 1 << 24;
    if (columns > limit || rows > limit || (rows > 0 && columns > limit / rows))
        return out_of_memory("a mesh may have {} vertices", limit);
    return {};
}

Status define_map(Context& context, size_t dimension, GLenum target, const std::array<Axis, 2>& axes,
                  const Input& values) {
    const size_t index = target - (dimension == 0 ? GL_MAP1_COLOR_4 : GL_MAP2_COLOR_4);
    if (index >= map_count) return bad_enum("map", target);
    const uint8_t size = map_kinds[index].size;
    for (const Axis& axis : std::span(axes).first(dimension + 1)) {
        if (axis.from == axis.to) return invalid_value("the domain is empty");
        if (axis.order < 1 || static_cast<uint32_t>(axis.order) > max_map_order)
            return invalid_value("{} is not an order", axis.order);
        if (axis.stride < size) return invalid_value("the stride {} is less than a point", axis.stride);
    }
    Map map{axes, std::vector<Vec4>(static_cast<size_t>(axes[0].order) * axes[1].order, {0, 0, 0, 1})};
    for (size_t i = 0, columns = axes[1].order; i < map.points.size(); ++i)
        for (size_t c = 0; c < size; ++c)
            map.points[i][c] = values.as_float(i / columns * axes[0].stride + i % columns * axes[1].stride + c);

    return run_or_record(profile_of(context), [=](Profile& profile) -> Status {
        if (profile.context.textures->active != 0) return invalid_operation("the active texture unit is not the first");
        made(profile.evaluators).maps[dimension][index] = map;
        return {};
    });
}

Result<GridAxis> make_grid_axis(GLint steps, double from, double to) {
    if (steps < 1) return invalid_value("a grid cannot have {} steps", steps);
    return GridAxis{steps, static_cast<float>(from), static_cast<float>(to)};
}

Axis make_axis(double from, double to, GLint stride, GLint order) {
    return {static_cast<float>(from), static_cast<float>(to), order, stride};
}

}  // namespace
}  // namespace legacy

namespace api {

using namespace legacy;

Status map_1(Context& context, GLenum target, GLdouble from, GLdouble to, GLint stride, GLint order, Input points) {
    return define_map(context, 0, target, {make_axis(from, to, stride, order), Axis{}}, points);
}

Status map_2(Context& context, GLenum target, GLdouble u1, GLdouble u2, GLint u_stride, GLint u_order, GLdouble v1,
             GLdouble v2, GLint v_stride, GLint v_order, Input points) {
    return define_map(context, 1, target, {make_axis(u1, u2, u_stride, u_order), make_axis(v1, v2, v_stride, v_order)},
                      points);
}

Status get_map(Context& context, GLenum target, GLenum name, Output out) {
    const size_t dimension = target >= GL_MAP2_COLOR_4,
                 index = target - (dimension == 0 ? GL_MAP1_COLOR_4 : GL_MAP2_COLOR_4);
    if (index >= map_count) return bad_enum("map", target);
    const Map& map = made(profile_of(context).evaluators).maps[dimension][index];
    const auto& [u, v] = map.axes;
    if (name == GL_ORDER) return out.put(Value(std::array{u.order, v.order}.data(), dimension + 1));
    if (name == GL_DOMAIN) return out.put(Value(std::array{u.from, u.to, v.from, v.to}.data(), 2 * dimension + 2));
    if (name != GL_COEFF) return bad_enum("map parameter", name);
    const size_t size = map_kinds[index].size;
    for (size_t i = 0; out.data && i < map.points.size(); ++i)
        TRY(Output{static_cast<std::byte*>(out.data) + i * size * size_of(out.type), out.type}.put(
            Value(map.points[i].data(), size)));
    return {};
}

Status map_grid_1(Context& context, GLint steps, Input range) {
    profile_of(context).state.grids.line = TRY(make_grid_axis(steps, range.as_double(0), range.as_double(1)));
    return {};
}

Status map_grid_2(Context& context, GLint u_steps, GLdouble u1, GLdouble u2, GLint v_steps, Input v) {
    const GridAxis u = TRY(make_grid_axis(u_steps, u1, u2));
    profile_of(context).state.grids.surface = {u, TRY(make_grid_axis(v_steps, v.as_double(0), v.as_double(1)))};
    return {};
}

void eval_coord(Context& context, Input at) {
    specify(profile_of(context), at.size - 1, {at.as_float(0), at.size == 2 ? at.as_float(1) : 0});
}

void eval_point_1(Context& context, GLint i) { specify_on_line(profile_of(context), i); }

void eval_point_2(Context& context, GLint i, GLint j) { specify_on_surface(profile_of(context), i, j); }

Status eval_mesh_1(Context& context, GLenum mode, GLint first, GLint last) {
    Profile& profile = profile_of(context);
    TRY(one_of("mesh mode", mode, {GL_POINT, GL_LINE}));
    TRY(check_mesh_size(int64_t{last} - first, 1));
    return draw_run(profile, mode == GL_POINT ? GL_POINTS : GL_LINE_STRIP, first, last,
                    [&](int64_t i) { specify_on_line(profile, i); });
}

Status eval_mesh_2(Context& context, GLenum mode, GLint i1, GLint i2, GLint j1, GLint j2) {
    Profile& profile = profile_of(context);
    TRY(one_of("mesh mode", mode, {GL_POINT, GL_LINE, GL_FILL}));
    TRY(check_mesh_size(int64_t{i2} - i1, int64_t{j2} - j1));
    const bool fill = mode == GL_FILL;
    for (int64_t j = j1; j + fill <= j2; ++j) {
        TRY(draw_run(profile,
                     fill              ? GL_TRIANGLE_STRIP
                     : mode == GL_LINE ? GL_LINE_STRIP
                                       : GL_POINTS,
                     i1, i2, [&](int64_t i) {
                         specify_on_surface(profile, i, j);
                         if (fill) specify_on_surface(profile, i, j + 1);
                     }));
    }
    for (int64_t i = i1; mode == GL_LINE && i <= i2; ++i)
        TRY(draw_run(profile, GL_LINE_STRIP, j1, j2, [&](int64_t j) { specify_on_surface(profile, i, j); }));
    return {};
}

}  // namespace api
}  // namespace tepui::gl
