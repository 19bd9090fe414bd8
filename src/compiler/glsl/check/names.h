// Declaring names and looking them up, with the messages for when that fails.
#pragma once

#include "compiler/glsl/check/context.h"

namespace tepui::glsl {

// Refuses what no shader may declare.
void check_identifier(Context& context, const Token& name);

Symbol* declare(Context& context, const Token& name, Symbol symbol);

// Null if the name means nothing here. A built-in variable comes to life when it is first looked up.
Symbol* look_up(Context& context, Name* name);

// For `#extension ... : warn`: points at the first use of each word that those extensions bring.
void warn_of_extensions(Context& context, std::span<const Token> tokens);

enum class Wanted : uint8_t { variable, function, type };
[[noreturn]] void fail_undeclared(Context& context, const Token& name, Wanted wanted);

}  // namespace tepui::glsl
