#include "backends.h"
#include "compiler/nv50/assembler.h"
#include "compiler/nv50/nv50.h"
#include "compiler/passes/gpu.h"
#include "compiler/passes/passes.h"
#include "hw/nvidia/disassemble.h"

namespace tepui::tools {
namespace {

using ir::Stage;

// Here a wave is a warp.
constexpr std::string_view columns[] = {"instructions", "bytes", "cycles", "registers", "waves", "spills", "local"};

Result<std::vector<MachineShader>> compile(std::string_view chip, const ir::Program& program, bool with_ir) {
    std::string listing;
    const nv50::Options options{.chip = chip == "gm20b" ? nv50::Chip::gm20b : nv50::Chip::gm107,
                                .listing = with_ir ? &listing : nullptr};
    std::vector<MachineShader> shaders;
    nv50::VertexKey key{.clip_distances = 0xff, .point_size = true, .layer = true};
    for (const Stage stage : {Stage::compute, Stage::fragment, Stage::geometry, Stage::vertex}) {
        if (!program.shaders[stage]) continue;
        const ir::Shader& shader = *program.shaders[stage];
        // Without a later stage to ask, all that is written is stored.
        if (shaders.empty()) key.wanted = passes::masks_of(passes::gather_usage(shader.function).outputs);
        const nv50::Binary binary = stage == Stage::compute    ? nv50::compile_compute(shader, {}, options)
                                    : stage == Stage::fragment ? nv50::compile_fragment(shader, {}, options)
                                                               : nv50::compile_vertex(shader, key, {}, options);
        if (binary.code.empty()) return Failure{"the back end cannot compile it"};
        if (stage == Stage::geometry) key = {.last = false};
        key.wanted = binary.slots_read;
        const nv50::Statistics& counts = binary.statistics;
        shaders.insert(shaders.begin(), {name_of(stage),
                                         to_code(binary.code),
                                         std::exchange(listing, {}),
                                         {counts.instructions, counts.code_bytes, counts.cycles, binary.registers,
                                          counts.warps, counts.spills, binary.local_bytes}});
    }
    return shaders;
}

Result<Code> assemble(std::string_view, std::string_view text) { return to_code(TRY(nv50::assemble(text))); }

std::string disassemble(std::string_view, const Code& code) {
    return hw::nvidia::disassemble(to_words<uint64_t>(code));
}

}  // namespace

// A control word and its three instructions go together.
const Backend nv50_backend{columns, 4 * sizeof(uint64_t), compile, assemble, disassemble};

}  // namespace tepui::tools
