// From allocated code without phis and copies to words.
#pragma once

#include "compiler/nv50/compilation.h"

namespace tepui::nv50 {

// The whole program in its final order. Labels are the numbers of blocks.
struct Code {
    static constexpr uint32_t nowhere = ~0U;

    struct Line {
        isa::Instruction instr;
        uint32_t label = nowhere;  // where a flow instruction sends lanes, or has them meet
    };

    std::vector<Line> lines;
    std::vector<uint32_t> line_of_label;
    uint32_t stack_depth = 0;  // the most entries of a warp's stack
};

// lower.cpp: one instruction or a few. Spills go to local memory from `spill_base` on.
void lower(const Instr& instr, uint32_t spill_base, std::vector<isa::Instruction>& out);
isa::Operand lower_predicate(const Operand& operand);

// layout.cpp: branches, or predicates in their place.
Code lay_out(const Program& program, uint32_t spill_base);

// control.cpp: stall counts and barriers.
void set_controls(Code& code);

}  // namespace tepui::nv50
