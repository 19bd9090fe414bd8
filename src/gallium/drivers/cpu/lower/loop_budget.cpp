// Each nest of loops has its own budget, so that a loop which all lanes run alike stays so after one that they do not.
#include "gallium/drivers/cpu/lower/loop_budget.h"

#include <unordered_map>

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"

namespace tepui::cpu {
namespace {

using namespace ir;

struct Loop {
    int32_t cost = 0;            // of one iteration, without inner loops
    std::vector<Width> results;  // what a break yields
};

// Roughly, in arithmetic instructions.
int32_t cost_of(Op op) {
    if (op == Op::constant) return 0;
    return info(op).is(OpInfo::reads | OpInfo::writes | OpInfo::quad) ? 8 : 1;
}

// By the address of the `loop` instruction.
std::unordered_map<const Instr*, Loop> find_loops(const Function& function) {
    std::unordered_map<const Instr*, Loop> loops;
    std::vector<Loop*> open;
    for (const Instr& instr : function.instrs) {
        if (instr.op == Op::loop) open.push_back(&loops[&instr]);
        if (open.empty()) continue;
        Loop& loop = *open.back();
        loop.cost += cost_of(instr.op);
        if (instr.op != Op::end_loop) continue;
        for (uint32_t i = 0; i < instr.result_count; ++i) loop.results.push_back(function.width(instr.result(i)));
        open.pop_back();
    }
    return loops;
}

}  // namespace

void limit_loops(Function& function, int32_t flag_pointer_offset, int32_t budget) {
    const auto loops = find_loops(function);
    if (loops.empty()) return;
    uint32_t depth = 0;
    std::optional<Variable<Int>> left;

    rewrite(function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        const auto flag = [&] { return read<Address>({builder, builder.emit(Op::arguments)[0]}, flag_pointer_offset); };
        if (instr.op == Op::loop) {
            if (depth++ == 0) {
                const UInt set(builder, builder.emit(Op::load_global, {flag(), builder.constant(0)}, 4)[0]);
                left.emplace(select(any(set != 0U), 0, Int(builder, budget)));
            }
            rewriter.keep();
            const Loop& loop = loops.at(&instr);
            std::vector<Value> zeros;
            for (const Width width : loop.results) zeros.push_back(builder.constant(0, width));
            left->set(left->get() - loop.cost);
            builder.break_if(left->get() < 0, zeros);
        } else if (instr.op == Op::end_loop && --depth == 0) {
            rewriter.keep();
            when(left->get() < 0,
                 [&] { builder.emit(Op::store_global, {flag(), builder.constant(0), builder.constant(1)}, 4); });
        }
    });
    passes::optimize(function);
}

}  // namespace tepui::cpu
