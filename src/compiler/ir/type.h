// The types of GLSL, as the front end checks them and as linking and reflection describe them. SSA values have none of
// this: they are scalars.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "compiler/ir/stage.h"
#include "util/arena.h"

namespace tepui::ir {

enum class BaseType : uint8_t {
    float32,
    int32,
    uint32,
    boolean,
    float64,
    int64,
    uint64,
    sampler,
    image,
    atomic_counter,
    structure,
    block,
    array,
    none,  // void
};

enum class Precision : uint8_t { none, low, medium, high };
enum class Packing : uint8_t { shared, packed, std140, std430 };

enum class ImageFormat : uint8_t {
    none,
    // clang-format off
    rgba32f, rgba16f, rg32f, rg16f, r11f_g11f_b10f, r32f, r16f,
    rgba16, rgb10_a2, rgba8, rg16, rg8, r16, r8,
    rgba16_snorm, rgba8_snorm, rg16_snorm, rg8_snorm, r16_snorm, r8_snorm,
    rgba32i, rgba16i, rgba8i, rg32i, rg16i, rg8i, r32i, r16i, r8i,
    rgba32ui, rgba16ui, rgb10_a2ui, rgba8ui, rg32ui, rg16ui, rg8ui, r32ui, r16ui, r8ui,
    // clang-format on
    count
};

// The bits of Qualifiers::memory.
namespace memory_qualifier {
constexpr uint8_t coherent = 1, is_volatile = 2, is_restrict = 4, readonly = 8, writeonly = 16;
}

// What a declaration says of a variable or a member besides its type. A member has inherited from its block.
struct Qualifiers {
    Precision precision = Precision::none;  // in ES, the default is filled in; on the desktop always `none`
    Interpolation interpolation = Interpolation::none;
    Sampling sampling = Sampling::center;
    ImageFormat format = ImageFormat::none;
    uint8_t memory = 0;
    bool invariant = false;
    bool row_major = false;  // of a block's member: holds for every matrix within it, at any depth
    int32_t location = -1, index = -1, binding = -1;
    int32_t offset = -1;  // in bytes; every atomic counter has one
};

// The shape of a sampler or an image.
struct TextureShape {
    Dimension dimension = Dimension::d2;
    ScalarKind kind = ScalarKind::floating;
    bool arrayed = false, shadow = false, rectangle = false, external = false;

    bool operator==(const TextureShape&) const = default;
    uint32_t coordinates() const;      // to address a texel, with the layer; three for a cube's direction
    uint32_t size_components() const;  // what textureSize gives
};

struct Type;

struct Member {
    std::string_view name;
    const Type* type = nullptr;
    Qualifiers qualifiers;
};

// Types are immutable and passed by pointer. Scalars, vectors, matrices, samplers, images and atomic_uint exist once in
// the process, so that pointers compare; arrays, structures and blocks live in an arena, and same_type() compares them.
struct Type {
    BaseType base = BaseType::none;
    uint8_t rows = 0, columns = 0;  // a scalar is 1 x 1 and a vector has one column; zero for every other type
    Packing packing = Packing::shared;
    bool implicit_length = false;  // the array was declared without one, and is as long as its highest index needs
    TextureShape texture;
    uint16_t contents = 0;  // bit(BaseType) of this type and of every type within it
    uint16_t depth = 0;     // how deeply arrays, structures and blocks nest
    uint32_t length = 0;    // of an array; zero while it has no size
    uint32_t scalars = 0;   // in the flattened value, saturating; a sampler, image or counter is one
    const Type* element = nullptr;
    std::string_view name;  // empty for arrays and anonymous structures
    std::span<const Member> members;

    static constexpr uint16_t bit(BaseType base) { return 1U << static_cast<unsigned>(base); }
    bool contains(BaseType part) const { return contents & bit(part); }
    bool contains_opaque() const {
        return contents & (bit(BaseType::sampler) | bit(BaseType::image) | bit(BaseType::atomic_counter));
    }

    bool is_basic() const { return rows != 0; }  // a scalar, vector or matrix
    bool is_scalar() const { return rows == 1; }
    bool is_vector() const { return rows > 1 && columns == 1; }
    bool is_matrix() const { return columns > 1; }
    bool is_float() const { return base == BaseType::float32 || base == BaseType::float64; }
    bool is_integer() const { return is_basic() && !is_float() && !is_boolean(); }
    bool is_boolean() const { return base == BaseType::boolean; }
    bool is_numeric() const { return is_basic() && !is_boolean(); }
    bool is_sampler() const { return base == BaseType::sampler; }
    bool is_image() const { return base == BaseType::image; }
    bool is_atomic_counter() const { return base == BaseType::atomic_counter; }
    bool is_opaque() const { return is_sampler() || is_image() || is_atomic_counter(); }
    bool is_struct() const { return base == BaseType::structure; }
    bool is_block() const { return base == BaseType::block; }
    bool is_array() const { return base == BaseType::array; }
    bool is_unsized() const { return is_array() && length == 0; }
    bool is_void() const { return base == BaseType::none; }

    const Type* without_arrays() const;
    uint32_t array_elements() const;  // the product of all array lengths, saturating; one if it is no array
    const Type* indexed() const;      // what [] gives: an element, a column or a component
    uint32_t index_count() const { return is_array() ? length : is_matrix() ? columns : rows; }
    int find_member(std::string_view member) const;  // or -1
    uint32_t scalars_before(uint32_t member) const;
};

// Null where there is no such type, as for a matrix of integers.
const Type* basic_type(BaseType base, uint32_t rows = 1, uint32_t columns = 1);
const Type* sampler_type(TextureShape shape);
const Type* image_type(TextureShape shape);
const Type* atomic_counter_type();
const Type* void_type();

// All of the above. An index into it is stable within one build.
std::span<const Type> predefined_types();

// These copy names and members into the arena, but not the types that they refer to.
const Type* array_type(Arena& arena, const Type* element, uint32_t length, bool implicit_length = false);
const Type* struct_type(Arena& arena, std::string_view name, std::span<const Member> members);
const Type* block_type(Arena& arena, std::string_view name, std::span<const Member> members, Packing packing);

// A copy that refers to nothing but `arena` and the predefined types.
const Type* copy_type(Arena& arena, const Type* type);

// Whether two types, perhaps of different shaders, have the same structure and names. Qualifiers of members do not
// count: which of them must agree depends on the version and the interface.
bool same_type(const Type* a, const Type* b);

std::string to_string(const Type* type);  // as a shader spells it: "vec3[4][2]"
std::string_view name_of(ImageFormat format);
ScalarKind kind_of(ImageFormat format);

}  // namespace tepui::ir
