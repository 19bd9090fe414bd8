#pragma once

#include "compiler/link/program.h"
#include "gl/buffer.h"

namespace tepui::gl {

// The generic attributes come first. The rest are for the compatibility profile's conventional ones.
constexpr uint32_t attribute_count = 2 * ir::max_attributes;
constexpr uint32_t conventional_attribute(link::AttributeSource source) {
    return ir::max_attributes + static_cast<uint32_t>(source) - static_cast<uint32_t>(link::AttributeSource::vertex);
}

constexpr GLint max_vertex_stride = 2048, max_relative_offset = 2047;

struct AttributeFormat {
    GLint size = 4;  // or GL_BGRA
    GLenum type = GL_FLOAT;
    bool normalized = false;
    uint8_t bytes = 16;  // of one element
    pipe::VertexFormat fetch;
};

// Checks the arguments of a gl*Pointer command.
Result<AttributeFormat> make_attribute_format(const Context& context, GLint size, GLenum type,
                                              pipe::VertexConversion conversion);

struct VertexAttribute {
    AttributeFormat format;
    uint32_t binding = 0;
    GLuint relative_offset = 0;
    // As gl*Pointer had them, for queries alone.
    GLsizei stride = 0;
    const void* pointer = nullptr;
};

struct VertexBinding {
    std::shared_ptr<Buffer> buffer;
    GLintptr offset = 0;
    GLsizei stride = 16;
    GLuint divisor = 0;
    bool in_client = false;  // the offset is an address: not so for a binding whose buffer was deleted
};

struct VertexArrayState {
    VertexArrayState();

    std::array<VertexAttribute, attribute_count> attributes;
    std::array<VertexBinding, attribute_count> bindings;
    uint32_t enabled = 0;  // a mask of attributes
    std::shared_ptr<Buffer> elements;
};

class VertexArray : public Object, public VertexArrayState {
public:
    using Object::Object;
};

// What an attribute is while its array is disabled.
struct CurrentValue {
    static CurrentValue of(const std::array<float, 4>& values);

    pipe::Color bits;
    ir::ScalarKind kind;
};

struct VertexState {
    VertexState();

    const std::shared_ptr<VertexArray> default_array = std::make_shared<VertexArray>(0);
    std::shared_ptr<VertexArray> array = default_array;
    std::array<CurrentValue, attribute_count> current;
};

// What gl*Pointer does with any attribute, generic or not, once its format is known.
Status set_attribute_pointer(Context& context, uint32_t attribute, const AttributeFormat& format, GLsizei stride,
                             const void* pointer);
void enable_attribute(Context& context, uint32_t attribute, bool enabled);
void set_current_value(Context& context, uint32_t attribute, const CurrentValue& value);

// The arguments of glVertexAttrib* and the like, completed with (0, 0, 0, 1).
std::array<float, 4> expand_attribute(const Input& values, bool normalized);
// How signed fields are normalised. OpenGL 3.3's equation 2.2 is symmetric. Arrays follow OpenGL 4.2, as hardware does.
enum class SignedRule : bool { symmetric, exact_zero };
Result<std::array<float, 4>> expand_packed_attribute(GLenum type, bool normalized, const Input& packed,
                                                     SignedRule rule = SignedRule::symmetric);

}  // namespace tepui::gl
