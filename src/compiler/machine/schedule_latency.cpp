// A list scheduler, from the top, on a model of time in which an instruction waits until its operands are there.
//
// Of the instructions that need not wait, it takes the one with the most waiting still ahead of it. Where no latency is
// to be hidden, that leaves the order as it was.
//
// What is not yet scheduled stays in its old order, whose pressure is known at each instruction. Taking one early
// lengthens its results' lives across those that it passes, and is allowed only if they all stay within the limit. The
// first one passes none, so the scheduler is never stuck.
#include <tuple>

#include "compiler/machine/dependencies.h"
#include "compiler/machine/liveness.h"
#include "compiler/machine/passes.h"

namespace tepui::machine {

namespace {

constexpr size_t window_size = 96;  // how far an instruction can move up

class LatencyScheduler {
public:
    // Without a limit, the code is allocated.
    LatencyScheduler(Program& program, const Pressure* limit)
        : program_(program),
          limit_(limit),
          dependencies_(program, limit == nullptr),
          readers_left_(limit != nullptr ? program.value_count() : 0) {}

    void run(Block& block, const Pressure& live_in) {
        live_ = live_in;
        last_ = block.instrs.empty() ? nullptr : block.instrs.back();
        for_each_region(
            program_, block, [&](std::span<Instr*> region) { schedule(region); },
            [&](const Instr& instr) {
                if (limit_ != nullptr) live_ += demand_of(program_, instr).change;
            });
    }

private:
    struct Time {
        uint32_t slot = 0;   // counts instructions, and the nops between them
        uint32_t clock = 0;  // also counts waits for interlocked results

        void raise_to(Time other) { *this = {std::max(slot, other.slot), std::max(clock, other.clock)}; }
    };

    struct Node {
        Instr* instr = nullptr;
        uint32_t waiting = 0;  // for how many others
        Time earliest;         // when its operands are there
        uint32_t urgency = 0;  // the most idle time on a path from here
        Pressure pressure;     // at most this while it runs, if all that is left keeps its order
        Demand demand;         // if it were next
        bool demand_known = false;
        std::array<uint32_t, max_wait_flags> batches{};  // the latest of each flag that it reads a result of
    };

    // The instructions of one wait flag, from one wait to the next.
    struct Batch {
        uint32_t number = 1;
        uint32_t complete = 0;  // by the clock
    };

    unsigned issue(const Node& node) const { return program_.info(*node.instr).issue; }

    unsigned latency_to_branch(const Instr& instr) const {
        const auto hook = program_.target->latency;
        if (hook == nullptr || instr.defs.empty() || !instr.defs[0].is_value()) return 0;
        for (unsigned i = 0; i < last_->operands.size(); ++i) {
            if (last_->operands[i].is_value() && last_->operands[i].id == instr.defs[0].id)
                return hook(instr, *last_, i);
        }
        return 0;
    }

    void survey(std::span<Instr*> region) {
        dependencies_.build(region);
        nodes_.assign(region.size(), {});
        for (auto n = static_cast<uint32_t>(region.size()); n-- > 0;) {
            Node& node = nodes_[n];
            node.instr = region[n];
            node.waiting = static_cast<uint32_t>(dependencies_.into(n).size());
            const auto idle = [&](unsigned latency) { return latency - std::min(latency, issue(node)); };
            // A result that is read after the region is still better early.
            if (dependencies_.out_of(n).empty() && !node.instr->defs.empty())
                node.urgency = idle(program_.info(*node.instr).latency);
            node.urgency = std::max(node.urgency, idle(latency_to_branch(*node.instr)));
            for (const Dependencies::Edge& edge : dependencies_.out_of(n)) {
                node.urgency = std::max(node.urgency, nodes_[edge.to].urgency + idle(edge.latency));
            }
        }
        if (limit_ == nullptr) return;
        Pressure live = live_;
        for (Node& node : nodes_) {
            const Demand demand = demand_of(program_, *node.instr);
            node.pressure = live + demand.peak;
            live += demand.change;
        }
        for (size_t n = region.size(); n-- > 0;) {
            for (const Operand& operand : region[n]->operands) {
                if (operand.kill || (operand.is_value() && readers_left_[operand.id] != 0)) ++readers_left_[operand.id];
            }
        }
    }

    const Demand& demand_now(Node& node) {
        const std::span<Operand> operands = node.instr->operands;
        for (Operand& operand : operands) {
            if (!operand.is_value()) continue;
            const uint32_t left = readers_left_[operand.id];
            const auto same = [&](const Operand& other) { return other.is_value() && other.id == operand.id; };
            const bool kill = left == 1 || (left != 0 && left <= operands.size() &&
                                            left == std::count_if(operands.begin(), operands.end(), same));
            node.demand_known &= kill == operand.kill;
            operand.kill = kill;
        }
        if (!std::exchange(node.demand_known, true)) node.demand = demand_of(program_, *node.instr);
        return node.demand;
    }

