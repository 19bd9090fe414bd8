// The few ways in which a name may be declared again: to give an array its size, or a built-in its qualifiers.
#include <algorithm>

#include "compiler/glsl/builtins/variables.h"
#include "compiler/glsl/check/declarations.h"
#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"

namespace tepui::glsl {
namespace {

// Whether `type` is `earlier`, or gives it the size that it lacks.
bool completes(const Type* type, const Type* earlier) {
    return equal_types(type, earlier) ||
           (earlier->is_unsized() && type->is_array() && equal_types(type->element, earlier->element));
}

void check_builtin_length(Context& context, const Token& name, const Type* type) {
    const uint32_t limit = builtin_array_limit(context, name.text());
    if (limit != 0 && type->length > limit)
        context.log.fail(name.at, "'{}' has at most {} elements", name.text(), limit);
}

void give_length(Context& context, const Variable& variable, const Token& name, const Type* type) {
    if (!variable.type->is_unsized() || type->is_unsized()) return;
    check_builtin_length(context, name, type);
    check_value_size(context, type, name.at);
    if (static_cast<int64_t>(type->length) <= variable.max_index)
        context.log.fail(name.at, "'{}' has been indexed with {}, which this size lacks", name.text(),
                         variable.max_index);
    set_length(variable.type, type->length);
}

// The first redeclaration precedes all uses, and later ones agree with it.
void check_settled(Context& context, const Variable& variable, Location at, bool agrees) {
    if (variable.redeclared && !agrees)
        context.log.error(at, "this conflicts with an earlier declaration of '{}'", variable.name);
    if (!variable.redeclared && variable.used)
        context.log.error(at, "'{}' must be redeclared before it is used", variable.name);
}

void redeclare_frag_coord(Context& context, const Variable& variable, const Layout& layout, Location at) {
    context.require(at, feature::fragment_conventions, "redeclaring gl_FragCoord");
    allow_only(context, layout, {LayoutKey::origin_upper_left, LayoutKey::pixel_center_integer}, variable.name);
    StageLayout& stage = context.unit.layout;
    const bool upper_left = layout.has(LayoutKey::origin_upper_left),
               integer = layout.has(LayoutKey::pixel_center_integer);
    check_settled(context, variable, at,
                  stage.origin_upper_left == upper_left && stage.pixel_center_integer == integer);
    stage.origin_upper_left = upper_left;
    stage.pixel_center_integer = integer;
}

void redeclare_frag_depth(Context& context, const Variable& variable, const Layout& layout, Location at) {
    context.require(at, feature::conservative_depth, "redeclaring gl_FragDepth");
    allow_only(context, layout, {LayoutKey::depth}, variable.name);
    const auto depth = static_cast<DepthLayout>(std::max(layout.value(LayoutKey::depth), 0));
    check_settled(context, variable, at, context.unit.layout.depth == depth);
    context.unit.layout.depth = depth;
}

void take_varying_qualifiers(Variable& variable, const ir::Qualifiers& qualifiers) {
    variable.qualifiers.interpolation = qualifiers.interpolation;
    variable.qualifiers.sampling = qualifiers.sampling;
    variable.qualifiers.invariant |= qualifiers.invariant;
    variable.redeclared = true;
}

void redeclare_builtin(Context& context, const Declarator& declarator, Variable& variable) {
    const Specifiers& specifiers = declarator.specifiers;
    const Location at = declarator.name.at;
    if (variable.mode == Mode::output && context.unit.redeclares_per_vertex_out && variable.redeclared)
        context.log.fail(at, "'{}' has been redeclared in gl_PerVertex", variable.name);
    if (variable.builtin != Builtin::frag_coord && variable.builtin != Builtin::frag_depth)
        allow_only(context, specifiers.layout, {}, variable.name);
    switch (variable.builtin) {
    case Builtin::frag_coord: redeclare_frag_coord(context, variable, specifiers.layout, at); break;
    case Builtin::frag_depth: redeclare_frag_depth(context, variable, specifiers.layout, at); break;
    case Builtin::clip_distance:
    case Builtin::tex_coord:
        if (!variable.type->is_unsized()) context.log.fail(at, "'{}' has its size already", variable.name);
        give_length(context, variable, declarator.name, declarator.type);
        break;
    case Builtin::position:
    case Builtin::point_size:
        context.require(at, {0, 310, Extension::EXT_separate_shader_objects}, "redeclaring this outside gl_PerVertex");
        check_settled(context, variable, at, true);
        break;
    case Builtin::color:
    case Builtin::secondary_color:
        if (context.stage() == ir::Stage::vertex) context.log.fail(at, "'{}' cannot be redeclared", variable.name);
        [[fallthrough]];
    case Builtin::front_color:
    case Builtin::back_color:
    case Builtin::front_secondary_color:
    case Builtin::back_secondary_color: context.require(at, {130}, "redeclaring a colour"); break;
    default: context.log.fail(at, "'{}' cannot be redeclared", variable.name);
    }
    take_varying_qualifiers(variable, specifiers.qualifiers);
}

void redeclare_vertex_inputs(Context& context, const Declarator& instance) {
    const Token& name = instance.name;
    if (context.stage() != ir::Stage::geometry || !name.is_word("gl_in") ||
        instance.type->depth != instance.type->without_arrays()->depth + 1)
        context.log.fail(name.at, "only a geometry shader takes gl_PerVertex in, and as gl_in[]");
    if (name.name->symbol) context.log.fail(name.at, "gl_in can be redeclared only once, and before it is used");
    Variable& variable = *look_up(context, name.name)->variable;
    variable.type = instance.type;
    variable.redeclared = context.unit.redeclares_per_vertex_in = true;
    size_geometry_input(context, variable, name.at);
}

void redeclare_vertex_outputs(Context& context, const MemberList& list, const Declarator& instance,
                              std::span<const ir::Member> original) {
    const Location at = instance.name.at;
    if (instance.name.is(TokenKind::word)) context.log.fail(at, "the output gl_PerVertex has no instance name");
    for (const ir::Member& member : original) {
        Name* name = context.names.intern(member.name);
        if (!name->symbol) continue;
        const Variable* variable = name->symbol->variable;
        if (variable->used || variable->redeclared)
            context.log.fail(at, "gl_PerVertex can be redeclared only once, and before '{}' is used or redeclared",
                             member.name);
        if (!std::ranges::count(list.members, member.name, &ir::Member::name)) {
            std::erase(context.unit.globals, variable);
            name->symbol = nullptr;
        }
    }
    for (size_t i = 0; i < list.members.size(); ++i) {
        Variable& variable = *look_up(context, list.names[i]->name)->variable;
        give_length(context, variable, *list.names[i], list.members[i].type);
        take_varying_qualifiers(variable, list.members[i].qualifiers);
    }
    context.unit.redeclares_per_vertex_out = true;
}

}  // namespace

Variable* redeclare_variable(Context& context, const Declarator& declarator, Mode mode) {
    const Token& name = declarator.name;
    const Symbol* symbol = look_up(context, name.name);
    if (!symbol || symbol->kind != Symbol::Kind::variable || symbol->member >= 0) return nullptr;
    Variable& variable = *symbol->variable;
    const bool is_builtin = variable.builtin != Builtin::none;
    const bool may_resize = variable.type->is_unsized() && declarator.type->is_array();
    if (is_builtin ? !context.scopes.is_global() : !context.scopes.is_here(symbol) || !may_resize) return nullptr;

    if (mode != variable.mode || !completes(declarator.type, variable.type) ||
        declarator.specifiers.has(Group::constant))
        context.log.fail(name.at, "'{}' cannot be redeclared with another type or storage", name.text());
    if (is_builtin) {
        redeclare_builtin(context, declarator, variable);
    } else {
        give_length(context, variable, name, declarator.type);
        size_geometry_input(context, variable, name.at);
    }
    return &variable;
}

void redeclare_per_vertex(Context& context, const BlockHeader& block, const MemberList& list,
                          const Declarator& instance) {
    if (block.mode != Mode::input && block.mode != Mode::output)
        context.log.fail(block.name.at, "gl_PerVertex is an input or an output");
    allow_only(context, block.specifiers.layout, {}, "gl_PerVertex");
    const std::vector<ir::Member> original = per_vertex_members(context);
    for (size_t i = 0; i < list.members.size(); ++i) {
        const Token& name = *list.names[i];
        const auto found = std::ranges::find(original, name.text(), &ir::Member::name);
        if (found == original.end()) context.log.fail(name.at, "gl_PerVertex has no member '{}'", name.text());
        if (!completes(list.members[i].type, found->type))
            context.log.fail(name.at, "'{}' is a {}", name.text(), *found->type);
        check_builtin_length(context, name, list.members[i].type);
    }
    if (block.mode == Mode::input) return redeclare_vertex_inputs(context, instance);
    redeclare_vertex_outputs(context, list, instance, original);
}

}  // namespace tepui::glsl
