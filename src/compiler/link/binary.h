// Program binaries. One opens only in the build that wrote it.
#pragma once

#include "compiler/link/program.h"
#include "util/result.h"

namespace tepui::link {

// `key` stands for whatever else must be the same when it is loaded, such as the driver.
std::vector<std::byte> save(const Program& program, uint64_t key);

// Refuses all that save() of this build did not write with this key.
Result<Program> load(std::span<const std::byte> binary, uint64_t key);

}  // namespace tepui::link
