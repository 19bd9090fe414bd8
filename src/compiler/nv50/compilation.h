#pragma once

#include "compiler/nv50/nv50.h"
#include "compiler/nv50/target.h"

namespace tepui::nv50 {

// A shader on its way through the compiler.
struct Compilation {
    explicit Compilation(const Options& with) : options(with) {}

    Options options;
    Program program{target()};
    Binary binary;
    uint32_t least_registers = 4;  // a pixel's colours take theirs, written or not
    uint32_t workgroup_warps = 1;
    bool fuses_exact = false;  // only the linker has made anything exact: what leads to the position
};

}  // namespace tepui::nv50
