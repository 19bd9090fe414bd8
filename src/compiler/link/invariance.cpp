// Programs that draw in several passes expect one formula to give one position in every shader, and few say
// `invariant`. So all that the position depends on is made exact, which no pass may fuse or reorder by what else is in
// the shader.
#include "compiler/link/linker.h"

namespace tepui::link {
namespace {

using ir::Op;

class Marker {
public:
    explicit Marker(ir::Function& function)
        : function_(function),
          seen_(function.instrs.size()),
          nested_(function.instrs.size()),
          stores_(function.locals.size()) {
        uint32_t depth = 0;
        for (uint32_t i = 0; i < function.instrs.size(); ++i) {
            const ir::Instr& instr = function.instrs[i];
            if (instr.op == Op::store_local) stores_[instr.immediate].push_back(i);
            if (info(instr.op).is(ir::OpInfo::control)) control_.push_back(i);
            depth += instr.op == Op::if_ || instr.op == Op::loop;
            nested_[i] = depth != 0;
            depth -= instr.op == Op::end_if || instr.op == Op::end_loop;
        }
    }

    void mark(uint32_t root) {
        for (pending_ = {root}; !pending_.empty();) {
            const uint32_t i = pending_.back();
            pending_.pop_back();
            if (seen_[i]) continue;
            seen_[i] = true;
            ir::Instr& instr = function_.instrs[i];
            instr.exact |= info(instr.op).is(ir::OpInfo::alu);
            for (const ir::Value operand : function_.operands(instr))
                pending_.push_back(function_.values[index(operand)].instr);
            if (instr.op == Op::load_local) take(stores_[instr.immediate]);
            // Which conditions matter is not worth finding out.
            if (nested_[i]) take(control_);
        }
    }

private:
    void take(std::vector<uint32_t>& instrs) {
        pending_.insert(pending_.end(), instrs.begin(), instrs.end());
        instrs.clear();
    }

    ir::Function& function_;
    std::vector<bool> seen_, nested_;
    std::vector<std::vector<uint32_t>> stores_;  // by local
    std::vector<uint32_t> control_, pending_;
};

}  // namespace

void make_position_exact(LinkedStage& stage) {
    const ir::Symbol* position = stage.find_builtin("gl_Position", ir::Storage::output);
    if (!position) return;
    ir::Function& function = stage.module.shader.function;
    Marker marker(function);
    for (uint32_t i = 0; i < function.instrs.size(); ++i) {
        const ir::Instr& instr = function.instrs[i];
        if (instr.op == Op::store_output &&
            &stage.module.symbols[ir::Reference::unpack(instr.immediate).symbol] == position)
            marker.mark(i);
    }
}

}  // namespace tepui::link
