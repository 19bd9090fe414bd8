// Shaders, programs and program pipelines.
#pragma once

#include "compiler/glsl/compile.h"
#include "compiler/link/link.h"
#include "gl/context.h"

namespace tepui::gl {

using ir::PerStage;
using ir::Stage;

// Shaders and programs share their names. One that is deleted keeps its name for as long as anything uses it.
class ShaderObject : public Object {
public:
    ShaderObject(GLuint name, Names& table) : Object(name), table_(table) {}

    virtual bool is_program() const = 0;
    bool is_deleted() const { return deleted_; }
    void add_user() { ++users_; }
    // Either may destroy the object.
    void remove_user();
    void mark_deleted();

    std::string log;

private:
    Names& table_;
    uint32_t users_ = 0;
    bool deleted_ = false;
};

// An attachment of a shader, or a binding of a program.
template <class T>
class Use {
public:
    Use(std::shared_ptr<T> object = nullptr) : object_(std::move(object)) {
        if (object_) object_->add_user();
    }
    Use(const Use& other) : Use(other.object_) {}
    Use& operator=(Use other) {
        object_.swap(other.object_);
        return *this;
    }
    ~Use() {
        if (object_) object_->remove_user();
    }

    T* get() const { return object_.get(); }
    T* operator->() const { return get(); }
    explicit operator bool() const { return get() != nullptr; }
    GLuint name() const { return name_of(object_); }

private:
    std::shared_ptr<T> object_;
};

class Shader : public ShaderObject {
public:
    Shader(GLuint name, Names& table, Stage for_stage) : ShaderObject(name, table), stage(for_stage) {}
    bool is_program() const override { return false; }

    const Stage stage;
    std::optional<std::string> source;
    std::shared_ptr<const glsl::Unit> unit;  // null unless the last compilation succeeded
};

// The product of one link, and what the application has set in it since.
struct Executable : std::enable_shared_from_this<Executable> {
    explicit Executable(link::Program program);

    const link::Program linked;
    std::vector<uint32_t> words;
    std::vector<uint32_t> uniform_bindings, storage_bindings;  // by block
    std::shared_ptr<pipe::Program> code;                       // the driver's, from the first time that it runs alone
    uint32_t captures = 0;                                     // transform feedback objects that are active with it
};

class Program : public ShaderObject {
public:
    using ShaderObject::ShaderObject;
    bool is_program() const override { return true; }

    // What queries see: an empty program unless the last link succeeded.
    const link::Program& reflection() const;
    Result<Executable&> linked_executable() const;

    std::vector<Use<Shader>> shaders;
    link::Options options;  // for the next link
    bool linked = false, validated = false;
    bool retrievable = false, next_retrievable = false;  // only a hint: every binary can be retrieved
    // Of the last link that succeeded: a failed one leaves it running wherever it is in use.
    std::shared_ptr<Executable> executable;
};

// The executable of each stage; several may be the same.
using Stages = PerStage<std::shared_ptr<Executable>>;

class ProgramPipeline : public Object {
public:
    using Object::Object;

    Stages executables() const;

    PerStage<Use<Program>> programs;
    Use<Program> active;  // for glUniform
    bool validated = false;
    std::string log;
};

struct SubroutineSelection {
    std::weak_ptr<const Executable> executable;
    std::vector<GLuint> indices;  // by location
};

struct ProgramState {
    Use<Program> current;
    std::shared_ptr<ProgramPipeline> pipeline;  // counts only while there is no current program
    PerStage<SubroutineSelection> subroutines;
};

constexpr GLenum program_binary_format = 0x7e90;  // opaque to applications, which ask for it

struct StageNames {
    Stage stage;
    Need need;
    GLenum shader;
    GLbitfield bit;
    GLenum referenced_by, block_referenced_by, counters_referenced_by;
    GLenum subroutines, subroutine_uniforms;  // interfaces
};

// The stages that GL has so far, whether or not a context does.
std::span<const StageNames> stage_names();
Result<Stage> stage_of_shader_type(const Context& context, GLenum type);

Result<Shader&> find_shader(Context& context, GLuint name);
Result<Program&> find_program(Context& context, GLuint name);

// How this context compiles and links.
glsl::Options compile_options(const Context& context, Stage stage);
link::Options link_options(const Context& context);
void compile(const Context& context, Shader& shader);
// The arguments of glShaderSource as one text.
Result<std::string> join_source(GLsizei count, const GLchar* const* strings, const GLint* lengths);

Status get_shader_parameter(const Shader& shader, GLenum name, Output out);
Status get_program_parameter(const Context& context, const Program& program, GLenum name, Output out);

// What a draw or a dispatch would run. It fails if the bound pipeline is not valid.
Result<Stages> current_stages(const Context& context);
// The last one before the rasteriser, or null.
const std::shared_ptr<Executable>& last_vertex_stage(const Stages& stages);
// GL_INVALID_OPERATION if samplers of two types use one unit.
Status check_texture_units(const Stages& stages);
// Each stage of the executable.
Stages stages_of(const std::shared_ptr<Executable>& executable);
PerStage<const link::Program*> linked_programs(const Stages& stages);

// Puts the context's selection into the executable's words.
void fill_subroutine_uniforms(Context& context, Executable& executable, Stage stage);
// As any change of the programs in use must.
void reset_subroutines(Context& context);

// GL_FLOAT_VEC3, GL_SAMPLER_2D and so on; GL_NONE for null.
GLenum type_enum(const ir::Type* type);
GLenum texture_target(const ir::TextureShape& shape);
GLenum primitive_enum(ir::Primitive primitive);

// A query for a string, with the check of its buffer's size.
inline Status put_string(std::string_view text, GLsizei capacity, GLsizei* length, GLchar* out) {
    TRY(check_not_negative("the buffer's size", capacity));
    copy_string(text, capacity, length, out);
    return {};
}

// The length that a query gives: with the terminator, but 0 for no text at all.
inline size_t query_length(const std::string& text) { return text.empty() ? 0 : text.size() + 1; }

}  // namespace tepui::gl
