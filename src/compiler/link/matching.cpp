// The rules by which one stage's outputs meet the next one's inputs.
#include <algorithm>
#include <unordered_map>

#include "compiler/link/linker.h"
#include "util/arithmetic.h"

namespace tepui::link {
namespace {

using ir::Storage;
using ir::Symbol;
using ir::Type;

// Unlike those of uniforms, the structures of varyings may differ in name on the desktop. So may blocks that meet at a
// location.
bool types_match(const Type* a, const Type* b, bool es) {
    if (a->is_array() && b->is_array()) return a->length == b->length && types_match(a->element, b->element, es);
    if (es || a->base != b->base || a->members.empty()) return ir::same_type(a, b);
    return std::ranges::equal(a->members, b->members, [](const ir::Member& x, const ir::Member& y) {
        return x.name == y.name && types_match(x.type, y.type, false);
    });
}

const char* mismatch(const Program& program, const Symbol& output, const Symbol& input, bool invariant_all) {
    const bool resizable = input.type->implicit_length && input.type->length <= output.type->length;
    if (resizable ? !types_match(output.type->element, input.type->element, program.es)
                  : !types_match(output.type, input.type, program.es))
        return "type";
    if (input.is_block()) {
        const auto same = [](const ir::Member& x, const ir::Member& y) {
            return effective(x.qualifiers.interpolation) == effective(y.qualifiers.interpolation) &&
                   x.qualifiers.sampling == y.qualifiers.sampling && x.qualifiers.location == y.qualifiers.location;
        };
        const bool match =
            std::ranges::equal(output.type->without_arrays()->members, input.type->without_arrays()->members, same);
        return match ? nullptr : "the qualifiers of a member";
    }
    const ir::Qualifiers &a = output.qualifiers, &b = input.qualifiers;
    if (effective(a.interpolation) != effective(b.interpolation)) return "interpolation";
    if (a.invariant != b.invariant && !(invariant_all && b.invariant) && program.version < (program.es ? 300 : 420))
        return "invariance";
    return nullptr;
}

// In GLSL ES 1.00 a fragment shader may ask for an invariant position only if the vertex shader gives one.
Result<void> check_builtin_invariance(const LinkedStage& producer, const LinkedStage& consumer) {
    for (const auto& [output, input] : {std::pair("gl_Position", "gl_FragCoord"), {"gl_PointSize", "gl_PointCoord"}}) {
        const Symbol* from = producer.find_builtin(output, Storage::output);
        const Symbol* to = consumer.find_builtin(input, Storage::input);
        if (to && to->qualifiers.invariant && !producer.module.invariant_all && !(from && from->qualifiers.invariant))
            return error("`{}` is invariant, but `{}` is not", input, output);
    }
    return {};
}

Result<void> check_per_vertex(const Program& program, const LinkedStage& producer, const LinkedStage& consumer) {
    if (consumer.stage == Stage::fragment) return {};
    const ir::PerVertex output = producer.module.per_vertex_out, input = consumer.module.per_vertex_in;
    if (program.separable && input.used && input.members == 0)
        return error("the {} shader of a separable program must redeclare `gl_PerVertex`", name_of(consumer.stage));
    if (output.agrees_with(input)) return {};
    return error("the {} and the {} shader do not redeclare `gl_PerVertex` alike", name_of(producer.stage),
                 name_of(consumer.stage));
}

Result<void> check_color_interpolation(const LinkedStage& producer, const LinkedStage& consumer) {
    for (const auto& [output, input] : {std::pair("gl_FrontColor", "gl_Color"),
                                        {"gl_BackColor", "gl_Color"},
                                        {"gl_FrontSecondaryColor", "gl_SecondaryColor"},
                                        {"gl_BackSecondaryColor", "gl_SecondaryColor"}}) {
        const Symbol* from = producer.find_builtin(output, Storage::output);
        const Symbol* to = consumer.find_builtin(input, Storage::input);
        if (from && to && from->assigned && to->used && from->qualifiers.interpolation != to->qualifiers.interpolation)
            return error("`{}` and `{}` differ in interpolation", output, input);
    }
    return {};
}

}  // namespace

Result<void> check_varying_locations(const Linker& linker, const LinkedStage& stage, Storage storage) {
    const ir::StageLimits& limits = linker.options.limits.stages[stage.stage];
    const uint32_t limit =
        std::min(storage == Storage::input ? limits.input_components : limits.output_components, max_generic_slots) / 4;
    uint32_t taken = 0;
    for (const uint32_t i : stage.symbols_in(storage)) {
        const Symbol& symbol = stage.module.symbols[i];
        if (symbol.qualifiers.location < 0) continue;
        const uint32_t first = symbol.qualifiers.location, count = location_count(symbol.type, storage);
        if (!range_fits(first, count, limit)) return error("{} does not fit the {} locations", describe(symbol), limit);
        if (taken & low_bits(count) << first) return error("{} shares a location with another", describe(symbol));
        taken |= low_bits(count) << first;
    }
    return {};
}

Result<std::vector<uint32_t>> match_interfaces(const Linker& linker, const LinkedStage& producer,
                                               const LinkedStage& consumer) {
    const Program& program = linker.program;
    if (program.es) TRY(check_builtin_invariance(producer, consumer));
    TRY(check_per_vertex(program, producer, consumer));
    TRY(check_color_interpolation(producer, consumer));

    // The first map is of variables and the second of blocks.
    std::array<std::unordered_map<std::string_view, uint32_t>, 2> by_name;
    std::array<uint32_t, max_generic_slots / 4> by_location{};
    by_location.fill(unassigned);
    for (const uint32_t i : producer.symbols_in(Storage::output)) {
        const Symbol& output = producer.module.symbols[i];
        by_name[output.is_block()].emplace(output.link_name(), i);
        if (output.qualifiers.location >= 0) by_location[output.qualifiers.location] = i;
    }

    std::vector<uint32_t> sources(consumer.uses.size(), unassigned);
    for (const uint32_t i : consumer.symbols_in(Storage::input)) {
        const Symbol& input = consumer.module.symbols[i];
        if (input.builtin) continue;
        const auto named = by_name[input.is_block()].find(input.link_name());
        if (named != by_name[input.is_block()].end()) sources[i] = named->second;
        if (input.qualifiers.location >= 0) sources[i] = by_location[input.qualifiers.location];
        if (sources[i] == unassigned) {
            if (!input.used) continue;
            return error("{} of the {} shader is not an output of the {} shader", describe(input),
                         name_of(consumer.stage), name_of(producer.stage));
        }
        const Symbol& output = producer.module.symbols[sources[i]];
        if (const char* what = mismatch(program, output, input, producer.module.invariant_all))
            return error("{} of the {} shader and {} of the {} shader differ in {}", describe(output),
                         name_of(producer.stage), describe(input), name_of(consumer.stage), what);
        if (!program.es && program.version <= 120 && consumer.uses[i].active && !output.assigned)
            return error("the {} shader reads varying `{}`, which the {} shader does not write",
                         name_of(consumer.stage), input.name, name_of(producer.stage));
    }
    return sources;
}

}  // namespace tepui::link
