// Literals, variables and their parts, and which of those can be written.
#include <algorithm>
#include <bit>

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/builtins/variables.h"
#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"
#include "compiler/glsl/text/lexer.h"

namespace tepui::glsl {
namespace {

using ir::BaseType;

// The name of the innermost variable or member.
std::string_view name_of_place(const Expr* place) {
    for (; place; place = base_of(place)) {
        if (const auto* field = place->try_as<Field>()) return field->base->type->members[field->member].name;
        if (const auto* reference = place->try_as<VariableRef>()) return reference->variable->name;
    }
    return "";
}

bool is_runtime_sized(const Expr* array) {
    const auto* field = array->try_as<Field>();
    return field && array->type->is_unsized() && field->member + 1 == field->base->type->members.size() &&
           root_variable(array)->mode == Mode::buffer;
}

const Expr* select_member(Context& context, const Expr* base, uint32_t member, Location at) {
    const Expr* field = context.build.field(base, member);
    const bool write_only = base->type->members[member].qualifiers.memory & ir::memory_qualifier::writeonly;
    if (base->type->is_block() && write_only) context.write_only_uses.push_back({field, at});
    return field;
}

void check_dynamic_index(Context& context, const Expr* array, Location at) {
    const Variable* variable = root_variable(array);
    // In a storage block the buffer, a constant index or an error of linking settles it.
    if (array->type->is_unsized() && !(array->kind == ExprKind::field && variable && variable->mode == Mode::buffer))
        context.log.fail(at, "'{}' has no size, so its index must be constant", name_of_place(array));
    if (!variable || !array->type->is_array()) return;

    const Type& element = *array->type->without_arrays();
    const bool es3 = context.language.has(Since{0, 300});
    std::string_view what;
    if (element.is_sampler() && context.language.has(Since{130, 300})) what = "samplers";
    if (element.is_image() && es3) what = "images";
    if (element.is_block() && variable->mode == Mode::uniform) what = "uniform blocks";
    if (element.is_block() && variable->mode == Mode::buffer && es3) what = "storage blocks";
    if (variable->mode == Mode::output && context.stage() == ir::Stage::fragment && es3 &&
        variable->builtin == Builtin::none)
        what = "fragment outputs";
    if (!what.empty()) context.log.error(at, "the index into an array of {} must be constant", what);
}

void check_constant_index(Context& context, const Expr* base, const Operand& index) {
    const uint32_t word = index.expr->as<Constant>().words[0];
    const int64_t value = index.type().base == BaseType::int32 ? int64_t{static_cast<int32_t>(word)} : int64_t{word};
    uint32_t count = base->type->index_count();
    if (count == 0) count = builtin_array_limit(context, name_of_place(base));
    // A block has no scalars yet if none of its members has a size.
    if (count == 0)
        count = is_runtime_sized(base) ? INT32_MAX : max_value_scalars / std::max(base->type->element->scalars, 1U);
    if (value < 0 || value >= count)
        context.log.fail(index.at, "index {} is outside {}, whose last can be {}", value, *base->type,
                         int64_t{count} - 1);

    if (const auto* reference = base->try_as<VariableRef>(); reference && base->type->is_array()) {
        int32_t& max_index = editable(reference->variable).max_index;
        max_index = std::max<int32_t>(max_index, value);
    } else if (base->type->is_unsized() && !is_runtime_sized(base)) {
        uint32_t& length = context.implicit_lengths[base->type];
        length = std::max<uint32_t>(length, value + 1);
    }
}

bool repeats_a_component(const Expr* expr) {
    const auto* swizzle = expr->try_as<Swizzle>();
    if (!swizzle) return false;
    uint32_t seen = 0;
    for (uint32_t i = 0; i < swizzle->components.count; ++i) seen |= 1 << swizzle->components.at[i];
    return std::popcount(seen) != swizzle->components.count;
}

// No part of v.xx can be written, though the tree would simplify v.xx.y to v.x. This also keeps places as shallow as
// their types, for those who recurse on them.
const Expr* selectable(Context& context, const Expr* base) {
    return repeats_a_component(base) ? context.build.rvalue(base) : base;
}

const Expr* check_swizzle(Context& context, const Operand& base, const Token& name) {
    const std::string_view text = name.text();
    if (base.type().is_scalar()) context.require(name.at, feature::pack420, "a swizzle of a scalar");
    for (const std::string_view letters : {"xyzw", "rgba", "stpq"}) {
        if (text.find_first_not_of(letters) != std::string_view::npos || text.size() > 4) continue;
        Components components;
        for (const char letter : text) {
            const size_t component = letters.find(letter);
            if (component >= base.type().rows)
                context.log.fail(name.at, "{} has no component '{}'", base.type(), letter);
            components.at[components.count++] = component;
        }
        return context.build.swizzle(selectable(context, base.expr), components);
    }
    context.log.fail(name.at, "'{}' is not a swizzle, which is one to four letters of xyzw, rgba or stpq", text);
}

std::string_view why_read_only(const Variable& variable) {
    if (variable.mode == Mode::uniform) return "a uniform";
    if (variable.mode == Mode::input) return "an input";
    return variable.read_only ? "const" : "";
}

}  // namespace

uint8_t memory_qualifiers_of(const Expr* place) {
    uint8_t memory = 0;
    for (; place; place = base_of(place)) {
        if (const auto* field = place->try_as<Field>())
            memory |= field->base->type->members[field->member].qualifiers.memory;
        if (const auto* reference = place->try_as<VariableRef>()) memory |= reference->variable->qualifiers.memory;
    }
    return memory;
}

void excuse_write_only(Context& context, const Expr* place) {
    std::vector<Operand>& uses = context.write_only_uses;
    for (; place && !uses.empty(); place = base_of(place)) {
        if (place->kind != ExprKind::field) continue;
        const auto use =
            std::find_if(uses.rbegin(), uses.rend(), [&](const Operand& each) { return each.expr == place; });
        if (use != uses.rend()) uses.erase(use.base() - 1);
    }
}

void check_writable(Context& context, const Operand& target) {
    const Variable* variable = root_variable(target.expr);
    if (!variable)
        context.log.fail(target.at, "{} cannot be written",
                         is_constant(target.expr) ? "a constant" : "this expression");
    std::string_view reason = why_read_only(*variable);
    if (target.type().contains_opaque()) reason = "opaque";
    if (memory_qualifiers_of(target.expr) & ir::memory_qualifier::readonly) reason = "readonly";
    if (!reason.empty())
        context.log.fail(target.at, "'{}' cannot be written, as it is {}", name_of_place(target.expr), reason);
    if (repeats_a_component(target.expr))
        context.log.fail(target.at, "a swizzle that repeats a component cannot be written");

    editable(variable).assigned = true;
    if (variable->mode == Mode::output && context.stage() == ir::Stage::fragment)
        context.output_writes.try_emplace(variable, target.at);
}

const Expr* check_literal(Context& context, const Token& token) {
    const Number number = parse_number(token.text());
    if (number.kind == Number::Kind::invalid) context.log.fail(token.at, "'{}' is not a valid number", token.text());
    if (number.kind == Number::Kind::floating) {
        // Desktop drivers have always let this pass, and programs depend on that.
        if (number.has_suffix && !context.has(Since{120, 100}))
            context.log.warn(token.at, "the suffix 'f' needs GLSL 1.20");
        if (number.has_suffix) context.require(token.at, {110, 300}, "the suffix 'f'");
        return context.build.scalar(BaseType::float32, std::bit_cast<uint32_t>(number.floating));
    }
    if (number.has_suffix) context.require(token.at, feature::integers, "the suffix 'u'");
    if (number.integer > UINT32_MAX && context.has(feature::integers)) {
        context.log.error(token.at, "{} does not fit in 32 bits", token.text());
    } else if (number.integer > UINT32_MAX || (number.is_decimal && !number.has_suffix && number.integer > 1U << 31)) {
        context.log.warn(token.at, "{} is taken for {}", token.text(), static_cast<int32_t>(number.integer));
    }
    return context.build.scalar(number.has_suffix ? BaseType::uint32 : BaseType::int32, number.integer);
}

const Expr* check_variable(Context& context, const Token& name) {
    const Symbol* symbol = look_up(context, name.name);
    if (!symbol) fail_undeclared(context, name, Wanted::variable);
    if (symbol->kind != Symbol::Kind::variable) context.log.fail(name.at, "'{}' is not a variable", name.text());
    Variable* variable = symbol->variable;
    variable->used = true;
    if (variable->read_only && variable->value) return variable->value;
    const Expr* reference = context.build.reference(variable);
    return symbol->member < 0 ? reference : select_member(context, reference, symbol->member, name.at);
}

const Expr* check_index(Context& context, const Operand& base, const Operand& index) {
    if (!base.type().is_array() && base.type().rows < 2) context.log.fail(base.at, "{} cannot be indexed", base.type());
    if (!index.type().is_integer() || !index.type().is_scalar())
        context.log.fail(index.at, "an index must be an integer, not {}", index.type());
    if (is_constant(index.expr)) {
        check_constant_index(context, base.expr, index);
    } else {
        check_dynamic_index(context, base.expr, index.at);
    }
    return context.build.index(selectable(context, base.expr), index.expr);
}

const Expr* check_selection(Context& context, const Operand& base, const Token& name) {
    const Type& type = base.type();
    if (type.is_scalar() || type.is_vector()) return check_swizzle(context, base, name);
    if (const int member = type.find_member(name.text()); member >= 0)
        return select_member(context, base.expr, member, name.at);
    Suggestion suggestion(name.text());
    for (const ir::Member& member : type.members) suggestion.consider(member.name);
    context.log.fail(name.at, "{} has no member '{}'{}", type, name.text(), suggestion.text());
}

const Expr* check_length(Context& context, const Operand& base, Location at) {
    const Type& type = base.type();
    if (!type.is_array() && type.rows < 2) context.log.fail(at, "{} has no length()", type);
    context.require(at, type.is_array() ? feature::array_values : feature::any_qualifier_order,
                    "length() of this type");
    excuse_write_only(context, base.expr);
    if (type.is_unsized()) {
        const Variable* variable = root_variable(base.expr);
        if (!variable || !context.has(feature::storage_blocks) ||
            (variable->mode == Mode::input && context.stage() == ir::Stage::geometry))
            context.log.fail(at, "'{}' has no size yet, and so no length()", name_of_place(base.expr));
        return context.build.array_length(base.expr);
    }
    const Expr* length = context.build.scalar(BaseType::int32, type.index_count());
    if (!base.expr->has_effects) return length;
    Prelude prelude;
    if (root_variable(base.expr)) {
        context.build.hold_place(base.expr, prelude);
    } else {
        prelude.push_back(base.expr);
    }
    return context.build.after(std::move(prelude), length);
}

}  // namespace tepui::glsl
