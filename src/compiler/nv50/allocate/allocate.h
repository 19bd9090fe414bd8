// A register allocator that colours an interference graph. README.md describes it.
#pragma once

#include "compiler/nv50/allocate/rules.h"
#include "util/result.h"

namespace tepui::nv50 {

struct Allocation {
    Pressure used;               // the bytes of each file
    uint32_t spill_bytes = 0;    // of local memory
    uint32_t spilled_parts = 0;  // how many of the spilled values are parts of compound values
};

// Gives every operand and result a register within `limit`, in the form that machine::check_allocation() replays. Only
// operands may be fixed, and only the first result of an instruction without runs may be tied. It fails only if a
// single instruction needs more than the limit.
Result<Allocation> color_registers(Program& program, const RegisterRules& rules, const Pressure& limit);

}  // namespace tepui::nv50
