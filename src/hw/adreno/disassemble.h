// Machine code as text that assembles back to the same words.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "hw/adreno/instruction.h"

namespace tepui::hw::adreno {

// Branch targets are given as offsets.
std::string to_text(const Instruction& instruction);
std::string to_text(const Operand& operand);

// One instruction a line, with labels. A word that no text would give back is written `raw 0x...`. The nops that
// the assembler's padding restores are left out.
std::string disassemble(std::span<const uint64_t> program, Generation generation);

// The disassembly as it is stored: between a comment with the version of the text and one with the statistics.
std::string listing(std::span<const uint64_t> program, Generation generation);

}  // namespace tepui::hw::adreno
