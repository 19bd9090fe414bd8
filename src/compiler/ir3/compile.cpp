// The phases in order. README.md says what each is for.
#include "compiler/ir3/allocate.h"
#include "compiler/ir3/emit/emit.h"
#include "compiler/ir3/optimize/optimize.h"
#include "compiler/ir3/select/stages.h"
#include "compiler/machine/passes.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::ir3 {
namespace {

void tidy(Program& program, const Options& options) {
    if (options.optimize) machine::number_values(program);
    machine::remove_dead_code(program);
}

Result<void> run_phases(Compilation& compilation, const Options& options) {
    const bool checks = debug_enabled("validate");
    Program& program = compilation.program;
    if (checks) TRY(machine::validate(program));
    tidy(program, options);
    if (options.optimize) {
        combine(program);
        machine::remove_dead_code(program);
    }
    fit_operands(compilation);
    tidy(program, options);
    load_constant_parts(program);

    lower_pseudo(compilation, TRY(allocate(compilation, options, checks)));
    if (options.optimize) machine::schedule_allocated(program);
    Code code = lay_out(compilation);
    legalize(code, compilation);
    if (compilation.stage == ir::Stage::fragment) mark_last_uses(code, compilation.binary.fragment);
    return encode(code, compilation.binary);
}

Binary finish(Compilation compilation, const Options& options) {
    if (const Result<void> done = run_phases(compilation, options); !done)
        log("ir3 cannot compile a shader: {}", done.error().message);
    return std::move(compilation.binary);
}

}  // namespace

Binary compile_vertex(const ir::Shader& vertex, const VertexKey& key, Feedback feedback, const Options& options) {
    return finish(select_vertex(vertex, key, feedback, options), options);
}

GeometryBinaries compile_geometry(const ir::Shader& vertex, const ir::Shader& geometry, const VertexKey& key,
                                  Feedback feedback, const Options& options) {
    auto [first, last, vertex_words] = select_geometry(vertex, geometry, key, feedback, options);
    return {finish(std::move(first), options), finish(std::move(last), options), vertex_words};
}

Binary compile_fragment(const ir::Shader& fragment, const FragmentKey& key, const Options& options) {
    return finish(select_fragment(fragment, key, options), options);
}

Binary compile_compute(const ir::Shader& compute, const Options& options) {
    return finish(select_compute(compute, options), options);
}

}  // namespace tepui::ir3
