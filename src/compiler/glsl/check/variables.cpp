// Declarations of variables, with their initialisers.
#include "compiler/glsl/check/declarations.h"
#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"

namespace tepui::glsl {
namespace {

const Type* complete_type(Context& context, const Declarator& declarator, const Operand* initializer) {
    const Location at = declarator.name.at;
    const Type* type = initializer ? with_sizes_of(context, declarator.type, initializer->expr->type) : declarator.type;
    if (type->is_void()) context.log.fail(at, "a variable cannot be void");
    check_value_size(context, type, at);
    if (!has_unsized(type)) return type;
    if (initializer) context.log.fail(initializer->at, "{} cannot give {} its size", initializer->type(), *type);
    if (context.language.es || has_unsized(type->element))
        context.log.fail(at, "'{}' needs a size or an initialiser", declarator.name.text());
    return ir::array_type(context.arena, type->element, 0);  // its own, as it may get a size in place
}

void check_qualifiers(Context& context, const Declarator& declarator, Variable& variable) {
    const Specifiers& specifiers = declarator.specifiers;
    if (variable.type->contains_opaque() && variable.mode != Mode::uniform)
        context.log.fail(declarator.name.at, "a variable of type {} must be a uniform", *variable.type);
    switch (variable.mode) {
    case Mode::local: return allow_only(context, specifiers, {Group::constant, Group::precision}, "a local variable");
    case Mode::global: return allow_only(context, specifiers, {Group::constant, Group::precision}, "a plain global");
    case Mode::shared: return allow_only(context, specifiers, {Group::storage, Group::precision}, "a shared variable");
    case Mode::buffer: context.log.fail(declarator.name.at, "a buffer variable must be in a block");
    case Mode::uniform: return check_uniform(context, declarator, variable);
    default: return check_stage_variable(context, declarator, variable);
    }
}

// Null if the value needs no code to store it.
const Expr* initialize(Context& context, Variable& variable, const Operand& initializer) {
    const Location at = initializer.at;
    if (variable.mode == Mode::uniform) {
        context.require(at, {120}, "the initialiser of a uniform");
    } else if (variable.mode != Mode::local && variable.mode != Mode::global) {
        context.log.fail(at, "inputs, outputs and shared variables cannot have an initialiser");
    }
    if (variable.type->contains_opaque()) context.log.fail(at, "{} cannot have an initialiser", *variable.type);
    if (variable.type->is_array()) context.require(at, feature::array_values, "the initialiser of an array");

    const Expr* value = convert_implicitly(context, initializer, variable.type, "in this initialiser");
    const bool is_local = variable.mode == Mode::local;
    const bool must_be_constant = variable.read_only
                                      ? !is_local || !context.has(feature::pack420)
                                      : variable.mode == Mode::uniform || (!is_local && context.language.es);
    if (must_be_constant && !is_constant(value))
        context.log.fail(at, "the initialiser of '{}' must be a constant expression", variable.name);

    variable.initialized = true;
    if (!is_local || variable.read_only) variable.value = value->try_as<Constant>();
    if (variable.mode == Mode::uniform || (variable.read_only && variable.value)) return nullptr;
    variable.assigned = true;
    return context.build.assign(context.build.reference(&variable), value);
}

}  // namespace

Declared declare_variable(Context& context, const Declarator& declarator, const Operand* initializer) {
    const Specifiers& specifiers = declarator.specifiers;
    const Token& name = declarator.name;
    const Mode mode = context.scopes.is_global() ? check_storage(context, specifiers) : Mode::local;
    const Type* type = complete_type(context, declarator, initializer);
    if (Variable* earlier = redeclare_variable(context, {specifiers, name, type}, mode))
        return {nullptr, initializer ? initialize(context, *earlier, *initializer) : nullptr};

    Variable* variable = context.build.variable(name.text(), type, mode);
    variable->read_only = specifiers.has(Group::constant);
    variable->qualifiers = specifiers.qualifiers;
    variable->qualifiers.precision = resolve_precision(context, specifiers, variable->type, name.at);
    check_qualifiers(context, declarator, *variable);
    if (variable->read_only && !initializer) context.log.fail(name.at, "const '{}' needs an initialiser", name.text());
    const Expr* initialization = initializer ? initialize(context, *variable, *initializer) : nullptr;

    declare(context, name, {.variable = variable});
    if (mode != Mode::local) context.unit.globals.push_back(variable);
    return {mode == Mode::local && !variable->value ? variable : nullptr, initialization};
}

void declare_nothing(Context& context, const Specifiers& specifiers, const Type* type, Location at) {
    if (context.language.es && has_unsized(type)) context.log.error(at, "this array needs a size");
    if (specifiers.has(Group::precision)) resolve_precision(context, specifiers, type, at);
    if (!context.scopes.is_global())
        return allow_only(context, specifiers, {Group::constant, Group::precision}, "a local declaration");
    check_storage(context, specifiers);
    const Layout& layout = specifiers.layout;
    if (!type->is_atomic_counter()) return;
    allow_only(context, layout, {LayoutKey::binding, LayoutKey::offset}, "an atomic counter");
    if (specifiers.has(Group::layout)) counter_offset(context, layout, at);
}

void declare_invariant(Context& context, const Token& name) {
    if (!context.scopes.is_global()) context.log.fail(name.at, "'invariant' must be at global scope");
    const Symbol* symbol = look_up(context, name.name);
    if (!symbol || symbol->kind != Symbol::Kind::variable) fail_undeclared(context, name, Wanted::variable);
    Variable& variable = *symbol->variable;
    check_invariant(context, variable.mode, variable.builtin, name.at);
    if (symbol->member >= 0) {
        editable(&variable.type->members[symbol->member]).qualifiers.invariant = true;
        return;
    }
    if (variable.used) context.log.error(name.at, "'{}' must be made invariant before it is used", name.text());
    variable.qualifiers.invariant = true;
}

}  // namespace tepui::glsl
