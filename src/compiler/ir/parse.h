#pragma once

#include "compiler/ir/function.h"
#include "util/result.h"

namespace tepui::ir {

// Reads what to_string() writes, word for word: nothing is simplified. The function is valid.
Result<Function> parse_function(std::string_view text);

}  // namespace tepui::ir
