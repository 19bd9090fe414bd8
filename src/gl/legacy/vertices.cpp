#include "gl/legacy/vertices.h"

#include <algorithm>
#include <bit>

#include "gallium/auxiliary/separate_primitives.h"
#include "gl/legacy/arrays.h"
#include "gl/legacy/render_mode.h"
#include "gl/render_state.h"
#include "util/arithmetic.h"

namespace tepui::gl::legacy {
namespace {

constexpr uint32_t float_one = std::bit_cast<uint32_t>(1.0F);

uint32_t column_of(const Vertices& vertices, uint32_t slot) {
    return std::popcount(vertices.slots & ((uint64_t{1} << slot) - 1));
}

// A texture coordinate without its q spares each fragment a division.
uint8_t components_of(const Vertices& vertices, uint32_t slot) {
    if (slot - attribute::tex_coord >= unit_count) return 4;
    for (size_t i = column_of(vertices, slot), width = vertices.width(); i < vertices.values.size(); i += width)
        if (vertices.values[i][3] != float_one) return 4;
    return 3;
}

void describe_slot(VertexArray& array, const Vertices& vertices, uint32_t slot) {
    const uint32_t i = slot < first_material_slot ? slot : material_attribute(slot - first_material_slot);
    AttributeFormat format{.size = components_of(vertices, slot)};
    format.fetch.components = format.size;
    if (slot < first_material_slot && (vertices.integers >> slot & 1)) {
        format.type = GL_UNSIGNED_INT;
        format.fetch = {pipe::VertexType::u32, 4, pipe::VertexConversion::integer};
    }
    array.attributes[i] = {format, i};
    const auto first = reinterpret_cast<GLintptr>(vertices.values.data());  // null if there are none
    array.bindings[i] = {.offset = first + column_of(vertices, slot) * GLintptr{sizeof(pipe::Color)},
                         .stride = static_cast<GLsizei>(vertices.width() * sizeof(pipe::Color)),
                         .in_client = true};
    array.enabled |= 1U << i;
}

// `mode` is the user's, and the call has one that drivers know.
Status submit(Profile& profile, GLenum mode, const DrawCall& call) {
    if (is_intercepting_primitives(profile)) return report_primitives(profile, mode, call);
    TRY(profile.context.draws->prepare(mode));
    profile.context.draws->draw(call);
    return {};
}

DrawCall with_instances(DrawCall call, const DrawCall& original) {
    call.instances = original.instances;
    call.first_instance = original.first_instance;
    return call;
}

// The triangles of quads or polygons, and for each corner whether its edge is a cut that the user did not make.
struct Triangles {
    std::vector<uint32_t> elements;
    std::vector<bool> inner;
};

Triangles triangulate(Context& context, const DrawCall& call, bool find_cuts) {
    const auto shape = static_cast<aux::Shape>(call.mode);
    const bool provoking_first = context.state->provoking_vertex == GL_FIRST_VERTEX_CONVENTION;
    Triangles triangles;
    for (const std::vector<uint32_t>& run : read_runs(context, call)) {
        const size_t start = triangles.elements.size();
        aux::separate_primitives(shape, 0, run.size(), provoking_first, triangles.elements);
        const std::span corners = std::span(triangles.elements).subspan(start);
        for (size_t i = 0; find_cuts && i < corners.size(); ++i)
            triangles.inner.push_back(
                aux::is_inner_edge(shape, run.size(), corners[i], corners[i % 3 == 2 ? i - 2 : i + 1]));
        for (uint32_t& corner : corners) corner = run[corner];
    }
    return triangles;
}

// Two triangles that share a vertex need different edge flags on it, so they get a copy each.
Status draw_outlines(Profile& profile, const DrawCall& call) {
    const Triangles triangles = triangulate(profile.context, call, true);
    Vertices vertices = gather_vertices(profile.context, triangles.elements);
    vertices.add_slot(attribute::edge_flag, profile.context.vertices->current[attribute::edge_flag].bits);
    for (uint32_t i = 0; i < vertices.count; ++i) {
        uint32_t& flag = vertices.at(i, attribute::edge_flag)[0];
        flag = triangles.inner[i] ? 0 : call.mode == GL_QUAD_STRIP ? float_one : flag;
    }
    const VertexSource source(profile, vertices);
    return submit(profile, call.mode, with_instances(make_call(GL_TRIANGLES, vertices.count), call));
}

}  // namespace

VertexSource::VertexSource(Profile& profile, const Vertices& vertices)
    : profile_(profile), bound_(profile.context.vertices->array), materials_(profile.material_arrays) {
    const auto array = profile.spare_array ? std::move(profile.spare_array) : std::make_shared<VertexArray>(0);
    array->enabled = vertices.instanced;
    for (const unsigned i : SetBits(vertices.instanced)) {
        array->attributes[i] = bound_->attributes[i];
        array->bindings[i] = bound_->bindings[std::exchange(array->attributes[i].binding, i)];
    }
    for (const unsigned slot : SetBits(vertices.slots)) describe_slot(*array, vertices, slot);
    profile.context.vertices->array = array;
    profile.material_arrays |= vertices.slots >> first_material_slot;
    profile.context.touch(Dirty::attributes);
}

VertexSource::~VertexSource() {
    profile_.spare_array = std::exchange(profile_.context.vertices->array, std::move(bound_));
    for (const unsigned i : SetBits(profile_.spare_array->enabled)) profile_.spare_array->bindings[i].buffer = nullptr;
    profile_.material_arrays = materials_;
    profile_.context.touch(Dirty::attributes);
}

void Vertices::add_slot(uint32_t slot, const pipe::Color& value) {
    if (slots >> slot & 1) return;
    const size_t old_width = width(), column = column_of(*this, slot);
    values.resize(count * (old_width + 1));
    slots |= uint64_t{1} << slot;
    for (size_t vertex = count; vertex-- > 0;) {
        const pipe::Color* from = &values[vertex * old_width];
        pipe::Color* to = &values[vertex * (old_width + 1)];
        for (size_t i = old_width + 1; i-- > 0;) to[i] = i == column ? value : from[i - (i > column)];
    }
}

pipe::Color& Vertices::at(uint32_t vertex, uint32_t slot) {
    return values[size_t{vertex} * width() + column_of(*this, slot)];
}

void Vertices::clear() {
    slots = 1;
    integers = count = 0;
    values.clear();
}

DrawCall make_call(GLenum mode, uint32_t count) {
    DrawCall call;
    call.mode = mode;
    call.count = count;
    return call;
}

DrawCall make_call(GLenum mode, std::span<const uint32_t> indices) {
    DrawCall call = make_call(mode, indices.size());
    call.index_size = sizeof(uint32_t);
    call.client_indices = indices.data();
    return call;
}

bool is_unfilled(const Context& context) {
    return context.state->polygon_mode[0] != GL_FILL || context.state->polygon_mode[1] != GL_FILL;
}

Status draw_primitives(Profile& profile, const DrawCall& call) {
    if (call.mode < GL_QUADS || call.mode > GL_POLYGON) return submit(profile, call.mode, call);
    if (is_unfilled(profile.context)) return draw_outlines(profile, call);
    const Triangles triangles = triangulate(profile.context, call, false);
    return submit(profile, call.mode, with_instances(make_call(GL_TRIANGLES, triangles.elements), call));
}

Status draw_vertices(Profile& profile, const Vertices& vertices, const DrawCall& call) {
    const VertexSource source(profile, vertices);
    return draw_primitives(profile, call);
}

}  // namespace tepui::gl::legacy
