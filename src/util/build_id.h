#pragma once

#include <cstdint>

namespace tepui {

// A hash of the identifier that the linker gave the library or program that holds this code. It keys whatever is
// stored in a layout of this build's own.
uint64_t build_id();

}  // namespace tepui
