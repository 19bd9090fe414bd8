// A short array costs less as a few selects than as memory that each lane addresses on its own. Afterwards every index
// into it is constant, so that promote_locals takes it:
//
//     %x = load_local[0] %i    =>    %x = select (%i == 1), (load_local[0] 1), (select (%i == 0), (load_local[0] 0), 0)
#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {

using namespace ir;

bool lower_indexing(Function& function) {
    constexpr uint32_t max_length = 8;
    if (std::none_of(function.locals.begin(), function.locals.end(),
                     [](const Local& local) { return local.length <= max_length; })) {
        return false;
    }
    rewrite(function, [&](Builder& builder, Rewriter& rewriter, const Instr& instr) {
        if (instr.op != Op::load_local && instr.op != Op::store_local) return;
        const Local local = function.locals[instr.immediate];
        const std::span<const Value> operands = rewriter.operands();
        if (local.length > max_length || builder.constant_value(operands[0])) return;

        Value loaded = builder.constant(0, local.width);
        for (uint32_t i = 0; i < local.length; ++i) {
            const Value element = builder.constant(i), chosen = builder.alu(Op::ieq, {operands[0], element});
            const Value old = builder.emit(Op::load_local, {element}, instr.immediate)[0];
            if (instr.op == Op::load_local) {
                loaded = builder.alu(Op::select, {chosen, old, loaded});
            } else {
                const Value stored = builder.alu(Op::select, {chosen, operands[1], old});
                builder.emit(Op::store_local, {element, stored}, instr.immediate);
            }
        }
        rewriter.replace(Values(&loaded, instr.result_count));
    });
    return true;
}

}  // namespace tepui::passes
