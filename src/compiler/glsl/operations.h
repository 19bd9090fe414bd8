// The operations of the tree's expressions. A row gives the operands and the result, and the result's type follows.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "compiler/ir/type.h"

namespace tepui::glsl {

// X(name, operands, result).
//
// One letter for each operand gives its base type:
//     f float    i int    u uint    b bool    n any number    z any integer    a any scalar type    * any type
// All of n, z, a and * within a row are the same type, except that Z is an integer of its own sign. An operation works
// on each component of scalars, vectors and matrices, and a scalar operand stands for as many copies as the others
// need. The result has that shape, and a letter for its base type, unless a digit or a rule follows:
//     f2 a vec2    b1 a bool    fx the linear-algebraic product
#define TEPUI_GLSL_OPERATIONS(X)                                                                   \
    X(negate, "n", "n")                                                                            \
    X(abs, "n", "n")                                                                               \
    X(sign, "n", "n")                                                                              \
    X(add, "nn", "n")                                                                              \
    X(subtract, "nn", "n")                                                                         \
    X(multiply, "nn", "n")                                                                         \
    X(divide, "nn", "n")                                                                           \
    X(remainder, "zz", "z")                                                                        \
    X(min, "nn", "n")                                                                              \
    X(max, "nn", "n")                                                                              \
    X(matrix_multiply, "ff", "fx") /* a matrix by a matrix or a vector, or a vector by a matrix */ \
    X(dot, "ff", "f1")                                                                             \
    X(fma, "fff", "f")                                                                             \
    X(lrp, "fff", "f")  /* x * (1 - a) + y * a, of x, y, a */                                      \
    X(csel, "baa", "a") /* the second operand where the first is true, else the third */           \
    X(floor, "f", "f")                                                                             \
    X(ceil, "f", "f")                                                                              \
    X(trunc, "f", "f")                                                                             \
    X(round_even, "f", "f")                                                                        \
    X(fract, "f", "f")                                                                             \
    X(sqrt, "f", "f")                                                                              \
    X(rsqrt, "f", "f")                                                                             \
    X(exp2, "f", "f")                                                                              \
    X(log2, "f", "f")                                                                              \
    X(pow, "ff", "f")                                                                              \
    X(sin, "f", "f")                                                                               \
    X(cos, "f", "f")                                                                               \
    X(ldexp, "fi", "f")                                                                            \
    X(ddx, "f", "f")                                                                               \
    X(ddy, "f", "f")                                                                               \
    X(less, "nn", "b")                                                                             \
    X(less_equal, "nn", "b")                                                                       \
    X(greater, "nn", "b")                                                                          \
    X(greater_equal, "nn", "b")                                                                    \
    X(equal, "aa", "b")                                                                            \
    X(not_equal, "aa", "b")                                                                        \
    X(all_equal, "**", "b1")                                                                       \
    X(any_not_equal, "**", "b1")                                                                   \
    X(logical_not, "b", "b")                                                                       \
    X(logical_and, "bb", "b") /* evaluates both operands, as does logical_or */                    \
    X(logical_or, "bb", "b")                                                                       \
    X(bit_not, "z", "z")                                                                           \
    X(bit_and, "zz", "z")                                                                          \
    X(bit_or, "zz", "z")                                                                           \
    X(bit_xor, "zz", "z")                                                                          \
    X(shift_left, "zZ", "z")                                                                       \
    X(shift_right, "zZ", "z")                                                                      \
    X(bit_count, "z", "i")                                                                         \
    X(bit_reverse, "z", "z")                                                                       \
    X(find_lsb, "z", "i")                                                                          \
    X(find_msb, "z", "i")                                                                          \
    X(bitfield_extract, "zii", "z") /* value, offset, bits */                                      \
    X(bitfield_insert, "zzii", "z") /* base, insert, offset, bits */                               \
    X(multiply_high, "zz", "z")                                                                    \
    X(carry, "uu", "u")                                                                            \
    X(borrow, "uu", "u")                                                                           \
    X(to_float, "a", "f")                                                                          \
    X(to_int, "a", "i")                                                                            \
    X(to_uint, "a", "u")                                                                           \
    X(to_bool, "a", "b")                                                                           \
    X(float_bits_to_int, "f", "i")                                                                 \
    X(float_bits_to_uint, "f", "u")                                                                \
    X(bits_to_float, "z", "f")                                                                     \
    X(pack_half_2x16, "f", "u1")                                                                   \
    X(unpack_half_2x16, "u", "f2")

enum class Op : uint8_t {
#define X(name, ...) name,
    TEPUI_GLSL_OPERATIONS(X)
#undef X
        count
};

struct OpInfo {
    std::string_view name, operands, result;
};

const OpInfo& info_of(Op op);

// Null if the operands do not fit the row.
const ir::Type* result_type(Op op, std::span<const ir::Type* const> operands);

// clang-format off
#define TEPUI_GLSL_TEXTURE_OPS(X)                                                                                    \
    X(sample) X(sample_bias) X(sample_level) X(sample_gradient) X(fetch) X(fetch_multisample) X(size) X(query_level) \
    X(gather) X(level_count)
// clang-format on

// The coordinate includes the layer. The projector divides the coordinate and the comparator.
// clang-format off
#define TEPUI_GLSL_TEXTURE_OPERANDS(X)                                                                       \
    X(coordinate) X(projector) X(comparator) X(bias) X(level) X(ddx) X(ddy) X(offset) X(sample) X(component)
// clang-format on

// Effects, and accesses to memory. X(name, result), where the result is
//     v void    u uint    1 the type of the first operand    $ that of the last    t the image's texel    s its size
// The first operand, if there is one, is a dereference and is not read: an image, a counter, a buffer or shared scalar,
// or an input. Image operations go on with the coordinate, and the sample if the image has them. Then come the data.
// clang-format off
#define TEPUI_GLSL_INTRINSICS(X)                                                                                \
    X(image_load, 't') X(image_store, 'v') X(image_size, 's') X(image_atomic_add, '$') X(image_atomic_min, '$') \
    X(image_atomic_max, '$') X(image_atomic_and, '$') X(image_atomic_or, '$') X(image_atomic_xor, '$')          \
    X(image_atomic_exchange, '$') X(image_atomic_compare_swap, '$') X(atomic_add, '$') X(atomic_min, '$')       \
    X(atomic_max, '$') X(atomic_and, '$') X(atomic_or, '$') X(atomic_xor, '$') X(atomic_exchange, '$')          \
    X(atomic_compare_swap, '$') X(counter_read, 'u') X(counter_increment, 'u') X(counter_decrement, 'u')        \
    X(interpolate_at_centroid, '1') X(interpolate_at_sample, '1') X(interpolate_at_offset, '1') X(barrier, 'v') \
    X(memory_barrier, 'v') X(emit_vertex, 'v') X(end_primitive, 'v')
// clang-format on

#define X(name, ...) name,
enum class TextureOp : uint8_t { TEPUI_GLSL_TEXTURE_OPS(X) count };
enum class TextureOperand : uint8_t { TEPUI_GLSL_TEXTURE_OPERANDS(X) count };
enum class IntrinsicOp : uint8_t { TEPUI_GLSL_INTRINSICS(X) count };
#undef X

}  // namespace tepui::glsl
