#include "compiler/glsl/lower/join.h"

#include <fmt/core.h>

#include <algorithm>

namespace tepui::glsl {
namespace {

using ir::Stage;
using ir::Storage;

// Keeps every offset and size within 31 bits. No driver's limits come near it but those for storage blocks.
constexpr uint32_t max_global_scalars = 1 << 25;

Storage storage_of(Mode mode) {
    switch (mode) {
    case Mode::input: return Storage::input;
    case Mode::output: return Storage::output;
    case Mode::uniform: return Storage::uniform;
    case Mode::buffer: return Storage::buffer;
    case Mode::shared: return Storage::shared;
    default: return Storage::global;
    }
}

Global global_from(const Variable& variable, Arena& arena) {
    Global global{.symbol = {.name = variable.name,
                             .type = variable.type,
                             .storage = storage_of(variable.mode),
                             .qualifiers = variable.qualifiers,
                             .builtin = variable.builtin != Builtin::none,
                             .used = variable.used,
                             .assigned = variable.assigned,
                             .redeclared = variable.redeclared},
                  .builtin = variable.builtin,
                  .initialized = variable.initialized,
                  .constant_initializer = variable.value != nullptr};
    ir::Symbol& symbol = global.symbol;
    if (variable.type->is_unsized())
        symbol.type = ir::array_type(arena, variable.type->element, std::max(variable.max_index, 0) + 1, true);
    if (variable.subroutine_type) symbol.subroutine_type = variable.subroutine_type->name;
    if (variable.value) symbol.initializer = variable.value->words;
    return global;
}

// Blocks have a name space for each interface. So have built-ins, as gl_TexCoord is both an input and an output.
std::string key_of(const ir::Symbol& symbol) {
    std::string key(symbol.link_name());
    if (symbol.is_block() || symbol.builtin) key += static_cast<char>(symbol.storage);
    return key;
}

Result<void> merge(Global& into, const Global& other, const Language& language, Arena& arena) {
    if (into.initialized && other.initialized && !(into.constant_initializer && other.constant_initializer))
        return Failure{fmt::format("{} has several initialisers, and one is not constant", describe(into.symbol))};
    if (into.symbol.subroutine_type != other.symbol.subroutine_type)
        return Failure{fmt::format("{} has different subroutine types", describe(into.symbol))};
    TRY(ir::unify(into.symbol, other.symbol, language.es ? language.version : 0, arena));
    into.initialized |= other.initialized;
    into.constant_initializer |= other.constant_initializer;
    return {};
}

Result<void> join_globals(JoinedStage& stage) {
    std::unordered_map<std::string, uint32_t> known;
    for (const Unit* unit : stage.units) {
        std::vector<uint32_t>& indices = stage.global_of.emplace_back();
        for (const Variable* variable : unit->globals) {
            const Global global = global_from(*variable, stage.arena);
            if (global.symbol.type->scalars > max_global_scalars)
                return Failure{
                    fmt::format("{} has more than {} components", describe(global.symbol), max_global_scalars)};
            uint32_t index = stage.globals.size();
            const bool shared = stage.units.size() > 1 && !global.symbol.link_name().empty();
            if (shared) index = known.try_emplace(key_of(global.symbol), index).first->second;
            indices.push_back(index);
            if (index == stage.globals.size()) {
                stage.globals.push_back(global);
            } else {
                TRY(merge(stage.globals[index], global, unit->language, stage.arena));
            }
        }
    }
    return {};
}

bool same_parameters(const Signature& a, const Signature& b) {
    return std::ranges::equal(a.parameters, b.parameters,
                              [](const Variable* x, const Variable* y) { return ir::same_type(x->type, y->type); });
}

// Takes away the functions that nothing left calls. Any that remain are in a cycle, or called from one.
Result<void> check_recursion(const JoinedStage& stage) {
    std::unordered_map<const Signature*, uint32_t> callers;
    std::vector<const Signature*> uncalled;
    const auto for_each_callee = [&](const Signature& function, auto visit) {
        for (const Signature* callee : function.callees) {
            if (const Signature* defined = stage.find_definition(*callee).signature) visit(defined);
        }
    };
    for (const auto& [name, definition] : stage.functions)
        for_each_callee(*definition.signature, [&](const Signature* callee) { ++callers[callee]; });
    for (const auto& [name, definition] : stage.functions) {
        if (callers[definition.signature] == 0) uncalled.push_back(definition.signature);
    }
    for (size_t i = 0; i < uncalled.size(); ++i) {
        for_each_callee(*uncalled[i], [&](const Signature* callee) {
            if (--callers[callee] == 0) uncalled.push_back(callee);
        });
    }
    for (const auto& [name, definition] : stage.functions) {
        if (callers[definition.signature] != 0)
            return Failure{fmt::format("function `{}` is recursive, or called by one that is", name)};
    }
    return {};
}

Result<void> join_functions(JoinedStage& stage) {
    for (uint32_t i = 0; i < stage.units.size(); ++i) {
        if (stage.units[i]->main) stage.main = {stage.units[i]->main, i};
        if (stage.units.size() == 1) break;
        for (const Signature* function : stage.units[i]->functions) {
            if (!function->defined) continue;
            if (stage.find_definition(*function).signature)
                return Failure{fmt::format("function `{}` is defined in two shaders", function->name)};
            stage.functions.emplace(function->name, Definition{function, i});
        }
    }
    if (!stage.main.signature) return Failure{"function `main` is not defined"};
    return check_recursion(stage);
}

Result<void> number_subroutines(JoinedStage& stage) {
    std::vector<Definition>& table = stage.subroutines;
    for (const bool given : {true, false}) {
        for (uint32_t unit = 0; unit < stage.units.size(); ++unit) {
            for (const Signature* function : stage.units[unit]->functions) {
                if (function->subroutine_types.empty() || given != (function->subroutine_index >= 0)) continue;
                const size_t index = given ? function->subroutine_index
                                           : std::ranges::find(table, nullptr, &Definition::signature) - table.begin();
                if (index >= ir::max_subroutines)
                    return Failure{fmt::format("it has more than {} subroutines", ir::max_subroutines)};
                table.resize(std::max(table.size(), index + 1));
                if (table[index].signature) return Failure{fmt::format("two subroutines have the index {}", index)};
                table[index] = {function, unit};
            }
        }
    }
    return {};
}

template <class T>
bool agree(std::optional<T>& into, const std::optional<T>& other) {
    if (!into) into = other;
    return !other || into == other;
}

// What the shaders that redeclare a built-in say of it must be the same, and then all that use it must redeclare it.
template <class Key>
Result<void> check_redeclarations(const JoinedStage& stage, Builtin builtin, Key key) {
    const Unit* first = nullptr;
    const Variable* plain_use = nullptr;
    for (const Unit* unit : stage.units) {
        for (const Variable* variable : unit->globals) {
            if (variable->builtin != builtin) continue;
            const bool matters = builtin == Builtin::frag_depth ? variable->assigned : variable->used;
            if (!variable->redeclared && matters) plain_use = variable;
            if (variable->redeclared && first && key(first->layout) != key(unit->layout))
                return Failure{fmt::format("`{}` is redeclared with different layout qualifiers", variable->name)};
            if (variable->redeclared) first = unit;
        }
    }
    if (first && plain_use)
        return Failure{
            fmt::format("`{}` is redeclared in one shader, but not in another that uses it", plain_use->name)};
    return {};
}

ir::PerVertex per_vertex_of(const Unit& unit, Mode mode) {
    const auto bit = [](Builtin builtin) {
        constexpr Builtin members[] = {
            Builtin::position,    Builtin::point_size,    Builtin::clip_distance,         Builtin::clip_vertex,
            Builtin::front_color, Builtin::back_color,    Builtin::front_secondary_color, Builtin::back_secondary_color,
            Builtin::tex_coord,   Builtin::fog_frag_coord};
        const auto* found = std::ranges::find(members, builtin);
        return found == std::end(members) ? 0U : 1U << (found - members);
    };
    const bool redeclares = mode == Mode::input ? unit.redeclares_per_vertex_in : unit.redeclares_per_vertex_out;
    ir::PerVertex result;
    for (const Variable* variable : unit.globals) {
        if (variable->mode != mode) continue;
        uint32_t members = mode == Mode::output ? bit(variable->builtin) : 0;
        if (variable->builtin == Builtin::per_vertex) {
            for (const ir::Member& member : variable->type->element->members)
                members |= bit(builtin_named(member.name));
        }
        result.used |= members != 0 && variable->used;
        if (redeclares) result.members |= members;
    }
    return result;
}

Result<ir::PerVertex> join_per_vertex(const JoinedStage& stage, Mode mode) {
    ir::PerVertex joined;
    for (const Unit* unit : stage.units) {
        const ir::PerVertex own = per_vertex_of(*unit, mode);
        if (!own.agrees_with(joined)) return Failure{"its shaders do not all redeclare `gl_PerVertex` alike"};
        joined = {joined.members | own.members, joined.used || own.used};
    }
    return joined;
}

Result<void> join_layouts(JoinedStage& stage) {
    StageLayout& layout = stage.layout;
    for (const Unit* unit : stage.units) {
        const StageLayout& other = unit->layout;
        if (!agree(layout.input_primitive, other.input_primitive)) return Failure{"the input primitives differ"};
        if (!agree(layout.output_primitive, other.output_primitive)) return Failure{"the output primitives differ"};
        if (!agree(layout.max_vertices, other.max_vertices)) return Failure{"the values of max_vertices differ"};
        if (!agree(layout.workgroup_size, other.workgroup_size)) return Failure{"the local sizes differ"};
        layout.origin_upper_left |= other.origin_upper_left;
        layout.pixel_center_integer |= other.pixel_center_integer;
        layout.early_fragment_tests |= other.early_fragment_tests;
    }
    switch (stage.units[0]->language.stage) {
    case Stage::geometry:
        if (!layout.input_primitive) return Failure{"no input primitive is declared"};
        if (!layout.output_primitive) return Failure{"no output primitive is declared"};
        if (!layout.max_vertices) return Failure{"max_vertices is not declared"};
        return {};
    case Stage::compute:
        if (!layout.workgroup_size) return Failure{"no local size is declared"};
        return {};
    default:
        TRY(check_redeclarations(stage, Builtin::frag_depth, [](const StageLayout& of) { return of.depth; }));
        return check_redeclarations(stage, Builtin::frag_coord, [](const StageLayout& of) {
            return std::pair(of.origin_upper_left, of.pixel_center_integer);
        });
    }
}

// GLSL ES chooses a location only for a lone output, until EXT_blend_func_extended lets the API give them.
Result<void> check_es_outputs(const JoinedStage& stage) {
    const ir::Symbol* unplaced = nullptr;
    uint32_t count = 0;
    for (const Global& global : stage.globals) {
        if (global.symbol.storage != Storage::output || global.symbol.builtin) continue;
        ++count;
        if (global.symbol.qualifiers.location < 0) unplaced = &global.symbol;
    }
    if (count < 2 || !unplaced || stage.units[0]->language.has(Extension::EXT_blend_func_extended)) return {};
    return Failure{fmt::format("{} needs a location, as there are several", describe(*unplaced))};
}

Result<void> size_geometry_inputs(JoinedStage& stage) {
    const uint32_t vertices = vertices_in(*stage.layout.input_primitive);
    for (Global& global : stage.globals) {
        ir::Symbol& symbol = global.symbol;
        if (symbol.storage != Storage::input || !symbol.type->is_array()) continue;
        if (symbol.type->implicit_length ? symbol.type->length > vertices : symbol.type->length != vertices)
            return Failure{fmt::format("{} has {} elements, but the input primitive has {} vertices", describe(symbol),
                                       symbol.type->length, vertices)};
        symbol.type = ir::array_type(stage.arena, symbol.type->element, vertices);
    }
    return {};
}

}  // namespace

uint32_t vertices_in(ir::Primitive primitive) {
    switch (primitive) {
    case ir::Primitive::points: return 1;
    case ir::Primitive::lines: return 2;
    case ir::Primitive::lines_adjacency: return 4;
    case ir::Primitive::triangles_adjacency: return 6;
    default: return 3;
    }
}

Definition JoinedStage::find_definition(const Signature& declaration) const {
    for (auto [entry, end] = functions.equal_range(declaration.name); entry != end; ++entry) {
        if (same_parameters(*entry->second.signature, declaration)) return entry->second;
    }
    return {};
}

Result<JoinedStage> join(std::vector<const Unit*> units) {
    JoinedStage stage{.units = std::move(units)};
    TRY(join_functions(stage));
    TRY(number_subroutines(stage));
    TRY(join_layouts(stage));
    stage.per_vertex_in = TRY(join_per_vertex(stage, Mode::input));
    stage.per_vertex_out = TRY(join_per_vertex(stage, Mode::output));
    TRY(join_globals(stage));
    const Language& language = stage.units[0]->language;
    if (language.stage == Stage::geometry) TRY(size_geometry_inputs(stage));
    if (language.stage == Stage::fragment && language.es) TRY(check_es_outputs(stage));
    return stage;
}

}  // namespace tepui::glsl
