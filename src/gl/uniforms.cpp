// The values of uniforms, and the bindings of blocks.
#include <algorithm>
#include <cstring>

#include "gl/buffer.h"
#include "gl/images.h"
#include "gl/program.h"

namespace tepui::gl {
namespace {

using ir::BaseType;

// A uniform from one of its elements on.
struct Elements {
    const link::Variable& variable;
    uint32_t* words;
    uint32_t count;
};

Result<Elements> find_elements(Executable& executable, GLint location) {
    const std::vector<link::UniformLocation>& locations = executable.linked.locations;
    if (static_cast<size_t>(location) >= locations.size() ||
        locations[location].uniform >= executable.linked.uniforms.size())
        return invalid_operation("{} is not the location of a uniform", location);
    const auto [uniform, element] = locations[location];
    const link::Variable& variable = executable.linked.uniforms[uniform];
    return Elements{variable, &executable.words[variable.word + size_t{element} * variable.type->scalars],
                    variable.array_size - element};
}

bool is_ignored(const link::Program& linked, GLint location) {
    return location == -1 || (static_cast<size_t>(location) < linked.locations.size() &&
                              linked.locations[location].uniform == link::UniformLocation::inactive);
}

Scalar scalar_of(const ir::Type& type) {
    return type.base == BaseType::float32 ? Scalar::f32 : type.base == BaseType::uint32 ? Scalar::u32 : Scalar::i32;
}

bool accepts(const ir::Type& type, const Input& values) {
    if (type.is_opaque()) return values.type == Scalar::i32 && values.size == 1;
    if (type.rows != values.size || type.columns != values.columns) return false;
    return type.is_boolean() ? values.type != Scalar::f64 : values.type == scalar_of(type);
}

Status check_units(const Context& context, const link::Variable& variable, const Input& values, size_t count) {
    const bool image = variable.type->is_image();
    if (image && context.is_es()) return invalid_operation("only the shader can bind the image {}", variable.name);
    for (size_t i = 0; i < count; ++i)
        TRY(check_index("unit", values.as_int(i), image ? image_unit_count : context.limits.shader.combined_textures));
    return {};
}

void store_transposed(uint32_t* words, const Input& values, size_t count) {
    const size_t rows = values.size, columns = values.columns;
    const auto* from = static_cast<const uint32_t*>(values.data);
    for (size_t matrix = 0; matrix < count; ++matrix, words += rows * columns)
        for (size_t row = 0; row < rows; ++row)
            for (size_t column = 0; column < columns; ++column) std::memcpy(&words[column * rows + row], from++, 4);
}

Status set_uniform(Context& context, Executable& executable, GLint location, GLsizei count, bool transpose,
                   const Input& values) {
    TRY(check_not_negative("the count", count));
    if (transpose && !context.has(need::es3)) return invalid_value("OpenGL ES 2.0 cannot transpose");
    if (is_ignored(executable.linked, location)) return {};
    const Elements target = TRY(find_elements(executable, location));
    const ir::Type& type = *target.variable.type;
    if (!accepts(type, values)) return invalid_operation("{} is a {}", target.variable.name, type.name);
    if (count > 1 && !target.variable.is_array) return invalid_operation("{} is not an array", target.variable.name);

    const size_t elements = std::min<size_t>(count, target.count), scalars = elements * type.scalars;
    if (type.is_opaque()) TRY(check_units(context, target.variable, values, elements));
    if (type.is_boolean()) {
        for (size_t i = 0; i < scalars; ++i) target.words[i] = values.as_double(i) != 0;
    } else if (transpose) {
        store_transposed(target.words, values, elements);
    } else {
        if (std::memcmp(target.words, values.data, scalars * sizeof(uint32_t)) == 0) return {};
        std::memcpy(target.words, values.data, scalars * sizeof(uint32_t));
    }
    context.touch_shared(type.is_opaque() ? Dirty::textures : Dirty::constants);
    return {};
}

Result<Executable&> active_executable(Context& context) {
    const ProgramState& state = *context.programs;
    if (state.current) return *state.current->executable;
    if (state.pipeline && state.pipeline->active) return *state.pipeline->active->executable;
    return invalid_operation("no program is in use");
}

Result<Executable&> named_executable(Context& context, GLuint program) {
    return TRY(find_program(context, program)).linked_executable();
}

Status set_block_binding(Context& context, GLuint program_name, std::vector<uint32_t> Executable::* list, GLuint block,
                         GLuint binding, uint32_t binding_count) {
    const Program& program = TRY(find_program(context, program_name));
    TRY(check_index("block", block, program.linked ? (*program.executable.*list).size() : 0));
    TRY(check_index("binding point", binding, binding_count));
    (*program.executable.*list)[block] = binding;
    context.touch_shared(Dirty::buffers);
    return {};
}

}  // namespace

namespace api {

Status uniform(Context& context, GLint location, GLsizei count, Input values) {
    return set_uniform(context, TRY(active_executable(context)), location, count, false, values);
}

Status uniform_matrix(Context& context, GLint location, GLsizei count, GLboolean transpose, Input values) {
    return set_uniform(context, TRY(active_executable(context)), location, count, transpose, values);
}

Status program_uniform(Context& context, GLuint program, GLint location, GLsizei count, Input values) {
    return set_uniform(context, TRY(named_executable(context, program)), location, count, false, values);
}

Status program_uniform_matrix(Context& context, GLuint program, GLint location, GLsizei count, GLboolean transpose,
                              Input values) {
    return set_uniform(context, TRY(named_executable(context, program)), location, count, transpose, values);
}

Status getn_uniform(Context& context, GLuint program, GLint location, GLsizei capacity, Output out) {
    const Elements source = TRY(find_elements(TRY(named_executable(context, program)), location));
    const ir::Type& type = *source.variable.type;
    if (capacity < 0 || type.scalars * size_of(out.type) > static_cast<size_t>(capacity))
        return invalid_operation("{} does not fit in {} bytes", source.variable.name, capacity);

    const Input stored{source.words, scalar_of(type)};
    std::array<double, 16> values{};
    for (size_t i = 0; i < type.scalars; ++i) values[i] = stored.as_double(i);
    return out.put(Value(values.data(), type.scalars));
}

Status get_uniform(Context& context, GLuint program, GLint location, Output out) {
    return getn_uniform(context, program, location, INT32_MAX, out);
}

Status uniform_block_binding(Context& context, GLuint program, GLuint block, GLuint binding) {
    return set_block_binding(context, program, &Executable::uniform_bindings, block, binding, uniform_binding_count);
}

Status shader_storage_block_binding(Context& context, GLuint program, GLuint block, GLuint binding) {
    return set_block_binding(context, program, &Executable::storage_bindings, block, binding, storage_binding_count);
}

}  // namespace api
}  // namespace tepui::gl
