#include "compiler/llvm/helper/stretches.h"

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/ir/scopes.h"
#include "util/arithmetic.h"

namespace tepui::jit {
namespace {

using namespace ir;
using passes::block_bytes;
using passes::Divergence;
using passes::is_reloaded;
using passes::Placement;

// In instructions. A CPU's scheduler should hold two or three stretches.
constexpr uint32_t shortest = 30, longest = 60;
constexpr uint32_t cost_for_each_store = 16;
// The records of a batch stay in L1.
constexpr uint32_t batch_bytes = 16 << 10, smallest_batch = 4, largest_batch = 16;

class Cutter {
public:
    Cutter(const Function& function, std::span<const Divergence> divergence, std::span<const Placement> placements)
        : function_(function), divergence_(divergence), placements_(placements), scopes_(function) {}

    Stretches run() {
        const uint32_t size = function_.instrs.size();
        add_up_costs();
        find_body();
        find_last_uses();
        if (!is_bound_by_stores() && rate_cuts()) choose_cuts();
        if (plan_.ends.empty()) return {.ends = {size}};
        plan_.ends.push_back(end_);
        lay_out_records();
        if (plan_.record_size * smallest_batch > 2 * batch_bytes) return {.ends = {size}};
        plan_.batch_size = std::clamp(batch_bytes / plan_.record_size, smallest_batch, largest_batch);
        return std::move(plan_);
    }

private:
    static constexpr int forbidden = 1 << 16;

    bool runs(uint32_t at) const { return placements_[at] == Placement::each_item; }
    bool in_lanes(uint32_t value) const { return divergence_[value] == Divergence::lane; }

    uint32_t cost_of(const Instr& instr) const {
        if (instr.op == Op::read_window) return 8 + 3 * instr.result_count;
        if (instr.op == Op::read) return in_lanes(instr.first_result) ? 8 : 0;
        return !info(instr.op).is(OpInfo::control);
    }

    void add_up_costs() {
        cost_before_ = {0};
        for (uint32_t i = 0; i < function_.instrs.size(); ++i)
            cost_before_.push_back(cost_before_.back() + (runs(i) ? cost_of(function_.instrs[i]) : 0));
    }
    uint32_t cost(uint32_t begin, uint32_t end) const { return cost_before_[end] - cost_before_[begin]; }

    // A kernel that stores much, as a vertex's does, needs its arithmetic to hide the stores behind.
    bool is_bound_by_stores() const {
        const size_t stores = std::ranges::count(function_.instrs, Op::store_block, &Instr::op);
        return stores * cost_for_each_store > cost_before_.back();
    }

    // Goes into each last `if` that has no `else` and most of the work.
    void find_body() {
        end_ = function_.instrs.size();
        for (;;) {
            uint32_t last = end_;
            while (last > begin_ && !runs(last - 1)) --last;
            if (last == begin_ || function_.instrs[--last].op != Op::end_if) return;
            const uint32_t middle = scopes_.of(last), head = scopes_.construct(middle);
            if (middle + 1 != last || cost(head, middle) < cost(begin_, head)) return;
            plan_.filters.push_back(head);
            begin_ = head + 1;
            end_ = middle;
        }
    }

    void find_last_uses() {
        last_use_.resize(function_.values.size());
        for (uint32_t i = 0; i < end_; ++i) {
            if (!runs(i)) continue;
            for (Value operand : function_.operands(function_.instrs[i])) {
                if (is_reloaded(function_, function_.definition(operand)) && runs(definition(operand)))
                    operand = function_.operands(function_.definition(operand))[0];
                if (runs(definition(operand))) last_use_[index(operand)] = i;
            }
        }
    }
    uint32_t definition(Value value) const { return function_.values[index(value)].instr; }

    // What an address is an offset from.
    Value root_of(Value address) const {
        while (function_.definition(address).op == Op::iadd)
            address = function_.operands(function_.definition(address))[0];
        return address;
    }

    // Whether every item would store the same to the same place, in whatever order.
    bool is_flag(const Instr& store) const {
        return std::ranges::none_of(function_.operands(store),
                                    [&](Value operand) { return runs(definition(operand)); });
    }

