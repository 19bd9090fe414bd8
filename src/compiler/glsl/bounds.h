// What bounds the front end's time, memory and stack, whatever the text. docs/glsl.md lists these for users.
#pragma once

#include <cstdint>

namespace tepui::glsl {

constexpr uint32_t max_source_bytes = 64 << 20;
constexpr uint32_t max_token_length = 65536;
constexpr uint32_t max_es_name_length = 1024;       // from GLSL ES 3.00
constexpr uint32_t max_tokens = 4 << 20;            // after preprocessing
constexpr uint32_t max_expanded_tokens = 16 << 20;  // all that macros take in and give out
constexpr uint32_t max_macro_nesting = 64;          // invocations within arguments
constexpr uint32_t max_macro_parameters = 256;
constexpr uint32_t max_nesting = 128;  // statements, parentheses, calls and unary operators together
constexpr uint32_t max_type_depth = 32;
constexpr uint32_t max_type_scalars = 1 << 26;
constexpr uint32_t max_value_scalars = 1 << 20;     // of a type that is not in a buffer
constexpr uint32_t max_constant_scalars = 1 << 24;  // all that folding makes or compares
constexpr uint32_t max_members = 4096;              // also the parameters of a function
constexpr uint32_t max_nested_members = 16384;      // with those of a structure counted each time that it is a member
constexpr uint32_t max_overloads = 256;

}  // namespace tepui::glsl
