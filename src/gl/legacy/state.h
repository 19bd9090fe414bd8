// The fixed-function state, as GL's queries show it. Each structure is plain data that one bit of glPushAttrib saves.
#pragma once

#include <vector>

#include "gl/legacy/matrix.h"
#include "gl/texture/target.h"

namespace tepui::gl::legacy {

constexpr uint32_t light_count = 8, unit_count = 8, plane_count = ir::max_clip_distances;
constexpr uint32_t max_matrix_depth = 32, max_attribute_depth = 16, max_name_depth = 64, max_list_nesting = 64;
constexpr uint32_t max_map_order = 30, max_pixel_map_size = 256;
constexpr uint32_t map_count = GL_MAP1_VERTEX_4 - GL_MAP1_COLOR_4 + 1;

// The textures that a unit can enable, each of which hides those after it.
constexpr std::array unit_targets{Target::cube, Target::d3, Target::rectangle, Target::d2, Target::d1};

struct UnitEnables {
    std::array<bool, unit_targets.size()> targets{};
    std::array<bool, 4> generate{};
};

struct Enables {
    bool lighting = false, color_material = false, normalize = false, rescale_normal = false, program_two_side = false;
    bool fog = false, color_sum = false, alpha_test = false, index_logic_op = false;
    bool point_smooth = false, point_sprite = false, line_stipple = false, polygon_stipple = false;
    bool auto_normal = false;
    std::array<bool, light_count> lights{};
    std::array<std::array<bool, map_count>, 2> maps{};  // of one dimension, and of two
    std::array<UnitEnables, unit_count> units;
};

struct MatrixStack {
    Matrix top;
    std::vector<Matrix> saved;
};

struct Transform {
    GLenum matrix_mode = GL_MODELVIEW;
    std::array<Vec4, plane_count> clip_planes{};  // in eye coordinates
};

// In the layout of gl_LightSourceParameters. Position and direction are in eye coordinates.
struct Light {
    Vec4 ambient{0, 0, 0, 1}, diffuse{0, 0, 0, 1}, specular{0, 0, 0, 1}, position{0, 0, 1, 0}, half_vector{0, 0, 1, 1};
    Vec3 spot_direction{0, 0, -1};
    float spot_exponent = 0, spot_cutoff = 180, spot_cosine = -1;
    Vec3 attenuation{1, 0, 0};
};

// In the order of gl_MaterialParameters.
enum class Property : uint8_t { emission, ambient, diffuse, specular, shininess, count };
using Material = EnumArray<Property, Vec4>;

// A set of the properties of both sides, front first.
using PropertyMask = uint16_t;
constexpr uint32_t properties_per_side = static_cast<uint32_t>(Property::count);
constexpr uint32_t property_bit(uint32_t side, Property property) {
    return side * properties_per_side + static_cast<uint32_t>(property);
}

struct Lighting {
    Lighting();

    Vec4& property(uint32_t bit) {
        return materials[bit / properties_per_side][static_cast<Property>(bit % properties_per_side)];
    }

    std::array<Light, light_count> lights;
    std::array<Material, 2> materials;  // those that follow the current colour are stale: see material()
    std::array<Vec3, 2> color_indexes{{{0, 1, 1}, {0, 1, 1}}};
    Vec4 ambient{0.2F, 0.2F, 0.2F, 1};
    bool local_viewer = false, two_side = false;
    GLenum color_control = GL_SINGLE_COLOR, shade_model = GL_SMOOTH;
    GLenum tracked_face = GL_FRONT_AND_BACK, tracked_property = GL_AMBIENT_AND_DIFFUSE;
};

// The enums are 16 bits wide, as this is part of a shader's key too.
struct Combiner {
    uint16_t function = 0, scale = 0;
    std::array<uint16_t, 3> sources{}, operands{};

    uint32_t arguments() const { return function == GL_REPLACE ? 1 : function == GL_INTERPOLATE ? 3 : 2; }
};

struct Generator {
    GLenum mode = GL_EYE_LINEAR;
    Vec4 object_plane{}, eye_plane{};
};

struct Unit {
    GLenum mode = GL_MODULATE;
    Vec4 color{};
    Combiner rgb{GL_MODULATE, 1, {GL_TEXTURE, GL_PREVIOUS, GL_CONSTANT}, {GL_SRC_COLOR, GL_SRC_COLOR, GL_SRC_ALPHA}};
    Combiner alpha{GL_MODULATE, 1, rgb.sources, {GL_SRC_ALPHA, GL_SRC_ALPHA, GL_SRC_ALPHA}};
    std::array<Generator, 4> generators{
        {{GL_EYE_LINEAR, {1, 0, 0, 0}, {1, 0, 0, 0}}, {GL_EYE_LINEAR, {0, 1, 0, 0}, {0, 1, 0, 0}}, {}, {}}};
};

struct Fog {
    GLenum mode = GL_EXP, source = GL_FRAGMENT_DEPTH;
    Vec4 color{};
    float density = 1, start = 0, end = 1, index = 0;
};

struct Points {
    float min_size = 0, max_size = 1;
    Vec3 attenuation{1, 0, 0};
    std::array<bool, unit_count> coord_replace{};
};

struct LineStipple {
    uint16_t pattern = 0xffff, factor = 1;
};

// From the bottom row up, each with its leftmost pixel in the top bit.
using PolygonStipple = std::array<uint32_t, 32>;

struct ColorBuffer {
    GLenum alpha_func = GL_ALWAYS;
    float alpha_reference = 0, clear_index = 0;
    GLuint index_mask = ~0U;
};

struct Hints {
    GLenum perspective = GL_DONT_CARE, point_smooth = GL_DONT_CARE, fog = GL_DONT_CARE;
};

struct RasterPosition {
    RasterPosition() { tex_coords.fill({0, 0, 0, 1}); }

    bool valid = true;
    Vec4 window{0, 0, 0, 1};  // w is the clip coordinate
    float distance = 0;
    Vec4 color{1, 1, 1, 1}, secondary_color{0, 0, 0, 1};
    std::array<Vec4, unit_count> tex_coords;
};

struct PixelMode {
    Vec4 scale{1, 1, 1, 1}, bias{};
    float depth_scale = 1, depth_bias = 0;
    GLint index_shift = 0, index_offset = 0;
    bool map_color = false, map_stencil = false;
    std::array<float, 2> zoom{1, 1};

    bool operator==(const PixelMode&) const = default;
};

struct GridAxis {
    GLint steps = 1;
    float from = 0, to = 1;
};

struct Grids {
    GridAxis line;
    std::array<GridAxis, 2> surface;
};

struct State {
    Enables enables;
    MatrixStack modelview, projection;
    std::array<MatrixStack, unit_count> texture_matrices;
    Transform transform;
    Lighting lighting;
    std::array<Unit, unit_count> units;
    Fog fog;
    Points points;
    LineStipple line_stipple;
    PolygonStipple polygon_stipple;
    ColorBuffer color_buffer;
    Hints hints;
    RasterPosition raster;
    PixelMode pixel_mode;
    Grids grids;
    Vec4 accum_clear{};
    GLuint list_base = 0;
    uint32_t client_unit = 0;
    std::array<GLint, 2> locked{};  // the first element and the count
};

}  // namespace tepui::gl::legacy
