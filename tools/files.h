// Whole files. A failure is the cause, without the path.
#pragma once

#include <string>
#include <string_view>

#include "util/result.h"

namespace tepui::tools {

// Of at most 64 MiB.
Result<std::string> read_file(const std::string& path);
// An empty path is the standard output.
Result<void> write_file(const std::string& path, std::string_view bytes);
// As write_file, but not to a terminal.
Result<void> write_binary(const std::string& path, std::string_view bytes);

// Prints "PATH: error: CAUSE" and returns the exit status.
int report(std::string_view path, const Failure& failure);

}  // namespace tepui::tools
