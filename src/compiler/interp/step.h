// The interpreter's instructions. A step works on a batch of blocks, in registers of two sizes:
//
//     wide      a row of 16 words for each block
//     narrow    one row, whose element i is block i's value; a uniform value fills it, so it serves as any block's row
//
// A boolean is a word of zeros or of ones. 64-bit values are always narrow.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compiler/ir/opcode.h"
#include "util/isa.h"

namespace tepui::interp {

constexpr uint32_t batch_blocks = 8;
constexpr uint32_t row_bytes = 64;

// Goes on from ir::Op, whose opcodes are steps too.
enum class Code : uint8_t {
    copy = static_cast<uint8_t>(ir::Op::count),
    copy_blocks,  // the active blocks' elements of a narrow register
    spread,       // narrow to wide
    read_spread,  // each block's word at a + immediate, to wide
    add64,
    add_product,  // ffma, with the addend first
    evaluate,     // any ALU opcode, the immediate, on narrow registers: for 64 bits
    read_narrow,  // a `read` or `load_global` whose lanes share the address
    read_table_narrow,
    leave,    // ends what `break_if` began, once the loop's results are copied
    operand,  // holds one more operand of the step before
    stop,
};

constexpr uint8_t code_of(ir::Op op) { return static_cast<uint8_t>(op); }
constexpr uint8_t code_of(Code code) { return static_cast<uint8_t>(code); }

// The places in Step::registers. Memory is at a + b + immediate, and c is the value to store; a window
// has its indices in c and its stride as the mask. Control flow has its
// state in `result`, its condition in a, and its target as the immediate.
enum Slot : uint8_t { result, a, b, c, mask, slot_count };

struct Step {
    uint8_t code = 0;
    uint8_t bytes : 4 = 4;                                            // of one value in memory, or of the result
    bool uniform : 1 = false;                                         // the result
    bool arithmetic : 1 = false;                                      // on words; see chains.cpp
    bool loads : 1 = true, stores : 1 = true, ends_chain : 1 = true;  // its first operand; its result
    uint8_t operands64 = 0;                                           // of `evaluate`: a bit for each slot
    int8_t wide[slot_count]{};                                        // all ones for a wide register
    uint32_t registers[slot_count]{};                                 // byte offsets
    uint32_t immediate = 0;
};

struct Job {
    const Step* steps;  // up to the first `stop` they run once,
    const Step* body;   // and from here for each batch
    const void* arguments;
    const std::byte* items;
    size_t count;
    std::byte *registers, *scratch;
    uint32_t item_size, scratch_size, batch_limit;
};

TEPUI_DECLARE_FOR_EACH_ISA(uint64_t execute(const Job& job);)

}  // namespace tepui::interp
