// ARB_shader_subroutine. A subroutine uniform is a uint, the index of a function. A subroutine type is a function with
// that index as a first parameter, which has no body: lowering calls the function that the index selects.
//
//     subroutine uniform shade_type shade[2];        shade[i](normal)     =>     shade_type(shade[i], normal)
#include <algorithm>

#include "compiler/glsl/check/declarations.h"
#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"
#include "compiler/ir/module.h"
#include "util/arithmetic.h"

namespace tepui::glsl {
namespace {

bool implements(const Signature& function, const Signature& type) {
    const auto alike = [](const Variable* a, const Variable* b) {
        return a->mode == b->mode && equal_types(a->type, b->type);
    };
    return equal_types(function.result, type.result) &&
           std::ranges::equal(function.parameters, type.parameters.subspan(1), alike);
}

// What the layout gives for the key, or -1.
int32_t explicit_number(Context& context, const Layout& layout, LayoutKey key, uint32_t count, uint32_t limit) {
    allow_only(context, layout, {key}, "this subroutine declaration");
    if (!layout.has(key)) return -1;
    context.require(layout.at(key), feature::uniform_locations, "this layout of a subroutine");
    if (!range_fits(layout.value(key), count, limit)) context.log.fail(layout.at(key), "the limit is {}", limit);
    return layout.value(key);
}

void check_global(Context& context, const Token& name) {
    if (!context.scopes.is_global()) context.log.fail(name.at, "'subroutine' must be at global scope");
}

}  // namespace

void declare_subroutine_type(Context& context, const Token& name, Signature* type) {
    check_global(context, name);
    std::vector<const Variable*> parameters = {
        context.build.variable("", ir::basic_type(ir::BaseType::uint32), Mode::parameter_in)};
    parameters.insert(parameters.end(), type->parameters.begin(), type->parameters.end());
    type->parameters = context.arena.copy(parameters);
    type->is_subroutine_type = true;
    declare(context, name, {.kind = Symbol::Kind::subroutine_type, .subroutine_type = type});
}

const Signature* find_subroutine_type(Context& context, const Token& name) {
    const Symbol* symbol = look_up(context, name.name);
    if (!symbol || symbol->kind != Symbol::Kind::subroutine_type)
        context.log.fail(name.at, "'{}' is not a subroutine type", name.text());
    return symbol->subroutine_type;
}

void declare_subroutine_uniform(Context& context, const Declarator& declarator, const Signature* type) {
    const Token& name = declarator.name;
    check_global(context, name);
    allow_only(context, declarator.specifiers, {Group::layout, Group::subroutine, Group::storage},
               "a subroutine uniform");
    if (has_unsized(declarator.type)) context.log.fail(name.at, "'{}' needs a size", name.text());
    Variable* variable = context.build.variable(name.text(), declarator.type, Mode::uniform);
    variable->subroutine_type = type;
    variable->qualifiers.location = explicit_number(context, declarator.specifiers.layout, LayoutKey::location,
                                                    declarator.type->scalars, ir::max_subroutine_locations);
    declare(context, name, {.variable = variable});
    context.unit.globals.push_back(variable);
}

void declare_subroutine(Context& context, const Specifiers& specifiers, const Token& name, Signature& function) {
    for (const Signature* type : specifiers.subroutine_types)
        if (!implements(function, *type)) context.log.fail(name.at, "'{}' is not a {}", name.text(), type->name);
    function.subroutine_types = specifiers.subroutine_types;
    function.subroutine_index = explicit_number(context, specifiers.layout, LayoutKey::index, 1, ir::max_subroutines);
}

void finish_subroutines(Context& context) {
    const std::vector<const Signature*>& functions = context.unit.functions;
    std::unordered_map<const Signature*, std::vector<const Signature*>> choices;
    uint32_t count = 0;
    for (size_t i = 0; i < functions.size(); ++i) {
        const Signature& function = *functions[i];
        if (function.subroutine_types.empty()) continue;
        const Location at = context.function_places[i];
        if (++count > ir::max_subroutines)
            context.log.stop(at, "this exceeds the limit of {} subroutines", ir::max_subroutines);
        if (std::ranges::count(functions, function.name, &Signature::name) > 1)
            context.log.error(at, "the subroutine '{}' cannot be overloaded", function.name);
        for (const Signature* type : function.subroutine_types) choices[type].push_back(&function);
    }
    for (const auto& [type, callees] : choices) editable(type).callees = context.arena.copy(callees);
}

}  // namespace tepui::glsl
