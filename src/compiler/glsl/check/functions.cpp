// Prototypes, definitions and the graph of calls.
#include <algorithm>

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/check/declarations.h"
#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"
#include "compiler/glsl/parse/builtins.h"

namespace tepui::glsl {
namespace {

Mode parameter_mode(Context& context, const Specifiers& specifiers) {
    if (specifiers.demand == Demand::memory || specifiers.demand == Demand::interpolant)
        return Mode::parameter_reference;
    switch (specifiers.storage) {
    case Keyword::none:
    case Keyword::kw_in: return Mode::parameter_in;
    case Keyword::kw_out: return Mode::parameter_out;
    case Keyword::kw_inout: return Mode::parameter_inout;
    default: {
        const Token& word = *specifiers.words[Group::storage];
        context.log.fail(word.at, "'{}' cannot qualify a parameter", word.text());
    }
    }
}

template <class List>
auto find_overload(List& overloads, const Signature& signature) {
    return std::ranges::find_if(
        overloads, [&](const Overload& overload) { return same_parameters(*overload.signature, signature); });
}

void check_against_builtins(Context& context, const Token& name, const Signature& signature) {
    if (!context.language.es) return;
    const std::vector<Overload>& builtins = builtin_overloads(context, name.name).all;
    if (context.language.is_es100() ? find_overload(builtins, signature) != builtins.end() : !builtins.empty())
        context.log.fail(name.at, "'{}' is a built-in function, which GLSL ES does not let a shader {}", name.text(),
                         context.language.is_es100() ? "replace" : "replace or overload");
}

// What the later declaration gets wrong, if anything.
std::string_view disagreement(const Context& context, const Overload& earlier, const Signature& later,
                              bool is_definition) {
    const Signature& first = *earlier.signature;
    if (!equal_types(first.result, later.result)) return "differs only in its return type";
    if (is_definition && first.defined) return "is defined twice";
    if (!is_definition && earlier.has_prototype && context.language.is_es100()) return "has two prototypes";
    const auto agree = [](const Variable* a, const Variable* b) {
        return a->mode == b->mode && a->read_only == b->read_only &&
               a->qualifiers.precision == b->qualifiers.precision && a->qualifiers.memory == b->qualifiers.memory;
    };
    const bool alike = first.result_precision == later.result_precision &&
                       std::ranges::equal(first.parameters, later.parameters, agree);
    return alike ? "" : "is declared again with other qualifiers";
}

}  // namespace

bool same_parameters(const Signature& a, const Signature& b) {
    return std::ranges::equal(a.parameters, b.parameters, equal_types, &Variable::type, &Variable::type);
}

const Variable* make_parameter(Context& context, const Declarator& declarator) {
    const Specifiers& specifiers = declarator.specifiers;
    const Type* type = declarator.type;
    const Location at = declarator.name.at;
    const Mode mode = parameter_mode(context, specifiers);
    const Group memory = type->without_arrays()->is_image() ? Group::memory : Group::storage;
    allow_only(context, specifiers, {Group::constant, Group::storage, Group::precision, memory}, "this parameter");
    if (type->is_void()) context.log.fail(at, "a parameter cannot be void");
    if (has_unsized(type)) context.log.fail(at, "an array parameter needs a size");
    check_value_size(context, type, at);
    if (mode == Mode::parameter_out || mode == Mode::parameter_inout) {
        if (specifiers.has(Group::constant) || type->contains_opaque())
            context.log.error(at, "a const or opaque parameter cannot be 'out' or 'inout'");
        if (type->is_array()) context.require(at, {120, 100}, "an array that is 'out' or 'inout'");
    }
    const bool named = declarator.name.is(TokenKind::word);
    if (named) check_identifier(context, declarator.name);
    Variable* parameter = context.build.variable(named ? declarator.name.text() : "", type, mode);
    parameter->demand = specifiers.demand;
    parameter->read_only = specifiers.has(Group::constant) && specifiers.demand == Demand::none;
    parameter->qualifiers.memory = specifiers.qualifiers.memory;
    parameter->qualifiers.precision = resolve_precision(context, specifiers, type, at);
    return parameter;
}

Signature* make_signature(Context& context, const Declarator& function, std::span<const Variable* const> parameters) {
    const Type* result = function.type;
    const Location at = function.name.at;
    const Group index = function.specifiers.subroutine_types.empty() ? Group::precision : Group::layout;
    allow_only(context, function.specifiers, {Group::precision, Group::subroutine, index}, "the result of a function");
    if (has_unsized(result) || result->contains_opaque()) context.log.fail(at, "a function cannot return {}", *result);
    if (result->is_array() || (context.language.is_es100() && result->contains(ir::BaseType::array)))
        context.require(at, feature::array_values, "returning an array");
    check_value_size(context, result, at);
    if (function.name.text() == "main" && (!result->is_void() || !parameters.empty()))
        context.log.error(at, "main takes no parameters and returns void");
    return context.arena.make<Signature>(
        Signature{.name = context.arena.copy(function.name.text()),
                  .result = result,
                  .parameters = context.arena.copy(parameters),
                  .result_precision = resolve_precision(context, function.specifiers, result, at),
                  .builtin = context.in_library});
}

Signature* declare_function(Context& context, const Token& name, Signature* signature, bool is_definition) {
    if (!context.scopes.is_global() && (is_definition || context.has(Since{120, 100})))
        context.log.fail(name.at, "a function cannot be declared within another");
    if (is_definition && !context.language.es && std::ranges::count(signature->parameters, "", &Variable::name))
        context.log.error(name.at, "each parameter of a definition needs a name");
    check_against_builtins(context, name, *signature);
    const Symbol* symbol = context.scopes.find(name.name);
    if (!symbol || symbol->kind != Symbol::Kind::function) declare(context, name, {.kind = Symbol::Kind::function});
    if (!name.name->functions) name.name->functions = &context.overloads.emplace_front();

    std::vector<Overload>& overloads = name.name->functions->all;
    const auto earlier = find_overload(overloads, *signature);
    if (earlier == overloads.end()) {
        if (overloads.size() == max_overloads)
            context.log.stop(name.at, "this exceeds the limit of {} overloads", max_overloads);
        overloads.push_back({signature, name.at, !is_definition});
        context.unit.functions.push_back(signature);
        context.function_places.push_back(name.at);
        return signature;
    }
    if (const std::string_view problem = disagreement(context, *earlier, *signature, is_definition); !problem.empty()) {
        context.log.error(name.at, "'{}' {}", name.text(), problem);
        context.log.note(earlier->at, "it was first declared here");
        throw AbandonStatement{};
    }
    earlier->has_prototype |= !is_definition;
    if (is_definition) earlier->signature->parameters = signature->parameters;
    return earlier->signature;
}

void check_recursion(Context& context) {
    const std::vector<const Signature*>& functions = context.unit.functions;
    if (std::ranges::all_of(functions, [](const Signature* function) { return function->callees.empty(); })) return;
    struct Visit {
        size_t next_callee = 0;
        bool on_path = false;
    };
    std::unordered_map<const Signature*, Visit> visits;
    for (const Signature* root : functions) {
        for (std::vector<const Signature*> path = {root}; !path.empty();) {
            const Signature* function = path.back();
            Visit& visit = visits[function];
            visit.on_path = visit.next_callee < function->callees.size();
            if (!visit.on_path) {
                path.pop_back();
                continue;
            }
            const Signature* callee = function->callees[visit.next_callee++];
            // A subroutine type has no place of its own.
            const Signature* blamed = callee->is_subroutine_type ? function : callee;
            if (visits[callee].on_path)
                context.log.stop(context.function_places[std::ranges::find(functions, blamed) - functions.begin()],
                                 "'{}' is called again from '{}', but GLSL has no recursion", callee->name,
                                 function->name);
            path.push_back(callee);
        }
    }
}

}  // namespace tepui::glsl
