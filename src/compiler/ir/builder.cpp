#include "compiler/ir/builder.h"

#include <algorithm>
#include <cassert>

#include "compiler/ir/rules.h"
#include "compiler/ir/signature.h"

namespace tepui::ir {
namespace {

// A replacement is simplified in its turn. This bounds the stack, whatever the rules and the input.
constexpr uint32_t max_rewrite_depth = 12;

// What makes two pure instructions the same.
struct Key {
    Op op;
    std::span<const Value> operands;
    uint64_t immediate;
    uint32_t results;
    Width width;

    uint32_t hash() const {
        constexpr uint64_t multiplier = 0x9e3779b97f4a7c15;
        uint64_t state = (immediate * multiplier + static_cast<uint64_t>(op)) * multiplier;
        const bool swapped = info(op).is(OpInfo::commutative) && operands[1] < operands[0];
        for (size_t i = 0; i < operands.size(); ++i) {
            state = ((state ^ state >> 32) + index(operands[swapped && i < 2 ? 1 - i : i])) * multiplier;
        }
        return state >> 32;
    }

    bool describes(const Function& function, const Instr& instr) const {
        if (instr.op != op || instr.immediate != immediate || instr.result_count != results ||
            instr.operand_count != operands.size() || function.width(instr.result()) != width) {
            return false;
        }
        const std::span<const Value> other = function.operands(instr);
        // A sum is not one with its terms exchanged: a back end may fuse the second, and the linker may yet make it
        // exact.
        const bool swapped =
            op != Op::fadd && info(op).is(OpInfo::commutative) && operands[0] == other[1] && operands[1] == other[0];
        const size_t skip = swapped ? 2 : 0;
        return std::equal(operands.begin() + skip, operands.end(), other.begin() + skip);
    }
};

Results append_key(Function& function, const Key& key) {
    const Results results{append(function, key.op, key.operands, key.immediate).first_result, key.results};
    for (uint32_t i = 0; i < key.results; ++i) append_result(function, key.width);
    return results;
}

// Gives the last instruction a result for each of `models`, as wide as that.
Results append_results_like(Function& function, std::span<const Value> models) {
    for (const Value model : models) append_result(function, function.width(model));
    return {function.instrs.back().first_result, static_cast<uint32_t>(models.size())};
}

// The pure instructions so far. Those of a scope that has ended stay in the table until an equal one takes their slot,
// so that leaving a scope costs nothing.
class ValueTable {
public:
    uint32_t scope = 0;

    void enter_scope() {
        scope = open_.size();
        open_.push_back(true);
    }
    void leave_scope(uint32_t outer) {
        open_[scope] = false;
        scope = outer;
    }

    Instr& find_or_append(Function& function, const Key& key) {
        if (2 * used_ >= slots_.size()) grow();
        const uint32_t hash = key.hash();
        Slot& slot = probe(hash, [&](const Slot& other) {
            return other.hash == hash && key.describes(function, function.instrs[other.instr]);
        });
        if (slot.instr == Slot::empty || !open_[slot.scope]) {
            used_ += slot.instr == Slot::empty;
            slot = {hash, static_cast<uint32_t>(function.instrs.size()), scope};
            append_key(function, key);
        }
        return function.instrs[slot.instr];
    }

private:
    struct Slot {
        static constexpr uint32_t empty = ~0U;
        uint32_t hash = 0, instr = empty, scope = 0;
    };

    template <class Accept>
    Slot& probe(uint32_t hash, Accept accept) {
        for (size_t i = hash;; ++i) {
            Slot& slot = slots_[i & (slots_.size() - 1)];
            if (slot.instr == Slot::empty || accept(slot)) return slot;
        }
    }

    void grow() {
        std::vector<Slot> old(std::max<size_t>(512, 4 * slots_.size()));
        old.swap(slots_);
        for (const Slot& slot : old) {
            if (slot.instr != Slot::empty) probe(slot.hash, [](const Slot&) { return false; }) = slot;
        }
    }

    std::vector<Slot> slots_;
    size_t used_ = 0;
    std::vector<bool> open_{true};
};

// Folds constants, and does so through a choice between two: fadd(select(p, 1, 2), 3) is select(p, 4, 5).
Value fold(Builder& builder, Op op, std::span<const Value> operands) {
    const Function& function = builder.function();
    std::array<uint64_t, 4> if_true{}, if_false{};
    Value condition = Value::none;
    for (size_t i = 0; i < operands.size(); ++i) {
        const Instr& instr = function.definition(operands[i]);
        if (instr.op == Op::constant) {
            if_true[i] = if_false[i] = instr.immediate;
            continue;
        }
        if (instr.op != Op::select || op == Op::select) return Value::none;
        const std::span<const Value> choice = function.operands(instr);
        const auto first = constant_value(function, choice[1]), second = constant_value(function, choice[2]);
        if (!first || !second || (condition != Value::none && condition != choice[0])) return Value::none;
        condition = choice[0];
        if_true[i] = *first;
        if_false[i] = *second;
    }
    const Width width = alu_width(function, op, operands), result = width_of(info(op).types[0], width);
    const Value first = builder.constant(evaluate(op, width, if_true), result);
    if (condition == Value::none) return first;
    return builder.alu(Op::select, {condition, first, builder.constant(evaluate(op, width, if_false), result)});
}

// The result of an opcode that looks across lanes, when its operand is this constant.
Value fold_lanes(Builder& builder, Op op, Value operand, uint64_t bits) {
    constexpr uint64_t block = 0xffff;
    if (op == Op::swap_lanes) return operand;
    if (op == Op::ddx || op == Op::ddy || (op == Op::ballot && bits == 0)) return builder.constant(0);
    if (op == Op::lane_mask && (bits == 0 || (bits & block) == block)) return builder.constant(bits != 0, Width::b1);
    return Value::none;
}

}  // namespace

struct Builder::State {
    static constexpr uint32_t none = ~0U;

