// Conversions, and the operators that compute or assign.
#include <algorithm>
#include <bit>

#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/features.h"

namespace tepui::glsl {
namespace {

using ir::BaseType;

bool base_converts(const Context& context, BaseType from, BaseType to) {
    if (to == BaseType::float32)
        return (from == BaseType::int32 || from == BaseType::uint32) && context.has(feature::implicit_conversions);
    return from == BaseType::int32 && to == BaseType::uint32 && !context.language.es &&
           context.has(feature::int_to_uint);
}

void unify_bases(Context& context, const Expr*& a, const Expr*& b) {
    if (base_converts(context, a->type->base, b->type->base)) a = context.build.convert(a, b->type->base);
    if (base_converts(context, b->type->base, a->type->base)) b = context.build.convert(b, a->type->base);
}

// What means something apart from the variable that it is in.
void check_is_value(Context& context, const Operand& operand, std::string_view action) {
    const Type& type = operand.type();
    if (type.is_void() || type.contains_opaque() || type.contains(BaseType::block))
        context.log.fail(operand.at, "a value of type {} cannot be {}", type, action);
    if (type.is_unsized()) context.log.fail(operand.at, "an array without a size cannot be {}", action);
}

// What can be copied, compared and chosen between.
void check_whole_value(Context& context, const Operand& operand, std::string_view action) {
    const Type& type = operand.type();
    check_is_value(context, operand, action);
    if (type.is_array() || (context.language.es && type.contains(BaseType::array)))
        context.require(operand.at, feature::array_values, "an operation on a whole array");
}

Op operation_of(TokenKind kind) {
    switch (kind) {
    case TokenKind::or_or: return Op::logical_or;
    case TokenKind::and_and: return Op::logical_and;
    case TokenKind::xor_xor: return Op::not_equal;
    case TokenKind::equal: return Op::all_equal;
    case TokenKind::not_equal: return Op::any_not_equal;
    case TokenKind::less: return Op::less;
    case TokenKind::greater: return Op::greater;
    case TokenKind::less_equal: return Op::less_equal;
    case TokenKind::greater_equal: return Op::greater_equal;
    case TokenKind::bar: return Op::bit_or;
    case TokenKind::caret: return Op::bit_xor;
    case TokenKind::ampersand: return Op::bit_and;
    case TokenKind::shift_left: return Op::shift_left;
    case TokenKind::shift_right: return Op::shift_right;
    case TokenKind::plus: return Op::add;
    case TokenKind::minus: return Op::subtract;
    case TokenKind::star: return Op::multiply;
    case TokenKind::slash: return Op::divide;
    default: return Op::remainder;
    }
}

const Expr* logical(TreeBuilder& build, Op op, const Expr* a, const Expr* b) {
    const Type* boolean = ir::basic_type(BaseType::boolean);
    if (a->type != boolean || b->type != boolean) return nullptr;
    if (op == Op::not_equal || !b->has_effects) return build.operation(op, {a, b});
    const Expr* decided = build.scalar(BaseType::boolean, op == Op::logical_or);
    return op == Op::logical_or ? build.conditional(a, decided, b) : build.conditional(a, b, decided);
}

// Null if the operands do not fit.
const Expr* binary(Context& context, Op op, const Expr* a, const Expr* b) {
    if (op != Op::shift_left && op != Op::shift_right) unify_bases(context, a, b);
    const Type &left = *a->type, &right = *b->type;
    switch (op) {
    case Op::logical_or:
    case Op::logical_and:
    case Op::not_equal: return logical(context.build, op, a, b);
    case Op::all_equal:
    case Op::any_not_equal:
        if (!equal_types(&left, &right)) return nullptr;
        break;
    case Op::less:
    case Op::greater:
    case Op::less_equal:
    case Op::greater_equal:
        if (!left.is_scalar() || !right.is_scalar()) return nullptr;
        break;
    case Op::shift_left:
    case Op::shift_right:
        if (left.is_scalar() && !right.is_scalar()) return nullptr;
        break;
    case Op::multiply:
        if ((left.is_matrix() || right.is_matrix()) && !left.is_scalar() && !right.is_scalar())
            op = Op::matrix_multiply;
        break;
    default: break;
    }
    return context.build.operation(op, {a, b});
}

std::string_view conversion_hint(const Context& context, const Type& a, const Type& b) {
    const bool mixed = a.is_numeric() && b.is_numeric() && a.base != b.base;
    return mixed && !context.has(feature::implicit_conversions) ? "; this version of GLSL converts no type implicitly"
                                                                : "";
}

}  // namespace

bool equal_types(const Type* a, const Type* b) {
    for (; a->is_array() && b->is_array(); a = a->element, b = b->element)
        if (a->length != b->length) return false;
    return a == b;
}

bool converts(const Context& context, const Type* from, const Type* to) {
    return equal_types(from, to) ||
           (from->rows == to->rows && from->columns == to->columns && base_converts(context, from->base, to->base));
}

const Expr* convert_implicitly(Context& context, const Operand& value, const Type* to, std::string_view what) {
    if (!converts(context, value.expr->type, to))
        context.log.fail(value.at, "cannot convert {} to {} {}{}", value.type(), *to, what,
                         conversion_hint(context, value.type(), *to));
    return context.build.convert(value.expr, to->base);
}

const Expr* check_unary(Context& context, const Token& op, const Operand& operand) {
    const Expr* result = nullptr;
    if (op.is(TokenKind::plus) && operand.type().is_numeric()) result = context.build.rvalue(operand.expr);
    if (op.is(TokenKind::minus)) result = context.build.operation(Op::negate, {operand.expr});
    if (op.is(TokenKind::bang) && operand.type().is_scalar())
        result = context.build.operation(Op::logical_not, {operand.expr});
    if (op.is(TokenKind::tilde)) {
        context.require(op.at, feature::integers, "this operator");
        result = context.build.operation(Op::bit_not, {operand.expr});
    }
    if (!result) context.log.fail(op.at, "'{}' cannot be applied to {}", op.text(), operand.type());
    return result;
}

const Expr* check_step(Context& context, const Token& op, const Operand& operand, bool is_prefix) {
    if (!operand.type().is_numeric())
        context.log.fail(op.at, "'{}' cannot be applied to {}", op.text(), operand.type());
    check_writable(context, operand);
    TreeBuilder& build = context.build;
    Prelude prelude;
    const Expr* place = build.hold_place(operand.expr, prelude);
    const Expr* before = is_prefix ? place : build.hold(place, prelude);
    const Expr* one = build.scalar(place->type->base, place->type->is_float() ? std::bit_cast<uint32_t>(1.0F) : 1);
    const Expr* store =
        build.assign(place, build.operation(op.is(TokenKind::increment) ? Op::add : Op::subtract, {before, one}));
    if (!is_prefix) prelude.push_back(store);
    return build.after(std::move(prelude), is_prefix ? store : before);
}

const Expr* check_binary(Context& context, const Token& op, const Operand& left, const Operand& right) {
    const Op operation = operation_of(operator_within(op.kind).value_or(op.kind));
    if (info_of(operation).operands[0] == 'z') context.require(op.at, feature::integers, "this operator");
    if (info_of(operation).operands[0] == '*') check_whole_value(context, left, "compared");
    const Expr* result = binary(context, operation, left.expr, right.expr);
    if (!result)
        context.log.fail(op.at, "'{}' cannot be applied to {} and {}{}", op.text(), left.type(), right.type(),
                         conversion_hint(context, left.type(), right.type()));
    return result;
}

const Expr* check_assignment(Context& context, const Token& op, const Operand& target, const Operand& value) {
    check_writable(context, target);
    check_whole_value(context, target, "assigned");
    TreeBuilder& build = context.build;
    if (op.is(TokenKind::assign)) {
        excuse_write_only(context, target.expr);
        return build.assign(target.expr, convert_implicitly(context, value, target.expr->type, "in this assignment"));
    }
    Prelude prelude;
    const Expr* place = build.hold_place(target.expr, prelude);
    // What the right side does to the target is not lost, as in C++.
    const Expr* right =
        value.expr->has_effects && value.type().is_basic() ? build.hold(value.expr, prelude) : value.expr;
    const Expr* result = check_binary(context, op, {place, target.at}, {right, value.at});
    if (result->type != place->type)
        context.log.fail(op.at, "'{}' gives {}, which cannot be assigned to {}", op.text(), *result->type,
                         *place->type);
    return build.after(std::move(prelude), build.assign(place, result));
}

const Expr* check_condition(Context& context, const Operand& condition) {
    if (condition.expr->type != ir::basic_type(BaseType::boolean))
        context.log.fail(condition.at, "a condition must be a bool, not {}", condition.type());
    return condition.expr;
}

const Expr* check_conditional(Context& context, const Operand& condition, const Operand& if_true,
                              const Operand& if_false) {
    const Expr *a = if_true.expr, *b = if_false.expr;
    unify_bases(context, a, b);
    if (!equal_types(a->type, b->type))
        context.log.fail(if_false.at, "the branches of '?:' have different types, {} and {}", if_true.type(),
                         if_false.type());
    if (!a->type->is_void()) check_whole_value(context, if_true, "chosen by '?:'");
    return context.build.conditional(check_condition(context, condition), a, b);
}

const Expr* check_sequence(Context& context, std::span<const Operand> operands) {
    std::vector<const Expr*> kept;
    for (const Operand& operand : operands.first(operands.size() - 1))
        if (operand.expr->has_effects) kept.push_back(operand.expr);
    const Operand& last = operands.back();
    if (last.type().is_array()) {
        check_is_value(context, last, "the result of ','");
    } else if (!last.type().is_void()) {
        check_whole_value(context, last, "the result of ','");
    }
    const bool all_constant = std::ranges::all_of(operands, is_constant, &Operand::expr);
    if (all_constant && !context.language.has(Since{120, 300})) return last.expr;
    kept.push_back(last.expr);
    return context.build.sequence(kept);
}

}  // namespace tepui::glsl
