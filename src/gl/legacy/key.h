// All of the state that decides a draw's code. What has no effect on it is zero, so that it makes no new variant.
#pragma once

#include <bitset>

#include "gl/legacy/profile.h"
#include "gl/program.h"

namespace tepui::gl::legacy {

using Slots = std::bitset<ir::slot::count>;

// What a draw is for. From `bitmap` on, it is a rectangle whose vertices are in clip coordinates already.
enum class Purpose : uint8_t {
    render,
    capture,  // the processed vertices are read back
    bitmap,
    colors,
    depths,
    // These pass by the fragment shader too.
    stencils,
    depths_and_stencils,
    raw_colors,
};

struct LightKey {
    bool enabled, positional, spot, attenuated;
};

// Of the generated vertex shader.
struct VertexKey {
    std::array<std::array<uint16_t, 4>, unit_count> generation;  // a mode, where it is enabled
    PropertyMask tracked, per_vertex;
    std::array<LightKey, light_count> lights;
    uint8_t texture_matrices;  // a mask of those that are not the identity
    bool lighting, two_side, local_viewer, specular, separate_specular;
    bool normalize, rescale, attenuate_points, fog_from_attribute;
};

struct UnitKey {
    Combiner rgb, alpha;  // every texture function is put in these terms
    Target target;
    bool enabled, shadow, projective;
};

// Of the generated fragment shader.
struct FragmentKey {
    std::array<UnitKey, unit_count> units;
    uint16_t fog;  // its mode
    bool fog_is_depth, color_sum, clamp;
    uint8_t padding;
};

struct Key {
    VertexKey vertex;
    FragmentKey fragment;

    // The rest applies to the user's shaders too.
    uint16_t alpha_func;
    uint16_t cut_mode;  // of quads or a polygon, if a fragment shader numbers them
    Purpose purpose;
    uint8_t clip_planes, coord_replace;  // masks
    bool clamp_vertex_colors, clamp_fragment_colors, clamp_alpha;
    bool flat, two_sided, edge_flags, polygon_stipple, smooth_points;
    uint8_t padding;

    bool operator==(const Key& other) const;
};
static_assert(std::has_unique_object_representations_v<Key>);

// What the key needs to know of the user's shaders.
struct UserShaders {
    explicit UserShaders(const Stages& stages);

    bool vertex, geometry, fragment;
    GLenum geometry_output = GL_POINTS;
    Slots outputs;                       // of the last stage before the rasteriser
    Slots vertex_reads, fragment_reads;  // the inputs of the stage after the vertex shader, and of the fragment shader
};

// What it needs to know of the draw buffers.
struct ColorTargets {
    bool clamp_vertices = true, clamp_fragments = true;
    bool all_unsigned_normalized = true, first_is_integer = false, multisampled = false;
};
ColorTargets describe_targets(const Profile& profile);

Key make_key(const Profile& profile, const UserShaders& user, const ColorTargets& targets, GLenum mode);

// Whether any of `count` slots from `first` on is in the set.
bool has_any(const Slots& slots, uint32_t first, uint32_t count);

}  // namespace tepui::gl::legacy
