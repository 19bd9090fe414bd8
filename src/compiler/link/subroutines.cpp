// Subroutines and their uniforms, which have indices and locations of their own in each stage.
#include <algorithm>

#include "compiler/link/linker.h"

namespace tepui::link {
namespace {

Result<void> assign_locations(Subroutines& subroutines, Stage stage) {
    std::vector<UniformLocation> taken;
    uint32_t first_free = 0;
    for (const bool given : {true, false}) {
        for (uint32_t i = 0; i < subroutines.uniforms.size(); ++i) {
            Variable& uniform = subroutines.uniforms[i];
            if (given != (uniform.location >= 0)) continue;
            if (!given)
                uniform.location = static_cast<int32_t>(find_free_locations(taken, first_free, uniform.array_size));
            const size_t end = uniform.location + uniform.array_size;
            TRY(check_limit(end, ir::max_subroutine_locations, "subroutine uniform locations", stage));
            taken.resize(std::max(taken.size(), end));
            for (size_t location = uniform.location; location < end; ++location) {
                if (std::exchange(taken[location].uniform, i) != UniformLocation::invalid)
                    return error("location {} of `{}` belongs to another subroutine uniform too", location,
                                 uniform.name);
            }
        }
    }
    subroutines.locations = taken.size();
    return {};
}

Result<void> reflect(const LinkedStage& stage, Subroutines& subroutines) {
    const std::vector<ir::Subroutine>& functions = stage.module.subroutines;
    for (const ir::Subroutine& function : functions)
        subroutines.functions.push_back({std::string(function.name), ir::basic_type(ir::BaseType::uint32)});
    for (const uint32_t i : stage.symbols_in(ir::Storage::uniform)) {
        const ir::Symbol& symbol = stage.module.symbols[i];
        if (symbol.subroutine_type.empty() || !stage.uses[i].active) continue;
        for (const Leaf& leaf : TRY(leaves_of(symbol))) {
            Variable& uniform = subroutines.uniforms.emplace_back(leaf.reflect(bit(stage.stage)));
            uniform.word = static_cast<int32_t>(stage.uses[i].base + leaf.scalar);
            for (uint32_t index = 0; index < functions.size(); ++index)
                if (std::ranges::count(functions[index].types, symbol.subroutine_type))
                    uniform.compatible.push_back(index);
        }
    }
    return assign_locations(subroutines, stage.stage);
}

}  // namespace

Result<void> assign_subroutines(Linker& linker) {
    for (const LinkedStage& stage : linker.stages) TRY(reflect(stage, linker.program.subroutines[stage.stage]));
    return {};
}

}  // namespace tepui::link
