// A pure instruction whose operands come from outside its loop moves before that loop, and so on outwards. It does not
// leave an `if`, which might have spared it. Constants leave all control flow, so that they hold nothing back.
#include <algorithm>

#include "compiler/passes/copier.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {

using namespace ir;

bool hoist_invariants(Function& function) {
    struct Open {
        uint32_t instr;         // the if or the loop
        uint32_t branch_depth;  // of the innermost branch, at or around this scope
    };
    std::vector<Open> open;
    std::vector<uint32_t> before(function.instrs.size()), depths(function.instrs.size());  // of the results
    bool moved = false;
    for (uint32_t i = 0; i < function.instrs.size(); ++i) {
        const Instr& instr = function.instrs[i];
        if (instr.op == Op::end_if || instr.op == Op::end_loop) open.pop_back();
        const uint32_t branch_depth = open.empty() ? 0 : open.back().branch_depth;
        if (instr.op == Op::if_ || instr.op == Op::loop) {
            open.push_back({i, instr.op == Op::loop ? branch_depth : static_cast<uint32_t>(open.size() + 1)});
        }

        uint32_t depth = open.size();
        if (info(instr.op).is(OpInfo::pure)) {
            depth = instr.op == Op::constant ? 0 : branch_depth;
            for (const Value operand : function.operands(instr)) {
                depth = std::max(depth, depths[function.values[index(operand)].instr]);
            }
        }
        depths[i] = depth;
        before[i] = depth < open.size() ? open[depth].instr : i;
        moved |= before[i] != i && instr.op != Op::constant;
    }
    if (moved) reorder(function, before);
    return moved;
}

}  // namespace tepui::passes
