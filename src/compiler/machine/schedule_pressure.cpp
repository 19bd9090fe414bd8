// Orders a region from its end backwards, each time taking the instruction that makes the least more live. Greed can
// lose, so two ways of breaking ties are tried, and the old order stays unless one of them beats it.
#include "compiler/machine/dependencies.h"
#include "compiler/machine/liveness.h"
#include "compiler/machine/passes.h"

namespace tepui::machine {

namespace {

constexpr size_t most_candidates = 48;

class PressureScheduler {
public:
    PressureScheduler(Program& program, const Pressure& enough)
        : program_(program),
          enough_(enough),
          dependencies_(program, false),
          live_in_attempt_(program.value_count()),
          dies_in_region_(program.value_count()) {}

    void run(const Liveness& liveness) {
        for (size_t b = 0; b < program_.blocks.size(); ++b) {
            if (!liveness.block_pressure[b].exceeds(enough_)) continue;
            live_ = pressure_of(program_, liveness.live_in[b]);
            for_each_region(
                program_, program_.blocks[b], [&](std::span<Instr*> region) { schedule(region); },
                [&](const Instr& instr) { live_ += demand_of(program_, instr).change; });
        }
    }

private:
    enum class Ties { keep_order, depth_first };

    void schedule(std::span<Instr*> region) {
        ++region_;
        Pressure best = live_;
        for (const Instr* instr : region) {
            const Demand demand = demand_of(program_, *instr);
            best.raise_to(live_ + demand.peak);
            live_ += demand.change;
            for (const Operand& operand : instr->operands) {
                if (operand.kill) dies_in_region_[operand.id] = region_;
            }
        }
        if (!best.exceeds(enough_) || region.size() < 3) return;
        const std::vector<Instr*> original(region.begin(), region.end());
        dependencies_.build(original);
        for (const Ties ties : {Ties::keep_order, Ties::depth_first}) {
            for (unsigned file = 0; file < max_files; ++file) matters_[file] = best[file] > enough_[file];
            Pressure reached = attempt(original, ties);
            reached.raise_to(enough_);
            best.raise_to(enough_);
            if (reached.exceeds(best) || reached == best) continue;
            best = reached;
            std::copy(order_.rbegin(), order_.rend(), region.begin());
        }
    }

    // Sets the flags for an instruction that goes ahead of all that are scheduled.
    Demand demand_now(Instr& instr) const {
        for (Operand& operand : instr.operands) {
            operand.kill = operand.is_value() && dies_in_region_[operand.id] == region_ &&
                           live_in_attempt_[operand.id] != attempt_;
        }
        return demand_of(program_, instr);
    }

    int growth(Instr& instr) const {
        const Pressure change = demand_now(instr).change;
        int sum = 0;
        for (unsigned file = 0; file < max_files; ++file) sum -= change[file] * (matters_[file] ? 16 : 1);
        return sum;
    }

    Pressure attempt(std::span<Instr* const> instrs, Ties ties) {
        ++attempt_;
        order_.clear();
        std::vector<uint32_t> waiting(instrs.size()), ready;
        for (uint32_t node = 0; node < instrs.size(); ++node) {
            waiting[node] = static_cast<uint32_t>(dependencies_.out_of(node).size());
            if (waiting[node] == 0) ready.push_back(node);
        }
        Pressure live = live_, most = live_;
        while (!ready.empty()) {
            size_t choice = 0;
            std::pair<int, int64_t> least{INT32_MAX, 0};
            for (size_t i = ready.size() - std::min(ready.size(), most_candidates); i < ready.size(); ++i) {
                const std::pair rank{growth(*instrs[ready[i]]),
                                     -static_cast<int64_t>(ties == Ties::keep_order ? ready[i] : i)};
                if (rank < least) least = rank, choice = i;
            }
            const uint32_t node = ready[choice];
            ready.erase(ready.begin() + static_cast<ptrdiff_t>(choice));
            Instr& instr = *order_.emplace_back(instrs[node]);
            const Demand demand = demand_now(instr);
            live -= demand.change;
            most.raise_to(live + demand.peak);
            for (const Operand& operand : instr.operands) {
                if (operand.is_value()) live_in_attempt_[operand.id] = attempt_;
            }
            for (const Dependencies::Edge& edge : dependencies_.into(node)) {
                if (--waiting[edge.from] == 0) ready.push_back(edge.from);
            }
        }
        return most;
    }

    Program& program_;
    const Pressure enough_;
    Dependencies dependencies_;
    std::vector<uint32_t> live_in_attempt_, dies_in_region_;  // by value
    uint32_t attempt_ = 0, region_ = 0;
    Pressure live_;
    std::array<bool, max_files> matters_{};
    std::vector<Instr*> order_;  // last first
};

}  // namespace

Pressure schedule_for_pressure(Program& program, const Pressure& enough) {
    const Liveness liveness = analyze_liveness(program);
    if (!liveness.pressure.exceeds(enough)) return liveness.pressure;
    PressureScheduler(program, enough).run(liveness);
    return analyze_liveness(program).pressure;
}

}  // namespace tepui::machine
