#pragma once

#include <cstddef>
#include <span>

namespace tepui {

// Returns 0 or an errno. A pipe without a reader, or the process's limit on the size of files, is such an error and
// not a signal that would end the host.
[[nodiscard]] int write_all(int file, std::span<const std::byte> bytes);

}  // namespace tepui
