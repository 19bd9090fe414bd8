// The function is cut at its barriers, and at the control flow around them, into segments. These follow each other,
// each for the lanes whose turn it is, and what one leaves for another goes through the block's state:
//
//     a                    if (at == 0) { a; at = 1 }
//     loop {               if (at == 1) { b; at = done ? 3 : 2, but not in this run }
//         b                if (at == 2) { c; at = 1 }
//         break_if done    if (at == 3) { d; at = finished }
//         barrier
//         c
//     }
//     d
//
// A jump forwards is taken in the same run, and one backwards in the next. All lanes of a workgroup go round a loop
// with a barrier equally often, so they stay in step.
#include "gallium/drivers/cpu/lower/phases.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "compiler/ir/expression.h"
#include "gallium/drivers/cpu/kernel.h"

namespace tepui::cpu {
namespace {

using namespace ir;

constexpr uint32_t row_size = 4 * lanes;
// Added to a segment's number, it keeps the lane out of the rest of this run.
constexpr uint32_t waiting = 1U << 31;

// An `if` or a loop, by the positions of its instructions.
struct Construct {
    uint32_t begin = 0, middle = 0, end = 0;
    bool cut = false;
};

class Splitter {
public:
    Splitter(const Function& source, Builder& builder, int32_t state_pointer_offset)
        : source_(source),
          builder_(builder),
          state_(read<Address>({builder, builder.emit(Op::item)[0]}, state_pointer_offset)),
          owner_(source.instrs.size()),
          values_(source.values.size()) {}

    size_t run();

private:
    void find_constructs();
    void find_cuts();
    bool is_cut(uint32_t at) const {
        const Op op = source_.instrs[at].op;
        return op == Op::barrier || (info(op).is(OpInfo::control) && constructs_[owner_[at]].cut);
    }
    bool is_recomputed(Value value, uint32_t depth = 2) const;
    void find_rows();

    Value bring_in(Value value);
    void begin_segment(uint32_t begin, uint32_t end);
    void save(Value target, Value value);
    void pass(std::span<const Value> values, uint32_t to);
    Results copy(const Instr& instr, const std::vector<Value>& operands);
    Results access_local(const Instr& instr, const std::vector<Value>& operands);
    UInt jump(uint32_t at);
    std::vector<Value> operands(const Instr& instr) const;

