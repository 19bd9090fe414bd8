// The two ends of the pipeline: vertex attributes and fragment outputs.
#include <algorithm>

#include "compiler/link/linker.h"
#include "util/arithmetic.h"

namespace tepui::link {
namespace {

using ir::Storage;

// An input or an output of the shader's own.
struct Request {
    uint32_t symbol;
    uint32_t count;         // of locations
    int64_t location = -1;  // the layout qualifier's, or else the API's
    uint32_t index = 0;
};

ir::ScalarKind kind_of(const ir::Type* type) {
    switch (type->without_arrays()->base) {
    case ir::BaseType::int32: return ir::ScalarKind::signed_integer;
    case ir::BaseType::uint32: return ir::ScalarKind::unsigned_integer;
    default: return ir::ScalarKind::floating;
    }
}

// Those that have a location come first, and then the largest, which are the hardest to fit.
std::vector<Request> requests_of(const LinkedStage& stage, Storage storage, std::span<const NamedLocation> bound) {
    std::vector<Request> requests;
    for (const uint32_t i : stage.symbols_in(storage)) {
        const ir::Symbol& symbol = stage.module.symbols[i];
        const ir::Qualifiers& qualifiers = symbol.qualifiers;
        if (symbol.builtin) continue;
        Request request{i, location_count(symbol.type, storage)};
        for (const NamedLocation& binding : bound) {
            if (binding.name == symbol.name || binding.name == std::string(symbol.name) + subscripts(symbol.type, 0))
                request = {i, request.count, binding.location, binding.index};
        }
        if (qualifiers.location >= 0) request = {i, request.count, qualifiers.location, qualifiers.index > 0};
        // From GLSL ES 3.00 on, locations must not collide even if they go unused.
        if (stage.uses[i].active || (request.location >= 0 && stage.module.es && stage.module.version >= 300))
            requests.push_back(request);
    }
    std::ranges::stable_sort(requests, std::greater(),
                             [](const Request& of) { return of.location >= 0 ? ~0U : of.count; });
    return requests;
}

// Finds a location for a request that has none, and adds its locations to `taken`.
Result<void> place(Request& request, const ir::Symbol& symbol, uint32_t& taken, uint32_t limit, bool may_alias) {
    const uint32_t mask = low_bits(request.count);
    for (uint32_t first = 0; request.location < 0 && range_fits(first, request.count, limit); ++first) {
        if ((taken & mask << first) == 0) request.location = first;
    }
    if (request.location < 0 || !range_fits(request.location, request.count, limit))
        return error("{} does not fit the {} locations", describe(symbol), limit);
    if (!may_alias && (taken & mask << request.location) != 0)
        return error("{} shares a location with another", describe(symbol));
    taken |= mask << request.location;
    return {};
}

// Each column or element begins a new group of four slots.
void set_slots(LinkedStage& stage, uint32_t symbol, uint32_t first_slot) {
    const uint32_t rows = stage.module.symbols[symbol].type->without_arrays()->rows;
    std::vector<Scalar>& scalars = stage.uses[symbol].scalars;
    for (uint32_t i = 0; i < scalars.size(); ++i) scalars[i].slot = first_slot + i / rows * 4 + i % rows;
}

AttributeSource source_of(std::string_view name) {
    using enum AttributeSource;
    constexpr std::pair<std::string_view, AttributeSource> sources[] = {
        {"gl_Vertex", vertex},      {"gl_Normal", normal}, {"gl_Color", color}, {"gl_SecondaryColor", secondary_color},
        {"gl_FogCoord", fog_coord},
    };
    const auto* found = std::ranges::find(sources, name, [](const auto& row) { return row.first; });
    if (found != std::end(sources)) return found->second;
    return static_cast<AttributeSource>(static_cast<int>(tex_coord0) + name.back() - '0');
}

Result<void> assign_legacy_attributes(Linker& linker, LinkedStage& stage, uint32_t taken) {
    for (const uint32_t i : stage.symbols_in(Storage::input)) {
        const ir::Symbol& symbol = stage.module.symbols[i];
        if (!symbol.builtin || !stage.uses[i].active) continue;
        const AttributeSource source = source_of(symbol.name);
        Request request{i, 1, source == AttributeSource::vertex ? 0 : -1};
        TRY(place(request, symbol, taken, linker.options.limits.attributes, true));
        linker.program.attributes[request.location] = source;
        set_slots(stage, i, 4 * request.location);
    }
    return {};
}

void assign_builtin_target(Linker& linker, LinkedStage& stage, uint32_t symbol) {
    constexpr std::pair<std::string_view, uint32_t> targets[] = {
        {"gl_FragDepth", ir::target::depth},
        {"gl_SampleMask", ir::target::sample_mask},
        {"gl_SecondaryFrag", ir::target::second_color},
        {"gl_Frag", ir::target::color},
    };
    const std::string_view name = stage.module.symbols[symbol].name;
    const uint32_t first =
        std::ranges::find_if(targets, [&](const auto& row) { return name.starts_with(row.first); })->second;
    set_slots(stage, symbol, first);
    stage.broadcasts_color |= name == "gl_FragColor";
    for (const Scalar& scalar : stage.uses[symbol].scalars) {
        if (first == ir::target::color && scalar.accessed) linker.program.color_outputs |= 1U << scalar.slot / 4;
    }
    if (stage.broadcasts_color) linker.program.color_outputs = low_bits(linker.options.limits.color_targets);
}

Result<void> reflect(std::vector<Variable>& list, const LinkedStage& stage, Storage storage) {
    for (const uint32_t i : stage.symbols_in(storage)) {
        const ir::Symbol& symbol = stage.module.symbols[i];
        // The code names a system value by what it is, and not by its symbol.
        const bool is_system_value = symbol.name == "gl_VertexID" || symbol.name.starts_with("gl_InstanceID");
        const bool is_attribute = stage.stage == Stage::vertex && storage == Storage::input && !is_system_value;
        const bool is_target = stage.stage == Stage::fragment && storage == Storage::output;
        if (!stage.uses[i].active && (is_attribute || is_target || !symbol.used)) continue;
        for (const Leaf& leaf : TRY(leaves_of(symbol))) {
            if (symbol.builtin && symbol.is_block() && !stage.uses[i].scalars[leaf.scalar].accessed) continue;
            Variable& variable = list.emplace_back(leaf.reflect(bit(stage.stage)));
            if (symbol.name == "gl_in") variable.name.insert(0, "gl_PerVertex.");
            if (is_target && !symbol.builtin) variable.index = std::max(symbol.qualifiers.index, 0);
        }
    }
    return {};
}

}  // namespace

Result<void> assign_attributes(Linker& linker) {
    LinkedStage* stage = linker.find(Stage::vertex);
    if (!stage) return {};
    Program& program = linker.program;
    uint32_t taken = stage->find_builtin("gl_Vertex", Storage::input) ? 1 : 0;
    const bool may_alias = !program.es || program.version < 300;
    for (Request& request : requests_of(*stage, Storage::input, linker.options.attributes)) {
        ir::Symbol& symbol = stage->module.symbols[request.symbol];
        TRY(place(request, symbol, taken, linker.options.limits.attributes, may_alias));
        if (!stage->uses[request.symbol].active) continue;
        symbol.qualifiers.location = static_cast<int32_t>(request.location);
        set_slots(*stage, request.symbol, 4 * request.location);
        std::fill_n(&program.attributes[request.location], request.count, AttributeSource::generic);
        std::fill_n(&program.attribute_kinds[request.location], request.count, kind_of(symbol.type));
    }
    return assign_legacy_attributes(linker, *stage, taken);
}

Result<void> assign_targets(Linker& linker) {
    LinkedStage* stage = linker.find(Stage::fragment);
    if (!stage) return {};
    const ir::Limits& limits = linker.options.limits;
    std::array<uint32_t, 2> taken{};
    for (Request& request : requests_of(*stage, Storage::output, linker.options.fragment_outputs)) {
        ir::Symbol& symbol = stage->module.symbols[request.symbol];
        const bool second = request.index != 0;
        TRY(place(request, symbol, taken[second], second ? limits.dual_source_targets : limits.color_targets, false));
        symbol.qualifiers.location = static_cast<int32_t>(request.location);
        symbol.qualifiers.index = second;
        set_slots(*stage, request.symbol,
                  (second ? ir::target::second_color : ir::target::color) + 4 * request.location);
        if (second || !stage->uses[request.symbol].active) continue;
        linker.program.color_outputs |= low_bits(request.count) << request.location;
        std::fill_n(&linker.program.color_kinds[request.location], request.count, kind_of(symbol.type));
    }
    for (const uint32_t i : stage->symbols_in(Storage::output)) {
        if (stage->module.symbols[i].builtin && stage->uses[i].active) assign_builtin_target(linker, *stage, i);
    }
    return {};
}

Result<void> reflect_interfaces(Linker& linker) {
    if (linker.stages.empty()) return {};
    TRY(reflect(linker.program.inputs, linker.stages.front(), Storage::input));
    return reflect(linker.program.outputs, linker.stages.back(), Storage::output);
}

}  // namespace tepui::link
