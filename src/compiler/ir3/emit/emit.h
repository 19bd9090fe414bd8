// From allocated machine IR to words, in the order of these functions.
#pragma once

#include "compiler/ir3/compilation.h"
#include "util/result.h"

namespace tepui::ir3 {

// Instructions that run one after another. Only the last may branch.
struct CodeBlock {
    static constexpr uint32_t nowhere = ~0U;

    std::vector<isa::Instruction> code;
    uint32_t target = nowhere;
    bool falls_through = true;
};

using Code = std::vector<CodeBlock>;

// Turns the pseudo-instructions that are left into the hardware's. `spill_base` is what allocate() returned.
void lower_pseudo(Compilation& compilation, Reg spill_base);

// Appends the one or more instructions that it stands for.
void translate(const Instr& instr, ir::Stage stage, std::vector<isa::Instruction>& code);

// Drops the blocks that are empty, and adds the jumps that are then needed.
Code lay_out(const Compilation& compilation);

// Adds delay slots, (ss) and (sy).
void legalize(Code& code, const Compilation& compilation);

// Adds (ei) and (eq), which let the hardware free what the rest of a fragment shader does not need.
void mark_last_uses(Code& code, FragmentInfo& fragment);

// Joins instructions with (rptN), adds (jp) and offsets, and fills in the Binary's code and counts.
Result<void> encode(Code& code, Binary& binary);

}  // namespace tepui::ir3