    struct Frame {
        Op opener;
        uint32_t outer_scope;
    };

    void open(Op opener) {
        frames.push_back({opener, table.scope});
        table.enter_scope();
    }
    void close([[maybe_unused]] Op opener) {
        assert(!frames.empty() && frames.back().opener == opener);
        table.leave_scope(frames.back().outer_scope);
        frames.pop_back();
    }

    ValueTable table;
    std::vector<Frame> frames;
    std::vector<uint32_t> last_breaks;  // of each open loop
    uint32_t rewrite_depth = 0;
};

Builder::Builder(Function& function) : function_(function), state_(std::make_unique<State>()) {
    assert(function.instrs.empty());
}

Builder::~Builder() = default;

Value Builder::constant(uint64_t bits, Width width) {
    return state_->table.find_or_append(function_, {Op::constant, {}, bits & all_ones(width), 1, width}).result();
}

std::optional<uint64_t> Builder::constant_value(Value value) const { return ir::constant_value(function_, value); }

Value Builder::alu(Op op, Values given) {
    assert(info(op).is(OpInfo::alu) && given.size() == info(op).operands);
    std::array<Value, 4> storage{};
    std::copy(given.begin(), given.end(), storage.begin());
    const std::span<const Value> operands(storage.data(), given.size());

    if (const Value folded = fold(*this, op, operands); folded != Value::none) return folded;
    if (info(op).is(OpInfo::commutative) && constant_value(storage[0])) std::swap(storage[0], storage[1]);
    if (state_->rewrite_depth < max_rewrite_depth) {
        ++state_->rewrite_depth;
        const Value rewritten = apply_rules(*this, op, operands);
        --state_->rewrite_depth;
        if (rewritten != Value::none) return rewritten;
    }
    const size_t known = function_.instrs.size();
    Instr& instr =
        state_->table.find_or_append(function_, {op, operands, 0, 1, result_width(function_, op, operands, 0)});
    instr.exact |= exact;
    instr.relaxed = relaxed && (instr.relaxed || function_.instrs.size() != known);
    return instr.result();
}

Results Builder::emit(Op op, Values operands, uint64_t immediate, uint32_t results) {
    const OpInfo& row = info(op);
    assert(!row.is(OpInfo::alu | OpInfo::control));
    assert(row.operands == OpInfo::many || row.operands == operands.size());
    if (const auto bits = operands.size() == 1 ? constant_value(operands[0]) : std::nullopt) {
        if (op == Op::discard_if && *bits == 0) return {};
        if (const Value folded = fold_lanes(*this, op, operands[0], *bits); folded != Value::none) {
            return {index(folded), 1};
        }
    }
    const Key key{op, operands, immediate, row.results == OpInfo::many ? results : row.results,
                  result_width(function_, op, operands, immediate)};
    if (!row.is(OpInfo::pure)) {
        const Results appended = append_key(function_, key);
        // An exact store tells a back end that its shader has declared an output invariant.
        function_.instrs.back().exact = exact && op == Op::store_output;
        return appended;
    }
    assert(key.results > 0);
    return {state_->table.find_or_append(function_, key).first_result, key.results};
}

LocalId Builder::add_local(Width width, uint32_t length) {
    function_.locals.push_back({width, length});
    return static_cast<LocalId>(function_.locals.size() - 1);
}

void Builder::begin_if(Value condition) {
    append(function_, Op::if_, {&condition, 1});
    state_->open(Op::if_);
}

void Builder::begin_else(Values from_then) {
    append(function_, Op::else_, from_then);
    state_->close(Op::if_);
    state_->open(Op::else_);
}

Results Builder::end_if(Values from_else) {
    if (state_->frames.back().opener == Op::if_) begin_else();
    append(function_, Op::end_if, from_else);
    state_->close(Op::else_);
    return append_results_like(function_, from_else);
}

Results Builder::begin_loop(Values initial) {
    append(function_, Op::loop, initial);
    state_->open(Op::loop);
    state_->last_breaks.push_back(State::none);
    return append_results_like(function_, initial);
}

void Builder::break_if(Value condition, Values results) {
    assert(!state_->last_breaks.empty());
    state_->last_breaks.back() = function_.instrs.size();
    append(function_, Op::break_if, {&condition, 1}).operand_count += results.size();
    function_.operand_pool.insert(function_.operand_pool.end(), results.begin(), results.end());
}

Results Builder::end_loop(Values next) {
    append(function_, Op::end_loop, next);
    state_->close(Op::loop);
    const uint32_t last_break = state_->last_breaks.back();
    state_->last_breaks.pop_back();
    if (last_break == State::none) return {};
    return append_results_like(function_, function_.operands(function_.instrs[last_break]).subspan(1));
}

}  // namespace tepui::ir
