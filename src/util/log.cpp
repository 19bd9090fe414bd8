#include "util/log.h"

#include <cstdio>

namespace tepui {

void write_log(fmt::string_view format, fmt::format_args args) {
    std::fprintf(stderr, "tepui: %s\n", fmt::vformat(format, args).c_str());
}

}  // namespace tepui
