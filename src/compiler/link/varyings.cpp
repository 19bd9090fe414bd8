// Gives slots to what passes between stages. Built-in varyings have their own. Of the others, a scalar gets one only if
// it is both written and read, or captured; at an end that another program may join, all do.
#include <algorithm>
#include <bitset>

#include "compiler/link/linker.h"

namespace tepui::link {
namespace {

using ir::Storage;
using Slots = std::bitset<ir::slot::count>;

struct BuiltinVarying {
    std::string_view name;
    uint32_t slot, count;
};

constexpr BuiltinVarying builtin_varyings[] = {
    {"gl_Position", ir::slot::position, 4},
    {"gl_PointSize", ir::slot::point_size, 1},
    {"gl_Layer", ir::slot::layer, 1},
    {"gl_PrimitiveID", ir::slot::primitive_id, 1},
    {"gl_ClipDistance", ir::slot::clip_distance, ir::max_clip_distances},
    {"gl_FrontColor", legacy_slot::front_color, 4},
    {"gl_Color", legacy_slot::front_color, 4},
    {"gl_FrontSecondaryColor", legacy_slot::front_secondary_color, 4},
    {"gl_SecondaryColor", legacy_slot::front_secondary_color, 4},
    {"gl_BackColor", legacy_slot::back_color, 4},
    {"gl_BackSecondaryColor", legacy_slot::back_secondary_color, 4},
    {"gl_ClipVertex", legacy_slot::clip_vertex, 4},
    {"gl_TexCoord", legacy_slot::tex_coord, 32},
    {"gl_FogFragCoord", legacy_slot::fog_coord, 1},
};

// Gives the slots that the code accesses.
Result<Slots> assign_builtins(LinkedStage& stage, Storage storage) {
    Slots accessed;
    for (const uint32_t i : stage.symbols_in(storage)) {
        if (!stage.module.symbols[i].builtin) continue;
        for (const Leaf& leaf : TRY(leaves_of(stage.module.symbols[i]))) {
            const auto* row = std::ranges::find(builtin_varyings, leaf.name, &BuiltinVarying::name);
            if (row == std::end(builtin_varyings)) continue;
            TRY(check_limit(leaf.type->scalars, row->count, "components in " + leaf.name, stage.stage));
            for (uint32_t k = 0; k < leaf.type->scalars; ++k) {
                Scalar& scalar = stage.uses[i].scalars[leaf.scalar + k];
                scalar.slot = row->slot + k;
                if (scalar.accessed) accessed.set(scalar.slot);
            }
        }
    }
    return accessed;
}

// What the rasteriser, and the passes that emulate the compatibility profile, need beside what the shader reads.
Slots with_fixed_function(Slots read) {
    for (uint32_t slot = 0; slot < ir::slot::generic; ++slot) read.set(slot);
    for (uint32_t i = 0; i < 8; ++i) read[legacy_slot::back_color + i] = read[legacy_slot::front_color + i];
    for (uint32_t i = 0; i < 4; ++i) read.set(legacy_slot::clip_vertex + i);
    return read;
}

Result<void> check_components(const Linker& linker, Stage stage, Storage storage, uint32_t count) {
    const ir::StageLimits& limits = linker.options.limits.stages[stage];
    const bool input = storage == Storage::input;
    return check_limit(count, std::min(input ? limits.input_components : limits.output_components, max_generic_slots),
                       input ? "input components" : "output components", stage);
}

// Gives slots to the wanted outputs, and takes them from the built-in ones that are not needed.
Result<uint32_t> pack_outputs(const Linker& linker, LinkedStage& stage, const Slots& needed) {
    uint32_t count = 0, builtins = 0;
    for (const uint32_t i : stage.symbols_in(Storage::output)) {
        for (Scalar& scalar : stage.uses[i].scalars) {
            if (!stage.module.symbols[i].builtin) {
                if (scalar.wanted) scalar.slot = ir::slot::generic + count++;
            } else if (!scalar.wanted && scalar.slot != unassigned && !needed[scalar.slot]) {
                scalar.slot = unassigned;
            }
            builtins += scalar.accessed && scalar.slot < ir::slot::generic;
        }
    }
    TRY(check_components(linker, stage.stage, Storage::output, count));
    // A driver has room for the position and the like beside its varying components, but not beside more than those.
    const ir::Limits& limits = linker.options.limits;
    const uint32_t room =
        std::max(limits.stages[stage.stage].output_components, limits.varying_components + ir::slot::generic);
    TRY(check_limit(count + builtins, room, "output components with the built-in ones", stage.stage));
    return count;
}

Result<void> connect(Linker& linker, LinkedStage& producer, LinkedStage& consumer, const Slots& read) {
    const std::vector<uint32_t> sources = TRY(match_interfaces(linker, producer, consumer));
    const auto for_each_pair = [&](auto visit) {
        for (size_t i = 0; i < sources.size(); ++i) {
            for (size_t k = 0; sources[i] != unassigned && k < consumer.uses[i].scalars.size(); ++k)
                visit(producer.uses[sources[i]].scalars[k], consumer.uses[i].scalars[k]);
        }
    };
    for_each_pair([](Scalar& output, const Scalar& input) { output.wanted |= output.accessed && input.accessed; });
    const uint32_t count =
        TRY(pack_outputs(linker, producer, consumer.stage == Stage::fragment ? with_fixed_function(read) : read));
    for_each_pair([](const Scalar& output, Scalar& input) { input.slot = output.slot; });
    return check_components(linker, consumer.stage, Storage::input, count);
}

std::string spell(const ir::Type* type, const ir::Qualifiers& qualifiers) {
    std::string text = fmt::format("{} {} {} {{", static_cast<int>(effective(qualifiers.interpolation)),
                                   static_cast<int>(qualifiers.precision), to_string(type));
    for (const ir::Member& member : type->without_arrays()->members)
        text += fmt::format("{} {};", spell(member.type, member.qualifiers), member.name);
    return text + '}';
}

Result<void> open_ports(Linker& linker, LinkedStage& stage, Storage storage) {
    std::vector<Port>& ports = storage == Storage::input ? linker.program.input_ports : linker.program.output_ports;
    uint32_t count = 0;
    for (const uint32_t i : stage.symbols_in(storage)) {
        const ir::Symbol& symbol = stage.module.symbols[i];
        if (symbol.builtin) continue;
        TRY(check_components(linker, stage.stage, storage, count + symbol.type->scalars));
        const std::string declaration = spell(symbol.type, symbol.qualifiers);
        for (const Leaf& leaf : TRY(leaves_of(symbol))) {
            ports.push_back({symbol.name.empty() ? fmt::format("{}.{}", symbol.link_name(), leaf.name) : leaf.name,
                             leaf.type->without_arrays(), leaf.type->length, leaf.qualifiers.location, declaration,
                             ir::slot::generic + count + leaf.scalar});
        }
        for (Scalar& scalar : stage.uses[i].scalars) scalar.slot = ir::slot::generic + count++;
    }
    return {};
}

Result<void> set_interpolation(Linker& linker, LinkedStage& stage) {
    for (const uint32_t i : stage.symbols_in(Storage::input)) {
        if (!stage.uses[i].active) continue;
        for (const Leaf& leaf : TRY(leaves_of(stage.module.symbols[i]))) {
            const ir::Qualifiers& qualifiers = leaf.qualifiers;
            const bool is_float = leaf.type->without_arrays()->is_float();
            const ir::Varying varying{is_float ? effective(qualifiers.interpolation) : ir::Interpolation::flat,
                                      qualifiers.sampling};
            for (const Scalar& scalar : std::span(stage.uses[i].scalars).subspan(leaf.scalar, leaf.type->scalars)) {
                if (scalar.slot != unassigned) stage.module.shader.inputs[scalar.slot] = varying;
            }
            if (leaf.name == "gl_Color" || leaf.name == "gl_SecondaryColor")
                linker.program.color_follows_shade_model[leaf.name != "gl_Color"] =
                    qualifiers.interpolation == ir::Interpolation::none;
        }
    }
    return {};
}

Result<void> check_total_output(const Linker& linker, const LinkedStage& stage) {
    uint64_t components = 0;
    for (const uint32_t i : stage.symbols_in(Storage::output)) {
        components += std::ranges::count_if(stage.uses[i].scalars,
                                            [](const Scalar& of) { return of.accessed && of.slot != unassigned; });
    }
    return check_limit(components * stage.module.shader.max_vertices,
                       linker.options.limits.geometry_total_output_components, "output components in all its vertices",
                       stage.stage);
}

}  // namespace

Result<void> assign_varyings(Linker& linker) {
    if (linker.program.has(Stage::compute)) return {};
    LinkedStage* producer = nullptr;
    for (LinkedStage& stage : linker.stages) {
        if (stage.stage != Stage::vertex) {
            TRY(check_varying_locations(linker, stage, Storage::input));
            const Slots read = TRY(assign_builtins(stage, Storage::input));
            if (producer) TRY(connect(linker, *producer, stage, read));
            if (!producer && linker.options.separable) TRY(open_ports(linker, stage, Storage::input));
        }
        if (stage.stage == Stage::fragment) {
            TRY(set_interpolation(linker, stage));
            break;
        }
        TRY(check_varying_locations(linker, stage, Storage::output));
        TRY(assign_builtins(stage, Storage::output));
        producer = &stage;
    }
    if (producer && !linker.program.has(Stage::fragment)) {
        if (linker.options.separable) TRY(open_ports(linker, *producer, Storage::output));
        if (!linker.options.separable) TRY(pack_outputs(linker, *producer, Slots().set()));
    }
    const LinkedStage* geometry = linker.find(Stage::geometry);
    return geometry ? check_total_output(linker, *geometry) : Result<void>();
}

}  // namespace tepui::link
