// Shader objects, and what they have in common with programs.
#include <cstring>

#include "gallium/auxiliary/shader_files.h"
#include "gl/get.h"
#include "gl/program.h"

namespace tepui::gl {
namespace {

constexpr StageNames stages[] = {
    {Stage::vertex, need::always, GL_VERTEX_SHADER, GL_VERTEX_SHADER_BIT, GL_REFERENCED_BY_VERTEX_SHADER,
     GL_UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER, GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_VERTEX_SHADER,
     GL_VERTEX_SUBROUTINE, GL_VERTEX_SUBROUTINE_UNIFORM},
    {Stage::tess_control, Need{}, GL_TESS_CONTROL_SHADER, GL_TESS_CONTROL_SHADER_BIT,
     GL_REFERENCED_BY_TESS_CONTROL_SHADER, GL_UNIFORM_BLOCK_REFERENCED_BY_TESS_CONTROL_SHADER,
     GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_TESS_CONTROL_SHADER, GL_TESS_CONTROL_SUBROUTINE,
     GL_TESS_CONTROL_SUBROUTINE_UNIFORM},
    {Stage::tess_eval, Need{}, GL_TESS_EVALUATION_SHADER, GL_TESS_EVALUATION_SHADER_BIT,
     GL_REFERENCED_BY_TESS_EVALUATION_SHADER, GL_UNIFORM_BLOCK_REFERENCED_BY_TESS_EVALUATION_SHADER,
     GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_TESS_EVALUATION_SHADER, GL_TESS_EVALUATION_SUBROUTINE,
     GL_TESS_EVALUATION_SUBROUTINE_UNIFORM},
    {Stage::geometry, need::geometry, GL_GEOMETRY_SHADER, GL_GEOMETRY_SHADER_BIT, GL_REFERENCED_BY_GEOMETRY_SHADER,
     GL_UNIFORM_BLOCK_REFERENCED_BY_GEOMETRY_SHADER, GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_GEOMETRY_SHADER,
     GL_GEOMETRY_SUBROUTINE, GL_GEOMETRY_SUBROUTINE_UNIFORM},
    {Stage::fragment, need::always, GL_FRAGMENT_SHADER, GL_FRAGMENT_SHADER_BIT, GL_REFERENCED_BY_FRAGMENT_SHADER,
     GL_UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER, GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_FRAGMENT_SHADER,
     GL_FRAGMENT_SUBROUTINE, GL_FRAGMENT_SUBROUTINE_UNIFORM},
    {Stage::compute, need::compute, GL_COMPUTE_SHADER, GL_COMPUTE_SHADER_BIT, GL_REFERENCED_BY_COMPUTE_SHADER,
     GL_UNIFORM_BLOCK_REFERENCED_BY_COMPUTE_SHADER, GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_COMPUTE_SHADER,
     GL_COMPUTE_SUBROUTINE, GL_COMPUTE_SUBROUTINE_UNIFORM},
};

template <class T>
Result<T&> find_as(Context& context, GLuint name) {
    constexpr bool program = std::is_same_v<T, Program>;
    ShaderObject* object = context.shared->shader_objects.find(name);
    if (!object) return invalid_value("{} is not the name of a {}", name, program ? "program" : "shader");
    if (object->is_program() != program)
        return invalid_operation("{} is a {}", name, program ? "shader, not a program" : "program, not a shader");
    return static_cast<T&>(*object);
}

GLenum shader_type(Stage stage) {
    for (const StageNames& names : stages)
        if (names.stage == stage) return names.shader;
    return GL_NONE;
}

}  // namespace

void ShaderObject::mark_deleted() {
    deleted_ = true;
    if (users_ == 0) table_.erase(name());
}

void ShaderObject::remove_user() {
    if (--users_ == 0 && deleted_) table_.erase(name());
}

std::span<const StageNames> stage_names() { return stages; }

Result<Stage> stage_of_shader_type(const Context& context, GLenum type) {
    for (const StageNames& names : stages)
        if (names.shader == type && context.has(names.need)) return names.stage;
    return bad_enum("shader type", type);
}

Result<Shader&> find_shader(Context& context, GLuint name) { return find_as<Shader>(context, name); }

Result<Program&> find_program(Context& context, GLuint name) { return find_as<Program>(context, name); }

glsl::Options compile_options(const Context& context, Stage stage) {
    const auto version = static_cast<uint16_t>(context.version() * 10);
    glsl::Options options{.stage = stage, .extensions = {}, .limits = context.limits.shader};
    if (context.is_es()) {
        options.api = glsl::Api::es;
        options.max_es_version = version >= 300 ? version : 100;
    } else {
        options.api = context.is_core() ? glsl::Api::core : glsl::Api::compatibility;
        options.max_desktop_version = version;
        options.max_es_version = 300;
    }
#define X(name, ...) \
    if (context.has(Ext::name)) options.extensions.add(glsl::Extension::name);
    TEPUI_GLSL_EXTENSIONS(X)
#undef X
    return options;
}

namespace {

// The application may never show the log of a replacement, which it did not write.
glsl::Compiled compile_or_replace(const std::string& source, glsl::Options options) {
    if (!aux::has_shader_folders()) return glsl::compile(source, options);
    const std::string name = aux::glsl_file_name(options.stage, source);
    aux::dump_shader(name, source);
    const std::optional<std::string> replacement = aux::find_replacement(name);
    if (!replacement || replacement == source) return glsl::compile(source, options);
    options.file_name = name;
    glsl::Compiled compiled = glsl::compile(*replacement, options);
    log("{} is replaced{}{}", name, compiled.log.empty() ? "" : ":\n", compiled.log);
    return compiled;
}

}  // namespace

void compile(const Context& context, Shader& shader) {
    glsl::Compiled compiled = shader.source ? compile_or_replace(*shader.source, compile_options(context, shader.stage))
                                            : glsl::Compiled{nullptr, "error: the shader has no source\n"};
    shader.unit = std::move(compiled.unit);
    shader.log = std::move(compiled.log);
}

Result<std::string> join_source(GLsizei count, const GLchar* const* strings, const GLint* lengths) {
    TRY(check_not_negative("the count", count));
    if (count > 0 && !strings) return invalid_value("the array of strings is null");
    std::string source;
    for (GLsizei i = 0; i < count; ++i) {
        if (!strings[i]) return invalid_operation("string {} is null", i);
        // Some applications count the terminator in.
        source.append(strings[i], lengths && lengths[i] >= 0 ? strnlen(strings[i], lengths[i]) : strlen(strings[i]));
    }
    return source;
}

Status get_shader_parameter(const Shader& shader, GLenum name, Output out) {
    switch (name) {
    case GL_SHADER_TYPE: return out.put(shader_type(shader.stage));
    case GL_DELETE_STATUS: return out.put(shader.is_deleted());
    case GL_COMPILE_STATUS: return out.put(shader.unit != nullptr);
    case GL_INFO_LOG_LENGTH: return out.put(query_length(shader.log));
    case GL_SHADER_SOURCE_LENGTH: return out.put(shader.source ? shader.source->size() + 1 : 0);
    default: return bad_enum("shader parameter", name);
    }
}

namespace api {

Result<GLuint> create_shader(Context& context, GLenum type) {
    const Stage stage = TRY(stage_of_shader_type(context, type));
    Names& table = context.shared->shader_objects;
    const GLuint name = table.reserve();
    table.insert(std::make_shared<Shader>(name, table, stage));
    return name;
}

Status delete_shader(Context& context, GLuint name) {
    if (name != 0) TRY(find_shader(context, name)).mark_deleted();
    return {};
}

GLboolean is_shader(Context& context, GLuint name) { return static_cast<bool>(find_shader(context, name)); }

Status shader_source(Context& context, GLuint name, GLsizei count, const GLchar* const* strings, const GLint* lengths) {
    Shader& shader = TRY(find_shader(context, name));
    shader.source = TRY(join_source(count, strings, lengths));
    return {};
}

Status compile_shader(Context& context, GLuint name) {
    compile(context, TRY(find_shader(context, name)));
    return {};
}

Status shader_binary(Context&, GLsizei count, const GLuint*, GLenum format, const void*, GLsizei length) {
    TRY(check_not_negative("the count", count));
    TRY(check_not_negative("the length", length));
    return bad_enum("shader binary format", format);
}

// The compiler holds nothing between shaders that would be worth giving back.
void release_shader_compiler(Context&) {}

Status get_shaderiv(Context& context, GLuint name, GLenum parameter, GLint* value) {
    return get_shader_parameter(TRY(find_shader(context, name)), parameter, {value, Scalar::i32});
}

Status get_shader_info_log(Context& context, GLuint name, GLsizei capacity, GLsizei* length, GLchar* log) {
    return put_string(TRY(find_shader(context, name)).log, capacity, length, log);
}

Status get_shader_source(Context& context, GLuint name, GLsizei capacity, GLsizei* length, GLchar* source) {
    return put_string(TRY(find_shader(context, name)).source.value_or(""), capacity, length, source);
}

Status get_shader_precision_format(Context& context, GLenum shader, GLenum type, GLint* range, GLint* precision) {
    if (shader != GL_VERTEX_SHADER && shader != GL_FRAGMENT_SHADER) return bad_enum("shader type", shader);
    if (type < GL_LOW_FLOAT || type > GL_HIGH_INT) return bad_enum("precision", type);
    if (type < GL_HIGH_FLOAT && shader == GL_FRAGMENT_SHADER && context.limits.half_floats) {
        TRY(Output{range, Scalar::i32}.put(std::array{15, 15}));
        return Output{precision, Scalar::i32}.put(10);
    }
    const bool is_float = type <= GL_HIGH_FLOAT;
    TRY(Output{range, Scalar::i32}.put(is_float ? std::array{127, 127} : std::array{31, 30}));
    return Output{precision, Scalar::i32}.put(is_float ? 23 : 0);
}

}  // namespace api
}  // namespace tepui::gl
