// Program pipeline objects, and the choice of what each stage runs.
#include <bitset>

#include "gl/feedback.h"
#include "gl/program.h"

namespace tepui::gl {
namespace {

// A program must run all the stages that it was linked with, and no other program may come between them.
Status check_whole_programs(const ProgramPipeline& pipeline, const Stages& stages) {
    for (const Stage stage : all<Stage>) {
        if (!stages[stage]) continue;
        const link::Program& linked = stages[stage]->linked;
        const GLuint name = pipeline.programs[stage].name();
        if (!linked.separable) return invalid_operation("program {} was linked again, and not as separable", name);
        for (const Stage other : all<Stage>) {
            if (stages[other] == stages[stage]) continue;
            if (linked.has(other)) return invalid_operation("program {} is active for only some of its stages", name);
            if (stages[other] && other > stage && linked.stages > link::bit(other))
                return invalid_operation("another program lies between the stages of program {}", name);
        }
    }
    return {};
}

Status check_pipeline(const Context& context, const ProgramPipeline& pipeline, const Stages& stages) {
    if (stages == Stages{}) return invalid_operation("pipeline {} has no programs", pipeline.name());
    TRY(check_whole_programs(pipeline, stages));
    if (stages[Stage::geometry] && !stages[Stage::vertex])
        return invalid_operation("pipeline {} has a geometry shader but no vertex shader", pipeline.name());
    if (!context.is_es()) return {};

    const auto interfaces = link::check_interfaces(linked_programs(stages));
    if (!interfaces) return invalid_operation("{}", interfaces.error().message);
    return {};
}

// Every command on a pipeline but glIsProgramPipeline brings a generated name to life.
Result<std::shared_ptr<ProgramPipeline>> find_pipeline(Context& context, GLuint name) {
    if (!context.pipeline_names.in_use(name))
        return invalid_operation("{} is not a name from glGenProgramPipelines", name);
    return context.pipeline_names.find_or_create(name);
}

Result<Use<Program>> linked_program_or_none(Context& context, GLuint name) {
    if (name != 0) TRY(TRY(find_program(context, name)).linked_executable());
    return std::static_pointer_cast<Program>(context.shared->shader_objects.share(name));
}

}  // namespace

Stages ProgramPipeline::executables() const {
    Stages stages;
    for (const Stage stage : all<Stage>)
        if (programs[stage] && programs[stage]->executable->linked.has(stage))
            stages[stage] = programs[stage]->executable;
    return stages;
}

Stages stages_of(const std::shared_ptr<Executable>& executable) {
    Stages stages;
    for (const Stage stage : all<Stage>)
        if (executable->linked.has(stage)) stages[stage] = executable;
    return stages;
}

PerStage<const link::Program*> linked_programs(const Stages& stages) {
    PerStage<const link::Program*> programs{};
    for (const Stage stage : all<Stage>)
        if (stages[stage]) programs[stage] = &stages[stage]->linked;
    return programs;
}

Result<Stages> current_stages(const Context& context) {
    const ProgramState& state = *context.programs;
    if (state.current) return stages_of(state.current->executable);
    if (!state.pipeline) return Stages{};
    Stages stages = state.pipeline->executables();
    TRY(check_pipeline(context, *state.pipeline, stages));
    return stages;
}

const std::shared_ptr<Executable>& last_vertex_stage(const Stages& stages) {
    return stages[stages[Stage::geometry] ? Stage::geometry : Stage::vertex];
}

Status check_texture_units(const Stages& stages) {
    constexpr size_t units = static_cast<size_t>(Stage::count) * ir::max_textures;
    std::bitset<units> used;
    std::array<const ir::TextureShape*, units> shapes;
    for (const Stage stage : all<Stage>) {
        if (!stages[stage]) continue;
        for (const link::TextureEntry& entry : stages[stage]->linked.tables[stage].textures) {
            const uint32_t unit = stages[stage]->words[entry.word];
            if (used[unit] && *shapes[unit] != entry.shape)
                return invalid_operation("samplers of two types use texture unit {}", unit);
            used[unit] = true;
            shapes[unit] = &entry.shape;
        }
    }
    return {};
}

namespace api {

Status gen_program_pipelines(Context& context, GLsizei count, GLuint* names) {
    return context.pipeline_names.generate(count, names);
}

Status create_program_pipelines(Context& context, GLsizei count, GLuint* names) {
    return context.pipeline_names.create(count, names);
}

Status delete_program_pipelines(Context& context, GLsizei count, const GLuint* names) {
    return context.pipeline_names.remove(count, names, [&](ProgramPipeline& pipeline) {
        if (context.programs->pipeline.get() != &pipeline) return;
        context.programs->pipeline = nullptr;
        context.touch(Dirty::program);
    });
}

GLboolean is_program_pipeline(Context& context, GLuint name) { return context.pipeline_names.find(name) != nullptr; }

Status bind_program_pipeline(Context& context, GLuint name) {
    if (context.feedback->object->is_capturing()) return invalid_operation("transform feedback is capturing");
    context.programs->pipeline = name ? TRY(find_pipeline(context, name)) : nullptr;
    if (!context.programs->current) reset_subroutines(context);
    context.touch(Dirty::program);
    return {};
}

Status use_program_stages(Context& context, GLuint pipeline_name, GLbitfield bits, GLuint program_name) {
    const auto pipeline = TRY(find_pipeline(context, pipeline_name));
    GLbitfield known = 0;
    for (const StageNames& names : stage_names()) known |= context.has(names.need) ? names.bit : 0;
    if (bits != GL_ALL_SHADER_BITS && (bits & ~known)) return invalid_value("the stages {:#x} have unknown bits", bits);
    if (pipeline == context.programs->pipeline && context.feedback->object->is_capturing())
        return invalid_operation("transform feedback is capturing");
    const Use<Program> program = TRY(linked_program_or_none(context, program_name));
    if (program && !program->executable->linked.separable)
        return invalid_operation("program {} was not linked as separable", program_name);

    for (const StageNames& names : stage_names())
        if (bits & names.bit)
            pipeline->programs[names.stage] =
                program && program->reflection().has(names.stage) ? program : Use<Program>();
    if (pipeline == context.programs->pipeline && !context.programs->current) reset_subroutines(context);
    context.touch(Dirty::program);
    return {};
}

Status active_shader_program(Context& context, GLuint pipeline_name, GLuint program_name) {
    const Use<Program> program = TRY(linked_program_or_none(context, program_name));
    TRY(find_pipeline(context, pipeline_name))->active = program;
    return {};
}

Status validate_program_pipeline(Context& context, GLuint name) {
    const auto pipeline = TRY(find_pipeline(context, name));
    const Stages stages = pipeline->executables();
    pipeline->validated = check_pipeline(context, *pipeline, stages) && check_texture_units(stages);
    pipeline->log = pipeline->validated ? "" : fmt::format("error: {}\n", error_sentence());
    return {};
}

Status get_program_pipeline(Context& context, GLuint pipeline_name, GLenum name, Output out) {
    const auto pipeline = TRY(find_pipeline(context, pipeline_name));
    switch (name) {
    case GL_ACTIVE_PROGRAM: return out.put(pipeline->active.name());
    case GL_VALIDATE_STATUS: return out.put(pipeline->validated);
    case GL_INFO_LOG_LENGTH: return out.put(query_length(pipeline->log));
    default: return out.put(pipeline->programs[TRY(stage_of_shader_type(context, name))].name());
    }
}

Status get_program_pipeline_info_log(Context& context, GLuint name, GLsizei capacity, GLsizei* length, GLchar* log) {
    const auto pipeline = find_pipeline(context, name);
    if (!pipeline) return invalid_value("{} is not a name from glGenProgramPipelines", name);
    return put_string((*pipeline)->log, capacity, length, log);
}

}  // namespace api
}  // namespace tepui::gl
