#pragma once

#include "compiler/aco/assemble/scanner.h"
#include "hw/amd/instruction.h"

namespace tepui::aco {

struct WrittenInstruction {
    hw::amd::Instruction instruction;
    std::string_view label;  // that a branch names, in the place of its offset
};

// The rest of a line, as hw/amd/syntax.h directs. Without a suffix, a vector instruction takes the first form that
// fits.
Result<WrittenInstruction> read_instruction(std::string_view mnemonic, const Scanner& operands);

}  // namespace tepui::aco
