// What the tests of the IR and of its passes share.
#pragma once

#include <string>

#include "compiler/ir/function.h"

namespace tepui::ir {

// Fails the test if the text is not a valid function.
Function parse(std::string_view text);

// The printer's spelling of a function, so that a test may name its values and indent as it likes.
std::string normalize(std::string_view text);

// Runs one lane. load_input and load_constant both read `inputs`, and each store_output adds to what is returned.
std::vector<uint32_t> execute(const Function& function, std::span<const uint32_t> inputs);

// Equal bits, or two NaNs.
bool same_result(uint32_t a, uint32_t b);

// Words at which integer and float operations tend to go wrong.
std::span<const uint32_t> awkward_words();

}  // namespace tepui::ir
