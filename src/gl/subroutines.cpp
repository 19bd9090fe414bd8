// ARB_shader_subroutine: which functions a context has selected. They are its state, not the program's.
#include <algorithm>

#include "gl/program.h"

namespace tepui::gl {
namespace {

// The first function that suits each location.
std::vector<GLuint> default_indices(const link::Subroutines& subroutines) {
    std::vector<GLuint> indices(subroutines.locations);
    for (const link::Variable& uniform : subroutines.uniforms)
        std::fill_n(&indices[uniform.location], uniform.array_size, uniform.compatible.front());
    return indices;
}

// What was selected for another executable does not count.
std::vector<GLuint>& selected_indices(Context& context, const Executable& executable, Stage stage) {
    SubroutineSelection& selection = context.programs->subroutines[stage];
    if (selection.executable.lock().get() != &executable)
        selection = {executable.weak_from_this(), default_indices(executable.linked.subroutines[stage])};
    return selection.indices;
}

Result<const Executable&> executable_in_use(const Context& context, Stage stage) {
    const ProgramState& state = *context.programs;
    const Stages stages = state.current    ? stages_of(state.current->executable)
                          : state.pipeline ? state.pipeline->executables()
                                           : Stages{};
    if (!stages[stage]) return invalid_operation("no {} shader is in use", ir::name_of(stage));
    return *stages[stage];
}

}  // namespace

void fill_subroutine_uniforms(Context& context, Executable& executable, Stage stage) {
    for (const link::Variable& uniform : executable.linked.subroutines[stage].uniforms)
        std::copy_n(&selected_indices(context, executable, stage)[uniform.location], uniform.array_size,
                    &executable.words[uniform.word]);
}

void reset_subroutines(Context& context) {
    for (SubroutineSelection& selection : context.programs->subroutines) {
        if (selection.indices.empty()) continue;
        selection = {};
        context.touch(Dirty::constants);
    }
}

namespace api {

Status uniform_subroutinesuiv(Context& context, GLenum type, GLsizei count, const GLuint* indices) {
    const Stage stage = TRY(stage_of_shader_type(context, type));
    const Executable& executable = TRY(executable_in_use(context, stage));
    const link::Subroutines& subroutines = executable.linked.subroutines[stage];
    if (static_cast<uint32_t>(count) != subroutines.locations)
        return invalid_value("the stage has {} subroutine uniform locations, not {}", subroutines.locations, count);
    if (!indices) return {};
    for (const link::Variable& uniform : subroutines.uniforms) {
        for (const GLuint index : std::span(indices + uniform.location, uniform.array_size)) {
            TRY(check_index("subroutine", index, subroutines.functions.size()));
            if (!std::ranges::count(uniform.compatible, index))
                return invalid_operation("subroutine {} is not of the type of {}", index, uniform.name);
        }
    }
    selected_indices(context, executable, stage).assign(indices, indices + count);
    context.touch(Dirty::constants);
    return {};
}

Status get_uniform_subroutine(Context& context, GLenum type, GLint location, Output out) {
    const Stage stage = TRY(stage_of_shader_type(context, type));
    const std::vector<GLuint>& indices = selected_indices(context, TRY(executable_in_use(context, stage)), stage);
    TRY(check_index("location", location, indices.size()));
    return out.put(indices[location]);
}

}  // namespace api
}  // namespace tepui::gl