    // The price of a cut before each instruction is the number of values that cross it. None may part a store from
    // another access to its surface, as items of one key must find each other's stores.
    bool rate_cuts() {
        struct Accesses {
            uint32_t first, last = 0;
            bool stores = false;
        };
        std::map<Value, Accesses> surfaces;
        prices_.resize(function_.instrs.size() + 2);
        const auto charge = [&](uint32_t after, uint32_t up_to, int price) {
            if (up_to <= after) return;
            prices_[after + 1] += price;
            prices_[up_to + 1] -= price;
        };
        for (uint32_t i = 0; i < end_; ++i) {
            const Instr& instr = function_.instrs[i];
            if (instr.op == Op::scratch || instr.op == Op::atomic_global) return false;
            if (instr.op == Op::store_global && !is_flag(instr)) return false;
            if (instr.op == Op::only_lanes) charge(i, i + 1, forbidden);
            const bool stores = instr.op == Op::store_block || instr.op == Op::store_global;
            if (stores || instr.op == Op::load_block || instr.op == Op::load_global) {
                Accesses& accesses =
                    surfaces.try_emplace(root_of(function_.operands(instr)[0]), Accesses{i}).first->second;
                accesses = {accesses.first, i, accesses.stores || stores};
            }
            for (uint32_t value = instr.first_result; value < instr.first_result + instr.result_count; ++value)
                charge(i, last_use_[value], in_lanes(value) ? 2 : 1);
        }
        for (const auto& [root, accesses] : surfaces)
            if (accesses.stores) charge(accesses.first, accesses.last, forbidden);
        for (size_t i = 1; i < prices_.size(); ++i) prices_[i] += prices_[i - 1];
        return true;
    }

    void choose_cuts() {
        const uint32_t body = plan_.filters.empty() ? Scopes::top : plan_.filters.back();
        uint32_t start = 0, best = 0;
        for (uint32_t i = begin_; i < end_ && cost(i, end_) >= shortest / 2; ++i) {
            if (best != 0 && cost(start, i) > longest) {
                plan_.ends.push_back(start = i = std::exchange(best, 0));
            } else if (scopes_.of(i) == body && prices_[i] < forbidden && cost(start, i) >= shortest &&
                       (best == 0 || prices_[i] <= prices_[best])) {
                best = i;
            }
        }
        if (best != 0 && cost(start, end_) > longest) plan_.ends.push_back(best);
    }

    // A field is vacant again after the last stretch that needs it. Scalars share lines.
    void lay_out_records() {
        plan_.fields.assign(function_.values.size(), Stretches::not_kept);
        std::vector<uint32_t> vacant[2];
        std::multimap<uint32_t, uint32_t> taken;  // values, by their last use
        uint32_t value = 0;
        for (const uint32_t end : plan_.ends) {
            for (; value < function_.values.size() && function_.values[value].instr < end; ++value) {
                if (last_use_[value] < end) continue;
                std::vector<uint32_t>& fields = vacant[in_lanes(value)];
                if (fields.empty()) {
                    for (uint32_t at = 0; at < block_bytes; at += in_lanes(value) ? block_bytes : 8)
                        fields.push_back(plan_.record_size + at);
                    plan_.record_size += block_bytes;
                }
                plan_.fields[value] = fields.back();
                fields.pop_back();
                taken.emplace(last_use_[value], value);
            }
            for (; !taken.empty() && taken.begin()->first < end; taken.erase(taken.begin()))
                vacant[in_lanes(taken.begin()->second)].push_back(plan_.fields[taken.begin()->second]);
        }
        plan_.record_size |= block_bytes;  // an odd number of lines spreads a field over the cache's sets
    }

    const Function& function_;
    const std::span<const Divergence> divergence_;
    const std::span<const Placement> placements_;
    const Scopes scopes_;
    std::vector<uint32_t> cost_before_, last_use_;
    std::vector<int64_t> prices_;
    uint32_t begin_ = 0, end_ = 0;  // of the body, within the filters
    Stretches plan_;
};

}  // namespace

Stretches cut_into_stretches(const Function& function, std::span<const Divergence> divergence,
                             std::span<const Placement> placements) {
    return Cutter(function, divergence, placements).run();
}

}  // namespace tepui::jit
