#pragma once

#include <fmt/core.h>

namespace tepui {

void write_log(fmt::string_view format, fmt::format_args args);

// One line on the host's standard error, after "tepui: ".
template <class... Args>
void log(fmt::format_string<Args...> format, Args&&... args) {
    write_log(format, fmt::make_format_args(args...));
}

}  // namespace tepui
