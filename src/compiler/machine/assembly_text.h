// What the assemblers have in common: files as editors save them, comments, and the version of stored text.
#pragma once

#include <string>
#include <string_view>

#include "util/result.h"

namespace tepui::machine {

// The text with spaces for its comments (`;`, `//`, `/* */`) and with "\n" for its line ends, on the same lines. If it
// begins with a comment of `signature` and a version, that must be at most `newest`.
Result<std::string> plain_assembly(std::string_view text, std::string_view signature, unsigned newest);

// Calls `read(line, number)` until that fails.
template <class Read>
Result<void> for_each_line(std::string_view text, const Read& read) {
    for (size_t number = 1; !text.empty(); ++number) {
        const size_t end = std::min(text.find('\n'), text.size());
        TRY(read(text.substr(0, end), number));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return {};
}

// "12: message"
Failure at_line(size_t line, std::string_view message);

// The start of a user's text, fit to be part of a message.
std::string quoted(std::string_view text);

}  // namespace tepui::machine
