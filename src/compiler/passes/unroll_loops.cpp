// A loop that constants alone bring to an end is replaced by copies of its body. They stand in a loop that runs once,
// so that other breaks keep their meaning; unwrap_loops then removes that:
//
//     %i = loop 0                      loop
//         break_if (ige %i, 2)             break_if (ige 0, 2);  work 0
//         work %i                =>        break_if (ige 1, 2);  work 1
//     end_loop (iadd %i, 1)                break_if true
//                                      end_loop
//
// The trips are counted by running the body on what is constant, so any arithmetic will do for a counter.
#include <algorithm>

#include "compiler/ir/scopes.h"
#include "compiler/passes/copier.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr uint32_t max_trips = 64;
// Instructions that one loop may grow to. It is worth more where the counter indexes a local, which can then leave
// memory, and less where lanes may break before the end.
constexpr uint32_t max_size = 1024, max_size_with_locals = 4096, max_size_with_breaks = 256;
// And all of them together, besides the size of the function.
constexpr uint32_t base_budget = 4096;

struct Plan {
    uint32_t loop;
    uint32_t trips;       // whole ones
    uint32_t last_break;  // where the one after them ends
};

class TripCounter {
public:
    TripCounter(const Function& function, const Scopes& scopes)
        : function_(function), scopes_(scopes), known_(function.values.size()) {}

    // Lowers `budget` by the size of the copies.
    std::optional<Plan> plan(uint32_t loop, uint32_t& budget) {
        const uint32_t end = scopes_.end(loop);
        if (end - loop > 2 * max_size_with_locals) return std::nullopt;
        const Instr& head = function_.instrs[loop];
        // Loops come inner first, so nothing is known outside this one, but something may be within it.
        std::fill(known_.begin() + head.first_result, known_.begin() + function_.instrs[end].first_result,
                  std::nullopt);
        work_ = 0;
        indexes_local_ = may_break_ = false;
        carry(head, head);
        for (uint32_t trips = 0; trips <= max_trips && work_ <= max_size_with_locals; ++trips) {
            counted_ = false;
            if (const uint32_t last_break = run_body(loop); last_break != end) {
                const uint32_t limit = indexes_local_ ? max_size_with_locals
                                       : may_break_   ? max_size_with_breaks
                                                      : max_size;
                const uint32_t growth = trips * (end - loop);
                const bool runs_once = trips == 0 && constant_value(function_, condition_of(last_break));
                if (runs_once || (trips > 1 && work_ > limit) || growth > budget) break;
                budget -= growth;
                return Plan{loop, trips, last_break};
            }
            if (!counted_) break;
            carry(function_.instrs[end], head);
        }
        return std::nullopt;
    }

private:
    Value condition_of(uint32_t at) const { return function_.operands(function_.instrs[at])[0]; }

    std::optional<uint64_t> value(Value of) const {
        const auto bits = constant_value(function_, of);
        return bits ? bits : known_[index(of)];
    }

    void carry(const Instr& from, const Instr& head) {
        carried_.clear();
        for (const Value operand : function_.operands(from)) carried_.push_back(value(operand));
        std::copy(carried_.begin(), carried_.end(), known_.begin() + head.first_result);
    }

    std::optional<uint64_t> compute(const Instr& instr) const {
        const std::span<const Value> operands = function_.operands(instr);
        std::array<uint64_t, 4> bits{};
        for (size_t i = 0; i < operands.size(); ++i) {
            const auto operand = value(operands[i]);
            if (!operand) return std::nullopt;
            bits[i] = *operand;
        }
        return evaluate(instr.op, alu_width(function_, instr.op, operands), bits);
    }

    // Returns the break that ends this trip, or the loop's end.
    uint32_t run_body(uint32_t loop) {
        uint32_t at = loop + 1;
        for (; at < scopes_.end(loop); ++at) {
            const Instr& instr = function_.instrs[at];
            if (info(instr.op).is(OpInfo::alu)) known_[instr.first_result] = compute(instr);
            work_ += instr.op != Op::constant && (instr.result_count == 0 || !known_[instr.first_result]);
            if (instr.op == Op::load_local || instr.op == Op::store_local) {
                indexes_local_ |= known_[index(function_.operands(instr)[0])].has_value();
            }
            if (instr.op != Op::break_if || scopes_.loop_of(at) != loop) continue;
            const auto condition = scopes_.of(at) == loop ? value(condition_of(at)) : std::nullopt;
            if (condition == 1) break;
            (condition ? counted_ : may_break_) = true;
        }
        return at;
    }

    const Function& function_;
    const Scopes& scopes_;
    std::vector<std::optional<uint64_t>> known_, carried_;
    uint32_t work_ = 0;  // instructions so far that do not fold
    bool counted_ = false, indexes_local_ = false, may_break_ = false;
};

void unroll(const Function& function, const Scopes& scopes, const Plan& plan, Copier& copier) {
    const uint32_t end = scopes.end(plan.loop);
    const Instr& head = function.instrs[plan.loop];
    copier.add(Op::loop);
    for (uint32_t trip = 0; trip <= plan.trips; ++trip) {
        const std::vector<Value>& carried = copier.operands(function.instrs[trip == 0 ? plan.loop : end]);
        for (uint32_t i = 0; i < head.result_count; ++i) copier[head.result(i)] = carried[i];
        const uint32_t stop = trip < plan.trips ? end : plan.last_break;
        for (uint32_t at = plan.loop + 1; at < stop; ++at) copier.copy(function.instrs[at]);
    }
    std::vector<Value>& operands = copier.operands(function.instrs[plan.last_break]);
    operands[0] = copier.constant(1, Width::b1);
    copier.add(Op::break_if, operands);
    copier.copy(function.instrs[end], {});
}

}  // namespace

bool unroll_loops(Function& function) {
    const auto is_loop = [](const Instr& instr) { return instr.op == Op::loop; };
    if (std::none_of(function.instrs.begin(), function.instrs.end(), is_loop)) return false;

    // Inner loops first. One around an unrolled loop waits for the next round, when its size is known.
    const Scopes scopes(function);
    TripCounter counter(function, scopes);
    std::vector<Plan> plans;
    uint32_t budget = base_budget + function.instrs.size();
    for (uint32_t i = 0; i < function.instrs.size(); ++i) {
        if (function.instrs[i].op != Op::end_loop || (!plans.empty() && plans.back().loop > scopes.of(i))) continue;
        if (const auto plan = counter.plan(scopes.of(i), budget)) plans.push_back(*plan);
    }
    if (plans.empty()) return false;

    Copier copier(function);
    auto plan = plans.begin();
    for (uint32_t i = 0; i < function.instrs.size(); ++i) {
        if (plan != plans.end() && plan->loop == i) {
            unroll(function, scopes, *plan++, copier);
            i = scopes.end(i);
        } else {
            copier.copy(function.instrs[i]);
        }
    }
    function = copier.finish();
    return true;
}

}  // namespace tepui::passes
