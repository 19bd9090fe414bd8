// The phases in order. README.md says what each is for.
#include "compiler/aco/emit/emit.h"
#include "compiler/aco/optimize/optimize.h"
#include "compiler/aco/select/stages.h"
#include "compiler/machine/passes.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::aco {
namespace {

Result<void> check_encodings(std::span<const CodeLine> code) {
    for (const CodeLine& line : code) {
        if (const char* why = line.is_label ? nullptr : amd::why_invalid(line.instr))
            return Failure{fmt::format("{}: {}", info(line.instr.opcode).name, why)};
    }
    return {};
}

Result<void> run_phases(Compilation& compilation, const Options& options) {
    const bool checks = debug_enabled("validate");
    Program& program = compilation.program;
    if (checks) TRY(machine::validate(program));
    if (options.optimize) machine::number_values(program);
    machine::remove_dead_code(program);
    if (options.optimize) optimize(program);
    fit_operands(program);

    const Allocation allocation = TRY(allocate(compilation, options, checks));
    std::vector<CodeLine> code = lower(compilation, allocation, lay_out(compilation));
    insert_waits(code);
    insert_nops(code);
    if (checks) TRY(check_encodings(code));
    encode(code, compilation.binary);

    Statistics& statistics = compilation.binary.statistics;
    statistics.waves = waves_per_simd(compilation);
    statistics.spilled_sgprs = allocation.scalar_spill_bytes / 4;
    statistics.spilled_vgprs = allocation.vector_spill_bytes / 4;
    return {};
}

Binary finish(Compilation compilation, const Options& options) {
    if (const Result<void> done = run_phases(compilation, options); !done)
        log("aco cannot compile a shader: {}", done.error().message);
    return std::move(compilation.binary);
}

}  // namespace

Binary compile_vertex(const ir::Shader& vertex, const VertexKey& key, const Feedback& feedback,
                      const Options& options) {
    return finish(select_vertex(vertex, key, feedback, options), options);
}

GeometryBinaries compile_geometry(const ir::Shader& vertex, const ir::Shader& geometry, const VertexKey& key,
                                  const Feedback& feedback, const Options& options) {
    auto [merged, copy] = select_geometry(vertex, geometry, key, feedback, options);
    return {finish(std::move(merged), options), finish(std::move(copy), options)};
}

Binary compile_fragment(const ir::Shader& fragment, const FragmentKey& key, const Options& options) {
    return finish(select_fragment(fragment, key, options), options);
}

Binary compile_compute(const ir::Shader& compute, const Options& options) {
    return finish(select_compute(compute, options), options);
}

}  // namespace tepui::aco
