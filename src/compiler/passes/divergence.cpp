// A value diverges as much as its operands do. The results of an `if` also diverge with its condition, and those of a
// loop with whatever decides when a lane leaves it. A loop's own values do not: the lanes that are still in it have all
// made the same number of trips.
#include "compiler/ir/scopes.h"
#include "compiler/passes/passes.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr uint32_t none = ~0U;

// Levels flow along edges. A node rises at most twice, so all of it takes linear time however loops nest.
class Graph {
public:
    Graph(size_t nodes, size_t edges) : levels_(nodes), first_edges_(nodes, none) { edges_.reserve(edges); }

    void raise(uint32_t node, Divergence level) {
        if (level <= levels_[node]) return;
        levels_[node] = level;
        if (first_edges_[node] != none) work_.push_back(node);
        while (!work_.empty()) {
            const uint32_t from = work_.back();
            work_.pop_back();
            for (uint32_t edge = first_edges_[from]; edge != none; edge = edges_[edge].next) {
                const uint32_t to = edges_[edge].to;
                if (levels_[to] >= level) continue;
                levels_[to] = level;
                work_.push_back(to);
            }
        }
    }

    void connect(uint32_t from, uint32_t to) {
        raise(to, levels_[from]);
        if (levels_[from] == Divergence::lane) return;
        edges_.push_back({to, first_edges_[from]});
        first_edges_[from] = edges_.size() - 1;
    }

    std::vector<Divergence> take(size_t nodes) {
        levels_.resize(nodes);
        return std::move(levels_);
    }

private:
    struct Edge {
        uint32_t to, next;
    };
    std::vector<Divergence> levels_;
    std::vector<uint32_t> first_edges_, work_;
    std::vector<Edge> edges_;
};

Divergence own_level(Op op) {
    if (info(op).is(OpInfo::varying) || op == Op::load_local) return Divergence::lane;
    // What other blocks write may differ by the time that this one loads it.
    return info(op).is(OpInfo::per_block) || op == Op::load_global ? Divergence::block : Divergence::uniform;
}

class Analysis {
public:
    explicit Analysis(const Function& function)
        : function_(function),
          scopes_(function),
          graph_(function.values.size() + function.instrs.size(), function.operand_pool.size()) {}

    std::vector<Divergence> run() {
        for (uint32_t i = 0; i < function_.instrs.size(); ++i) {
            const Instr& instr = function_.instrs[i];
            if (info(instr.op).is(OpInfo::control)) {
                add_control(instr, i);
                continue;
            }
            for (uint32_t result = instr.first_result; result < instr.first_result + instr.result_count; ++result) {
                graph_.raise(result, own_level(instr.op));
                if (info(instr.op).is(OpInfo::per_block)) continue;
                for (const Value operand : function_.operands(instr)) graph_.connect(index(operand), result);
            }
        }
        return graph_.take(function_.values.size());
    }

private:
    // For a loop, what decides when lanes leave. For an `if`, what decides whether the loop's lanes enter a branch.
    uint32_t decider(uint32_t scope) const { return function_.values.size() + scopes_.construct(scope); }

    // Adds the branches between an instruction and its loop.
    void connect_branches(uint32_t at, uint32_t node) {
        if (scopes_.of(at) != scopes_.loop_of(at)) graph_.connect(decider(scopes_.of(at)), node);
    }

    void pass_on(std::span<const Value> values, uint32_t receiver) {
        const uint32_t first = function_.instrs[receiver].first_result;
        for (uint32_t i = 0; i < values.size(); ++i) graph_.connect(index(values[i]), first + i);
    }

    void connect_results(uint32_t node, const Instr& instr) {
        for (uint32_t i = 0; i < instr.result_count; ++i) graph_.connect(node, instr.first_result + i);
    }

    void add_control(const Instr& instr, uint32_t at) {
        const std::span<const Value> operands = function_.operands(instr);
        switch (instr.op) {
        case Op::if_:
            graph_.connect(index(operands[0]), decider(at));
            connect_branches(at, decider(at));
            return connect_results(index(operands[0]), function_.instrs[scopes_.end(scopes_.end(at))]);
        case Op::else_: return pass_on(operands, scopes_.end(at));
        case Op::break_if:
            graph_.connect(index(operands[0]), decider(scopes_.loop_of(at)));
            connect_branches(at, decider(scopes_.loop_of(at)));
            return pass_on(operands.subspan(1), scopes_.end(scopes_.loop_of(at)));
        case Op::end_loop: connect_results(decider(scopes_.of(at)), instr); return pass_on(operands, scopes_.of(at));
        default: return pass_on(operands, at);
        }
    }

    const Function& function_;
    const Scopes scopes_;
    Graph graph_;
};

}  // namespace

std::vector<Divergence> analyze_divergence(const Function& function) { return Analysis(function).run(); }

}  // namespace tepui::passes
