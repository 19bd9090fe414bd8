// What a program uses, counted from its machine code.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "hw/adreno/instruction.h"

namespace tepui::hw::adreno {

// How many consecutive components an operand stands for, repeats included.
unsigned dst_extent(const Instruction& instruction);
unsigned src_extent(const Instruction& instruction, unsigned n);

// The slots that an instruction takes to issue, without those of (nopN).
unsigned issue_slots(const Instruction& instruction);

struct Statistics {
    // In vec4s; -1 if there is none. Shared registers do not count. A relative access counts its base alone.
    int highest_full = -1;
    int highest_half = -1;
    int highest_constant = -1;

    // As Mesa counts them: with repeats, and without the preamble, which runs once a draw.
    unsigned instructions = 0;
    unsigned nops = 0;
    unsigned ss = 0;
    unsigned sy = 0;
    unsigned preamble_instructions = 0;

    void include(const Operand& operand, unsigned extent);
};

// The nops that pad the program do not count.
Statistics statistics(std::span<const uint64_t> program, Generation generation);

std::string to_text(const Statistics& statistics);

}  // namespace tepui::hw::adreno
