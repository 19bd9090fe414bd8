// Transform feedback: from the names that the application gave to the scalars that are captured.
#include "compiler/link/linker.h"

namespace tepui::link {
namespace {

struct Candidates {
    std::vector<Variable> variables;
    std::vector<ir::Reference> first_scalars;
};

Result<Candidates> candidates_of(const LinkedStage& stage) {
    Candidates candidates;
    for (const uint32_t symbol : stage.symbols_in(ir::Storage::output)) {
        for (const Leaf& leaf : TRY(leaves_of(stage.module.symbols[symbol]))) {
            candidates.variables.push_back(leaf.reflect(bit(stage.stage)));
            candidates.first_scalars.push_back({symbol, leaf.scalar});
        }
    }
    return candidates;
}

Result<void> capture(Linker& linker, const Candidates& candidates, const std::string& name, uint16_t buffer) {
    const std::optional<Element> found = find_variable(candidates.variables, name);
    if (!found) return error("transform feedback varying `{}` is not an output", name);
    Variable variable = candidates.variables[found->variable];
    if (variable.name != name + "[0]") variable.array_size = 1;
    const uint32_t words = variable.array_size * variable.type->scalars;
    uint32_t& stride = linker.program.code.feedback_strides[buffer];
    const ir::Limits& limits = linker.options.limits;
    TRY(check_limit(stride / 4 + words,
                    linker.options.feedback_interleaved ? limits.feedback_interleaved_components
                                                        : limits.feedback_separate_components,
                    "components in a transform feedback buffer"));
    variable.name = name;
    variable.location = -1;
    variable.feedback_buffer = buffer;
    variable.offset = static_cast<int32_t>(stride);

    ir::Reference scalar = candidates.first_scalars[found->variable];
    scalar.part += found->element * variable.type->scalars;
    for (uint32_t i = 0; i < words; ++i, ++scalar.part, stride += 4) {
        if (std::exchange(linker.last_vertex_stage()->uses[scalar.symbol].scalars[scalar.part].wanted, true))
            return error("transform feedback captures `{}` twice", name);
        linker.captures.push_back({scalar, buffer, stride});
    }
    linker.program.feedback_varyings.push_back(std::move(variable));
    return {};
}

}  // namespace

Result<void> find_captures(Linker& linker) {
    const Options& options = linker.options;
    const std::vector<std::string>& names = options.feedback_varyings;
    if (names.empty()) return {};
    const LinkedStage* stage = linker.last_vertex_stage();
    if (!stage) return error("transform feedback needs a vertex or a geometry shader");
    if (!options.feedback_interleaved)
        TRY(check_limit(names.size(), options.limits.feedback_buffers, "transform feedback buffers"));
    const Candidates candidates = TRY(candidates_of(*stage));
    for (size_t i = 0; i < names.size(); ++i)
        TRY(capture(linker, candidates, names[i], options.feedback_interleaved ? 0 : i));
    return {};
}

}  // namespace tepui::link
