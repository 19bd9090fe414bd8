// Seeded compute shaders with their right results, for the tests of every GPU back end.
//
// They have integer, boolean and float arithmetic, branches and loops that are uniform and that are not, indexed
// locals and shared memory. Every float is a small multiple of 1/16, so that no rounding, fusing or flushing shows.
#pragma once

#include "compiler/ir/program.h"

namespace tepui::ir {

// Dispatch one workgroup, with `input` as storage buffer 0. Storage buffer 1 must then hold `expected`.
struct RandomProgram {
    Shader shader;  // not optimised
    std::vector<uint32_t> constants, input, expected;
};

// About twice `width` values are live at once.
RandomProgram random_program(unsigned seed, unsigned width = 12);

}  // namespace tepui::ir
