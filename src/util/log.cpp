#include "util/log.h"

#include <cstdio>

namespace tepui {

void write_log(fmt::string_view format, fmt::format_args args) {
    // Destructors tell of exhausted memory through this, so a short line takes none.
    char line[256];
    const auto [end, size] = fmt::vformat_to_n(&line[0], sizeof line - 1, format, args);
    *end = 0;
    std::fprintf(stderr, "tepui: %s\n", size < sizeof line ? line : fmt::vformat(format, args).c_str());
}

}  // namespace tepui
