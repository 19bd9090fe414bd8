#include "gl/legacy/key.h"

#include <algorithm>
#include <cstring>

#include "compiler/passes/passes.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/legacy/lighting.h"
#include "gl/legacy/shading.h"
#include "gl/legacy/vertices.h"
#include "gl/render_state.h"
#include "gl/texture/units.h"
#include "util/arithmetic.h"

namespace tepui::gl::legacy {
namespace {

namespace slot = link::legacy_slot;

template <size_t n>
uint8_t mask_of(const std::array<bool, n>& flags) {
    uint8_t mask = 0;
    for (size_t i = 0; i < n; ++i) mask |= flags[i] << i;
    return mask;
}

bool is_black(const Vec4& color) { return color[0] == 0 && color[1] == 0 && color[2] == 0; }

void add_lighting(const Profile& profile, VertexKey& key) {
    const State& state = profile.state;
    const Lighting& lighting = state.lighting;
    key.lighting = true;
    key.two_side = lighting.two_side;
    key.tracked = tracked_properties(state);
    key.per_vertex = profile.material_arrays;
    for (uint32_t side = 0; side < (key.two_side ? 2 : 1); ++side) {
        key.specular |= ((key.tracked | key.per_vertex) >> property_bit(side, Property::specular) & 1) ||
                        !is_black(lighting.materials[side][Property::specular]);
    }
    key.local_viewer = key.specular && lighting.local_viewer;
    key.separate_specular = lighting.color_control == GL_SEPARATE_SPECULAR_COLOR;
    for (const unsigned i : SetBits(mask_of(state.enables.lights))) {
        const Light& light = lighting.lights[i];
        const bool positional = light.position[3] != 0;
        key.lights[i] = {true, positional, light.spot_cutoff != 180, positional && light.attenuation != Vec3{1, 0, 0}};
    }
}

// `units` are those whose coordinates something reads.
void add_vertex_stage(const Profile& profile, uint8_t units, bool points, VertexKey& key) {
    const State& state = profile.state;
    bool needs_normal = state.enables.lighting;
    if (state.enables.lighting) add_lighting(profile, key);
    for (const unsigned unit : SetBits(units)) {
        key.texture_matrices |= (state.texture_matrices[unit].top != Matrix{}) << unit;
        for (const unsigned i : SetBits(mask_of(state.enables.units[unit].generate))) {
            key.generation[unit][i] = state.units[unit].generators[i].mode;
            needs_normal = true;
        }
    }
    key.normalize = needs_normal && state.enables.normalize;
    key.rescale = needs_normal && state.enables.rescale_normal && !key.normalize;
    key.attenuate_points = points && state.points.attenuation != Vec3{1, 0, 0};
    key.fog_from_attribute = state.fog.source == GL_FOG_COORD;
}

// Whether a set of coordinates may reach fragments with another q than 1.
bool is_projective(const Profile& profile, uint32_t unit) {
    const VertexArray& array = *profile.context.vertices->array;
    const uint32_t source = attribute::tex_coord + unit;
    const bool has_q = array.enabled >> source & 1 ? array.attributes[source].format.fetch.components == 4
                                                   : profile.current(source)[3] != 1;
    return has_q || profile.state.enables.units[unit].generate[3] ||
           profile.state.texture_matrices[unit].top.row(3) != Vec4{0, 0, 0, 1};
}

Combiner combiner(GLenum function, GLenum operand, std::array<uint16_t, 3> sources, GLenum third_operand = GL_NONE) {
    const auto narrow = [](GLenum name) { return static_cast<uint16_t>(name); };
    return {narrow(function),
            1,
            sources,
            {narrow(operand), narrow(operand), narrow(third_operand ? third_operand : operand)}};
}

// One half of a texture function of OpenGL 1.3 and before, for a texture that has those components.
Combiner classic_combiner(GLenum mode, GLenum operand) {
    if (mode == GL_BLEND) return combiner(GL_INTERPOLATE, operand, {GL_CONSTANT, GL_PREVIOUS, GL_TEXTURE});
    if (mode == GL_DECAL) return combiner(GL_INTERPOLATE, operand, {GL_TEXTURE, GL_PREVIOUS, GL_TEXTURE}, GL_SRC_ALPHA);
    return combiner(mode, operand, {GL_TEXTURE, GL_PREVIOUS});
}

Combiner previous(GLenum operand) { return combiner(GL_REPLACE, operand, {GL_PREVIOUS}); }

void add_function(const Unit& unit, GLenum base, UnitKey& key) {
    if (unit.mode == GL_COMBINE) {
        key.rgb = unit.rgb;
        key.alpha = unit.alpha;
        return;
    }
    const bool has_alpha = base == GL_ALPHA || base == GL_LUMINANCE_ALPHA || base == GL_INTENSITY || base == GL_RGBA;
    const bool decal = unit.mode == GL_DECAL;
    const bool has_color =
        decal ? base == GL_RGB || base == GL_RGBA || base == GL_RG || base == GL_RED : base != GL_ALPHA;
    key.rgb = has_color ? classic_combiner(decal && !has_alpha ? GL_REPLACE : unit.mode, GL_SRC_COLOR)
                        : previous(GL_SRC_COLOR);
    const GLenum alpha_mode = unit.mode == GL_REPLACE || base == GL_INTENSITY ? unit.mode : GL_MODULATE;
    key.alpha = has_alpha && !decal ? classic_combiner(alpha_mode, GL_SRC_ALPHA) : previous(GL_SRC_ALPHA);
}

// An incomplete texture disables its unit.
bool add_unit(const Profile& profile, uint32_t unit, UnitKey& key) {
    const auto& enabled = profile.state.enables.units[unit].targets;
    const auto* first = std::ranges::find(enabled, true);
    if (first == enabled.end()) return false;
    const TextureState& textures = *profile.context.textures;
    const Target target = unit_targets[first - enabled.begin()];
    Texture& texture = *textures.binding(unit, target);
    const SamplerParameters& sampler = textures.sampler(unit, texture);
    if (!texture.is_complete(profile.context, sampler)) return false;

    const InternalFormat& format = *texture.base_image()->format;
    const bool is_color = format.info().is_color();
    key.enabled = true;
    key.target = target;
    key.shadow = !is_color && sampler.compare_mode != GL_NONE;
    add_function(profile.state.units[unit], is_color ? format.base : texture.parameters.depth_mode, key);
    return true;
}

// Gives the units that are enabled.
uint8_t add_fragment_stage(const Profile& profile, bool generated_vertices, FragmentKey& key) {
    const State& state = profile.state;
    uint8_t units = 0;
    for (uint32_t unit = 0; unit < unit_count; ++unit) {
        UnitKey& out = key.units[unit];
        if (!add_unit(profile, unit, out)) continue;
        units |= 1U << unit;
        out.projective = out.target != Target::cube && (!generated_vertices || is_projective(profile, unit));
    }
    const bool lit = generated_vertices && state.enables.lighting;
    key.color_sum = lit ? state.lighting.color_control == GL_SEPARATE_SPECULAR_COLOR : state.enables.color_sum;
    key.fog = state.enables.fog ? state.fog.mode : 0;
    key.fog_is_depth = key.fog && state.fog.source == GL_FRAGMENT_DEPTH;
    return units;
}

uint8_t units_in(const Slots& reads) {
    uint8_t units = 0;
    if (!has_any(reads, slot::tex_coord, 4 * unit_count)) return 0;
    for (uint32_t unit = 0; unit < unit_count; ++unit) units |= has_any(reads, slot::tex_coord + 4 * unit, 4) << unit;
    return units;
}

void add_per_fragment(const Profile& profile, const ColorTargets& targets, Key& key) {
    const State& state = profile.state;
    if (state.enables.alpha_test && state.color_buffer.alpha_func != GL_ALWAYS && !targets.first_is_integer) {
        key.alpha_func = state.color_buffer.alpha_func;
        key.clamp_alpha = targets.clamp_fragments;
    }
    key.clamp_fragment_colors = targets.clamp_fragments && !targets.all_unsigned_normalized;
}

void add_rasterization(const Profile& profile, const UserShaders& user, const ColorTargets& targets, GLenum mode,
                       Key& key) {
    const Context& context = profile.context;
    const Enables& enables = profile.state.enables;
    const bool reads_colors = !user.fragment || has_any(user.fragment_reads, slot::front_color, 8);
    const GLenum drawn = user.geometry ? user.geometry_output : mode;
    const bool polygons = drawn >= GL_TRIANGLES && drawn != GL_LINES_ADJACENCY && drawn != GL_LINE_STRIP_ADJACENCY;

    if (!has_any(user.outputs, ir::slot::clip_distance, plane_count))
        key.clip_planes = mask_of(context.state->clip_distance);
    key.clamp_vertex_colors = targets.clamp_vertices && (!user.vertex || has_any(user.outputs, slot::front_color, 16));
    key.flat = reads_colors && profile.state.lighting.shade_model == GL_FLAT;
    key.two_sided = reads_colors && (user.vertex ? enables.program_two_side : key.vertex.two_side) && polygons;
    key.polygon_stipple =
        enables.polygon_stipple && polygons && std::ranges::count(context.state->polygon_mode, GL_FILL) > 0;
    if (drawn == GL_POINTS || (polygons && std::ranges::count(context.state->polygon_mode, GL_POINT) == 2)) {
        key.coord_replace = enables.point_sprite ? mask_of(profile.state.points.coord_replace) : 0;
        key.smooth_points = enables.point_smooth && !enables.point_sprite && !targets.first_is_integer &&
                            !(targets.multisampled && context.state->multisample);
    }
    const bool cut = mode >= GL_QUADS && mode <= GL_POLYGON;
    key.cut_mode = cut && user.fragment_reads[ir::slot::primitive_id] ? mode : 0;
    key.edge_flags = (cut || mode == GL_TRIANGLES) && !user.geometry && is_unfilled(context) &&
                     ((context.vertices->array->enabled >> attribute::edge_flag & 1) ||
                      profile.current(attribute::edge_flag)[0] == 0);
}

}  // namespace

bool Key::operator==(const Key& other) const { return std::memcmp(this, &other, sizeof(Key)) == 0; }

bool has_any(const Slots& slots, uint32_t first, uint32_t count) {
    return (slots & Slots(low_bits(count)) << first).any();
}

UserShaders::UserShaders(const Stages& stages)
    : vertex(stages[Stage::vertex]), geometry(stages[Stage::geometry]), fragment(stages[Stage::fragment]) {
    for (const Stage stage : {Stage::vertex, Stage::geometry, Stage::fragment}) {
        if (!stages[stage]) continue;
        const ir::Shader& shader = *stages[stage]->linked.code.shaders[stage];
        const passes::Usage usage = passes::gather_usage(shader.function);
        if (stage == Stage::fragment) fragment_reads = usage.inputs;
        if (stage != Stage::fragment) outputs = usage.outputs;
        if (stage == Stage::geometry) geometry_output = primitive_enum(shader.output_primitive);
        if (stage == (geometry ? Stage::geometry : Stage::fragment)) vertex_reads = usage.inputs;
    }
}

ColorTargets describe_targets(const Profile& profile) {
    const FramebufferState& state = *profile.context.framebuffers;
    ColorTargets targets{profile.clamps(state.clamp_vertex_color), profile.clamps(state.clamp_fragment_color)};
    const pipe::Framebuffer& framebuffer = state.draw->target;
    for (const unsigned i : SetBits(state.draw->summary.colors)) {
        const FormatInfo& format = format_info(framebuffer.colors[i].format);
        targets.all_unsigned_normalized &= format.kind() == ChannelKind::unorm;
        targets.first_is_integer |= i == 0 && format.is_integer();
    }
    targets.multisampled = framebuffer.samples > 1;
    return targets;
}

Key make_key(const Profile& profile, const UserShaders& user, const ColorTargets& targets, GLenum mode) {
    Key key{};
    key.purpose = profile.shaders->purpose();
    if (key.purpose >= Purpose::stencils) return key;

    const bool rectangle = key.purpose >= Purpose::bitmap, capture = key.purpose == Purpose::capture;
    uint8_t units = capture ? low_bits(unit_count) : units_in(user.vertex_reads);
    if (!user.fragment && !capture) units |= add_fragment_stage(profile, !user.vertex && !rectangle, key.fragment);
    key.fragment.clamp = !user.fragment && targets.clamp_fragments;
    if (!user.vertex && !rectangle)
        add_vertex_stage(profile, units, mode == GL_POINTS || is_unfilled(profile.context), key.vertex);
    if (!rectangle) add_rasterization(profile, user, targets, mode, key);
    if (!capture) add_per_fragment(profile, targets, key);
    return key;
}

}  // namespace tepui::gl::legacy
