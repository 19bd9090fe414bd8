// GL's names for the types of GLSL.
#include "gl/program.h"

namespace tepui::gl {
namespace {

using ir::Dimension;

// clang-format off
constexpr GLenum float_types[4][4] = {  // by columns, then rows
    {GL_FLOAT, GL_FLOAT_VEC2,   GL_FLOAT_VEC3,   GL_FLOAT_VEC4},
    {GL_NONE,  GL_FLOAT_MAT2,   GL_FLOAT_MAT2x3, GL_FLOAT_MAT2x4},
    {GL_NONE,  GL_FLOAT_MAT3x2, GL_FLOAT_MAT3,   GL_FLOAT_MAT3x4},
    {GL_NONE,  GL_FLOAT_MAT4x2, GL_FLOAT_MAT4x3, GL_FLOAT_MAT4},
};
// clang-format on
constexpr GLenum int_types[] = {GL_INT, GL_INT_VEC2, GL_INT_VEC3, GL_INT_VEC4};
constexpr GLenum uint_types[] = {GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2, GL_UNSIGNED_INT_VEC3, GL_UNSIGNED_INT_VEC4};
constexpr GLenum bool_types[] = {GL_BOOL, GL_BOOL_VEC2, GL_BOOL_VEC3, GL_BOOL_VEC4};

struct TextureType {
    Dimension dimension;
    bool arrayed, rectangle;
    GLenum target;
    GLenum samplers[3], images[3];  // by ir::ScalarKind
    GLenum shadow = GL_NONE;
};

#define NAMES(shape)                                                                                     \
    GL_TEXTURE_##shape, {GL_SAMPLER_##shape, GL_INT_SAMPLER_##shape, GL_UNSIGNED_INT_SAMPLER_##shape}, { \
        GL_IMAGE_##shape, GL_INT_IMAGE_##shape, GL_UNSIGNED_INT_IMAGE_##shape                            \
    }
// The two targets whose names differ from their samplers'.
constexpr GLenum GL_TEXTURE_CUBE = GL_TEXTURE_CUBE_MAP, GL_TEXTURE_2D_RECT = GL_TEXTURE_RECTANGLE;

constexpr TextureType texture_types[] = {
    {Dimension::d2, false, false, NAMES(2D), GL_SAMPLER_2D_SHADOW},
    {Dimension::cube, false, false, NAMES(CUBE), GL_SAMPLER_CUBE_SHADOW},
    {Dimension::d3, false, false, NAMES(3D)},
    {Dimension::d2, true, false, NAMES(2D_ARRAY), GL_SAMPLER_2D_ARRAY_SHADOW},
    {Dimension::d2, false, true, NAMES(2D_RECT), GL_SAMPLER_2D_RECT_SHADOW},
    {Dimension::d1, false, false, NAMES(1D), GL_SAMPLER_1D_SHADOW},
    {Dimension::d1, true, false, NAMES(1D_ARRAY), GL_SAMPLER_1D_ARRAY_SHADOW},
    {Dimension::cube, true, false, NAMES(CUBE_MAP_ARRAY), GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW},
    {Dimension::multisample, false, false, NAMES(2D_MULTISAMPLE)},
    {Dimension::multisample, true, false, NAMES(2D_MULTISAMPLE_ARRAY)},
    {Dimension::buffer, false, false, NAMES(BUFFER)},
};
#undef NAMES

const TextureType& find_texture_type(const ir::TextureShape& shape) {
    for (const TextureType& type : texture_types)
        if (type.dimension == shape.dimension && type.arrayed == shape.arrayed && type.rectangle == shape.rectangle)
            return type;
    return texture_types[0];
}

}  // namespace

GLenum type_enum(const ir::Type* type) {
    if (!type) return GL_NONE;
    const ir::TextureShape& shape = type->texture;
    const auto kind = static_cast<size_t>(shape.kind);
    switch (type->base) {
    case ir::BaseType::float32: return float_types[type->columns - 1][type->rows - 1];
    case ir::BaseType::int32: return int_types[type->rows - 1];
    case ir::BaseType::uint32: return uint_types[type->rows - 1];
    case ir::BaseType::boolean: return bool_types[type->rows - 1];
    case ir::BaseType::atomic_counter: return GL_UNSIGNED_INT_ATOMIC_COUNTER;
    case ir::BaseType::image: return find_texture_type(shape).images[kind];
    case ir::BaseType::sampler:
        if (shape.external) return GL_SAMPLER_EXTERNAL_OES;
        return shape.shadow ? find_texture_type(shape).shadow : find_texture_type(shape).samplers[kind];
    default: return GL_NONE;
    }
}

GLenum texture_target(const ir::TextureShape& shape) {
    return shape.external ? GL_TEXTURE_EXTERNAL_OES : find_texture_type(shape).target;
}

// Both lists have the same order, but for GL's three modes of quads and polygons in the middle.
GLenum primitive_enum(ir::Primitive primitive) {
    constexpr auto first_adjacency = static_cast<GLenum>(ir::Primitive::lines_adjacency);
    const auto index = static_cast<GLenum>(primitive);
    return index < first_adjacency ? index : index - first_adjacency + GL_LINES_ADJACENCY;
}

}  // namespace tepui::gl
