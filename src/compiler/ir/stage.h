// What shaders, the linker and drivers all name: stages, primitives, texture shapes and the slots between stages.
#pragma once

#include <cstdint>
#include <string_view>

#include "util/enum_array.h"

namespace tepui::ir {

enum class Stage : uint8_t { vertex, tess_control, tess_eval, geometry, fragment, compute, count };

constexpr std::string_view name_of(Stage stage) {
    constexpr EnumArray<Stage, std::string_view> names = {
        {"vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute"}};
    return names[stage];
}

template <class T>
using PerStage = EnumArray<Stage, T>;

enum class Primitive : uint8_t {
    points,
    lines,
    line_loop,
    line_strip,
    triangles,
    triangle_strip,
    triangle_fan,
    lines_adjacency,
    line_strip_adjacency,
    triangles_adjacency,
    triangle_strip_adjacency,
    count
};

// Of one primitive of that kind.
constexpr uint32_t vertices_of(Primitive primitive) {
    using enum Primitive;
    return primitive == points               ? 1
           : primitive < triangles           ? 2
           : primitive < lines_adjacency     ? 3
           : primitive < triangles_adjacency ? 4
                                             : 6;
}

// A rectangle texture is `d2` with a sampler whose coordinates are not normalised.
enum class Dimension : uint8_t { d1, d2, d3, cube, multisample, buffer, count };

enum class ScalarKind : uint8_t { floating, signed_integer, unsigned_integer, count };

// `none` is for declarations that do not say; a linked shader has one of the others.
enum class Interpolation : uint8_t { none, smooth, flat, noperspective };
enum class Sampling : uint8_t { center, centroid, sample };

// Stages pass 32-bit scalars to each other in numbered slots.
namespace slot {
constexpr uint32_t position = 0;  // four
constexpr uint32_t point_size = 4;
constexpr uint32_t layer = 5;
constexpr uint32_t primitive_id = 6;
constexpr uint32_t edge_flag = 7;      // a float; 0 hides the outline of the polygon edge that starts at this vertex
constexpr uint32_t clip_distance = 8;  // eight
constexpr uint32_t generic = 16;       // the linker packs the program's own varyings from here on
constexpr uint32_t count = generic + 192;
}  // namespace slot

// The outputs of a fragment shader.
namespace target {
constexpr uint32_t color = 0;          // 4 * target + channel, eight targets
constexpr uint32_t second_color = 32;  // four, for dual-source blending
constexpr uint32_t depth = 36;
constexpr uint32_t stencil = 37;
constexpr uint32_t sample_mask = 38;
constexpr uint32_t count = 39;
}  // namespace target

// Bounds on the binding tables of one stage. A driver's limits may be lower.
constexpr uint32_t max_attributes = 16;
constexpr uint32_t max_color_targets = 8;
constexpr uint32_t max_clip_distances = 8;
constexpr uint32_t max_textures = 32;
constexpr uint32_t max_uniform_buffers = 16;
constexpr uint32_t max_storage_buffers = 24;  // atomic counter buffers count among them
constexpr uint32_t max_images = 16;
constexpr uint32_t max_feedback_buffers = 4;

}  // namespace tepui::ir
