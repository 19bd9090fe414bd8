// The profile's names for glGet, glEnable and glHint.
#include <algorithm>

#include "gl/legacy/accumulation.h"
#include "gl/legacy/arrays.h"
#include "gl/legacy/attribute_stacks.h"
#include "gl/legacy/lighting.h"
#include "gl/legacy/lists.h"
#include "gl/legacy/pixel_transfer.h"
#include "gl/legacy/render_mode.h"
#include "gl/render_state.h"
#include "gl/texture/units.h"

namespace tepui::gl::legacy {
namespace {

struct Capability {
    GLenum name;
    bool Enables::* field;
};

constexpr Capability capabilities[] = {
    {GL_ALPHA_TEST, &Enables::alpha_test},
    {GL_LIGHTING, &Enables::lighting},
    {GL_FOG, &Enables::fog},
    {GL_COLOR_MATERIAL, &Enables::color_material},
    {GL_NORMALIZE, &Enables::normalize},
    {GL_RESCALE_NORMAL, &Enables::rescale_normal},
    {GL_VERTEX_PROGRAM_TWO_SIDE, &Enables::program_two_side},
    {GL_COLOR_SUM, &Enables::color_sum},
    {GL_INDEX_LOGIC_OP, &Enables::index_logic_op},
    {GL_POINT_SMOOTH, &Enables::point_smooth},
    {GL_POINT_SPRITE, &Enables::point_sprite},
    {GL_LINE_STIPPLE, &Enables::line_stipple},
    {GL_POLYGON_STIPPLE, &Enables::polygon_stipple},
    {GL_AUTO_NORMAL, &Enables::auto_normal},
};

bool* find_unit_switch(UnitEnables& unit, GLenum name) {
    for (size_t i = unit_targets.size(); i-- > 0;)
        if (target_info(unit_targets[i]).name == name) return &unit.targets[i];
    return name - GL_TEXTURE_GEN_S < 4 ? &unit.generate[name - GL_TEXTURE_GEN_S] : nullptr;
}

std::optional<Result<bool&>> find_switch(Profile& profile, GLenum name) {
    Enables& enables = profile.state.enables;
    if (find_unit_switch(enables.units[0], name)) {
        const Result<uint32_t> unit = profile.active_unit();
        if (!unit) return unit.error();
        return *find_unit_switch(enables.units[*unit], name);
    }
    if (const Capability* found = std::ranges::find(capabilities, name, &Capability::name);
        found != std::end(capabilities))
        return enables.*found->field;
    if (name - GL_LIGHT0 < light_count) return enables.lights[name - GL_LIGHT0];
    if (name - GL_MAP1_COLOR_4 < map_count) return enables.maps[0][name - GL_MAP1_COLOR_4];
    if (name - GL_MAP2_COLOR_4 < map_count) return enables.maps[1][name - GL_MAP2_COLOR_4];
    return std::nullopt;
}

struct Query {
    GLenum name;
    Value (*get)(const Profile& p, const State& s);
};

Value fraction(const Vec4& color, size_t size = 4) { return Value(color.data(), size).normalized(); }

// clang-format off
#define STATE(name, ...) {name, []([[maybe_unused]] const Profile& p, [[maybe_unused]] const State& s) -> Value { return __VA_ARGS__; }}
constexpr Query queries[] = {
    STATE(GL_CURRENT_COLOR, fraction(p.current(attribute::color))),
    STATE(GL_CURRENT_SECONDARY_COLOR, fraction(p.current(attribute::secondary_color))),
    STATE(GL_CURRENT_NORMAL, fraction(p.current(attribute::normal), 3)),
    STATE(GL_CURRENT_FOG_COORD, p.current(attribute::fog_coord)[0]),
    STATE(GL_CURRENT_INDEX, p.current(attribute::index)[0]),
    STATE(GL_EDGE_FLAG, p.current(attribute::edge_flag)[0] != 0),
    STATE(GL_CURRENT_RASTER_POSITION, s.raster.window),
    STATE(GL_CURRENT_RASTER_POSITION_VALID, s.raster.valid),
    STATE(GL_CURRENT_RASTER_DISTANCE, s.raster.distance),
    STATE(GL_CURRENT_RASTER_COLOR, fraction(s.raster.color)),
    STATE(GL_CURRENT_RASTER_SECONDARY_COLOR, fraction(s.raster.secondary_color)),
    STATE(GL_CURRENT_RASTER_INDEX, 1),

    STATE(GL_CLIENT_ACTIVE_TEXTURE, GL_TEXTURE0 + s.client_unit),
    STATE(GL_ARRAY_ELEMENT_LOCK_FIRST_EXT, s.locked[0]),
    STATE(GL_ARRAY_ELEMENT_LOCK_COUNT_EXT, s.locked[1]),
    STATE(GL_PRIMITIVE_RESTART_INDEX_NV, p.context.state->restart_index),

    STATE(GL_MATRIX_MODE, s.transform.matrix_mode),
    STATE(GL_MODELVIEW_MATRIX, s.modelview.top.elements),
    STATE(GL_PROJECTION_MATRIX, s.projection.top.elements),
    STATE(GL_TRANSPOSE_MODELVIEW_MATRIX, s.modelview.top.transposed().elements),
    STATE(GL_TRANSPOSE_PROJECTION_MATRIX, s.projection.top.transposed().elements),
    STATE(GL_MODELVIEW_STACK_DEPTH, s.modelview.saved.size() + 1),
    STATE(GL_PROJECTION_STACK_DEPTH, s.projection.saved.size() + 1),

    STATE(GL_SHADE_MODEL, s.lighting.shade_model),
    STATE(GL_COLOR_MATERIAL_FACE, s.lighting.tracked_face),
    STATE(GL_COLOR_MATERIAL_PARAMETER, s.lighting.tracked_property),
    STATE(GL_LIGHT_MODEL_AMBIENT, fraction(s.lighting.ambient)),
    STATE(GL_LIGHT_MODEL_LOCAL_VIEWER, s.lighting.local_viewer),
    STATE(GL_LIGHT_MODEL_TWO_SIDE, s.lighting.two_side),
    STATE(GL_LIGHT_MODEL_COLOR_CONTROL, s.lighting.color_control),

    STATE(GL_FOG_MODE, s.fog.mode),
    STATE(GL_FOG_COORD_SRC, s.fog.source),
    STATE(GL_FOG_COLOR, fraction(p.fragment_color(s.fog.color))),
    STATE(GL_FOG_DENSITY, s.fog.density),
    STATE(GL_FOG_START, s.fog.start),
    STATE(GL_FOG_END, s.fog.end),
    STATE(GL_FOG_INDEX, s.fog.index),

    STATE(GL_POINT_SIZE_MIN, s.points.min_size),
    STATE(GL_POINT_SIZE_MAX, s.points.max_size),
    STATE(GL_POINT_DISTANCE_ATTENUATION, s.points.attenuation),
    STATE(GL_LINE_STIPPLE_PATTERN, s.line_stipple.pattern),
    STATE(GL_LINE_STIPPLE_REPEAT, s.line_stipple.factor),
    STATE(GL_ALPHA_TEST_FUNC, s.color_buffer.alpha_func),
    STATE(GL_ALPHA_TEST_REF, fraction(p.fragment_color({s.color_buffer.alpha_reference}), 1)),
    STATE(GL_INDEX_CLEAR_VALUE, s.color_buffer.clear_index),
    STATE(GL_INDEX_WRITEMASK, s.color_buffer.index_mask),
    STATE(GL_ACCUM_CLEAR_VALUE, fraction(s.accum_clear)),

    STATE(GL_ZOOM_X, s.pixel_mode.zoom[0]),
    STATE(GL_ZOOM_Y, s.pixel_mode.zoom[1]),
    STATE(GL_MAP1_GRID_DOMAIN, std::array{s.grids.line.from, s.grids.line.to}),
    STATE(GL_MAP1_GRID_SEGMENTS, s.grids.line.steps),
    STATE(GL_MAP2_GRID_DOMAIN, std::array{s.grids.surface[0].from, s.grids.surface[0].to, s.grids.surface[1].from, s.grids.surface[1].to}),
    STATE(GL_MAP2_GRID_SEGMENTS, std::array{s.grids.surface[0].steps, s.grids.surface[1].steps}),
    STATE(GL_LIST_BASE, s.list_base),
};
#undef STATE
// clang-format on

constexpr std::pair<GLenum, uint32_t> limits[] = {
    {GL_MAX_LIGHTS, light_count},
    {GL_MAX_TEXTURE_UNITS, unit_count},
    {GL_MAX_TEXTURE_COORDS, unit_count},
    {GL_MAX_MODELVIEW_STACK_DEPTH, max_matrix_depth},
    {GL_MAX_PROJECTION_STACK_DEPTH, max_matrix_depth},
    {GL_MAX_TEXTURE_STACK_DEPTH, max_matrix_depth},
    {GL_MAX_ATTRIB_STACK_DEPTH, max_attribute_depth},
    {GL_MAX_CLIENT_ATTRIB_STACK_DEPTH, max_attribute_depth},
    {GL_MAX_NAME_STACK_DEPTH, max_name_depth},
    {GL_MAX_LIST_NESTING, max_list_nesting},
    {GL_MAX_EVAL_ORDER, max_map_order},
    {GL_MAX_PIXEL_MAP_TABLE, max_pixel_map_size},
    {GL_RGBA_MODE, GL_TRUE},
    {GL_INDEX_MODE, GL_FALSE},
    {GL_INDEX_BITS, 0},
    {GL_AUX_BUFFERS, 0},
};

std::optional<Value> get_unit_state(const Profile& profile, uint32_t unit, GLenum name) {
    const MatrixStack& stack = profile.state.texture_matrices[unit];
    switch (name) {
    case GL_CURRENT_TEXTURE_COORDS: return profile.current(attribute::tex_coord + unit);
    case GL_CURRENT_RASTER_TEXTURE_COORDS: return profile.state.raster.tex_coords[unit];
    case GL_TEXTURE_MATRIX: return stack.top.elements;
    case GL_TRANSPOSE_TEXTURE_MATRIX: return stack.top.transposed().elements;
    case GL_TEXTURE_STACK_DEPTH: return stack.saved.size() + 1;
    default: return std::nullopt;
    }
}

}  // namespace

std::optional<Result<Value>> Profile::get(GLenum name) {
    for (const Query& query : queries)
        if (query.name == name) return query.get(*this, state);
    for (const auto& [limit, value] : limits)
        if (limit == name) return Value(value);
    if (get_unit_state(*this, 0, name)) {
        const Result<uint32_t> unit = active_unit();
        if (!unit) return unit.error();
        return *get_unit_state(*this, *unit, name);
    }
    for (const auto part : {get_array_state, get_list_state, get_stack_depth, get_render_mode_state,
                            get_pixel_transfer_state, get_accumulation_state})
        if (const std::optional<Value> value = part(*this, name)) return *value;
    return std::nullopt;
}

std::optional<const void*> Profile::get_pointer(GLenum name) {
    if (name == GL_FEEDBACK_BUFFER_POINTER) return made(render_mode).feedback.data;
    if (name == GL_SELECTION_BUFFER_POINTER) return made(render_mode).selection.data;
    return get_array_pointer(*this, name);
}

std::optional<Result<bool>> Profile::is_enabled(GLenum capability) {
    if (const auto found = find_switch(*this, capability)) return *found ? Result<bool>(**found) : found->error();
    if (const auto array = find_client_array(*this, capability))
        return (context.vertices->array->enabled >> *array & 1) != 0;
    if (capability == GL_PRIMITIVE_RESTART_NV) return context.state->primitive_restart;
    return std::nullopt;
}

std::optional<Status> Profile::set_enabled(GLenum capability, bool enabled) {
    const auto found = find_switch(*this, capability);
    if (!found) {
        // EXT_vertex_array has no commands of its own for this.
        const std::optional<uint32_t> array = find_client_array(*this, capability);
        if (array) enable_attribute(context, *array, enabled);
        return array ? std::optional(Status{}) : std::nullopt;
    }
    if (!*found) return found->error();
    if (**found == enabled) return Status{};
    if (capability == GL_COLOR_MATERIAL) commit_tracked_color(*this);
    if (capability == GL_LINE_STIPPLE || capability == GL_POINT_SPRITE || capability == GL_POINT_SMOOTH)
        context.touch(Dirty::rasterizer);
    **found = enabled;
    key_is_stale = true;
    return Status{};
}

GLenum* Profile::find_hint(GLenum target) {
    switch (target) {
    case GL_PERSPECTIVE_CORRECTION_HINT: return &state.hints.perspective;
    case GL_POINT_SMOOTH_HINT: return &state.hints.point_smooth;
    case GL_FOG_HINT: return &state.hints.fog;
    default: return nullptr;
    }
}

}  // namespace tepui::gl::legacy
