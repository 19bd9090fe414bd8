// Keeps what writes to the outside, and what that needs: operands, the control flow around it, and the stores to a
// local that it loads. An `if` or a loop keeps only the values that are needed, and a wide load only the span of them.
#include <utility>

#include "compiler/ir/scopes.h"
#include "compiler/passes/copier.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr uint32_t none = ~0U;
constexpr uint32_t window_operands = 3;  // of read_window, before its indices

class DeadCode {
public:
    explicit DeadCode(const Function& function)
        : function_(function),
          scopes_(function),
          live_instrs_(function.instrs.size()),
          live_values_(function.values.size()),
          previous_(function.instrs.size(), none),
          last_stores_(function.locals.size(), none),
          new_locals_(function.locals.size(), none) {}

    // Returns whether anything is dead.
    bool mark() {
        for (uint32_t i = 0; i < function_.instrs.size(); ++i) {
            const Instr& instr = function_.instrs[i];
            if (instr.op == Op::store_local) {
                previous_[i] = std::exchange(last_stores_[instr.immediate], i);
            } else if (instr.op == Op::break_if) {
                previous_[i] = std::exchange(previous_[scopes_.loop_of(i)], i);
            } else if (info(instr.op).is(OpInfo::writes)) {
                need_instr(i);
            }
        }
        while (!instr_work_.empty() || !value_work_.empty()) {
            if (!instr_work_.empty()) visit_instr(pop(instr_work_));
            if (!value_work_.empty()) visit_value(pop(value_work_));
        }
        return live_count_ < live_instrs_.size() + live_values_.size() || locals_.size() < function_.locals.size();
    }

    Function sweep() {
        Copier copier(function_);
        copier.target().locals = locals_;
        for (uint32_t i = 0; i < function_.instrs.size(); ++i) {
            if (!live_instrs_[i]) continue;
            Instr instr = function_.instrs[i];
            if (instr.op == Op::load_local || instr.op == Op::store_local)
                instr.immediate = new_locals_[instr.immediate];
            if (info(instr.op).is(OpInfo::control)) {
                const uint32_t conditions = instr.op == Op::if_ || instr.op == Op::break_if;
                copy_live(copier, instr, function_.instrs[receiver(instr.op, i)], conditions);
            } else if (instr.op == Op::read_window) {
                copy_live(copier, instr, instr, window_operands);
            } else if (info(instr.op).results == OpInfo::many) {
                copy_load(copier, instr);
            } else {
                copier.copy(instr);
            }
        }
        return copier.finish();
    }

private:
    template <class T>
    static T pop(std::vector<T>& work) {
        const T last = work.back();
        work.pop_back();
        return last;
    }

    void need_instr(uint32_t instr) {
        if (std::exchange(live_instrs_[instr], true)) return;
        ++live_count_;
        instr_work_.push_back(instr);
    }

    void need_value(Value value) {
        if (std::exchange(live_values_[index(value)], true)) return;
        ++live_count_;
        value_work_.push_back(value);
    }

    void need_operand(uint32_t instr, uint32_t operand) {
        need_value(function_.operands(function_.instrs[instr])[operand]);
    }

    void visit_instr(uint32_t at) {
        const Instr& instr = function_.instrs[at];
        if (scopes_.of(at) != Scopes::top) need_instr(scopes_.of(at));
        if (opens_scope(instr.op)) need_instr(scopes_.end(at));
        if (instr.op == Op::loop) {
            for (uint32_t exit = previous_[at]; exit != none; exit = previous_[exit]) need_instr(exit);
        } else if (instr.op == Op::if_ || instr.op == Op::break_if) {
            need_operand(at, 0);
        } else if (instr.op == Op::read_window) {
            for (uint32_t i = 0; i < window_operands; ++i) need_operand(at, i);
        } else if (!closes_scope(instr.op)) {
            for (const Value operand : function_.operands(instr)) need_value(operand);
        }
        if (instr.op == Op::load_local && new_locals_[instr.immediate] == none) {
            new_locals_[instr.immediate] = locals_.size();
            locals_.push_back(function_.locals[instr.immediate]);
            for (uint32_t store = last_stores_[instr.immediate]; store != none; store = previous_[store])
                need_instr(store);
        }
    }

    void visit_value(Value value) {
        const uint32_t at = function_.values[index(value)].instr;
        const Instr& instr = function_.instrs[at];
        const uint32_t nth = index(value) - instr.first_result;
        need_instr(at);
        if (instr.op == Op::loop || instr.op == Op::end_if) {
            need_operand(at, nth);
            need_operand(instr.op == Op::loop ? scopes_.end(at) : scopes_.of(at), nth);
        } else if (instr.op == Op::read_window) {
            need_operand(at, window_operands + nth);
        } else if (instr.op == Op::end_loop) {
            for (uint32_t exit = previous_[scopes_.of(at)]; exit != none; exit = previous_[exit])
                need_operand(exit, nth + 1);
        }
    }

    bool is_live(const Instr& instr, uint32_t result) const { return live_values_[instr.first_result + result]; }

    // The instruction whose results take the values that this one passes on.
    uint32_t receiver(Op op, uint32_t at) const {
        if (op == Op::else_) return scopes_.end(at);
        if (op == Op::end_loop) return scopes_.of(at);
        return op == Op::break_if ? scopes_.end(scopes_.loop_of(at)) : at;
    }

    // After the `fixed` operands comes one for each result of `taker`.
    void copy_live(Copier& copier, const Instr& instr, const Instr& taker, uint32_t fixed) const {
        std::vector<Value>& operands = copier.operands(instr);
        uint32_t kept = fixed;
        for (uint32_t i = fixed; i < operands.size(); ++i) {
            if (is_live(taker, i - fixed)) operands[kept++] = operands[i];
        }
        copier.add(instr.op, Values(operands.data(), kept));
        for (uint32_t i = 0; i < instr.result_count; ++i) {
            if (is_live(instr, i)) copier[instr.result(i)] = copier.add_result(function_.width(instr.result(i)));
        }
    }

    // A load's last operand is its offset. Only a constant one moves, as that costs nothing.
    void copy_load(Copier& copier, Instr load) const {
        while (!is_live(load, load.result_count - 1)) --load.result_count;
        std::vector<Value>& operands = copier.operands(load);
        if (const auto offset = constant_value(function_, function_.operands(load).back());
            offset && !is_live(load, 0)) {
            const uint64_t stride = load.op == Op::read || load.op == Op::load_global ? load.immediate : 4;
            uint64_t moved = *offset;
            for (; !is_live(load, 0) && moved + stride <= INT32_MAX; moved += stride) {
                ++load.first_result;
                --load.result_count;
            }
            operands.back() = copier.constant(moved);
        }
        copier.copy(load, operands);
    }

    const Function& function_;
    const Scopes scopes_;
    std::vector<uint8_t> live_instrs_, live_values_;
    size_t live_count_ = 0;
    std::vector<uint32_t> instr_work_;
    std::vector<Value> value_work_;
    // Lists, from the last to the first: a loop heads that of its breaks, last_stores_ those of each local's stores.
    std::vector<uint32_t> previous_, last_stores_;
    std::vector<uint32_t> new_locals_;
    std::vector<Local> locals_;
};

}  // namespace

bool remove_dead_code(Function& function) {
    DeadCode pass(function);
    if (!pass.mark()) return false;
    function = pass.sweep();
    return true;
}

}  // namespace tepui::passes
