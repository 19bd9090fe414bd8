// From an allocated program to its words, in the order of the steps.
#pragma once

#include "compiler/aco/allocate.h"

namespace tepui::aco {

// Code without blocks: an instruction, or else a label. A branch leads to its `label`.
template <class Instruction>
struct Line {
    static constexpr uint32_t no_label = ~0U;

    Instruction instr{};
    uint32_t label = no_label;
    bool is_label = false;
    uint8_t address_dwords = 0;  // of an image instruction, whose encoding does not say

    bool is_branch() const { return !is_label && label != no_label; }
};

using MachineLine = Line<Instr*>;
using CodeLine = Line<amd::Instruction>;

// Lays out the blocks of a program without phis and parallel copies, and drops the branches and changes of EXEC that
// turn out to be needless.
std::vector<MachineLine> lay_out(Compilation& compilation);

// Chooses each instruction's form, and expands the pseudo-instructions. Sets the binary's counts of registers.
std::vector<CodeLine> lower(Compilation& compilation, const Allocation& allocation, std::span<const MachineLine> lines);

void insert_waits(std::vector<CodeLine>& code);
void insert_nops(std::vector<CodeLine>& code);

// Resolves the branches, and counts the instructions.
void encode(std::vector<CodeLine>& code, Binary& binary);

inline CodeLine program_control(amd::Opcode opcode, uint32_t immediate = 0) {
    return {{.opcode = opcode, .mods = {.offset = static_cast<int32_t>(immediate)}}};
}

}  // namespace tepui::aco
