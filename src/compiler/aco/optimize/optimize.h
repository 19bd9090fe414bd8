#pragma once

#include "compiler/aco/target.h"

namespace tepui::aco {

// Combines instructions into the hardware's longer forms. The program has no dead code before, and none after.
void optimize(Program& program);

// Keeps the constants and SGPRs that an instruction can encode, and gives it copies of the others.
void fit_operands(Program& program);

// How many copies that would take for a vector ALU instruction. Output modifiers, SDWA and DPP make it `long_form`.
unsigned copies_needed(Op op, std::span<const Operand> operands, bool long_form = false);
unsigned copies_needed(const Instr& instr);

// A constant that is not inline, as the source `index` of `op`.
bool is_literal(Op op, size_t index, const Operand& operand);

}  // namespace tepui::aco
