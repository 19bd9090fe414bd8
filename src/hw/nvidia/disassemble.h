// Words to text, in the syntax of NVIDIA's nvdisasm. What the control word says follows in braces:
//
//     /*0028*/  @!P0 LDG.E R0, [R2+0x10]  {wait=0,1 read=2 write=3 stall=2}
#pragma once

#include <span>
#include <string>

#include "hw/nvidia/instruction.h"

namespace tepui::hw::nvidia {

// A listing begins with a comment of these two.
constexpr std::string_view assembly_signature = "tepui sm50 assembly ";
constexpr unsigned assembly_version = 1;

// One instruction, without its control. A word that does not decode is `.word 0x...`.
std::string disassemble(uint64_t word, uint32_t address);
std::string to_string(const Control& control);

// Whole groups, a line an instruction. compiler/nv50/assembler.h reads it back to the same words.
std::string disassemble(std::span<const uint64_t> words);

}  // namespace tepui::hw::nvidia
