// What a linked program tells about its resources. The older queries are cases of ARB_program_interface_query's.
#include <algorithm>

#include "gl/get.h"
#include "gl/program.h"

namespace tepui::gl {
namespace {

// Sets of interfaces.
constexpr uint16_t uniform = 1, uniform_block = 2, counter_buffer = 4, input = 8, output = 16, feedback = 32,
                   buffer_variable = 64, storage_block = 128, subroutine = 256, subroutine_uniform = 512;
constexpr uint16_t buffers = uniform_block | counter_buffer | storage_block, members = uniform | buffer_variable;
constexpr uint16_t variables = members | input | output | feedback, named = static_cast<uint16_t>(~counter_buffer);

// One list of a program's resources: either variables or blocks.
struct Interface {
    uint16_t kind;
    std::span<const link::Variable> variables;
    std::span<const link::Block> blocks;
    std::span<const uint32_t> bindings;  // empty where they cannot change

    size_t size() const { return variables.size() + blocks.size(); }
    const std::string& name(size_t index) const { return blocks.empty() ? variables[index].name : blocks[index].name; }
};

Result<Interface> find_interface(const Context& context, const Program& program, GLenum name) {
    const link::Program& linked = program.reflection();
    const auto bindings = [&](std::vector<uint32_t> Executable::* list) {
        return program.linked ? std::span<const uint32_t>(*program.executable.*list) : std::span<const uint32_t>();
    };
    switch (name) {
    case GL_UNIFORM: return Interface{uniform, linked.uniforms};
    case GL_PROGRAM_INPUT: return Interface{input, linked.inputs};
    case GL_PROGRAM_OUTPUT: return Interface{output, linked.outputs};
    case GL_TRANSFORM_FEEDBACK_VARYING: return Interface{feedback, linked.feedback_varyings};
    case GL_BUFFER_VARIABLE: return Interface{buffer_variable, linked.buffer_variables};
    case GL_ATOMIC_COUNTER_BUFFER: return Interface{counter_buffer, {}, linked.counter_buffers};
    case GL_UNIFORM_BLOCK:
        return Interface{uniform_block, {}, linked.uniform_blocks, bindings(&Executable::uniform_bindings)};
    case GL_SHADER_STORAGE_BLOCK:
        return Interface{storage_block, {}, linked.storage_blocks, bindings(&Executable::storage_bindings)};
    default:
        for (const StageNames& names : stage_names()) {
            if (!context.has(need::subroutines)) break;
            const link::Subroutines& of_stage = linked.subroutines[names.stage];
            if (name == names.subroutines) return Interface{subroutine, of_stage.functions};
            if (name == names.subroutine_uniforms) return Interface{subroutine_uniform, of_stage.uniforms};
        }
        return bad_enum("program interface", name);
    }
}

Result<Interface> find_interface(Context& context, GLuint program, GLenum name) {
    return find_interface(context, TRY(find_program(context, program)), name);
}

Result<Interface> find_named_interface(Context& context, GLuint program, GLenum name) {
    if (name == GL_ATOMIC_COUNTER_BUFFER) return invalid_enum("atomic counter buffers have no names");
    return find_interface(context, program, name);
}

// `older` are the names that glGetActiveUniformsiv, glGetActiveUniformBlockiv and glGetActiveAtomicCounterBufferiv use.
struct Property {
    GLenum name;
    uint16_t interfaces;
    GLenum older[3] = {};
};

constexpr Property properties[] = {
    {GL_NAME_LENGTH, named, {GL_UNIFORM_NAME_LENGTH, GL_UNIFORM_BLOCK_NAME_LENGTH}},
    {GL_TYPE, variables, {GL_UNIFORM_TYPE}},
    {GL_ARRAY_SIZE, variables | subroutine_uniform, {GL_UNIFORM_SIZE}},
    {GL_OFFSET, members, {GL_UNIFORM_OFFSET}},
    {GL_BLOCK_INDEX, members, {GL_UNIFORM_BLOCK_INDEX}},
    {GL_ARRAY_STRIDE, members, {GL_UNIFORM_ARRAY_STRIDE}},
    {GL_MATRIX_STRIDE, members, {GL_UNIFORM_MATRIX_STRIDE}},
    {GL_IS_ROW_MAJOR, members, {GL_UNIFORM_IS_ROW_MAJOR}},
    {GL_ATOMIC_COUNTER_BUFFER_INDEX, uniform, {GL_UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX}},
    {GL_TOP_LEVEL_ARRAY_SIZE, buffer_variable},
    {GL_TOP_LEVEL_ARRAY_STRIDE, buffer_variable},
    {GL_LOCATION, uniform | input | output | subroutine_uniform},
    {GL_NUM_COMPATIBLE_SUBROUTINES, subroutine_uniform},
    {GL_COMPATIBLE_SUBROUTINES, subroutine_uniform},
    {GL_LOCATION_INDEX, output},
    {GL_BUFFER_BINDING, buffers, {0, GL_UNIFORM_BLOCK_BINDING, GL_ATOMIC_COUNTER_BUFFER_BINDING}},
    {GL_BUFFER_DATA_SIZE, buffers, {0, GL_UNIFORM_BLOCK_DATA_SIZE, GL_ATOMIC_COUNTER_BUFFER_DATA_SIZE}},
    {GL_NUM_ACTIVE_VARIABLES,
     buffers,
     {0, GL_UNIFORM_BLOCK_ACTIVE_UNIFORMS, GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTERS}},
    {GL_ACTIVE_VARIABLES,
     buffers,
     {0, GL_UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES, GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTER_INDICES}},
};

// Those three interfaces are the lowest bits, in the order of Property::older.
Result<GLenum> modern_name(const Interface& interface, GLenum older) {
    for (const Property& property : properties)
        if (older != 0 && property.older[__builtin_ctz(interface.kind)] == older) return property.name;
    for (const StageNames& names : stage_names())
        if (interface.kind != uniform &&
            older == (interface.kind == uniform_block ? names.block_referenced_by : names.counters_referenced_by))
            return names.referenced_by;
    return bad_enum("property", older);
}

Status check_property(const Context& context, const Interface& interface, GLenum name) {
    uint16_t interfaces = 0;
    for (const Property& property : properties)
        if (property.name == name) interfaces = property.interfaces;
    // The desktop's extensions let one ask about every stage, even those that no shader can be made for.
    for (const StageNames& names : stage_names())
        if (names.referenced_by == name && (context.has(names.need) || context.is_desktop()))
            interfaces = (variables | buffers) & ~feedback;
    if (!interfaces) return bad_enum("property", name);
    if (!(interfaces & interface.kind)) return invalid_operation("that interface has no {}", enum_name(name));
    return {};
}

bool is_referenced(link::StageMask mask, GLenum property) {
    return mask & link::bit(std::ranges::find(stage_names(), property, &StageNames::referenced_by)->stage);
}

int64_t variable_property(const link::Variable& variable, GLenum name) {
    switch (name) {
    case GL_TYPE: return type_enum(variable.type);
    case GL_ARRAY_SIZE: return variable.array_size;
    case GL_OFFSET: return variable.offset;
    case GL_BLOCK_INDEX: return variable.block;
    case GL_ARRAY_STRIDE: return variable.array_stride;
    case GL_MATRIX_STRIDE: return variable.matrix_stride;
    case GL_IS_ROW_MAJOR: return variable.row_major;
    case GL_ATOMIC_COUNTER_BUFFER_INDEX: return variable.counter_buffer;
    case GL_TOP_LEVEL_ARRAY_SIZE: return variable.top_level_array_size;
    case GL_TOP_LEVEL_ARRAY_STRIDE: return variable.top_level_array_stride;
    case GL_LOCATION: return variable.location;
    case GL_LOCATION_INDEX: return variable.index;
    case GL_NUM_COMPATIBLE_SUBROUTINES: return std::ssize(variable.compatible);
    default: return is_referenced(variable.referenced_by, name);
    }
}

int64_t block_property(const Interface& interface, size_t index, GLenum name) {
    const link::Block& block = interface.blocks[index];
    switch (name) {
    case GL_BUFFER_BINDING: return interface.bindings.empty() ? block.binding : interface.bindings[index];
    case GL_BUFFER_DATA_SIZE: return block.size;
    case GL_NUM_ACTIVE_VARIABLES: return std::ssize(block.variables);
    default: return is_referenced(block.referenced_by, name);
    }
}

Status append_property(const Context& context, const Interface& interface, GLuint index, GLenum name,
                       std::vector<GLint>& values) {
    TRY(check_index("resource", index, interface.size()));
    TRY(check_property(context, interface, name));
    if (name == GL_ACTIVE_VARIABLES || name == GL_COMPATIBLE_SUBROUTINES) {
        const std::vector<uint32_t>& list =
            name == GL_ACTIVE_VARIABLES ? interface.blocks[index].variables : interface.variables[index].compatible;
        values.insert(values.end(), list.begin(), list.end());
    } else if (name == GL_NAME_LENGTH) {
        values.push_back(static_cast<GLint>(query_length(interface.name(index))));
    } else {
        values.push_back(static_cast<GLint>(interface.blocks.empty()
                                                ? variable_property(interface.variables[index], name)
                                                : block_property(interface, index, name)));
    }
    return {};
}

Status get_older_property(Context& context, GLuint program, GLenum interface_name, std::span<const GLuint> indices,
                          GLenum older, GLint* out) {
    const Interface interface = TRY(find_interface(context, program, interface_name));
    for (const GLuint index : indices) TRY(check_index("resource", index, interface.size()));
    const GLenum name = TRY(modern_name(interface, older));
    std::vector<GLint> values;
    for (const GLuint index : indices) TRY(append_property(context, interface, index, name, values));
    if (out) std::ranges::copy(values, out);
    return {};
}

GLuint find_index(const Interface& interface, const GLchar* name) {
    if (!name) return GL_INVALID_INDEX;
    if (interface.kind & buffers) return link::find_block(interface.blocks, name).value_or(GL_INVALID_INDEX);
    const std::optional<link::Element> found = link::find_variable(interface.variables, name);
    return found && found->element == 0 ? found->variable : GL_INVALID_INDEX;
}

Result<const link::Program&> find_linked(Context& context, GLuint program) {
    return TRY(TRY(find_program(context, program)).linked_executable()).linked;
}

Status describe(std::span<const link::Variable> list, GLuint index, GLsizei capacity, GLsizei* length, GLint* size,
                GLenum* type, GLchar* name) {
    TRY(check_index("variable", index, list.size()));
    TRY(put_string(list[index].name, capacity, length, name));
    if (size) *size = static_cast<GLint>(list[index].array_size);
    if (type) *type = type_enum(list[index].type);
    return {};
}

std::span<const link::Variable> attributes_of(const link::Program& linked) {
    return linked.has(Stage::vertex) ? linked.inputs : std::span<const link::Variable>();
}

std::span<const link::Variable> colors_of(const link::Program& linked) {
    return linked.has(Stage::fragment) ? linked.outputs : std::span<const link::Variable>();
}

GLint location_in(std::span<const link::Variable> list, const GLchar* name) {
    return name ? link::interface_location(list, name) : -1;
}

Result<const StageNames&> names_of_type(const Context& context, GLenum type) {
    return *std::ranges::find(stage_names(), TRY(stage_of_shader_type(context, type)), &StageNames::stage);
}

}  // namespace

namespace api {

Status get_program_interface(Context& context, GLuint program, GLenum interface_name, GLenum name, Output out) {
    // ARB_program_interface_query has one error for every pair of names that does not go together.
    const auto unsuitable = [&](const char* what, GLenum value) {
        return context.is_es() ? bad_enum(what, value) : invalid_operation("{} is not a {}", enum_name(value), what);
    };
    const Result<Interface> found = find_interface(context, TRY(find_program(context, program)), interface_name);
    if (!found) return unsuitable("program interface", interface_name);
    const Interface& interface = *found;
    size_t most = 0;
    switch (name) {
    case GL_ACTIVE_RESOURCES: return out.put(interface.size());
    case GL_MAX_NAME_LENGTH:
        TRY(check_property(context, interface, GL_NAME_LENGTH));
        for (size_t i = 0; i < interface.size(); ++i) most = std::max(most, query_length(interface.name(i)));
        return out.put(most);
    case GL_MAX_NUM_ACTIVE_VARIABLES:
        TRY(check_property(context, interface, GL_NUM_ACTIVE_VARIABLES));
        for (const link::Block& block : interface.blocks) most = std::max(most, block.variables.size());
        return out.put(most);
    case GL_MAX_NUM_COMPATIBLE_SUBROUTINES:
        if (context.is_es()) return bad_enum("parameter of an interface", name);
        TRY(check_property(context, interface, GL_NUM_COMPATIBLE_SUBROUTINES));
        for (const link::Variable& variable : interface.variables) most = std::max(most, variable.compatible.size());
        return out.put(most);
    default: return unsuitable("parameter of this interface", name);
    }
}

Result<GLuint> get_program_resource_index(Context& context, GLuint program, GLenum interface, const GLchar* name) {
    return find_index(TRY(find_named_interface(context, program, interface)), name);
}

Status get_program_resource_name(Context& context, GLuint program, GLenum interface_name, GLuint index,
                                 GLsizei capacity, GLsizei* length, GLchar* name) {
    const Interface interface = TRY(find_named_interface(context, program, interface_name));
    TRY(check_index("resource", index, interface.size()));
    return put_string(interface.name(index), capacity, length, name);
}

Status get_program_resourceiv(Context& context, GLuint program, GLenum interface_name, GLuint index, GLsizei count,
                              const GLenum* names, GLsizei capacity, GLsizei* length, GLint* out) {
    const Interface interface = TRY(find_interface(context, program, interface_name));
    if (count <= 0 || !names) return invalid_value("no property is asked for");
    TRY(check_not_negative("the buffer's size", capacity));
    std::vector<GLint> values;
    for (const GLenum name : std::span(names, count)) TRY(append_property(context, interface, index, name, values));
    const size_t written = out ? std::min<size_t>(values.size(), capacity) : 0;
    std::copy_n(values.begin(), written, out);
    return Output{length, Scalar::i32}.put(written);
}

Result<GLint> get_program_resource_location(Context& context, GLuint program, GLenum interface, const GLchar* name) {
    const link::Program& linked = TRY(find_linked(context, program));
    switch (interface) {
    case GL_UNIFORM: return name ? link::uniform_location(linked, name) : -1;
    case GL_PROGRAM_INPUT: return location_in(linked.inputs, name);
    case GL_PROGRAM_OUTPUT: return location_in(linked.outputs, name);
    default:
        const Interface found = TRY(find_interface(context, program, interface));
        if (found.kind != subroutine_uniform) return bad_enum("interface with locations", interface);
        return location_in(found.variables, name);
    }
}

Result<GLint> get_program_resource_location_index(Context& context, GLuint program, GLenum interface,
                                                  const GLchar* name) {
    const auto colors = colors_of(TRY(find_linked(context, program)));
    if (interface != GL_PROGRAM_OUTPUT) return bad_enum("interface with blend sources", interface);
    if (location_in(colors, name) < 0) return -1;
    return colors[link::find_variable(colors, name)->variable].index;
}

Result<GLint> get_uniform_location(Context& context, GLuint program, const GLchar* name) {
    return get_program_resource_location(context, program, GL_UNIFORM, name);
}

Result<GLint> get_attrib_location(Context& context, GLuint program, const GLchar* name) {
    return location_in(attributes_of(TRY(find_linked(context, program))), name);
}

Result<GLint> get_frag_data_location(Context& context, GLuint program, const GLchar* name) {
    return location_in(colors_of(TRY(find_linked(context, program))), name);
}

Result<GLint> get_frag_data_index(Context& context, GLuint program, const GLchar* name) {
    return get_program_resource_location_index(context, program, GL_PROGRAM_OUTPUT, name);
}

Status get_active_attrib(Context& context, GLuint program, GLuint index, GLsizei capacity, GLsizei* length, GLint* size,
                         GLenum* type, GLchar* name) {
    const link::Program& linked = TRY(find_program(context, program)).reflection();
    TRY(check_index("variable", index, attributes_of(linked).size()));
    // This query is older than arrays of attributes, and programs expect their names without "[0]".
    link::Variable attribute = attributes_of(linked)[index];
    attribute.name.resize(std::min(attribute.name.find('['), attribute.name.size()));
    return describe({&attribute, 1}, 0, capacity, length, size, type, name);
}

Status get_active_uniform(Context& context, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                          GLint* size, GLenum* type, GLchar* name) {
    const link::Program& linked = TRY(find_program(context, program)).reflection();
    return describe(linked.uniforms, index, capacity, length, size, type, name);
}

Status get_transform_feedback_varying(Context& context, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                                      GLsizei* size, GLenum* type, GLchar* name) {
    const link::Program& linked = TRY(find_program(context, program)).reflection();
    return describe(linked.feedback_varyings, index, capacity, length, size, type, name);
}

Status get_active_uniform_name(Context& context, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                               GLchar* name) {
    return get_program_resource_name(context, program, GL_UNIFORM, index, capacity, length, name);
}

Status get_active_uniform_block_name(Context& context, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                                     GLchar* name) {
    return get_program_resource_name(context, program, GL_UNIFORM_BLOCK, index, capacity, length, name);
}

Status get_uniform_indices(Context& context, GLuint program, GLsizei count, const GLchar* const* names,
                           GLuint* indices) {
    const Interface interface = TRY(find_interface(context, program, GL_UNIFORM));
    TRY(check_not_negative("the count", count));
    for (GLsizei i = 0; names && indices && i < count; ++i) indices[i] = find_index(interface, names[i]);
    return {};
}

Result<GLuint> get_uniform_block_index(Context& context, GLuint program, const GLchar* name) {
    return get_program_resource_index(context, program, GL_UNIFORM_BLOCK, name);
}

Status get_active_uniformsiv(Context& context, GLuint program, GLsizei count, const GLuint* indices, GLenum name,
                             GLint* out) {
    TRY(check_not_negative("the count", count));
    return get_older_property(context, program, GL_UNIFORM, std::span(indices, indices ? count : 0), name, out);
}

Status get_active_uniform_blockiv(Context& context, GLuint program, GLuint index, GLenum name, GLint* out) {
    return get_older_property(context, program, GL_UNIFORM_BLOCK, {&index, 1}, name, out);
}

Status get_active_atomic_counter_bufferiv(Context& context, GLuint program, GLuint index, GLenum name, GLint* out) {
    return get_older_property(context, program, GL_ATOMIC_COUNTER_BUFFER, {&index, 1}, name, out);
}

Result<GLint> get_subroutine_uniform_location(Context& context, GLuint program, GLenum type, const GLchar* name) {
    return get_program_resource_location(context, program, TRY(names_of_type(context, type)).subroutine_uniforms, name);
}

Result<GLuint> get_subroutine_index(Context& context, GLuint program, GLenum type, const GLchar* name) {
    return get_program_resource_index(context, program, TRY(names_of_type(context, type)).subroutines, name);
}

Status get_active_subroutine_name(Context& context, GLuint program, GLenum type, GLuint index, GLsizei capacity,
                                  GLsizei* length, GLchar* name) {
    const GLenum interface = TRY(names_of_type(context, type)).subroutines;
    return get_program_resource_name(context, program, interface, index, capacity, length, name);
}

Status get_active_subroutine_uniform_name(Context& context, GLuint program, GLenum type, GLuint index, GLsizei capacity,
                                          GLsizei* length, GLchar* name) {
    const GLenum interface = TRY(names_of_type(context, type)).subroutine_uniforms;
    return get_program_resource_name(context, program, interface, index, capacity, length, name);
}

Status get_active_subroutine_uniformiv(Context& context, GLuint program, GLenum type, GLuint index, GLenum name,
                                       GLint* out) {
    const GLenum interface = TRY(names_of_type(context, type)).subroutine_uniforms;
    GLenum property = name;
    if (name == GL_UNIFORM_SIZE || name == GL_UNIFORM_NAME_LENGTH) {
        property = name == GL_UNIFORM_SIZE ? GL_ARRAY_SIZE : GL_NAME_LENGTH;
    } else if (name != GL_NUM_COMPATIBLE_SUBROUTINES && name != GL_COMPATIBLE_SUBROUTINES) {
        return bad_enum("parameter of a subroutine uniform", name);
    }
    return get_program_resourceiv(context, program, interface, index, 1, &property, INT32_MAX, nullptr, out);
}

Status get_program_stage(Context& context, GLuint program, GLenum type, GLenum name, Output out) {
    const StageNames& names = TRY(names_of_type(context, type));
    const auto ask = [&](GLenum interface, GLenum what) {
        return get_program_interface(context, program, interface, what, out);
    };
    switch (name) {
    case GL_ACTIVE_SUBROUTINES: return ask(names.subroutines, GL_ACTIVE_RESOURCES);
    case GL_ACTIVE_SUBROUTINE_MAX_LENGTH: return ask(names.subroutines, GL_MAX_NAME_LENGTH);
    case GL_ACTIVE_SUBROUTINE_UNIFORMS: return ask(names.subroutine_uniforms, GL_ACTIVE_RESOURCES);
    case GL_ACTIVE_SUBROUTINE_UNIFORM_MAX_LENGTH: return ask(names.subroutine_uniforms, GL_MAX_NAME_LENGTH);
    case GL_ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS:
        return out.put(TRY(find_linked(context, program)).subroutines[names.stage].locations);
    default: return bad_enum("parameter of a stage", name);
    }
}

}  // namespace api
}  // namespace tepui::gl
