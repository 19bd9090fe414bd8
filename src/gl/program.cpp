// Program objects: putting them together, linking, saving and using them.
#include "gl/program.h"

#include <algorithm>
#include <cstring>

#include "compiler/glsl/lower.h"
#include "compiler/link/binary.h"
#include "gallium/auxiliary/code_cache.h"
#include "gallium/auxiliary/shader_files.h"
#include "gl/buffer.h"
#include "gl/feedback.h"
#include "gl/get.h"
#include "gl/images.h"
#include "util/hash.h"

namespace tepui::gl {
namespace {

std::vector<uint32_t> initial_bindings(std::span<const link::Block> blocks) {
    std::vector<uint32_t> bindings;
    for (const link::Block& block : blocks) bindings.push_back(block.binding);
    return bindings;
}

// Ties the files of a program's assembly to those of its GLSL.
void dump_shader_list(const Program& program, const ir::Program& code) {
    std::string names;
    for (const Use<Shader>& shader : program.shaders)
        names += aux::glsl_file_name(shader->stage, shader->source.value_or("")) + '\n';
    aux::dump_shader(aux::program_file_name(aux::digest_of(code)) + ".txt", names);
}

tepui::Result<link::Program> link_shaders(const Program& program) {
    std::vector<const glsl::Unit*> units;
    for (const Use<Shader>& shader : program.shaders) {
        if (!shader->unit) return Failure{fmt::format("error: shader {} is not compiled\n", shader.name())};
        units.push_back(shader->unit.get());
    }
    link::Program linked = TRY(link::link(TRY(glsl::lower(units)), program.options));
    if (aux::has_shader_folders()) dump_shader_list(program, linked.code);
    return linked;
}

void install(Context& context, Program& program, tepui::Result<link::Program> result) {
    if (result) {
        program.executable = std::make_shared<Executable>(result.take());
        program.retrievable = program.next_retrievable;
    }
    program.linked = static_cast<bool>(result);
    program.validated = false;
    program.log = result ? "" : result.error().message;
    context.touch_shared(Dirty::program);
}

Result<Program&> program_to_link(Context& context, GLuint name) {
    Program& program = TRY(find_program(context, name));
    if (program.executable && program.executable->captures)
        return invalid_operation("transform feedback is active with program {}", name);
    return program;
}

Result<ShaderObject&> find_shader_object(Context& context, GLuint name) {
    if (ShaderObject* object = context.shared->shader_objects.find(name)) return *object;
    return invalid_value("{} is neither a shader nor a program", name);
}

Program& new_program(Context& context) {
    Names& table = context.shared->shader_objects;
    const auto program = std::make_shared<Program>(table.reserve(), table);
    program->options = link_options(context);
    table.insert(program);
    return *program;
}

// Whatever linked under the same limits and API will run here.
uint64_t binary_key(const Context& context) {
    return hash_bytes(&context.limits.shader, sizeof(ir::Limits), static_cast<uint64_t>(context.desc.api));
}

Status bind_name(std::vector<link::NamedLocation>& list, const GLchar* name, GLuint location, GLuint index) {
    if (!name) return {};
    if (std::string_view(name).starts_with("gl_")) return invalid_operation("\"{}\" is a reserved name", name);
    std::erase_if(list, [&](const link::NamedLocation& older) { return older.name == name; });
    list.push_back({name, location, index});
    return {};
}

template <class Item>
size_t longest_name(const std::vector<Item>& items) {
    size_t longest = 0;
    for (const Item& item : items) longest = std::max(longest, query_length(item.name));
    return longest;
}

Result<const ir::Shader&> linked_stage(const Program& program, Stage stage) {
    const std::optional<ir::Shader>& shader = TRY(program.linked_executable()).linked.code.shaders[stage];
    if (!shader) return invalid_operation("program {} has no shader of that stage", program.name());
    return *shader;
}

Status get_geometry_parameter(const Program& program, GLenum name, Output out) {
    const ir::Shader& shader = TRY(linked_stage(program, Stage::geometry));
    if (name == GL_GEOMETRY_VERTICES_OUT) return out.put(shader.max_vertices);
    return out.put(primitive_enum(name == GL_GEOMETRY_INPUT_TYPE ? shader.input_primitive : shader.output_primitive));
}

}  // namespace

Executable::Executable(link::Program program)
    : linked(std::move(program)),
      words(linked.words),
      uniform_bindings(initial_bindings(linked.uniform_blocks)),
      storage_bindings(initial_bindings(linked.storage_blocks)) {}

const link::Program& Program::reflection() const {
    static const link::Program& nothing = *new link::Program;
    return linked ? executable->linked : nothing;
}

Result<Executable&> Program::linked_executable() const {
    if (!linked) return invalid_operation("program {} is not linked", name());
    return *executable;
}

link::Options link_options(const Context& context) {
    return {
        .api = context.is_es()     ? link::Api::es
               : context.is_core() ? link::Api::core
                                   : link::Api::compatibility,
        .limits = context.limits.shader,
        .uniform_buffer_bindings = uniform_binding_count,
        .storage_buffer_bindings = storage_binding_count,
        .counter_buffer_bindings = atomic_binding_count,
        .image_units = image_unit_count,
    };
}

Status get_program_parameter(const Context& context, const Program& program, GLenum name, Output out) {
    const link::Program& linked = program.reflection();
    const bool has_attributes = linked.has(Stage::vertex);
    switch (name) {
    case GL_DELETE_STATUS: return out.put(program.is_deleted());
    case GL_LINK_STATUS: return out.put(program.linked);
    case GL_VALIDATE_STATUS: return out.put(program.validated);
    case GL_INFO_LOG_LENGTH: return out.put(query_length(program.log));
    case GL_ATTACHED_SHADERS: return out.put(program.shaders.size());
    case GL_ACTIVE_ATTRIBUTES: return out.put(has_attributes ? linked.inputs.size() : 0);
    case GL_ACTIVE_ATTRIBUTE_MAX_LENGTH: return out.put(has_attributes ? longest_name(linked.inputs) : 0);
    case GL_ACTIVE_UNIFORMS: return out.put(linked.uniforms.size());
    case GL_ACTIVE_UNIFORM_MAX_LENGTH: return out.put(longest_name(linked.uniforms));
    case GL_ACTIVE_UNIFORM_BLOCKS: return out.put(linked.uniform_blocks.size());
    case GL_ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH: return out.put(longest_name(linked.uniform_blocks));
    case GL_TRANSFORM_FEEDBACK_VARYINGS: return out.put(linked.feedback_varyings.size());
    case GL_TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH: return out.put(longest_name(linked.feedback_varyings));
    case GL_TRANSFORM_FEEDBACK_BUFFER_MODE:
        return out.put(linked.feedback_interleaved ? GL_INTERLEAVED_ATTRIBS : GL_SEPARATE_ATTRIBS);
    case GL_PROGRAM_BINARY_RETRIEVABLE_HINT: return out.put(program.retrievable);
    case GL_PROGRAM_BINARY_LENGTH: return out.put(program.linked ? link::save(linked, binary_key(context)).size() : 0);
    case GL_PROGRAM_SEPARABLE: return out.put(program.options.separable);
    case GL_ACTIVE_ATOMIC_COUNTER_BUFFERS:
        if (!context.has(need::atomic_counters)) break;
        return out.put(linked.counter_buffers.size());
    case GL_COMPUTE_WORK_GROUP_SIZE:
        if (!context.has(need::compute)) break;
        return out.put(TRY(linked_stage(program, Stage::compute)).workgroup_size);
    case GL_GEOMETRY_VERTICES_OUT:
    case GL_GEOMETRY_INPUT_TYPE:
    case GL_GEOMETRY_OUTPUT_TYPE:
        if (!context.has(need::geometry)) break;
        return get_geometry_parameter(program, name, out);
    }
    return bad_enum("program parameter", name);
}

namespace api {

GLuint create_program(Context& context) { return new_program(context).name(); }

Status delete_program(Context& context, GLuint name) {
    if (name != 0) TRY(find_program(context, name)).mark_deleted();
    return {};
}

GLboolean is_program(Context& context, GLuint name) { return static_cast<bool>(find_program(context, name)); }

Status attach_shader(Context& context, GLuint program_name, GLuint shader_name) {
    Program& program = TRY(find_program(context, program_name));
    const Shader& shader = TRY(find_shader(context, shader_name));
    for (const Use<Shader>& attached : program.shaders)
        if (attached.get() == &shader || (context.is_es() && attached->stage == shader.stage))
            return invalid_operation("shader {} is attached for that stage already", attached.name());
    program.shaders.emplace_back(std::static_pointer_cast<Shader>(context.shared->shader_objects.share(shader_name)));
    return {};
}

Status detach_shader(Context& context, GLuint program_name, GLuint shader_name) {
    Program& program = TRY(find_program(context, program_name));
    TRY(find_shader(context, shader_name));
    const auto found = std::ranges::find(program.shaders, shader_name, &Use<Shader>::name);
    if (found == program.shaders.end()) return invalid_operation("shader {} is not attached", shader_name);
    program.shaders.erase(found);
    return {};
}

Status get_attached_shaders(Context& context, GLuint name, GLsizei capacity, GLsizei* count, GLuint* shaders) {
    const Program& program = TRY(find_program(context, name));
    TRY(check_not_negative("the count", capacity));
    const size_t written = shaders ? std::min<size_t>(capacity, program.shaders.size()) : 0;
    for (size_t i = 0; i < written; ++i) shaders[i] = program.shaders[i].name();
    return Output{count, Scalar::i32}.put(written);
}

Status bind_attrib_location(Context& context, GLuint program, GLuint location, const GLchar* name) {
    link::Options& options = TRY(find_program(context, program)).options;
    TRY(check_index("attribute", location, context.limits.shader.attributes));
    return bind_name(options.attributes, name, location, 0);
}

Status bind_frag_data_location_indexed(Context& context, GLuint program, GLuint color, GLuint index,
                                       const GLchar* name) {
    link::Options& options = TRY(find_program(context, program)).options;
    const ir::Limits& limits = context.limits.shader;
    TRY(check_index("blend source", index, 2));
    TRY(check_index("colour", color, index == 0 ? limits.color_targets : limits.dual_source_targets));
    return bind_name(options.fragment_outputs, name, color, index);
}

Status bind_frag_data_location(Context& context, GLuint program, GLuint color, const GLchar* name) {
    return bind_frag_data_location_indexed(context, program, color, 0, name);
}

Status transform_feedback_varyings(Context& context, GLuint program, GLsizei count, const GLchar* const* names,
                                   GLenum mode) {
    if (mode != GL_INTERLEAVED_ATTRIBS && mode != GL_SEPARATE_ATTRIBS) return bad_enum("buffer mode", mode);
    link::Options& options = TRY(find_program(context, program)).options;
    TRY(check_not_negative("the count", count));
    if (mode == GL_SEPARATE_ATTRIBS && static_cast<uint32_t>(count) > context.limits.shader.feedback_buffers)
        return invalid_value("{} varyings are more than there are buffers", count);
    std::vector<std::string> varyings;
    for (const GLchar* name : std::span(names, names ? count : 0)) varyings.emplace_back(name ? name : "");
    options.feedback_varyings = std::move(varyings);
    options.feedback_interleaved = mode == GL_INTERLEAVED_ATTRIBS;
    return {};
}

Status program_parameteri(Context& context, GLuint program_name, GLenum name, GLint value) {
    Program& program = TRY(find_program(context, program_name));
    if (name != GL_PROGRAM_BINARY_RETRIEVABLE_HINT && name != GL_PROGRAM_SEPARABLE)
        return bad_enum("program parameter", name);
    if (value != GL_FALSE && value != GL_TRUE) return invalid_value("{} is neither GL_TRUE nor GL_FALSE", value);
    (name == GL_PROGRAM_SEPARABLE ? program.options.separable : program.next_retrievable) = value;
    return {};
}

Status link_program(Context& context, GLuint name) {
    Program& program = TRY(program_to_link(context, name));
    install(context, program, link_shaders(program));
    return {};
}

Result<GLuint> create_shader_programv(Context& context, GLenum type, GLsizei count, const GLchar* const* strings) {
    const Stage stage = TRY(stage_of_shader_type(context, type));
    const auto shader = std::make_shared<Shader>(0, context.shared->shader_objects, stage);
    shader->source = TRY(join_source(count, strings, nullptr));
    compile(context, *shader);

    Program& program = new_program(context);
    program.options.separable = true;
    if (shader->unit) {
        program.shaders.emplace_back(shader);
        install(context, program, link_shaders(program));
        program.shaders.clear();
    }
    program.log += shader->log;
    return program.name();
}

Status get_program_binary(Context& context, GLuint name, GLsizei capacity, GLsizei* length, GLenum* format,
                          void* binary) {
    const Program& program = TRY(find_program(context, name));
    TRY(check_not_negative("the buffer's size", capacity));
    if (length) *length = 0;
    const std::vector<std::byte> bytes = link::save(TRY(program.linked_executable()).linked, binary_key(context));
    if (!binary || bytes.size() > static_cast<size_t>(capacity))
        return invalid_operation("the binary has {} bytes, and does not fit", bytes.size());
    std::memcpy(binary, bytes.data(), bytes.size());
    if (format) *format = program_binary_format;
    return Output{length, Scalar::i32}.put(bytes.size());
}

Status program_binary(Context& context, GLuint name, GLenum format, const void* binary, GLsizei length) {
    Program& program = TRY(program_to_link(context, name));
    TRY(check_not_negative("the length", length));
    if (format != program_binary_format) {
        install(context, program, Failure{"error: the binary is of another driver's format\n"});
        return bad_enum("program binary format", format);
    }
    const std::span bytes(static_cast<const std::byte*>(binary), binary ? length : 0);
    install(context, program, link::load(bytes, binary_key(context)));
    if (program.linked) program.options.separable = program.executable->linked.separable;
    return {};
}

Status use_program(Context& context, GLuint name) {
    if (context.feedback->object->is_capturing()) return invalid_operation("transform feedback is capturing");
    if (name != 0) TRY(TRY(find_program(context, name)).linked_executable());
    reset_subroutines(context);
    if (name == context.programs->current.name()) return {};
    context.programs->current = std::static_pointer_cast<Program>(context.shared->shader_objects.share(name));
    context.touch(Dirty::program);
    return {};
}

Status validate_program(Context& context, GLuint name) {
    Program& program = TRY(find_program(context, name));
    program.validated = program.linked_executable() && check_texture_units(stages_of(program.executable));
    if (program.linked) program.log = program.validated ? "" : fmt::format("error: {}\n", error_sentence());
    return {};
}

Status get_programiv(Context& context, GLuint name, GLenum parameter, GLint* value) {
    return get_program_parameter(context, TRY(find_program(context, name)), parameter, {value, Scalar::i32});
}

Status get_program_info_log(Context& context, GLuint name, GLsizei capacity, GLsizei* length, GLchar* log) {
    return put_string(TRY(find_program(context, name)).log, capacity, length, log);
}

// ARB_shader_objects has one command where the core has one for shaders and one for programs.

Status delete_object_arb(Context& context, GLuint name) {
    if (name != 0) TRY(find_shader_object(context, name)).mark_deleted();
    return {};
}

Result<GLuint> get_handle_arb(Context& context, GLenum name) {
    if (name != GL_PROGRAM_OBJECT_ARB) return bad_enum("kind of handle", name);
    return context.programs->current.name();
}

Status get_attached_objects_arb(Context& context, GLuint name, GLsizei capacity, GLsizei* count, GLuint* shaders) {
    return get_attached_shaders(context, name, capacity, count, shaders);
}

Status get_info_log_arb(Context& context, GLuint name, GLsizei capacity, GLsizei* length, GLchar* log) {
    return put_string(TRY(find_shader_object(context, name)).log, capacity, length, log);
}

Status get_object_parameter(Context& context, GLuint name, GLenum parameter, Output out) {
    const ShaderObject& object = TRY(find_shader_object(context, name));
    if (parameter == GL_OBJECT_TYPE_ARB)
        return out.put(object.is_program() ? GL_PROGRAM_OBJECT_ARB : GL_SHADER_OBJECT_ARB);
    return object.is_program() ? get_program_parameter(context, static_cast<const Program&>(object), parameter, out)
                               : get_shader_parameter(static_cast<const Shader&>(object), parameter, out);
}

}  // namespace api
}  // namespace tepui::gl
