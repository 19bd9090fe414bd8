// Where the features that several checks depend on exist.
#pragma once

#include "compiler/glsl/language.h"

namespace tepui::glsl::feature {

using enum Extension;

constexpr Since array_values{120, 300};  // constructors, assignment, comparison, length(), return
constexpr Since arrays_of_arrays{430, 310, ARB_arrays_of_arrays};
constexpr Since integers{130, 300};       // bit operations, %, and integers between stages
constexpr Since one_namespace{120, 100};  // for variables and functions
constexpr Since implicit_conversions{120};
constexpr Since int_to_uint{400, 0, MESA_shader_integer_functions};  // with the ranking of overloads that it needs
constexpr Since pack420{420, 0, ARB_shading_language_420pack};
constexpr Since any_qualifier_order{420, 310, ARB_shading_language_420pack};
constexpr Since uniform_blocks{140, 300, ARB_uniform_buffer_object};
constexpr Since io_blocks{150};
constexpr Since attribute_locations{330, 300, ARB_explicit_attrib_location};
constexpr Since separate_shaders{410, 310, ARB_separate_shader_objects | EXT_separate_shader_objects};
constexpr Since uniform_locations{430, 310, ARB_explicit_uniform_location};
constexpr Since fragment_conventions{150, 0, ARB_fragment_coord_conventions};
constexpr Since conservative_depth{420, 0, ARB_conservative_depth | AMD_conservative_depth};
constexpr Since atomic_counters{420, 310, ARB_shader_atomic_counters};
constexpr Since images{420, 310, ARB_shader_image_load_store};
constexpr Since storage_blocks{430, 310, ARB_shader_storage_buffer_object};
constexpr Since geometry{150};
constexpr Since compute{430, 310, ARB_compute_shader};

}  // namespace tepui::glsl::feature
