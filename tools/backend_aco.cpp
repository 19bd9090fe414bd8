#include "backends.h"
#include "compiler/aco/aco.h"
#include "compiler/aco/assemble/assembler.h"
#include "compiler/passes/passes.h"
#include "hw/amd/disassemble.h"

namespace tepui::tools {
namespace {

using ir::Stage;

constexpr std::string_view columns[] = {"instructions", "valu",  "bytes",  "sgprs",
                                        "vgprs",        "waves", "spills", "scratch"};

// Without a fragment shader to ask, all that is written is exported.
aco::VertexKey key_for_all_outputs(const ir::Shader& last) {
    aco::VertexKey key;
    const passes::Usage usage = passes::gather_usage(last.function);
    for (uint32_t slot = ir::slot::generic; slot < ir::slot::count; ++slot)
        key.parameters[slot / 4] |= usage.outputs[slot] << slot % 4;
    return key;
}

Result<std::vector<MachineShader>> compile(std::string_view, const ir::Program& program, bool with_ir) {
    std::vector<MachineShader> shaders;
    std::string listing;
    const aco::Options options{.listing = with_ir ? &listing : nullptr};
    bool failed = false;
    const auto keep = [&](std::string_view stage, const aco::Binary& binary) {
        const aco::Statistics& counts = binary.statistics;
        failed |= binary.code.empty();
        shaders.insert(shaders.begin(),
                       {stage,
                        to_code(binary.code),
                        std::exchange(listing, {}),
                        {counts.instructions, counts.valu, counts.code_bytes, binary.sgprs, binary.vgprs, counts.waves,
                         counts.spilled_sgprs + counts.spilled_vgprs, binary.scratch_bytes_per_wave}});
    };

    const auto& stages = program.shaders;
    const ir::Shader nothing;
    const ir::Shader& vertex = stages[Stage::vertex] ? *stages[Stage::vertex] : nothing;
    aco::VertexKey key = key_for_all_outputs(stages[Stage::geometry] ? *stages[Stage::geometry] : vertex);
    key.clip_distances = 0xff;
    key.point_size = key.layer = true;
    if (stages[Stage::compute]) keep("compute", aco::compile_compute(*stages[Stage::compute], options));
    if (stages[Stage::fragment]) {
        aco::FragmentKey targets;
        targets.colors.fill(aco::ExportFormat::fp16);
        const aco::Binary fragment = aco::compile_fragment(*stages[Stage::fragment], targets, options);
        key.parameters = fragment.fragment.slots_read;
        keep("fragment", fragment);
    }
    if (stages[Stage::geometry]) {
        const auto [merged, copy] = aco::compile_geometry(vertex, *stages[Stage::geometry], key, {}, options);
        std::string both = std::exchange(listing, {});
        keep("copy", copy);
        listing = std::move(both);
        keep("geometry", merged);
    } else if (stages[Stage::vertex]) {
        keep("vertex", aco::compile_vertex(vertex, key, {}, options));
    }
    if (failed) return Failure{"the back end cannot compile it"};
    return shaders;
}

Result<Code> assemble(std::string_view, std::string_view text) { return to_code(TRY(aco::assemble(text))); }

std::string disassemble(std::string_view, const Code& code) { return hw::amd::listing(to_words<uint32_t>(code)); }

}  // namespace

const Backend aco_backend{columns, sizeof(uint32_t), compile, assemble, disassemble};

}  // namespace tepui::tools
