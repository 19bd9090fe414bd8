// The locals that survive optimisation are arrays with a variable index. Each element becomes a row of 16 words in
// `scratch`, so that an index that the lanes share costs one vector access:
//
//     %x = load_local %i     =>     %x = load_block %scratch, start + 64 * umin(%i, length)
//
// A row of zeros follows each array, for the loads beyond its end.
#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/kernel.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr uint32_t unused = ~0U;

bool touches_local(const Instr& instr) { return instr.op == Op::load_local || instr.op == Op::store_local; }

void clear(Address scratch, uint32_t size) {
    Builder& builder = *scratch.builder;
    const Int offset(builder, builder.begin_loop({builder.constant(0)})[0]);
    store_block(scratch, offset, builder.constant(0));
    const Int next = offset + int32_t{block_bytes};
    builder.break_if(next == static_cast<int32_t>(size));
    builder.end_loop({next});
}

// One element of a local, in every lane.
struct Element {
    Address scratch;
    UInt row;
    bool shared_index;

    UInt offset_of_lane() const {
        Builder& builder = *scratch.builder;
        return row + UInt(builder, builder.emit(Op::lane_index)[0]) * 4U;
    }
    UInt load() const {
        Builder& builder = *scratch.builder;
        if (shared_index) return load_block<UInt>(scratch, row.as<Int>());
        return {builder, builder.emit(Op::load_global, {scratch, offset_of_lane()}, 4)[0]};
    }
    void store(Value word) const {
        if (shared_index) return store_block(scratch, row.as<Int>(), word);
        scratch.builder->emit(Op::store_global, {scratch, offset_of_lane(), word}, 4);
    }
};

}  // namespace

uint32_t lower_locals(Function& function) {
    std::vector<uint32_t> starts(function.locals.size(), unused);
    uint32_t size = 0;
    for (const Instr& instr : function.instrs) {
        if (!touches_local(instr) || starts[instr.immediate] != unused) continue;
        starts[instr.immediate] = size;
        size += (function.locals[instr.immediate].length + 1) * block_bytes;
    }
    if (size == 0) return 0;

    const std::vector<Divergence> divergence = analyze_divergence(function);
    const Function source = std::move(function);
    function = {};
    Builder builder(function);
    const Address scratch(builder, builder.emit(Op::scratch)[0]);
    clear(scratch, size);

    Rewriter rewriter(source, builder);
    while (const Instr* instr = rewriter.next()) {
        if (!touches_local(*instr)) continue;
        const Local& local = source.locals[instr->immediate];
        const bool boolean = local.width == Width::b1;
        const UInt position(builder, rewriter.operands()[0]);
        const Element element{scratch, min(position, local.length) * block_bytes + starts[instr->immediate],
                              divergence[index(source.operands(*instr)[0])] != Divergence::lane};
        if (instr->op == Op::load_local) {
            const UInt word = element.load();
            rewriter.replace({boolean ? Value(word != 0U) : Value(word)});
        } else {
            const Value value = rewriter.operands()[1];
            const UInt word = boolean ? select(Bool(builder, value), UInt(builder, 1U), 0U) : UInt(builder, value);
            element.store(select(position < local.length, word, 0U));
            rewriter.replace();
        }
    }
    return size;
}

}  // namespace tepui::passes
