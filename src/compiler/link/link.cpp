#include <algorithm>

#include "compiler/ir/print.h"
#include "compiler/link/linker.h"
#include "compiler/passes/passes.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::link {
namespace {

using ir::Storage;

Result<void> check_stages(const Linker& linker) {
    const Program& program = linker.program;
    const Options& options = linker.options;
    if (program.stages == 0 && options.api != Api::compatibility) return error("the program has no shaders");
    if (program.has(Stage::compute) && program.stages != bit(Stage::compute))
        return error("a compute shader cannot be linked with shaders of other stages");
    if (options.separable || program.has(Stage::compute)) return {};
    if (!program.has(Stage::vertex) && (options.api == Api::es || program.has(Stage::geometry)))
        return error("the program has no vertex shader");
    if (!program.has(Stage::fragment) && options.api == Api::es) return error("the program has no fragment shader");
    return {};
}

bool writes(const LinkedStage& stage, std::string_view name) {
    const ir::Symbol* symbol = stage.find_builtin(name, Storage::output);
    return symbol != nullptr && symbol->assigned;
}

// A compile refuses these within one shader, but a stage may have several.
Result<void> check_outputs(const Linker& linker, const LinkedStage& stage) {
    if (stage.stage == Stage::vertex && !stage.module.es && linker.program.version < 140 &&
        !writes(stage, "gl_Position"))
        return error("the vertex shader does not write `gl_Position`");
    if (writes(stage, "gl_ClipVertex") && writes(stage, "gl_ClipDistance"))
        return error("the {} shader writes both `gl_ClipVertex` and `gl_ClipDistance`", name_of(stage.stage));
    if (stage.stage != Stage::fragment) return {};
    const bool own = std::ranges::any_of(stage.module.symbols, [](const ir::Symbol& symbol) {
        return symbol.storage == Storage::output && !symbol.builtin && symbol.assigned;
    });
    if (int{own} + int{writes(stage, "gl_FragColor")} + int{writes(stage, "gl_FragData")} > 1)
        return error("the fragment shader writes more than one of `gl_FragColor`, `gl_FragData` and its own outputs");
    return {};
}

Result<void> check_layout(const ir::Limits& limits, const ir::Shader& shader) {
    if (limits.stages[shader.stage].constant_components == 0)
        return error("the driver has no {} shaders", name_of(shader.stage));
    if (shader.stage == Stage::geometry)
        return check_limit(shader.max_vertices, limits.geometry_output_vertices, "output vertices", shader.stage);
    if (shader.stage != Stage::compute) return {};
    uint64_t invocations = 1;
    for (size_t axis = 0; axis < 3; ++axis) {
        TRY(check_limit(shader.workgroup_size[axis], limits.workgroup_size[axis], "invocations on an axis",
                        shader.stage));
        invocations *= shader.workgroup_size[axis];
    }
    TRY(check_limit(invocations, limits.workgroup_invocations, "invocations in a group", shader.stage));
    return check_limit(shader.shared_size, limits.shared_memory_size, "bytes of shared memory", shader.stage);
}

Result<void> run(Linker& linker) {
    TRY(check_stages(linker));
    Cost cost;
    for (LinkedStage& stage : linker.stages) {
        TRY(check_outputs(linker, stage));
        TRY(check_layout(linker.options.limits, stage.module.shader));
        make_position_exact(stage);
        find_uniforms(stage);
        passes::optimize(stage.module.shader.function);
        TRY(check_bounds(stage.module.shader, cost));
        TRY(find_uses(stage));
    }
    for (const auto step :
         {join_resources, assign_uniforms, assign_subroutines, assign_blocks, assign_counters, fill_tables,
          assign_attributes, assign_targets, find_captures, assign_varyings, reflect_interfaces}) {
        TRY(step(linker));
    }
    relocate(linker);
    share_varyings(linker.program);
    return {};
}

}  // namespace

LinkedStage* Linker::find(Stage stage) {
    const auto found = std::ranges::find(stages, stage, &LinkedStage::stage);
    return found == stages.end() ? nullptr : &*found;
}

Result<void> check_limit(uint64_t count, uint64_t limit, std::string_view what, std::optional<Stage> stage) {
    if (count <= limit) return {};
    const std::string who = stage ? fmt::format("{} shader", name_of(*stage)) : "program";
    return error("the {} has {} {}, and the limit is {}", who, count, what, limit);
}

Result<Program> link(std::vector<ir::Module> modules, const Options& options) {
    Linker linker{options};
    Program& program = linker.program;
    program.separable = options.separable;
    program.feedback_interleaved = options.feedback_interleaved;
    for (ir::Module& module : modules) {
        program.stages |= bit(module.shader.stage);
        program.version = std::max(program.version, module.version);
        program.es = module.es;
        linker.stages.push_back({module.shader.stage, std::move(module)});
    }
    if (Result<void> result = run(linker); !result) return error("error: {}\n", result.error().message);
    if (debug_enabled("ir")) log("linked a program:\n{}", ir::to_string(program.code));
    return std::move(program);
}

}  // namespace tepui::link
