// The passes that back ends share, in the order in which they run. README.md says how each works.
#pragma once

#include "compiler/machine/program.h"
#include "util/result.h"

namespace tepui::machine {

// Checks the rules of program.h and the shapes of pseudo-instructions, before allocation.
Result<void> validate(const Program& program);

// How many operands read each value.
std::vector<uint32_t> count_uses(const Program& program);

// Removes what no side effect, memory write, terminator or write of a physical register depends on.
void remove_dead_code(Program& program);

// Replaces an instruction by an equal one that dominates it, a copy by its source if that has the same type, a split of
// a collect by its parts, and a collect of a whole split by the vector. A `masked` instruction is taken to run in no
// lane that one which dominates it did not, unless Target::lane_mask is written in between. What is replaced is
// removed.
void number_values(Program& program);

// Reorders each block to need fewer registers, where some file's pressure is above `enough`. Returns the new pressure.
Pressure schedule_for_pressure(Program& program, const Pressure& enough = {});

// Reorders each block to hide latency. Pressure stays within `limit` wherever it was.
void schedule_for_latency(Program& program, const Pressure& limit);

// Spares the copies of values that go into a vector and live on, where pressure then stays within `limit`. It comes
// after scheduling.
void reuse_collected(Program& program, const Pressure& limit);

// Makes a file's values fit in `limit` bytes, with `spill` and `reload`, and returns the bytes of spill area that they
// use. The back end lowers them after allocation, with registers that it has kept out of the limit. It may spill into
// another file, by lowering that one's limit before spilling it in turn. Does nothing if the values fit.
uint32_t spill(Program& program, unsigned file, int limit);

// Gives every operand and result its register, and returns the bytes that are used of each file, special registers
// aside. It stays within `goal` (the most that costs no waves) if pressure does, and never exceeds `limit`. A value
// that has to move keeps its number, so a parallel_copy or a phi may now define it again. It fails only if the program
// was not spilled to `limit`, or if fixed registers or a kind's reach leave no way.
Result<Pressure> allocate_registers(Program& program, const Pressure& goal, const Pressure& limit);

// Replays an allocated program, which still has its phis: each operand must find its value in its register on every
// path, and each constraint must hold.
Result<void> check_allocation(const Program& program, const Pressure& limit);

// Turns phis into parallel copies at the ends of their predecessors.
void eliminate_phis(Program& program);

// Turns parallel_copy, collect and split into as few `move` and `swap` as it can, for the back end to lower.
void lower_copies(Program& program);

// Reorders each block of allocated code without copies or phis, to hide latency.
void schedule_allocated(Program& program);

}  // namespace tepui::machine
