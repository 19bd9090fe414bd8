// An `if` whose branches are cheap, and harmless to run in every lane, becomes selects. Breaks and discards in it take
// the branch's condition into their own:
//
//     if %c
//         %b = fneg %a                %b = fneg %a
//         discard_if %d         =>    discard_if (iand %c, %d)
//     else %b                         %x = select %c, %b, %a
//     %x = end_if %a
#include "compiler/passes/copier.h"
#include "compiler/passes/gpu.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {
namespace {

using namespace ir;

// In simple ALU instructions: about what a branch costs that is sometimes mispredicted.
constexpr uint32_t max_cost = 16, too_costly = max_cost + 1;

uint32_t cost_of(const Function& function, const Instr& instr, uint32_t transcendental) {
    switch (instr.op) {
    case Op::constant:
    case Op::load_system: return 0;
    case Op::break_if:
    case Op::discard_if:
    case Op::load_input:
    case Op::ddx:
    case Op::ddy: return 1;
    case Op::fdiv:
    case Op::frcp:
    case Op::fsqrt: return 4;
    case Op::load_constant:
    case Op::load_uniform:
    case Op::load_local:
    case Op::read:
        // At a computed offset, each lane may load on its own.
        return constant_value(function, function.operands(instr).back()) ? 1 : too_costly;
    case Op::frsq:
    case Op::fexp2:
    case Op::flog2:
    case Op::fsin:
    case Op::fcos: return transcendental;
    case Op::fpow:
    case Op::udiv:
    case Op::idiv:
    case Op::umod:
    case Op::irem: return too_costly;
    default: return info(instr.op).is(OpInfo::alu) ? 1 : too_costly;
    }
}

// Marks the `if`s to flatten. The cost of one includes those within it, so what it holds is flattened too.
bool choose(const Function& function, uint32_t transcendental, std::vector<bool>& chosen) {
    struct Open {
        uint32_t instr;
        uint64_t cost_before;
    };
    std::vector<Open> open;
    uint64_t cost = 0;
    bool any = false;
    for (uint32_t i = 0; i < function.instrs.size(); ++i) {
        const Instr& instr = function.instrs[i];
        if (instr.op == Op::if_) {
            open.push_back({i, cost});
        } else if (instr.op == Op::end_if) {
            any |= chosen[open.back().instr] = cost - open.back().cost_before <= max_cost;
            open.pop_back();
            cost += instr.result_count;
        } else if (instr.op != Op::else_) {
            cost += cost_of(function, instr, transcendental);
        }
    }
    return any;
}

class Flattener {
public:
    explicit Flattener(const Function& function) : function_(function), copier_(function) {}

    Function run(const std::vector<bool>& chosen) {
        for (uint32_t i = 0; i < function_.instrs.size(); ++i) {
            const Instr& instr = function_.instrs[i];
            if (chosen[i] || !open_.empty()) {
                flatten(instr);
            } else {
                copier_.copy(instr);
            }
        }
        return copier_.finish();
    }

private:
    struct Open {
        Value condition;
        Value taken;  // whether a lane would be in the current branch
        const Instr* else_ = nullptr;
        std::array<bool, 2> breaks{};  // whether every lane in that branch leaves the loop
    };

    // Restricts a condition to the first `depth` open branches.
    Value within(size_t depth, Value condition) {
        return depth == 0 ? condition : copier_.alu(Op::iand, {open_[depth - 1].taken, condition});
    }

    void flatten(const Instr& instr) {
        std::vector<Value>& operands = copier_.operands(instr);
        switch (instr.op) {
        case Op::if_: return open_.push_back({operands[0], within(open_.size(), operands[0])});
        case Op::else_:
            open_.back().taken = within(open_.size() - 1, copier_.alu(Op::inot, {open_.back().condition}));
            open_.back().else_ = &instr;
            return;
        case Op::end_if: return merge(instr, operands);
        case Op::break_if:
            open_.back().breaks[open_.back().else_ != nullptr] |= constant_value(copier_.target(), operands[0]) == 1;
            [[fallthrough]];
        case Op::discard_if: operands[0] = within(open_.size(), operands[0]); [[fallthrough]];
        default: copier_.copy(instr, operands);
        }
    }

    void merge(const Instr& end, std::span<const Value> from_else) {
        const Open& open = open_.back();
        for (uint32_t i = 0; i < end.result_count; ++i) {
            const Value from_then = copier_[function_.operands(*open.else_)[i]];
            copier_[end.result(i)] = open.breaks[0] ? from_else[i]
                                     : open.breaks[1]
                                         ? from_then
                                         : copier_.alu(Op::select, {open.condition, from_then, from_else[i]});
        }
        open_.pop_back();
    }

    const Function& function_;
    Copier copier_;
    std::vector<Open> open_;
};

bool flatten(Function& function, uint32_t transcendental) {
    std::vector<bool> chosen(function.instrs.size());
    if (!choose(function, transcendental, chosen)) return false;
    function = Flattener(function).run(chosen);
    return true;
}

}  // namespace

bool flatten_ifs(Function& function) { return flatten(function, 12); }

void flatten_ifs_for_gpu(Function& function) {
    if (flatten(function, 2)) simplify(function);
}

}  // namespace tepui::passes
