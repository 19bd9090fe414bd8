#include "compiler/ir/type.h"

#include <algorithm>
#include <array>

namespace tepui::ir {
namespace {

constexpr Type basic(std::string_view name, BaseType base, uint8_t rows, uint8_t columns = 1) {
    return {.base = base,
            .rows = rows,
            .columns = columns,
            .contents = Type::bit(base),
            .scalars = uint32_t{rows} * columns,
            .name = name};
}

constexpr Type opaque(std::string_view name, BaseType base, TextureShape shape = {}) {
    return {.base = base, .texture = shape, .contents = Type::bit(base), .scalars = 1, .name = name};
}

#define VECTORS(base, scalar, prefix)                                          \
    basic(scalar, BaseType::base, 1), basic(prefix "vec2", BaseType::base, 2), \
        basic(prefix "vec3", BaseType::base, 3), basic(prefix "vec4", BaseType::base, 4)
#define MATRICES(base, prefix)                                                                      \
    basic(prefix "mat2", BaseType::base, 2, 2), basic(prefix "mat2x3", BaseType::base, 3, 2),       \
        basic(prefix "mat2x4", BaseType::base, 4, 2), basic(prefix "mat3x2", BaseType::base, 2, 3), \
        basic(prefix "mat3", BaseType::base, 3, 3), basic(prefix "mat3x4", BaseType::base, 4, 3),   \
        basic(prefix "mat4x2", BaseType::base, 2, 4), basic(prefix "mat4x3", BaseType::base, 3, 4), \
        basic(prefix "mat4", BaseType::base, 4, 4)
#define SHAPE(base, name, shape, scalar, ...) \
    opaque(name, BaseType::base, {.dimension = Dimension::shape, .kind = ScalarKind::scalar, __VA_ARGS__})
#define KINDS(base, suffix, shape, ...)                                    \
    SHAPE(base, #base suffix, shape, floating, __VA_ARGS__),               \
        SHAPE(base, "i" #base suffix, shape, signed_integer, __VA_ARGS__), \
        SHAPE(base, "u" #base suffix, shape, unsigned_integer, __VA_ARGS__)
#define TEXTURES(base)                                                                                 \
    KINDS(base, "2D", d2), KINDS(base, "Cube", cube), KINDS(base, "3D", d3), KINDS(base, "1D", d1),    \
        KINDS(base, "2DArray", d2, .arrayed = true), KINDS(base, "1DArray", d1, .arrayed = true),      \
        KINDS(base, "CubeArray", cube, .arrayed = true), KINDS(base, "2DRect", d2, .rectangle = true), \
        KINDS(base, "Buffer", buffer), KINDS(base, "2DMS", multisample),                               \
        KINDS(base, "2DMSArray", multisample, .arrayed = true)

// Vectors and matrices come first, in the order that basic_type() computes.
constexpr Type types[] = {
    VECTORS(float32, "float", ""),
    VECTORS(int32, "int", "i"),
    VECTORS(uint32, "uint", "u"),
    VECTORS(boolean, "bool", "b"),
    VECTORS(float64, "double", "d"),
    VECTORS(int64, "int64_t", "i64"),
    VECTORS(uint64, "uint64_t", "u64"),
    MATRICES(float32, ""),
    MATRICES(float64, "d"),
    {.contents = Type::bit(BaseType::none), .name = "void"},
    opaque("atomic_uint", BaseType::atomic_counter),
    TEXTURES(sampler),
    SHAPE(sampler, "sampler1DShadow", d1, floating, .shadow = true),
    SHAPE(sampler, "sampler2DShadow", d2, floating, .shadow = true),
    SHAPE(sampler, "samplerCubeShadow", cube, floating, .shadow = true),
    SHAPE(sampler, "sampler1DArrayShadow", d1, floating, .arrayed = true, .shadow = true),
    SHAPE(sampler, "sampler2DArrayShadow", d2, floating, .arrayed = true, .shadow = true),
    SHAPE(sampler, "samplerCubeArrayShadow", cube, floating, .arrayed = true, .shadow = true),
    SHAPE(sampler, "sampler2DRectShadow", d2, floating, .shadow = true, .rectangle = true),
    SHAPE(sampler, "samplerExternalOES", d2, floating, .external = true),
    TEXTURES(image),
};
constexpr size_t first_matrix = 28, matrices_per_base = 9, void_index = first_matrix + 2 * matrices_per_base;
static_assert(types[first_matrix].name == "mat2" && types[void_index].name == "void");

// clang-format off
constexpr EnumArray<ImageFormat, std::string_view> format_names = {{
    "",
    "rgba32f", "rgba16f", "rg32f", "rg16f", "r11f_g11f_b10f", "r32f", "r16f",
    "rgba16", "rgb10_a2", "rgba8", "rg16", "rg8", "r16", "r8",
    "rgba16_snorm", "rgba8_snorm", "rg16_snorm", "rg8_snorm", "r16_snorm", "r8_snorm",
    "rgba32i", "rgba16i", "rgba8i", "rg32i", "rg16i", "rg8i", "r32i", "r16i", "r8i",
    "rgba32ui", "rgba16ui", "rgb10_a2ui", "rgba8ui", "rg32ui", "rg16ui", "rg8ui", "r32ui", "r16ui", "r8ui",
}};
// clang-format on

uint32_t saturate(uint64_t count) { return std::min<uint64_t>(count, UINT32_MAX); }

const Type* find_texture_type(BaseType base, TextureShape shape) {
    for (const Type& type : std::span(types).subspan(void_index))
        if (type.base == base && type.texture == shape) return &type;
    return nullptr;
}

Type* record_type(Arena& arena, BaseType base, std::string_view name, std::span<const Member> members) {
    const std::span<Member> copies = arena.copy(members);
    Type* type = arena.make<Type>(Type{.base = base, .contents = Type::bit(base), .name = arena.copy(name)});
    for (Member& member : copies) {
        member.name = arena.copy(member.name);
        type->contents |= member.type->contents;
        type->depth = std::max<uint16_t>(type->depth, member.type->depth + 1);
        type->scalars = saturate(uint64_t{type->scalars} + member.type->scalars);
    }
    type->members = copies;
    return type;
}

}  // namespace

uint32_t TextureShape::coordinates() const {
    constexpr EnumArray<Dimension, uint8_t> axes = {{1, 2, 3, 3, 2, 1}};
    return axes[dimension] + arrayed;
}

uint32_t TextureShape::size_components() const { return coordinates() - (dimension == Dimension::cube); }

const Type* Type::without_arrays() const {
    const Type* type = this;
    while (type->is_array()) type = type->element;
    return type;
}

uint32_t Type::array_elements() const {
    uint32_t count = 1;
    for (const Type* type = this; type->is_array(); type = type->element)
        count = saturate(uint64_t{count} * type->length);
    return count;
}

const Type* Type::indexed() const { return is_array() ? element : basic_type(base, is_matrix() ? rows : 1); }

int Type::find_member(std::string_view member) const {
    for (size_t i = 0; i < members.size(); ++i)
        if (members[i].name == member) return static_cast<int>(i);
    return -1;
}

uint32_t Type::scalars_before(uint32_t member) const {
    uint32_t count = 0;
    for (const Member& earlier : members.first(member)) count += earlier.type->scalars;
    return count;
}

const Type* basic_type(BaseType base, uint32_t rows, uint32_t columns) {
    if (base > BaseType::uint64 || rows - 1 > 3 || columns - 1 > 3) return nullptr;
    if (columns == 1) return &types[static_cast<size_t>(base) * 4 + rows - 1];
    if (rows == 1 || (base != BaseType::float32 && base != BaseType::float64)) return nullptr;
    return &types[first_matrix + (base == BaseType::float64) * matrices_per_base + (columns - 2) * 3 + rows - 2];
}

const Type* sampler_type(TextureShape shape) { return find_texture_type(BaseType::sampler, shape); }
const Type* image_type(TextureShape shape) { return find_texture_type(BaseType::image, shape); }
const Type* atomic_counter_type() { return &types[void_index + 1]; }
const Type* void_type() { return &types[void_index]; }
std::span<const Type> predefined_types() { return types; }

const Type* array_type(Arena& arena, const Type* element, uint32_t length, bool implicit_length) {
    return arena.make<Type>(Type{.base = BaseType::array,
                                 .implicit_length = implicit_length,
                                 .contents = static_cast<uint16_t>(element->contents | Type::bit(BaseType::array)),
                                 .depth = static_cast<uint16_t>(element->depth + 1),
                                 .length = length,
                                 .scalars = saturate(uint64_t{element->scalars} * length),
                                 .element = element});
}

const Type* struct_type(Arena& arena, std::string_view name, std::span<const Member> members) {
    return record_type(arena, BaseType::structure, name, members);
}

const Type* block_type(Arena& arena, std::string_view name, std::span<const Member> members, Packing packing) {
    Type* type = record_type(arena, BaseType::block, name, members);
    type->packing = packing;
    return type;
}

const Type* copy_type(Arena& arena, const Type* type) {
    if (type->is_array())
        return array_type(arena, copy_type(arena, type->element), type->length, type->implicit_length);
    if (!type->is_struct() && !type->is_block()) return type;
    const std::span<Member> members = arena.copy(type->members);
    for (Member& member : members) {
        member.name = arena.copy(member.name);
        member.type = copy_type(arena, member.type);
    }
    Type* copy = arena.make<Type>(*type);
    copy->name = arena.copy(type->name);
    copy->members = members;
    return copy;
}

bool same_type(const Type* a, const Type* b) {
    if (a == b) return true;
    if (a->base != b->base) return false;
    if (a->is_array()) return a->length == b->length && same_type(a->element, b->element);
    if (!a->is_struct() && !a->is_block()) return false;
    return a->name == b->name && std::ranges::equal(a->members, b->members, [](const Member& x, const Member& y) {
               return x.name == y.name && same_type(x.type, y.type);
           });
}

std::string to_string(const Type* type) {
    const std::string_view name = type->without_arrays()->name;
    std::string text(name.empty() ? "struct" : name);
    for (; type->is_array(); type = type->element)
        text += type->length ? '[' + std::to_string(type->length) + ']' : "[]";
    return text;
}

std::string_view name_of(ImageFormat format) { return format_names[format]; }

ScalarKind kind_of(ImageFormat format) {
    if (format >= ImageFormat::rgba32ui) return ScalarKind::unsigned_integer;
    return format >= ImageFormat::rgba32i ? ScalarKind::signed_integer : ScalarKind::floating;
}

}  // namespace tepui::ir
