// GFX9 machine code as text, in LLVM's syntax.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "hw/amd/instruction.h"

namespace tepui::hw::amd {

// A branch's target is given as an offset.
std::string to_text(const Instruction& instruction);
// "v3", "s[4:7]", "vcc".
std::string to_text(Reg first, unsigned dwords);

// One instruction a line, with labels. Our assembler and llvm-mc both turn it back into the same words: those that no
// text would give back are written `.long 0x...`, with their meaning in a comment.
std::string disassemble(std::span<const uint32_t> code);

// The disassembly as it is stored, after a comment with the version of the text.
std::string listing(std::span<const uint32_t> code);

}  // namespace tepui::hw::amd
