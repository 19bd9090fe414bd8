// Checked accesses to uniform, storage and shared memory.
#pragma once

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"

namespace tepui::cpu {

// The `size` bytes at base + start. Zeros lie at base + zeros_offset.
struct MemoryRange {
    ir::Address base;
    ir::UInt start, size;

    // Each replaces the current instruction, whose first operand is an offset into the range.
    // `op` is `read` or `load_global`.
    void lower_load(ir::Rewriter& rewriter, const ir::Instr& instr, ir::Op op) const;
    void lower_store(ir::Rewriter& rewriter, ir::Bool may_write) const;
    void lower_atomic(ir::Rewriter& rewriter, const ir::Instr& instr, ir::Bool may_write) const;
};

// Replaces a load of `count` words with loads of a few each, for which `locate(first, words)` gives the offset.
template <class Locate>
void load_in_pieces(ir::Rewriter& rewriter, ir::Op op, ir::Address base, uint32_t count, Locate locate) {
    constexpr uint32_t piece = 4;
    std::vector<ir::Value> values;
    for (uint32_t first = 0; first < count; first += piece) {
        const uint32_t words = count - first < piece ? count - first : piece;
        const ir::Results results = base.builder->emit(op, {base, locate(first, words)}, 4, words);
        for (uint32_t i = 0; i < words; ++i) values.push_back(results[i]);
    }
    rewriter.replace(values);
}

// The word as it was, or zero in the lanes that are not `enabled`. `data` is the value[, and the one expected].
ir::UInt atomic_if(ir::Bool enabled, ir::AtomicOp op, ir::Address base, ir::Value offset, ir::Values data);

}  // namespace tepui::cpu
