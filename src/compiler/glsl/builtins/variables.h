// Built-in variables, constants and structures. None is made until a shader names it.
#pragma once

#include "compiler/glsl/check/context.h"

namespace tepui::glsl {

// Of fixed function: lights, texture units and sets of texture coordinates.
constexpr uint32_t max_lights = 8, max_texture_units = 8, max_texture_coords = 8;

// Null if the shader's dialect lacks it.
Symbol* create_builtin_symbol(Context& context, Name* name);

// gl_PerVertex as it is before any redeclaration.
std::vector<ir::Member> per_vertex_members(Context& context);

// The most elements that the built-in array of this name may have, or zero if it has no such bound.
uint32_t builtin_array_limit(const Context& context, std::string_view name);

std::optional<Since> builtin_variable_since(std::string_view name);
void suggest_builtin_variables(const Context& context, Suggestion& suggestion);

}  // namespace tepui::glsl
