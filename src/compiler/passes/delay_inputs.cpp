// A shader loads all its inputs first. On a CPU each is then interpolated, and kept in memory until it is wanted.
// So each load moves to just before its first use, or before the branch or loop that holds that.
#include "compiler/ir/scopes.h"
#include "compiler/passes/copier.h"
#include "compiler/passes/kernel.h"

namespace tepui::passes {

using namespace ir;

void delay_inputs(Function& function) {
    const Scopes scopes(function);
    std::vector<uint32_t> before(function.instrs.size());
    uint32_t outermost = 0;  // the instruction at hand, or the construct at the top level that it is part of
    for (uint32_t i = 0; i < function.instrs.size(); ++i) {
        before[i] = i;
        if (scopes.of(i) == Scopes::top) outermost = i;
        for (const Value operand : function.operands(function.instrs[i])) {
            const uint32_t load = function.values[index(operand)].instr;
            if (function.instrs[load].op == Op::load_input && scopes.of(load) == Scopes::top && before[load] == load)
                before[load] = outermost;
        }
    }
    reorder(function, before);
}

}  // namespace tepui::passes
