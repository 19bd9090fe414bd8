// Assembly text to SM50 code. README.md describes the text.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "util/result.h"

namespace tepui::nv50 {

// Whole groups, with their control words. A failure begins with the number of its line: "12: FADD: expected a
// register".
Result<std::vector<uint64_t>> assemble(std::string_view text);

}  // namespace tepui::nv50
