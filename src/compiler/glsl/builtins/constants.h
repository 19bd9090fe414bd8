// gl_Max... and gl_Min..., from the driver's limits.
#pragma once

#include <array>
#include <vector>

#include "compiler/glsl/compile.h"

namespace tepui::glsl {

struct BuiltinConstant {
    std::string_view name;
    std::array<uint32_t, 3> value;
    uint32_t components = 1;
};

// Those that the dialect has.
std::vector<BuiltinConstant> builtin_constants(const Language& language, const Options& options);

}  // namespace tepui::glsl