    bool is_affordable(Node& node, const Pressure& passed) {
        const Demand& demand = demand_now(node);
        for (unsigned file = 0; file < max_files; ++file) {
            if (demand.change[file] > 0 && passed[file] + demand.change[file] > (*limit_)[file]) return false;
            if (demand.peak[file] > 0 && live_[file] + demand.peak[file] > (*limit_)[file]) return false;
        }
        return true;
    }

    Time start_of(const Node& node) const {
        Time start = node.earliest;
        start.raise_to(now_);
        for (unsigned flag = 0; flag < max_wait_flags; ++flag) {
            if (node.batches[flag] == batches_[flag].number) start.raise_to({0, batches_[flag].complete});
        }
        return start;
    }

    // One that takes no slot goes first: it holds nothing up.
    auto rank(const Node& node) const {
        const Time start = start_of(node);
        return std::tuple(uint64_t{start.slot} * program_.target->wait_per_slot + start.clock,
                          program_.info(*node.instr).wait_flag == 0, ~node.urgency);
    }

    size_t choose() {
        size_t best = 0;
        Pressure passed;
        for (size_t i = 0; i < window_.size(); ++i) {
            Node& node = nodes_[window_[i]];
            if (node.waiting == 0) {
                const bool is_free = node.instr->op == pseudo::split;
                if ((is_free || rank(node) < rank(nodes_[window_[best]])) &&
                    (i == 0 || limit_ == nullptr || is_affordable(node, passed))) {
                    best = i;
                    if (is_free) break;
                }
            }
            passed.raise_to(node.pressure);
        }
        return best;
    }

    void account(size_t choice) {
        Node& node = nodes_[window_[choice]];
        const Pressure change = demand_now(node).change;
        live_ += change;
        for (size_t i = 0; i < choice; ++i) nodes_[window_[i]].pressure += change;
        for (const Operand& operand : node.instr->operands) {
            if (operand.is_value() && readers_left_[operand.id] != 0) --readers_left_[operand.id];
        }
    }

    void schedule(std::span<Instr*> region) {
        survey(region);
        now_ = {};
        batches_ = {};
        uint32_t next = 0;
        for (Instr*& place : region) {
            while (window_.size() < window_size && next < nodes_.size()) window_.push_back(next++);
            const size_t choice = choose();
            if (limit_ != nullptr) account(choice);
            const uint32_t n = window_[choice];
            window_.erase(window_.begin() + static_cast<ptrdiff_t>(choice));
            place = nodes_[n].instr;
            advance(n);
        }
    }

    // A pseudo-instruction that takes no time does not wait either: it hands the wait on.
    void advance(uint32_t n) {
        const Node& node = nodes_[n];
        const OpInfo& info = program_.info(*node.instr);
        const bool waits = info.issue != 0 || !node.instr->is_pseudo();
        const Time start = start_of(node);
        std::array<uint32_t, max_wait_flags> batches = node.batches;
        if (waits) {
            now_ = {start.slot + info.issue, start.clock + info.issue};
            for (unsigned flag = 0; flag < max_wait_flags; ++flag)
                batches_[flag].number += std::exchange(batches[flag], 0) == batches_[flag].number;
        }
        if (info.wait_flag != 0 && !node.instr->defs.empty()) {
            Batch& batch = batches_[info.wait_flag - 1];
            batch.complete = std::max(batch.complete, start.clock + info.latency);
            batches[info.wait_flag - 1] = batch.number;
        }
        const bool interlocked = program_.has(*node.instr, property::interlocked);
        for (const Dependencies::Edge& edge : dependencies_.out_of(n)) {
            Node& next = nodes_[edge.to];
            --next.waiting;
            next.earliest.raise_to({start.slot + (interlocked ? 0 : edge.latency), start.clock + edge.latency});
            for (unsigned flag = 0; flag < max_wait_flags; ++flag)
                next.batches[flag] = std::max(next.batches[flag], edge.latency != 0 || !waits ? batches[flag] : 0);
        }
    }

    Program& program_;
    const Pressure* limit_;
    Dependencies dependencies_;
    std::vector<uint32_t> readers_left_;  // by value, if it dies in the region
    std::vector<Node> nodes_;
    std::vector<uint32_t> window_;  // the first nodes that are not scheduled
    const Instr* last_ = nullptr;   // of the block
    Pressure live_;
    Time now_;
    std::array<Batch, max_wait_flags> batches_;
};

}  // namespace

void schedule_for_latency(Program& program, const Pressure& limit) {
    const Liveness liveness = analyze_liveness(program);
    LatencyScheduler scheduler(program, &limit);
    for (size_t b = 0; b < program.blocks.size(); ++b)
        scheduler.run(program.blocks[b], pressure_of(program, liveness.live_in[b]));
}

void schedule_allocated(Program& program) {
    LatencyScheduler scheduler(program, nullptr);
    for (Block& block : program.blocks) scheduler.run(block, {});
}

}  // namespace tepui::machine
