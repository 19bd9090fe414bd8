// Choosing among overloads, and passing the arguments.
#include <algorithm>
#include <bit>

#include "compiler/glsl/check/declarations.h"
#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"
#include "compiler/glsl/parse/builtins.h"

namespace tepui::glsl {
namespace {

using Arguments = std::span<const Operand>;

struct Candidate {
    const Overloads* family;
    const Overload* overload;

    const Signature& signature() const { return *overload->signature; }
};

bool is_exact(const Signature& signature, Arguments arguments, size_t i) {
    return equal_types(arguments[i].expr->type, signature.parameters[i]->type);
}

bool accepts(const Context& context, const Signature& signature, Arguments arguments) {
    return std::ranges::equal(signature.parameters, arguments, [&](const Variable* parameter, const Operand& argument) {
        if (parameter->mode == Mode::parameter_in) return converts(context, argument.expr->type, parameter->type);
        if (parameter->mode == Mode::parameter_out) return converts(context, parameter->type, argument.expr->type);
        return equal_types(parameter->type, argument.expr->type);
    });
}

// Whether `a` needs a conversion for no argument that `b` takes as it is, and fewer in all.
bool is_better(const Signature& a, const Signature& b, Arguments arguments) {
    bool better = false;
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (is_exact(a, arguments, i) == is_exact(b, arguments, i)) continue;
        if (is_exact(b, arguments, i)) return false;
        better = true;
    }
    return better;
}

std::string describe_call(std::string_view name, const auto& items, const auto& type_of) {
    constexpr size_t most_shown = 16;
    std::string text = std::string(name) + '(';
    for (size_t i = 0; i < std::min(items.size(), most_shown); ++i)
        text.append(i ? ", " : "").append(ir::to_string(type_of(items[i])));
    return text + (items.size() > most_shown ? ", ...)" : ")");
}

[[noreturn]] void fail_call(Context& context, const Token& name, Arguments arguments, std::string_view problem,
                            std::vector<Candidate> candidates) {
    constexpr size_t most_shown = 6;
    const auto likeness = [&](const Candidate& candidate) {
        const size_t count = candidate.signature().parameters.size();
        size_t score = count == arguments.size();
        for (size_t i = 0; i < std::min(count, arguments.size()); ++i)
            score += is_exact(candidate.signature(), arguments, i) ? 2 * (arguments.size() - i) : 0;
        return score;
    };
    std::string shown;
    for (size_t i = 0; i < most_shown && !candidates.empty(); ++i) {
        const auto best = std::ranges::max_element(candidates, {}, likeness);
        shown.append(i ? ", " : "")
            .append(describe_call(name.text(), best->signature().parameters,
                                  [](const Variable* each) { return each->type; }));
        candidates.erase(best);
    }
    context.log.fail(name.at, "{} {}; there is {}{}",
                     describe_call(name.text(), arguments, [](const Operand& each) { return each.expr->type; }),
                     problem, shown, candidates.empty() ? "" : fmt::format(" and {} more", candidates.size()));
}

// The shader's own come first, and replace built-in ones that have the same parameters.
std::vector<Candidate> visible_overloads(Context& context, const Token& name) {
    const Symbol* symbol = context.scopes.find(name.name);
    if (symbol && symbol->kind != Symbol::Kind::function && context.has(feature::one_namespace))
        context.log.fail(name.at, "'{}' is not a function", name.text());
    const Overloads* own = context.in_library ? nullptr : name.name->functions;
    std::vector<Candidate> candidates;
    const auto add = [&](const Overloads& family) {
        for (const Overload& overload : family.all) candidates.push_back({&family, &overload});
    };
    if (own) add(*own);
    // Until GLSL 1.30, built-in functions are in an outer scope, and so hidden.
    if (!own || context.has(Since{130, 100})) add(builtin_overloads(context, name.name));
    if (candidates.empty()) fail_undeclared(context, name, Wanted::function);
    return candidates;
}

Candidate resolve(Context& context, const Token& name, Arguments arguments) {
    const std::vector<Candidate> all = visible_overloads(context, name);
    std::vector<Candidate> viable;
    for (const Candidate& candidate : all) {
        if (!accepts(context, candidate.signature(), arguments)) continue;
        size_t exact = 0;
        while (exact < arguments.size() && is_exact(candidate.signature(), arguments, exact)) ++exact;
        if (exact == arguments.size()) return candidate;
        viable.push_back(candidate);
    }
    if (viable.empty()) fail_call(context, name, arguments, "matches no overload", all);

    Candidate best = viable[0];
    for (const Candidate& other : viable)
        if (is_better(other.signature(), best.signature(), arguments)) best = other;
    const bool ranked = best.signature().builtin || context.has(feature::int_to_uint);
    for (const Candidate& other : viable) {
        if (same_parameters(best.signature(), other.signature())) continue;
        if (!ranked || !is_better(best.signature(), other.signature(), arguments))
            fail_call(context, name, arguments, "is ambiguous", viable);
    }
    return best;
}

void check_constant_argument(Context& context, const Operand& argument, Demand demand) {
    if (!is_constant(argument.expr)) context.log.fail(argument.at, "this argument must be a constant expression");
    // A gather's offset beyond the limits is undefined, but no error.
    if (demand == Demand::constant || demand == Demand::gather_offset) return;
    const ir::Limits& limits = context.options.limits;
    int32_t low = 0, high = 3;
    if (demand == Demand::texel_offset) low = limits.min_texel_offset, high = limits.max_texel_offset;

    for (const int32_t value : argument.expr->as<Constant>().words)
        if (value < low || value > high) context.log.fail(argument.at, "{} is not between {} and {}", value, low, high);
}

void check_interpolant(Context& context, const Operand& argument) {
    const Variable* variable = root_variable(argument.expr);
    if (!variable || variable->mode != Mode::input || variable->builtin != Builtin::none)
        context.log.fail(argument.at, "this argument must be an input of the shader");
    for (const Expr* place = argument.expr; place && context.language.es; place = base_of(place))
        if (place->kind == ExprKind::swizzle || place->kind == ExprKind::field)
            context.log.fail(argument.at, "an interpolant cannot be a member or a component");
}

void check_image_argument(Context& context, const Signature& callee, const Variable& parameter,
                          const Operand& argument) {
    namespace memory = ir::memory_qualifier;
    constexpr std::string_view words[] = {"coherent", "volatile", "restrict", "readonly", "writeonly"};
    uint8_t binding = memory::readonly | memory::writeonly;
    if (!callee.builtin)
        binding |= memory::coherent | memory::is_volatile | (context.language.es ? 0 : memory::is_restrict);
    const uint8_t lost = memory_qualifiers_of(argument.expr) & ~parameter.qualifiers.memory & binding;
    if (lost)
        context.log.fail(argument.at, "'{}' does not take an image that is {}", callee.name,
                         words[std::countr_zero(lost)]);
}

void check_argument(Context& context, const Signature& callee, const Variable& parameter, const Operand& argument) {
    if (parameter.mode == Mode::parameter_out || parameter.mode == Mode::parameter_inout)
        check_writable(context, argument);
    if (parameter.mode == Mode::parameter_out) excuse_write_only(context, argument.expr);
    if (context.in_library) return;
    if (parameter.type->without_arrays()->is_image()) check_image_argument(context, callee, parameter, argument);
    switch (parameter.demand) {
    case Demand::none: break;
    case Demand::interpolant: check_interpolant(context, argument); break;
    case Demand::memory:
        check_writable(context, argument);
        if (const Mode mode = root_variable(argument.expr)->mode; mode != Mode::buffer && mode != Mode::shared)
            context.log.fail(argument.at, "this argument must be a buffer or shared variable");
        break;
    default: check_constant_argument(context, argument, parameter.demand);
    }
}

// Copies in and out through temporaries:
//
//     f(a[i], x)  with an inout parameter first     =>     (j = i, t = a[j], u = x, r = f(t, u), a[j] = t, r)
const Expr* call_with_copies(TreeBuilder& build, const Signature& callee, std::vector<const Expr*> arguments) {
    Prelude steps, copies_back;
    for (size_t i = 0; i < arguments.size(); ++i) {
        const Variable& parameter = *callee.parameters[i];
        if (parameter.mode == Mode::parameter_in) {
            arguments[i] = build.hold(arguments[i], steps);
            continue;
        }
        const Expr* place = build.hold_place(arguments[i], steps);
        arguments[i] = parameter.mode == Mode::parameter_inout
                           ? build.hold_in_temporary(place, steps)
                           : build.reference(build.variable("", parameter.type, Mode::local));
        copies_back.push_back(build.assign(place, build.convert(arguments[i], place->type->base)));
    }
    const Expr* result = build.call(&callee, arguments);
    if (callee.result->is_void()) {
        steps.push_back(result);
        result = build.constant(callee.result, {});
    } else {
        result = build.hold_in_temporary(result, steps);
    }
    steps.insert(steps.end(), copies_back.begin(), copies_back.end());
    return build.after(std::move(steps), result);
}

const Expr* pass_arguments(Context& context, const Signature& callee, Arguments arguments) {
    if (!callee.builtin) context.callees.push_back(&callee);
    std::vector<const Expr*> values;
    bool copies_out = false;
    for (const Operand& argument : arguments) {
        const Variable& parameter = *callee.parameters[values.size()];
        check_argument(context, callee, parameter, argument);
        copies_out |= parameter.mode == Mode::parameter_out || parameter.mode == Mode::parameter_inout;
        const bool by_value = parameter.mode == Mode::parameter_in;
        values.push_back(by_value ? context.build.convert(argument.expr, parameter.type->base) : argument.expr);
    }
    if (copies_out) return call_with_copies(context.build, callee, std::move(values));
    const Expr* call = context.build.call(&callee, values);
    // In GLSL 1.10 no call is a constant expression.
    return is_constant(call) && !context.has(Since{120, 100}) ? context.build.sequence({&call, 1}) : call;
}

}  // namespace

const Expr* check_call(Context& context, const Token& name, Arguments arguments) {
    const Candidate chosen = resolve(context, name, arguments);
    if (chosen.signature().builtin) define_builtin(context, *chosen.family, *chosen.overload);
    return pass_arguments(context, chosen.signature(), arguments);
}

const Expr* check_subroutine_call(Context& context, const Token& name, Arguments arguments) {
    const Signature& type = *root_variable(arguments[0].expr)->subroutine_type;
    if (!accepts(context, type, arguments))
        context.log.fail(name.at, "'{}' is a {}, which takes other arguments", name.text(), type.name);
    return pass_arguments(context, type, arguments);
}

}  // namespace tepui::glsl
