// What the tests may be running under, which some cases cannot do without allowing for.
#pragma once

#include <dlfcn.h>

#include <cstdlib>

namespace tepui::test {

// scripts/emulate says so. qemu-user has no seccomp, no subreapers and no children that end without a signal. Its own
// memory counts as the program's, and it aborts when the forked child of a program with threads starts one.
inline bool is_emulated() { return getenv("TEST_EMULATED") != nullptr; }

// A sanitizer needs descriptors, address space and much larger stack frames.
inline bool is_sanitized() { return dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr; }

}  // namespace tepui::test
