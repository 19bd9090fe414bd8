// Vertex array objects: where each attribute comes from, and in what format.
#include "gl/vertex_array.h"

#include <bit>

#include "gl/get.h"

namespace tepui::gl {
namespace {

using pipe::VertexConversion;
using pipe::VertexType;

struct AttributeType {
    enum Class : uint8_t { integer, real, packed };

    GLenum name;
    Need need;
    VertexType type;
    uint8_t bytes;  // of a component or, if packed, of them all
    Class kind;
};

constexpr AttributeType attribute_types[] = {
    {GL_FLOAT, need::always, VertexType::f32, 4, AttributeType::real},
    {GL_BYTE, need::always, VertexType::i8, 1, AttributeType::integer},
    {GL_UNSIGNED_BYTE, need::always, VertexType::u8, 1, AttributeType::integer},
    {GL_SHORT, need::always, VertexType::i16, 2, AttributeType::integer},
    {GL_UNSIGNED_SHORT, need::always, VertexType::u16, 2, AttributeType::integer},
    {GL_INT, need::es3, VertexType::i32, 4, AttributeType::integer},
    {GL_UNSIGNED_INT, need::es3, VertexType::u32, 4, AttributeType::integer},
    {GL_HALF_FLOAT, need::es3, VertexType::f16, 2, AttributeType::real},
    {GL_HALF_FLOAT_OES, {.extension = Ext::OES_vertex_half_float}, VertexType::f16, 2, AttributeType::real},
    {GL_DOUBLE, need::desktop, VertexType::f64, 8, AttributeType::real},
    {GL_FIXED, need::always, VertexType::fixed16_16, 4, AttributeType::real},
    {GL_INT_2_10_10_10_REV, need::es3, VertexType::i2_10_10_10, 4, AttributeType::packed},
    {GL_UNSIGNED_INT_2_10_10_10_REV, need::es3, VertexType::u2_10_10_10, 4, AttributeType::packed},
    {GL_UNSIGNED_INT_10F_11F_11F_REV,
     {.extension = Ext::ARB_vertex_type_10f_11f_11f_rev},
     VertexType::f10_11_11,
     4,
     AttributeType::real},
};

Result<const AttributeType&> find_type(const Context& context, GLenum name, bool integer) {
    for (const AttributeType& type : attribute_types)
        if (type.name == name && context.has(type.need) && (!integer || type.kind == AttributeType::integer))
            return type;
    return bad_enum(integer ? "type for an integer attribute" : "attribute type", name);
}

VertexConversion float_conversion(GLboolean normalized) {
    return normalized ? VertexConversion::normalized : VertexConversion::scaled;
}

Status check_attribute(const Context& context, GLuint index) {
    return check_index("attribute", index, context.limits.shader.attributes);
}

Status check_binding(const Context& context, GLuint index) {
    return check_index("vertex buffer binding", index, context.limits.shader.attributes);
}

Status check_stride(const Context& context, GLsizei stride) {
    TRY(check_not_negative("the stride", stride));
    if (context.is_es() && context.version() >= 31 && stride > max_vertex_stride)
        return invalid_value("the stride {} is more than {}", stride, max_vertex_stride);
    return {};
}

Result<VertexArray&> named_array(Context& context, GLuint name) {
    if (name == 0 && context.is_compatibility()) return *context.vertices->default_array;
    return context.vertex_array_names.existing("vertex array", name);
}

Result<VertexArray&> subject_array(Context& context, Subject which) {
    if (which.named) return named_array(context, which.value);
    return *context.vertices->array;
}

// The core profile has no default vertex array, and ES keeps it from the commands of separate bindings.
Result<VertexArray&> array_to_change(Context& context, Subject which = {}, bool separate_binding = false) {
    VertexArray& array = TRY(subject_array(context, which));
    if (array.name() == 0 && (context.is_core() || (separate_binding && context.is_es())))
        return invalid_operation("no vertex array object is bound");
    context.touch(Dirty::attributes);
    return array;
}

Status set_generic_pointer(Context& context, GLuint index, GLint size, GLenum type, VertexConversion conversion,
                           GLsizei stride, const void* pointer) {
    TRY(check_attribute(context, index));
    return set_attribute_pointer(context, index, TRY(make_attribute_format(context, size, type, conversion)), stride,
                                 pointer);
}

Status set_format(Context& context, Subject which, GLuint index, GLint size, GLenum type, VertexConversion conversion,
                  GLuint offset) {
    VertexArray& array = TRY(array_to_change(context, which, true));
    TRY(check_attribute(context, index));
    if (offset > max_relative_offset)
        return invalid_value("the offset {} is more than {}", offset, max_relative_offset);
    array.attributes[index].format = TRY(make_attribute_format(context, size, type, conversion));
    array.attributes[index].relative_offset = offset;
    return {};
}

void set_enabled(Context& context, VertexArray& array, uint32_t attribute, bool enabled) {
    if ((array.enabled >> attribute & 1) == enabled) return;
    array.enabled ^= 1U << attribute;
    context.touch(Dirty::attributes);
}

Status enable_generic(Context& context, Subject which, GLuint index, bool enabled) {
    VertexArray& array = TRY(subject_array(context, which));
    TRY(check_attribute(context, index));
    set_enabled(context, array, index, enabled);
    return {};
}

// An integer query sees the bits; the others see the number that was set.
Status put_current_value(const CurrentValue& value, Output out) {
    if (value.kind == ir::ScalarKind::floating && !out.pure)
        return out.put(std::bit_cast<std::array<float, 4>>(value.bits));
    if (value.kind == ir::ScalarKind::unsigned_integer) return out.put(value.bits);
    return out.put(std::bit_cast<std::array<int32_t, 4>>(value.bits));
}

Status get_attribute(const Context& context, const VertexArray& array, GLuint index, GLenum name, Output out) {
    TRY(check_attribute(context, index));
    const VertexAttribute& attribute = array.attributes[index];
    const VertexBinding& binding = array.bindings[attribute.binding];
    switch (name) {
    case GL_VERTEX_ATTRIB_ARRAY_ENABLED: return out.put(array.enabled >> index & 1);
    case GL_VERTEX_ATTRIB_ARRAY_SIZE: return out.put(attribute.format.size);
    case GL_VERTEX_ATTRIB_ARRAY_STRIDE: return out.put(attribute.stride);
    case GL_VERTEX_ATTRIB_ARRAY_TYPE: return out.put(attribute.format.type);
    case GL_VERTEX_ATTRIB_ARRAY_NORMALIZED: return out.put(attribute.format.normalized);
    case GL_VERTEX_ATTRIB_ARRAY_INTEGER: return out.put(attribute.format.fetch.conversion == VertexConversion::integer);
    case GL_VERTEX_ATTRIB_ARRAY_DIVISOR: return out.put(binding.divisor);
    case GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING: return out.put(name_of(binding.buffer));
    case GL_VERTEX_ATTRIB_BINDING:
    case GL_VERTEX_ATTRIB_RELATIVE_OFFSET:
        if (!context.has(need::attribute_bindings)) break;
        return out.put(name == GL_VERTEX_ATTRIB_BINDING ? attribute.binding : attribute.relative_offset);
    }
    return bad_enum("attribute parameter", name);
}

}  // namespace

VertexArrayState::VertexArrayState() {
    for (uint32_t i = 0; i < attribute_count; ++i) attributes[i].binding = i;
}

Result<AttributeFormat> make_attribute_format(const Context& context, GLint size, GLenum type_name,
                                              VertexConversion conversion) {
    const bool integer = conversion == VertexConversion::integer;
    const bool normalized = conversion == VertexConversion::normalized;
    const AttributeType& type = TRY(find_type(context, type_name, integer));
    const bool packed = type.kind == AttributeType::packed, small_floats = type.type == VertexType::f10_11_11;
    const bool bgra = size == GL_BGRA && context.is_desktop() && !integer;
    if (!bgra && (size < 1 || size > 4)) return invalid_value("{} is not a number of components", size);
    if (bgra && (!normalized || (!packed && type.type != VertexType::u8)))
        return invalid_operation("GL_BGRA needs normalized unsigned bytes or a normalized packed type");
    const uint8_t components = bgra ? 4 : size;
    if ((packed && components != 4) || (small_floats && components != 3))
        return invalid_operation("{} does not have {} components", enum_name(type_name), components);

    if (type.kind == AttributeType::real) conversion = VertexConversion::scaled;
    const uint8_t bytes = packed || small_floats ? type.bytes : type.bytes * components;
    return AttributeFormat{size, type_name, normalized, bytes, {type.type, components, conversion, bgra}};
}

Status set_attribute_pointer(Context& context, uint32_t attribute, const AttributeFormat& format, GLsizei stride,
                             const void* pointer) {
    VertexArray& array = TRY(array_to_change(context));
    TRY(check_stride(context, stride));
    const std::shared_ptr<Buffer>& buffer = context.buffers->array;
    if (!buffer && pointer && array.name() != 0)
        return invalid_operation("a vertex array object takes no client memory, and no buffer is bound");

    array.attributes[attribute] = {format, attribute, 0, stride, pointer};
    VertexBinding& binding = array.bindings[attribute];
    binding.buffer = buffer;
    binding.offset = reinterpret_cast<GLintptr>(pointer);
    binding.stride = stride ? stride : format.bytes;
    binding.in_client = !buffer && pointer;
    return {};
}

void enable_attribute(Context& context, uint32_t attribute, bool enabled) {
    set_enabled(context, *context.vertices->array, attribute, enabled);
}

namespace api {

Status gen_vertex_arrays(Context& context, GLsizei count, GLuint* names) {
    return context.vertex_array_names.generate(count, names);
}

Status create_vertex_arrays(Context& context, GLsizei count, GLuint* names) {
    return context.vertex_array_names.create(count, names);
}

Status bind_vertex_array(Context& context, GLuint name) {
    VertexState& state = *context.vertices;
    if (name == state.array->name()) return {};
    if (name != 0 && !context.vertex_array_names.in_use(name))
        return invalid_operation("{} is not a name from glGenVertexArrays", name);
    state.array = name ? context.vertex_array_names.find_or_create(name) : state.default_array;
    context.touch(Dirty::attributes);
    return {};
}

Status delete_vertex_arrays(Context& context, GLsizei count, const GLuint* names) {
    VertexState& state = *context.vertices;
    return context.vertex_array_names.remove(count, names, [&](VertexArray& array) {
        if (state.array.get() != &array) return;
        state.array = state.default_array;
        context.touch(Dirty::attributes);
    });
}

GLboolean is_vertex_array(Context& context, GLuint name) { return context.vertex_array_names.find(name) != nullptr; }

Status enable_vertex_attrib_array(Context& context, Subject which, GLuint index) {
    return enable_generic(context, which, index, true);
}

Status disable_vertex_attrib_array(Context& context, Subject which, GLuint index) {
    return enable_generic(context, which, index, false);
}

Status vertex_attrib_pointer(Context& context, GLuint index, GLint size, GLenum type, GLboolean normalized,
                             GLsizei stride, const void* pointer) {
    return set_generic_pointer(context, index, size, type, float_conversion(normalized), stride, pointer);
}

Status vertex_attrib_i_pointer(Context& context, GLuint index, GLint size, GLenum type, GLsizei stride,
                               const void* pointer) {
    return set_generic_pointer(context, index, size, type, VertexConversion::integer, stride, pointer);
}

Status vertex_attrib_divisor(Context& context, GLuint index, GLuint divisor) {
    TRY(check_attribute(context, index));
    VertexArray& array = *context.vertices->array;
    array.attributes[index].binding = index;
    array.bindings[index].divisor = divisor;
    context.touch(Dirty::attributes);
    return {};
}

Status vertex_attrib_format(Context& context, Subject which, GLuint index, GLint size, GLenum type,
                            GLboolean normalized, GLuint offset) {
    return set_format(context, which, index, size, type, float_conversion(normalized), offset);
}

Status vertex_attrib_i_format(Context& context, Subject which, GLuint index, GLint size, GLenum type, GLuint offset) {
    return set_format(context, which, index, size, type, VertexConversion::integer, offset);
}

Status vertex_attrib_binding(Context& context, Subject which, GLuint index, GLuint binding) {
    VertexArray& array = TRY(array_to_change(context, which, true));
    TRY(check_attribute(context, index));
    TRY(check_binding(context, binding));
    array.attributes[index].binding = binding;
    return {};
}

Status bind_vertex_buffer(Context& context, Subject which, GLuint index, GLuint name, GLintptr offset, GLsizei stride) {
    VertexArray& array = TRY(array_to_change(context, which, true));
    TRY(check_binding(context, index));
    TRY(check_not_negative("the offset", offset));
    TRY(check_stride(context, stride));
    if (name != 0 && !context.is_compatibility() && !context.shared->buffers.in_use(name))
        return invalid_operation("{} is not a name from glGenBuffers", name);
    array.bindings[index] = {TRY(buffer_to_bind(context, name)), offset, stride, array.bindings[index].divisor};
    return {};
}

Status vertex_binding_divisor(Context& context, Subject which, GLuint index, GLuint divisor) {
    VertexArray& array = TRY(array_to_change(context, which, true));
    TRY(check_binding(context, index));
    array.bindings[index].divisor = divisor;
    return {};
}

Status get_vertex_attrib(Context& context, GLuint index, GLenum name, Output out) {
    if (name != GL_CURRENT_VERTEX_ATTRIB) return get_attribute(context, *context.vertices->array, index, name, out);
    TRY(check_attribute(context, index));
    if (index == 0 && context.is_compatibility()) return invalid_operation("attribute 0 has no current value");
    return put_current_value(context.vertices->current[index], out);
}

Status get_vertex_attrib_pointerv(Context& context, GLuint index, GLenum name, void** pointer) {
    TRY(check_attribute(context, index));
    if (name != GL_VERTEX_ATTRIB_ARRAY_POINTER) return bad_enum("attribute pointer", name);
    if (pointer) *pointer = const_cast<void*>(context.vertices->array->attributes[index].pointer);
    return {};
}

Status vertex_array_element_buffer(Context& context, GLuint name, GLuint buffer) {
    VertexArray& array = TRY(named_array(context, name));
    if (buffer) TRY(context.shared->buffers.existing("buffer", buffer));
    array.elements = context.shared->buffers.share(buffer);
    return {};
}

Status get_vertex_arrayiv(Context& context, GLuint name, GLenum parameter, GLint* value) {
    const VertexArray& array = TRY(named_array(context, name));
    if (parameter != GL_ELEMENT_ARRAY_BUFFER_BINDING) return bad_enum("parameter of a vertex array", parameter);
    return Output{value, Scalar::i32}.put(name_of(array.elements));
}

Status get_vertex_array_indexediv(Context& context, GLuint name, GLuint index, GLenum parameter, GLint* value) {
    return get_attribute(context, TRY(named_array(context, name)), index, parameter, {value, Scalar::i32});
}

Status get_vertex_array_indexed_64iv(Context& context, GLuint name, GLuint index, GLenum parameter, GLint64* value) {
    const VertexArray& array = TRY(named_array(context, name));
    if (parameter != GL_VERTEX_BINDING_OFFSET) return bad_enum("parameter of a binding", parameter);
    TRY(check_binding(context, index));
    return Output{value, Scalar::i64}.put(array.bindings[index].offset);
}

}  // namespace api
}  // namespace tepui::gl
