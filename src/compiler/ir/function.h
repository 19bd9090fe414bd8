// Scalar SSA with structured control flow, as one flat list: no pass needs recursion, and a copy is a few memcpys.
//
//     if %c                               %i, %sum = loop %zero, %zero       the values on entry
//         ...                                 ...
//     else %a          what `then` gives      break_if %done, %sum           the lanes leave, with these values
//         ...                                 ...
//     %x = end_if %b   what `else` gives  %total = end_loop %next, %more     the values for the next iteration
//
// Every `if` has its `else`. A value is visible from its definition to the end of its branch or loop body, so dominance
// is scope and loops are always closed. A break leaves the innermost loop, and is the only jump.
#pragma once

#include <vector>

#include "compiler/ir/opcode.h"

namespace tepui::ir {

enum class Value : uint32_t { none = ~0U };

constexpr uint32_t index(Value value) { return static_cast<uint32_t>(value); }

struct Instr {
    Op op{};
    bool exact = false;    // `precise` or `invariant`: no rewrite may change the result
    bool relaxed = false;  // mediump: a float operation may work on half floats
    uint32_t first_operand = 0, operand_count = 0;
    uint32_t first_result = 0, result_count = 0;  // results are consecutive values
    uint64_t immediate = 0;

    Value result(uint32_t i = 0) const { return Value{first_result + i}; }
};

struct Definition {
    uint32_t instr;
    Width width;
};

// A variable, or an array of them, private to a lane. It starts as zeros.
struct Local {
    Width width = Width::b32;
    uint32_t length = 1;
};

struct Function {
    std::vector<Instr> instrs;
    std::vector<Value> operand_pool;
    std::vector<Definition> values;
    std::vector<Local> locals;

    std::span<const Value> operands(const Instr& instr) const {
        return {operand_pool.data() + instr.first_operand, instr.operand_count};
    }
    const Instr& definition(Value value) const { return instrs[values[index(value)].instr]; }
    Width width(Value value) const { return values[index(value)].width; }
};

}  // namespace tepui::ir
