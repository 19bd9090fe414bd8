#include "gallium/drivers/cpu/lower/buffers.h"

#include "gallium/drivers/cpu/descriptors.h"
#include "gallium/drivers/cpu/lower/branch.h"

namespace tepui::cpu {
namespace {

using namespace ir;

Bool fits(UInt offset, uint32_t words, UInt size) {
    const uint32_t rest = 4 * words - 1;
    return offset < max(size, rest) - rest;
}

}  // namespace

UInt atomic_if(Bool enabled, AtomicOp op, Address base, Value offset, Values data) {
    Builder& builder = *base.builder;
    std::vector<Value> operands{base, offset};
    for (const Value value : data) operands.push_back(value);
    UInt old(builder, 0U);
    change_if(enabled, {&old, 1},
              [&] { old.value = builder.emit(Op::atomic_global, operands, AtomicAccess{.op = op}.pack())[0]; });
    return old;
}

void MemoryRange::lower_load(Rewriter& rewriter, const Instr& instr, Op op) const {
    const UInt offset(*base.builder, rewriter.operands()[0]);
    load_in_pieces(rewriter, op, base, instr.result_count, [&](uint32_t first, uint32_t words) {
        return select(fits(offset, first + words, size), start + 4 * first + offset,
                      static_cast<uint32_t>(zeros_offset));
    });
}

void MemoryRange::lower_store(Rewriter& rewriter, Bool may_write) const {
    const UInt offset(*base.builder, rewriter.operands()[0]);
    const auto words = rewriter.operands().subspan(1);
    std::vector<Value> operands{base, start + offset};
    for (const Value word : words) operands.push_back(word);
    when(may_write & fits(offset, words.size(), size), [&] { base.builder->emit(Op::store_global, operands, 4); });
    rewriter.replace();
}

void MemoryRange::lower_atomic(Rewriter& rewriter, const Instr& instr, Bool may_write) const {
    const UInt offset = UInt(*base.builder, rewriter.operands()[0]) & ~3U;
    rewriter.replace({atomic_if(may_write & fits(offset, 1, size), AtomicAccess::unpack(instr.immediate).op, base,
                                start + offset, rewriter.operands().subspan(1))});
}

}  // namespace tepui::cpu
