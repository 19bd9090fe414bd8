// The rules for operators, selections, constructors and calls. Each check gives the node, or fails.
#pragma once

#include "compiler/glsl/check/context.h"

namespace tepui::glsl {

// Within one shader, structures are equal only to themselves.
bool equal_types(const Type* a, const Type* b);
bool converts(const Context& context, const Type* from, const Type* to);

// `what` completes "cannot convert int to vec2 ...".
const Expr* convert_implicitly(Context& context, const Operand& value, const Type* to, std::string_view what);

// Checks that the operand can be written, and records that it is.
void check_writable(Context& context, const Operand& target);
// The place is written or measured, which a writeonly qualifier allows.
void excuse_write_only(Context& context, const Expr* place);
uint8_t memory_qualifiers_of(const Expr* place);

const Expr* check_literal(Context& context, const Token& number);
const Expr* check_variable(Context& context, const Token& name);
const Expr* check_index(Context& context, const Operand& base, const Operand& index);
const Expr* check_selection(Context& context, const Operand& base, const Token& name);
const Expr* check_length(Context& context, const Operand& base, Location at);

const Expr* check_unary(Context& context, const Token& op, const Operand& operand);
const Expr* check_step(Context& context, const Token& op, const Operand& operand, bool is_prefix);
const Expr* check_binary(Context& context, const Token& op, const Operand& left, const Operand& right);
const Expr* check_assignment(Context& context, const Token& op, const Operand& target, const Operand& value);
const Expr* check_condition(Context& context, const Operand& condition);
const Expr* check_conditional(Context& context, const Operand& condition, const Operand& if_true,
                              const Operand& if_false);
const Expr* check_sequence(Context& context, std::span<const Operand> operands);

const Expr* check_constructor(Context& context, const Type* type, Location at, std::span<const Operand> arguments);
// Of braces: each part, in turn, has the type that part_type() gives, which is null past the last.
const Type* part_type(const Type* whole, size_t part);
const Expr* check_aggregate(Context& context, const Type* type, Location at, std::span<const Operand> parts);

const Expr* check_call(Context& context, const Token& name, std::span<const Operand> arguments);
// The first argument is the subroutine uniform.
const Expr* check_subroutine_call(Context& context, const Token& name, std::span<const Operand> arguments);

}  // namespace tepui::glsl
