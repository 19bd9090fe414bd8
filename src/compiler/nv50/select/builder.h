// Appends instructions to the last block of a program. A source may be any constant or word of a bank: legalize() later
// adds the copies that the encodings demand.
#pragma once

#include "compiler/nv50/target.h"

namespace tepui::nv50 {

using machine::Operands;

using Words = std::vector<Operand>;

class Builder {
public:
    explicit Builder(Program& owner) : program(owner) {}

    Program& program;
    bool exact = false;  // marks the instructions that follow

    // Its results are a run of so many words.
    Instr& emit(Op op, unsigned results, Operands sources, isa::Modifiers modifiers = {});
    // With one result.
    Operand operator()(Op op, Operands sources, isa::Modifiers modifiers = {}) {
        return emit(op, 1, sources, modifiers).defs[0].value();
    }

    // `base`, with `count` bits from `first` on replaced by the lowest of `bits`.
    Operand insert(const Operand& base, const Operand& bits, uint32_t first, uint32_t count);
    // The low word of a * b + c.
    Operand multiply_add(Operand a, Operand b, const Operand& c);
};

// Adds the words to a list of sources, as one run. None is an absent source.
void append_run(Words& sources, Operands run);

// The type of so many words in memory.
isa::Modifiers size_of(size_t words);

}  // namespace tepui::nv50
