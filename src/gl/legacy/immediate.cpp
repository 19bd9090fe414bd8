#include "gl/legacy/immediate.h"

#include <bit>
#include <cstring>

#include "gallium/auxiliary/separate_primitives.h"
#include "gl/feedback.h"
#include "gl/legacy/lists.h"
#include "gl/legacy/render_mode.h"
#include "gl/render_state.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace legacy {
namespace {

// Enough to make a draw's cost small, and few enough for the vertices to stay in the cache.
constexpr uint32_t max_waiting_vertices = 4096;

GLenum separated_mode(GLenum mode) { return static_cast<GLenum>(aux::separated(static_cast<aux::Shape>(mode))); }

bool has_program(const Context& context) { return context.programs->current || context.programs->pipeline; }

// expand_attribute(), with short cuts for the two types that nearly all calls have.
Vec4 expand(const Input& values, bool normalized) {
    Vec4 result{0, 0, 0, 1};
    if (values.type == Scalar::f32) {
        for (size_t i = 0; i < values.size; ++i) result[i] = static_cast<const float*>(values.data)[i];
    } else if (values.type == Scalar::u8 && normalized) {
        for (size_t i = 0; i < values.size; ++i)
            result[i] = static_cast<float>(static_cast<const uint8_t*>(values.data)[i]) / 255;
    } else {
        result = expand_attribute(values, normalized);
    }
    return result;
}

Status set_packed(Context& context, uint32_t attribute, GLenum type, bool normalized, const Input& packed) {
    set_attribute(context, attribute, TRY(expand_packed_attribute(type, normalized, packed)));
    return {};
}

Result<uint32_t> tex_coord_of(GLenum unit) {
    if (unit - GL_TEXTURE0 >= unit_count) return bad_enum("set of texture coordinates", unit);
    return attribute::tex_coord + (unit - GL_TEXTURE0);
}

Status draw_rectangle(Context& context, const Vec4& corners) {
    Immediate& immediate = *profile_of(context).immediate;
    const auto [x1, y1, x2, y2] = corners;
    TRY(immediate.begin(GL_POLYGON));
    for (const auto& [x, y] : {std::pair{x1, y1}, {x2, y1}, {x2, y2}, {x1, y2}})
        set_attribute(context, 0, {x, y, 0, 1});
    return immediate.end();
}

template <class T>
Status draw_rectangle(Context& context, const T* first, const T* second) {
    if (!first || !second) return {};
    const auto at = [](const T* corner, size_t i) { return static_cast<float>(corner[i]); };
    const Vec4 corners{at(first, 0), at(first, 1), at(second, 0), at(second, 1)};
    return run_or_record(profile_of(context),
                         [corners](Profile& profile) { return draw_rectangle(profile.context, corners); });
}

}  // namespace

// Shaders can count primitives, and outlines and stipples show where one ends.
bool Immediate::may_wait(GLenum mode) const {
    const Context& context = profile_.context;
    return mode <= GL_POLYGON && !has_program(context) && !is_unfilled(context) &&
           !profile_.state.enables.line_stipple && !is_intercepting_primitives(profile_);
}

Status Immediate::begin(GLenum mode) {
    Context& context = profile_.context;
    if (inside_) return invalid_operation("glBegin has been called already");
    if (mode > GL_TRIANGLE_STRIP_ADJACENCY) return bad_enum("primitive mode", mode);
    waits_ = may_wait(mode);
    if (!waits_ || separated_mode(mode) != waiting_mode_) flush();
    if (!waits_) TRY(context.draws->prepare(mode));
    if (indices_.empty()) {
        TRY(check_draw_target(context));
        vertices_.clear();
    }
    mode_ = mode;
    first_ = vertices_.count;
    inside_ = context.intercepting = true;
    return {};
}

Status Immediate::end() {
    if (!std::exchange(inside_, false)) return invalid_operation("glBegin has not been called");
    Status status;
    if (waits_) {
        waiting_mode_ = separated_mode(mode_);
        aux::separate_primitives(static_cast<aux::Shape>(mode_), first_, vertices_.count - first_,
                                 profile_.context.state->provoking_vertex == GL_FIRST_VERTEX_CONVENTION, indices_);
        if (vertices_.count >= max_waiting_vertices || vertices_.slots >> first_material_slot) flush();
    } else {
        status = draw_at_once();
    }
    profile_.update_intercepting();
    return status;
}

Status Immediate::restart() {
    TRY(end());
    return begin(mode_);
}

void Immediate::set(uint32_t attribute, const CurrentValue& value) {
    Context& context = profile_.context;
    CurrentValue& current = context.vertices->current[attribute];
    const bool is_constant = !(vertices_.slots >> attribute & 1);
    if (is_constant && current.bits == value.bits && current.kind == value.kind) return;
    if (is_constant && is_busy()) vertices_.add_slot(attribute, current.bits);
    current = value;
    if (value.kind != ir::ScalarKind::floating) vertices_.integers |= 1U << attribute;
    if (attribute == 0 && inside_) return add_vertex();
    const bool tracked = attribute == attribute::color && profile_.state.enables.color_material;
    context.touch(Dirty::attributes | (tracked ? +Dirty::constants : 0));
}

