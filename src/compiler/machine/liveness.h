// Which values are live where, and how many registers that takes.
#pragma once

#include "compiler/machine/program.h"

namespace tepui::machine {

struct Liveness {
    // By block, in order of id. A phi's result is not live into its block, and its operand is live out of the
    // predecessor.
    std::vector<std::vector<uint32_t>> live_in, live_out;
    std::vector<Pressure> block_pressure;  // the most in each
    Pressure pressure;                     // the most anywhere
};

// Also sets Operand::kill and Def::unused.
Liveness analyze_liveness(Program& program);

// What an instruction does to pressure, given its kill and unused flags. A phi's operands do not count.
struct Demand {
    Pressure change;  // live after it, less live before it
    Pressure peak;    // needed while it runs, less live before it
};

Demand demand_of(const Program& program, const Instr& instr);

// Whether an earlier operand has the same value fixed to another register, so that this one needs a copy.
bool is_fixed_elsewhere(const Instr& instr, const Operand& operand);

Pressure pressure_of(const Program& program, std::span<const uint32_t> values);

}  // namespace tepui::machine
