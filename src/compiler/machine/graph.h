// What several passes need to know of a program, or to have done to its phis.
#pragma once

#include "compiler/machine/liveness.h"

namespace tepui::machine {

class Dominators {
public:
    Dominators(const Program& program, bool linear);

    bool dominates(uint32_t a, uint32_t b) const { return order_[b] - order_[a] < size_[a]; }

private:
    std::vector<uint32_t> order_, size_;  // of each block's subtree, in preorder
};

std::span<Instr* const> phis_of(const Block& block);

bool is_linear_file(const Target& target, unsigned file);

// Where an operand or result may start, and how much a result overwrites.
Access access_of(const Target& target, const Instr& instr, bool is_def, unsigned index);

// Bytes that a parallel_copy, collect or split takes from an operand to a result.
struct Copied {
    const Def& def;
    const Operand& operand;
    unsigned def_byte, operand_byte, bytes;
};

template <class Visit>
void for_each_copied(const Instr& instr, const Visit& visit) {
    unsigned byte = 0;
    if (instr.op == pseudo::parallel_copy) {
        for (size_t i = 0; i < instr.defs.size(); ++i)
            visit(Copied{instr.defs[i], instr.operands[i], 0, 0, instr.defs[i].type.bytes});
    } else if (instr.op == pseudo::collect) {
        for (const Operand& part : instr.operands)
            visit(Copied{instr.defs[0], part, std::exchange(byte, byte + part.type.bytes), 0, part.type.bytes});
    } else if (instr.op == pseudo::split) {
        for (const Def& part : instr.defs)
            visit(Copied{part, instr.operands[0], 0, std::exchange(byte, byte + part.type.bytes), part.type.bytes});
    }
}

// Leaves only phis that have several operands, all in the result's file. The others become copies, so that code for an
// edge can always go at the end of its predecessor.
void normalize_phis(Program& program);

// Instructions are numbered through the whole program. A value's span runs from its definition to the last place where
// it is live, holes included.
struct Timeline {
    struct Span {
        uint32_t start = 0, end = 0;
    };

    Timeline(const Program& program, const Liveness& liveness);

    std::vector<uint32_t>
        block_start;  // and, last, the end of the program. A block has one more number than instructions.
    std::vector<Span> spans;

    uint32_t block_end(uint32_t block) const { return block_start[block + 1] - 1; }
};

}  // namespace tepui::machine