void Immediate::add_vertex() {
    const auto& current = profile_.context.vertices->current;
    for (const unsigned slot : SetBits(vertices_.slots)) {
        vertices_.values.push_back(
            slot < first_material_slot
                ? current[slot].bits
                : std::bit_cast<pipe::Color>(profile_.state.lighting.property(slot - first_material_slot)));
    }
    ++vertices_.count;
}

// A vertex shader of the user's has one material for the whole primitive: that at glBegin.
void Immediate::before_material_change(uint32_t bit) {
    if (!inside_) return flush();
    Lighting& lighting = profile_.state.lighting;
    if (const Result<Stages> stages = current_stages(profile_.context); stages && (*stages)[Stage::vertex]) {
        if (!materials_at_begin_) materials_at_begin_ = lighting.materials;
    } else if (vertices_.count > 0) {
        vertices_.add_slot(first_material_slot + bit, std::bit_cast<pipe::Color>(lighting.property(bit)));
    }
}

Status Immediate::draw_at_once() {
    auto materials = std::exchange(materials_at_begin_, std::nullopt);
    if (materials) std::swap(*materials, profile_.change().lighting.materials);
    const Status status = draw_vertices(profile_, vertices_, make_call(mode_, vertices_.count));
    if (materials) profile_.change().lighting.materials = *materials;
    return status;
}

void Immediate::draw_waiting() {
    std::vector<uint32_t> indices = std::move(indices_);
    indices_.clear();
    profile_.update_intercepting();
    if (const Status status = draw_vertices(profile_, vertices_, make_call(waiting_mode_, indices)); !status)
        profile_.context.record(status.error(), "glEnd");
    indices.clear();
    indices_ = std::move(indices);
}

void set_attribute(Context& context, uint32_t attribute, const Vec4& value) {
    profile_of(context).immediate->set(attribute, {std::bit_cast<pipe::Color>(value), ir::ScalarKind::floating});
}

void Profile::set_current(uint32_t attribute, const CurrentValue& value) { immediate->set(attribute, value); }

void Profile::flush() {
    if (!immediate->is_inside()) immediate->flush();
}

}  // namespace legacy

namespace api {

using namespace legacy;

Status begin(Context& context, GLenum mode) { return profile_of(context).immediate->begin(mode); }

Status end(Context& context) { return profile_of(context).immediate->end(); }

Status primitive_restart_nv(Context& context) { return profile_of(context).immediate->restart(); }

void vertex(Context& context, Input values) { set_attribute(context, 0, expand(values, false)); }

void normal(Context& context, Input values) { set_attribute(context, attribute::normal, expand(values, true)); }

void color(Context& context, Input values) { set_attribute(context, attribute::color, expand(values, true)); }

void secondary_color(Context& context, Input values) {
    set_attribute(context, attribute::secondary_color, expand(values, true));
}

void tex_coord(Context& context, Input values) { set_attribute(context, attribute::tex_coord, expand(values, false)); }

Status multi_tex_coord(Context& context, GLenum unit, Input values) {
    set_attribute(context, TRY(tex_coord_of(unit)), expand(values, false));
    return {};
}

void fog_coord(Context& context, Input value) {
    set_attribute(context, attribute::fog_coord, {value.as_float(), 0, 0, 1});
}

void index(Context& context, Input value) { set_attribute(context, attribute::index, {value.as_float(), 0, 0, 1}); }

void edge_flag(Context& context, Input flag) {
    set_attribute(context, attribute::edge_flag, {flag.as_int() ? 1.0F : 0.0F, 0, 0, 1});
}

Status vertex_p(Context& context, GLenum type, Input packed) { return set_packed(context, 0, type, false, packed); }

Status normal_p(Context& context, GLenum type, Input packed) {
    return set_packed(context, attribute::normal, type, true, packed);
}

Status color_p(Context& context, GLenum type, Input packed) {
    return set_packed(context, attribute::color, type, true, packed);
}

Status secondary_color_p(Context& context, GLenum type, Input packed) {
    return set_packed(context, attribute::secondary_color, type, true, packed);
}

Status tex_coord_p(Context& context, GLenum type, Input packed) {
    return set_packed(context, attribute::tex_coord, type, false, packed);
}

Status multi_tex_coord_p(Context& context, GLenum unit, GLenum type, Input packed) {
    return set_packed(context, TRY(tex_coord_of(unit)), type, false, packed);
}

Status rect(Context& context, Input corners) { return draw_rectangle(context, vector_of<4>(corners)); }

Status rectdv(Context& context, const GLdouble* from, const GLdouble* to) { return draw_rectangle(context, from, to); }

Status rectfv(Context& context, const GLfloat* from, const GLfloat* to) { return draw_rectangle(context, from, to); }

Status rectiv(Context& context, const GLint* from, const GLint* to) { return draw_rectangle(context, from, to); }

Status rectsv(Context& context, const GLshort* from, const GLshort* to) { return draw_rectangle(context, from, to); }

}  // namespace api
}  // namespace tepui::gl
