// A pure instruction that only one branch needs moves to the start of that branch, where lanes that go the other way
// do not pay for it. It never enters a loop, nor passes other control flow, across which its operands would
// have to be kept. Uniform work stays, as it costs the lanes nothing, and so does whatever
// feeds an instruction that reads its neighbours, which may not take the branch.
#include <algorithm>

#include "compiler/ir/scopes.h"
#include "compiler/passes/copier.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {
namespace {

using namespace ir;

// Uses nested deeper than this below a definition keep it in place, so that each costs bounded time.
constexpr uint32_t max_distance = 16;
constexpr uint32_t unused = Scopes::top - 1;

class Sinker {
public:
    explicit Sinker(const Function& function)
        : function_(function),
          scopes_(function),
          divergence_(analyze_divergence(function)),
          needed_in_(function.instrs.size(), unused),
          feeds_quad_(function.instrs.size()) {}

    bool plan(std::vector<uint32_t>& before) {
        bool moved = false;
        for (uint32_t i = function_.instrs.size(); i-- > 0;) {
            const Instr& instr = function_.instrs[i];
            if (info(instr.op).is(OpInfo::control)) next_construct_ = i;
            const bool quad = feeds_quad_[i] || info(instr.op).is(OpInfo::quad);
            const uint32_t scope = !quad && is_movable(i) ? destination(i) : scopes_.of(i);
            before[i] = scope == scopes_.of(i) ? i : scope + 1;
            moved |= before[i] != i;
            for (const Value operand : function_.operands(instr)) {
                const uint32_t definition = function_.values[index(operand)].instr;
                if (quad) feeds_quad_[definition] = true;
                if (is_movable(definition)) add_use(definition, scope);
            }
        }
        return moved;
    }

private:
    bool is_movable(uint32_t at) const {
        const Instr& instr = function_.instrs[at];
        return info(instr.op).is(OpInfo::pure) && divergence_[instr.first_result] != Divergence::uniform;
    }

    bool holds(uint32_t outer, uint32_t inner) const {
        return outer == Scopes::top || (inner != Scopes::top && outer <= inner && inner < scopes_.end(outer));
    }

    void add_use(uint32_t definition, uint32_t scope) {
        uint32_t& common = needed_in_[definition];
        if (common == unused) common = scope;
        for (uint32_t steps = 0; !holds(common, scope); ++steps) {
            common = steps < max_distance ? scopes_.parent(common) : scopes_.of(definition);
        }
    }

    uint32_t destination(uint32_t at) const {
        const uint32_t home = scopes_.of(at);
        uint32_t best = needed_in_[at];
        if (best == unused) return home;
        uint32_t steps = 0, outermost = home;
        for (uint32_t scope = best; scope != home; scope = scopes_.parent(scope)) {
            if (++steps > max_distance) return home;
            if (function_.instrs[scope].op == Op::loop) best = scopes_.parent(scope);
            outermost = scope;
        }
        return best == home || scopes_.construct(outermost) == next_construct_ ? best : home;
    }

    const Function& function_;
    const Scopes scopes_;
    const std::vector<Divergence> divergence_;
    std::vector<uint32_t> needed_in_;  // by instruction: the innermost scope that holds all its uses
    std::vector<bool> feeds_quad_;
    uint32_t next_construct_ = 0;  // the first control flow after the instruction at hand
};

}  // namespace

bool sink_into_branches(Function& function) {
    const auto is_if = [](const Instr& instr) { return instr.op == Op::if_; };
    if (std::none_of(function.instrs.begin(), function.instrs.end(), is_if)) return false;
    std::vector<uint32_t> before(function.instrs.size());
    if (!Sinker(function).plan(before)) return false;
    reorder(function, before);
    return true;
}

}  // namespace tepui::passes
