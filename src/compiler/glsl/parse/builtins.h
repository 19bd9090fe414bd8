// Reads the built-in functions (builtin_functions.h) as a shader comes to need them.
#pragma once

#include "compiler/glsl/check/context.h"

namespace tepui::glsl {

// Their prototypes. Empty if the name is not a built-in function here.
const Overloads& builtin_overloads(Context& context, Name* name);

// Parses the body, once.
void define_builtin(Context& context, const Overloads& family, const Overload& overload);

const Type* instantiate(const Word& generic, const Instance& instance);

// __add(a, b) and __barrier(). Fails if there is no such operation.
const Expr* check_primitive(Context& context, const Token& name, std::span<const Operand> arguments);
std::optional<TextureOp> find_texture_op(std::string_view name);
TextureOperand find_texture_operand(Context& context, const Token& name);

}  // namespace tepui::glsl