    const Function& source_;
    Builder& builder_;
    Address state_;
    std::vector<Construct> constructs_;
    std::vector<uint32_t> owner_;  // by instruction: the construct that it is part of, or breaks out of
    std::vector<Value> values_;    // what the source's have become in the current segment
    std::unordered_map<Value, int32_t> rows_;
    std::vector<uint32_t> local_rows_;
    uint32_t row_count_ = 1;
};

void Splitter::find_constructs() {
    std::vector<uint32_t> open, loops;
    for (uint32_t at = 0; at < source_.instrs.size(); ++at) {
        const Op op = source_.instrs[at].op;
        if (op == Op::if_ || op == Op::loop) {
            open.push_back(constructs_.size());
            constructs_.push_back({.begin = at});
            if (op == Op::loop) loops.push_back(open.back());
        }
        if (open.empty()) continue;
        owner_[at] = op == Op::break_if ? loops.back() : open.back();
        Construct& construct = constructs_[open.back()];
        construct.cut |= op == Op::barrier;
        if (op == Op::else_) construct.middle = at;
        if (op != Op::end_if && op != Op::end_loop) continue;
        construct.end = at;
        open.pop_back();
        if (op == Op::end_loop) loops.pop_back();
        if (!open.empty()) constructs_[open.back()].cut |= construct.cut;
    }
}

// A break out of a loop that is cut is a cut too, and so is every `if` around it.
void Splitter::find_cuts() {
    uint32_t cuts_from = 0;  // the position after the last cut so far
    for (uint32_t at = 0; at < source_.instrs.size(); ++at) {
        if (source_.instrs[at].op == Op::end_if) {
            Construct& construct = constructs_[owner_[at]];
            construct.cut |= cuts_from > construct.begin;
        }
        if (is_cut(at)) cuts_from = at + 1;
    }
}

// Constants and addresses are cheaper made again than kept, and stay uniform that way.
bool Splitter::is_recomputed(Value value, uint32_t depth) const {
    const Instr& instr = source_.definition(value);
    const bool simple = instr.operand_count == 0 || instr.op == Op::read || instr.op == Op::load_constant;
    return depth > 0 && simple && info(instr.op).is(OpInfo::pure) &&
           std::ranges::all_of(source_.operands(instr),
                               [&](Value operand) { return is_recomputed(operand, depth - 1); });
}

void Splitter::find_rows() {
    uint32_t segment = 0;
    for (uint32_t at = 0; at < source_.instrs.size(); ++at) {
        for (const Value operand : source_.operands(source_.instrs[at])) {
            if (source_.values[index(operand)].instr >= segment || is_recomputed(operand)) continue;
            if (rows_.try_emplace(operand, row_count_ * row_size).second) ++row_count_;
        }
        if (is_cut(at)) segment = at + 1;
    }
    for (const Local& local : source_.locals)
        local_rows_.push_back(std::exchange(row_count_, row_count_ + local.length));
}

std::vector<Value> Splitter::operands(const Instr& instr) const {
    std::vector<Value> mapped;
    for (const Value operand : source_.operands(instr)) mapped.push_back(values_[index(operand)]);
    return mapped;
}

Value Splitter::bring_in(Value value) {
    if (!is_recomputed(value)) {
        const auto word = load_block<UInt>(state_, rows_.at(value));
        return source_.width(value) == Width::b1 ? Value(word != 0U) : word;
    }
    const Instr& instr = source_.definition(value);
    std::vector<Value> inputs;
    for (const Value operand : source_.operands(instr)) inputs.push_back(bring_in(operand));
    return copy(instr, inputs)[index(value) - instr.first_result];
}

// Everything is loaded first, where all of the segment sees it and before a loop's next values overwrite it.
void Splitter::begin_segment(uint32_t begin, uint32_t end) {
    std::vector<Value> needed;
    for (uint32_t at = begin; at <= end && at < source_.instrs.size(); ++at) {
        for (const Value operand : source_.operands(source_.instrs[at]))
            if (source_.values[index(operand)].instr < begin) needed.push_back(operand);
    }
    std::ranges::sort(needed);
    needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
    for (const Value value : needed) values_[index(value)] = bring_in(value);
}

UInt as_word(Builder& builder, Value value) {
    if (builder.function().width(value) != Width::b1) return {builder, value};
    return select(Bool(builder, value), UInt(builder, 1U), 0U);
}

void Splitter::save(Value target, Value value) {
    if (const auto row = rows_.find(target); row != rows_.end())
        store_block(state_, row->second, as_word(builder_, value));
}

// Makes them the results of the instruction at `to`.
void Splitter::pass(std::span<const Value> values, uint32_t to) {
    for (uint32_t i = 0; i < values.size(); ++i) save(source_.instrs[to].result(i), values[i]);
}

Results Splitter::access_local(const Instr& instr, const std::vector<Value>& operands) {
    const Local& local = source_.locals[instr.immediate];
    const UInt element(builder_, operands[0]), lane(builder_, builder_.emit(Op::lane_index)[0]);
    const Bool inside = element < local.length;
    const UInt offset = (min(element, local.length - 1) + local_rows_[instr.immediate]) * row_size + lane * 4U;
    if (instr.op == Op::store_local) {
        when(inside, [&] { builder_.emit(Op::store_global, {state_, offset, as_word(builder_, operands[1])}, 4); });
        return {};
    }
    const UInt word = select(inside, UInt(builder_, builder_.emit(Op::load_global, {state_, offset}, 4)[0]), 0U);
    return {index(local.width == Width::b1 ? Value(word != 0U) : word), 1};
}

Results Splitter::copy(const Instr& instr, const std::vector<Value>& operands) {
    builder_.exact = instr.exact;
    if (info(instr.op).is(OpInfo::alu)) return {index(builder_.alu(instr.op, operands)), 1};
    switch (instr.op) {
    case Op::constant: return {index(builder_.constant(instr.immediate, source_.width(instr.result()))), 1};
    case Op::if_: builder_.begin_if(operands[0]); return {};
    case Op::else_: builder_.begin_else(operands); return {};
    case Op::end_if: return builder_.end_if(operands);
    case Op::loop: return builder_.begin_loop(operands);
    case Op::break_if: builder_.break_if(operands[0], std::span(operands).subspan(1)); return {};
    case Op::end_loop: return builder_.end_loop(operands);
    case Op::load_local:
    case Op::store_local: return access_local(instr, operands);
    default: return builder_.emit(instr.op, operands, instr.immediate, instr.result_count);
    }
}

// Does what the cut at `at` does, and says where the lanes go on. A segment's number is its first position.
UInt Splitter::jump(uint32_t at) {
    if (at == source_.instrs.size()) return {builder_, finished};
    const Instr& instr = source_.instrs[at];
    if (instr.op == Op::barrier) return {builder_, waiting + at + 1};

    const Construct& construct = constructs_[owner_[at]];
    const std::vector<Value> values = operands(instr);
    const auto after = [&](uint32_t position) { return UInt(builder_, position + 1); };
    switch (instr.op) {
    case Op::if_: return select(Bool(builder_, values[0]), after(at), after(construct.middle));
    case Op::break_if:
        // What the lanes that stay write here, they overwrite when they do leave.
        pass(std::span(values).subspan(1), construct.end);
        return select(Bool(builder_, values[0]), after(construct.end), after(at));
    case Op::loop:
    case Op::end_loop: pass(values, construct.begin); return after(construct.begin);
    default: pass(values, construct.end); return after(construct.end);
    }
}

size_t Splitter::run() {
    find_constructs();
    find_cuts();
    find_rows();
    const auto count = static_cast<uint32_t>(source_.instrs.size());
    const auto resumed = load_block<UInt>(state_, 0);
    UInt next = select(resumed == finished, resumed, resumed & ~waiting);
    for (uint32_t begin = 0, end = 0; begin <= count; begin = ++end) {
        while (end < count && !is_cut(end)) ++end;
        builder_.begin_if(next == begin);
        begin_segment(begin, end);
        for (const Instr& instr : std::span(source_.instrs).subspan(begin, end - begin)) {
            const Results results = copy(instr, operands(instr));
            for (uint32_t i = 0; i < instr.result_count; ++i) {
                values_[index(instr.result(i))] = results[i];
                save(instr.result(i), results[i]);
            }
        }
        builder_.begin_else({jump(end)});
        next.value = builder_.end_if({next})[0];
    }
    store_block(state_, 0, next);
    return size_t{row_count_} * row_size;
}

}  // namespace

size_t split_at_barriers(Function& function, int32_t state_pointer_offset) {
    const Function source = std::exchange(function, {});
    Builder builder(function);
    return Splitter(source, builder, state_pointer_offset).run();
}

}  // namespace tepui::cpu
