// GFX9 assembly text to machine code. docs/tools.md describes the text.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "util/result.h"

namespace tepui::aco {

// A failure begins with the number of its line: "12: v_add_f32: a VGPR is needed".
Result<std::vector<uint32_t>> assemble(std::string_view text);

}  // namespace tepui::aco
