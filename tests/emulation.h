#pragma once

#include <cstdlib>

namespace tepui::test {

// scripts/emulate says so. qemu-user has no seccomp, no subreapers and no children that end without a signal. Its own
// memory counts as the program's, and it aborts when the forked child of a program with threads starts one.
inline bool is_emulated() { return getenv("TEST_EMULATED") != nullptr; }

}  // namespace tepui::test
