// One shader on its way through the phases.
#pragma once

#include "compiler/ir3/ir3.h"
#include "compiler/ir3/target.h"

namespace tepui::ir3 {

struct Compilation {
    Program program{target()};
    // Until registers are allocated, a register of an input or an output holds the number of its result of `start`, or
    // of its operand of `end`.
    Binary binary;

    ir::Stage stage = ir::Stage::vertex;
    uint32_t constant_vec4s = 0;  // the stage's share of the constant file
    uint32_t workgroup_lanes = 0;
    uint32_t local_bytes = 0;  // of private memory. Spills come after them
    bool has_half_arithmetic = false;
};

// Of the constant file, in vec4s.
inline uint32_t first_pushed(const Constants& constants) { return constants.first + constants.workgroup_count; }
inline uint32_t first_immediate(const Constants& constants) { return first_pushed(constants) + constants.pushed; }

}  // namespace tepui::ir3
