#include <algorithm>

#include "backends.h"
#include "compiler/ir3/assembler.h"
#include "compiler/ir3/ir3.h"
#include "compiler/passes/passes.h"
#include "hw/adreno/disassemble.h"

namespace tepui::tools {
namespace {

using hw::adreno::Generation;
using ir::Stage;

constexpr std::string_view columns[] = {"instructions", "nops",  "ss",     "sy",
                                        "registers",    "waves", "spills", "constants"};

// a630 is of the sixth.
Generation generation_of(std::string_view chip) { return static_cast<Generation>(chip[1] - '0'); }

// Without a fragment shader to ask, all that is written is passed on.
ir3::Varyings all_outputs(const ir::Shader& last) {
    ir3::Varyings varyings;
    const passes::Usage usage = passes::gather_usage(last.function);
    for (uint32_t slot = ir::slot::generic; slot < ir::slot::generic + ir3::max_varyings; ++slot)
        varyings.slots[slot / 8] |= usage.outputs[slot] << slot % 8;
    return varyings;
}

// The linker has been generous.
bool is_within_limits(const ir::Program& program) {
    return std::ranges::all_of(program.shaders, [](const std::optional<ir::Shader>& shader) {
        return !shader || passes::gather_usage(shader->function).textures >> ir3::max_textures == 0;
    });
}

Result<std::vector<MachineShader>> compile(std::string_view chip, const ir::Program& program, bool with_ir) {
    if (generation_of(chip) != Generation::a6xx) return Failure{"there is only an assembler for this chip"};
    if (!is_within_limits(program)) return Failure{"it has more textures than the chip"};
    std::vector<MachineShader> shaders;
    std::string listing;
    const ir3::Options options{.listing = with_ir ? &listing : nullptr};
    bool failed = false;
    const auto keep = [&](std::string_view stage, const ir3::Binary& binary) {
        const ir3::Statistics& counts = binary.statistics;
        failed |= binary.code.empty();
        shaders.insert(shaders.begin(), {stage,
                                         to_code(binary.code),
                                         std::exchange(listing, {}),
                                         {counts.instructions, counts.nops, counts.ss, counts.sy, binary.full_registers,
                                          counts.waves, counts.spilled_bytes / 4, binary.constants.length}});
    };

    const auto& stages = program.shaders;
    const ir::Shader nothing;
    const ir::Shader& vertex = stages[Stage::vertex] ? *stages[Stage::vertex] : nothing;
    ir3::VertexKey key{.clip_distances = 0xff, .point_size = true, .layer = true};
    const ir3::VertexKey binning = key;
    key.varyings = all_outputs(stages[Stage::geometry] ? *stages[Stage::geometry] : vertex);
    if (stages[Stage::compute]) keep("compute", ir3::compile_compute(*stages[Stage::compute], options));
    if (stages[Stage::fragment]) {
        const ir3::Binary fragment = ir3::compile_fragment(*stages[Stage::fragment], {}, options);
        key.varyings = fragment.fragment.varyings;
        keep("fragment", fragment);
    }
    if (stages[Stage::geometry]) {
        const ir3::GeometryBinaries both = ir3::compile_geometry(vertex, *stages[Stage::geometry], key, {}, options);
        std::string both_listings = std::exchange(listing, {});
        keep("geometry", both.geometry);
        listing = std::move(both_listings);
        keep("vertex", both.vertex);
    } else if (stages[Stage::vertex]) {
        keep("binning", ir3::compile_vertex(vertex, binning, {}, options));
        keep("vertex", ir3::compile_vertex(vertex, key, {}, options));
    }
    if (failed) return Failure{"the back end cannot compile it"};
    return shaders;
}

Result<Code> assemble(std::string_view chip, std::string_view text) {
    return to_code(TRY(ir3::assemble(text, generation_of(chip))).words);
}

std::string disassemble(std::string_view chip, const Code& code) {
    return hw::adreno::listing(to_words<uint64_t>(code), generation_of(chip));
}

}  // namespace

const Backend ir3_backend{columns, sizeof(uint64_t), compile, assemble, disassemble};

}  // namespace tepui::tools
