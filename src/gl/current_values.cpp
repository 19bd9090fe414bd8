// glVertexAttrib*: the values that attributes have while their arrays are disabled.
#include <algorithm>
#include <bit>

#include "format/small_float.h"
#include "gl/legacy_hooks.h"
#include "gl/vertex_array.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

float unpack_field(uint32_t word, unsigned shift, unsigned bits, bool is_signed, bool normalized, SignedRule rule) {
    const uint32_t top = word << (32 - shift - bits);
    const float value = is_signed ? static_cast<float>(static_cast<int32_t>(top) >> (32 - bits))
                                  : static_cast<float>(top >> (32 - bits));
    if (!normalized) return value;
    if (is_signed && rule == SignedRule::symmetric) return (2 * value + 1) / static_cast<float>(low_bits(bits));
    return std::max(value / static_cast<float>(low_bits(bits - is_signed)), -1.0F);
}

Status set_generic(Context& context, GLuint index, const CurrentValue& value) {
    TRY(check_index("attribute", index, context.limits.shader.attributes));
    set_current_value(context, index, value);
    return {};
}

}  // namespace

CurrentValue CurrentValue::of(const std::array<float, 4>& values) {
    return {std::bit_cast<pipe::Color>(values), ir::ScalarKind::floating};
}

VertexState::VertexState() { current.fill(CurrentValue::of({0, 0, 0, 1})); }

void set_current_value(Context& context, uint32_t attribute, const CurrentValue& value) {
    if (context.intercepting) return context.legacy->set_current(attribute, value);
    context.vertices->current[attribute] = value;
    context.touch(Dirty::attributes);
}

std::array<float, 4> expand_attribute(const Input& values, bool normalized) {
    std::array<float, 4> result{0, 0, 0, 1};
    for (size_t i = 0; i < values.size; ++i) result[i] = normalized ? values.as_normalized(i) : values.as_float(i);
    return result;
}

Result<std::array<float, 4>> expand_packed_attribute(GLenum type, bool normalized, const Input& packed,
                                                     SignedRule rule) {
    const auto word = static_cast<uint32_t>(packed.as_int());
    std::array<float, 4> result{0, 0, 0, 1};
    if (type == GL_UNSIGNED_INT_10F_11F_11F_REV && packed.size < 4) {
        for (unsigned i = 0; i < packed.size; ++i)
            result[i] = unsigned_float_to_float(word >> 11 * i & low_bits(11), i < 2 ? 11 : 10);
        return result;
    }
    if (type != GL_INT_2_10_10_10_REV && type != GL_UNSIGNED_INT_2_10_10_10_REV) return bad_enum("packed type", type);
    for (unsigned i = 0; i < packed.size; ++i)
        result[i] = unpack_field(word, 10 * i, i < 3 ? 10 : 2, type == GL_INT_2_10_10_10_REV, normalized, rule);
    return result;
}

namespace api {

Status vertex_attrib(Context& context, GLuint index, Input values) {
    return set_generic(context, index, CurrentValue::of(expand_attribute(values, values.normalized)));
}

Status vertex_attrib_i(Context& context, GLuint index, Input values) {
    const bool is_signed = values.type == Scalar::i8 || values.type == Scalar::i16 || values.type == Scalar::i32;
    CurrentValue value{{0, 0, 0, 1}, is_signed ? ir::ScalarKind::signed_integer : ir::ScalarKind::unsigned_integer};
    for (size_t i = 0; i < values.size; ++i) value.bits[i] = values.as_int(i);
    return set_generic(context, index, value);
}

Status vertex_attrib_p(Context& context, GLuint index, GLenum type, GLboolean normalized, Input packed) {
    return set_generic(context, index, CurrentValue::of(TRY(expand_packed_attribute(type, normalized, packed))));
}

}  // namespace api
}  // namespace tepui::gl
