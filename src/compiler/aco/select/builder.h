// Appends instructions to the last block of a program. An ALU operand may be of either file or any constant:
// fit_operands() later adds the copies that the encodings demand.
#pragma once

#include <initializer_list>

#include "compiler/aco/target.h"
#include "compiler/ir/opcode.h"

namespace tepui::aco {

using machine::Operands;

class Builder {
public:
    explicit Builder(Program& owner) : program(owner) {}

    Program& program;
    bool exact = false;  // marks the float operations that follow

    Instr& add(Op op, std::initializer_list<Def> defs, Operands operands = {});
    // With new values for the results that the opcode's row lists, and for SCC.
    Instr& emit(Op op, Operands operands = {});
    Value operator()(Op op, Operands operands) { return emit(op, operands).defs[0].value(); }
    // The result goes to a special register.
    Instr& write(Reg special, Op op, Operands operands);

    Value copy(Type type, const Operand& source);
    Operand to_vector(const Operand& word) { return is_vector(word) ? word : copy(v1, word); }
    // Of a word that is the same in all active lanes.
    Operand to_scalar(const Operand& word) { return is_vector(word) ? (*this)(Op::v_readfirstlane_b32, {word}) : word; }
    Operand collect(uint8_t file, Operands parts);
    // Into words.
    std::span<const Def> split(Value vector);

    // An opcode of the IR on words, in the scalar unit if that has it and all operands are there. A comparison gives
    // SCC from the scalar unit, and otherwise a mask. See alu.cpp.
    Operand alu(ir::Op op, Operands operands);
    Operand bits(const Operand& word, uint32_t first, uint32_t count) {
        return alu(ir::Op::ubit_extract, {word, constant(first), constant(count)});
    }
    Operand multiply_add(const Operand& a, uint32_t factor, const Operand& addend);
    Value derivative(const Operand& word, bool vertical);
    Value lane_index();

    // A boolean is a mask, whose bits mean nothing in inactive lanes, or a scalar word of 0 or 1.
    Operand to_mask(const Operand& boolean);
    // Of one that is the same in all active lanes.
    Operand to_scc(const Operand& boolean);
};

inline bool is_mask(const Operand& boolean) { return boolean.type.bytes == 8; }

using machine::signs::absolute;
using machine::signs::negated;

// What lower_for_gpu() may leave, and what of all that has an instruction in the scalar unit.
std::span<const ir::Op> native_ops();
bool has_scalar_form(ir::Op op);

}  // namespace tepui::aco
