// After this pass the lanes of a block always branch together. Where they used to part, the block takes each way that
// some lane wants, arithmetic runs in all lanes, and memory is touched under a mask:
//
//     if %c                             if any(%c)
//         %a = load_global ...              only_lanes %c
//     else %a                 =>            %a = load_global ...
//     %x = end_if %b                    else %a
//                                       %t = end_if 0
//                                       %x = select %c, %t, %b
//
// A loop that lanes leave at different times carries those that remain and the results of those that have left.
#include <algorithm>

#include "compiler/ir/expression.h"
#include "compiler/passes/kernel.h"

namespace tepui::passes {
namespace {

using namespace ir;

// A branch of no more instructions than this, all arithmetic, is cheaper to run than to test.
constexpr uint32_t cheap_branch = 6;

// What is known of an `if` or a loop before its body is seen.
struct Construct {
    uint32_t begin = 0, middle = 0, end = 0;  // instructions; the middle is the `else`
    bool parts_lanes = false;
    bool has_break = false;  // of an `if`: one that leaves the loop around it
};

// By the instruction that opens each. Empty if no lanes ever part.
std::vector<Construct> survey(const Function& function, std::span<const Divergence> divergence) {
    struct Open {
        uint32_t instr, loop;
        bool parted;  // since the top of the loop
    };
    std::vector<Construct> constructs(function.instrs.size());
    std::vector<Open> open = {{0, 0, false}};
    bool any_part = false;
    for (uint32_t i = 0; i < function.instrs.size(); ++i) {
        const Instr& instr = function.instrs[i];
        if (!info(instr.op).is(OpInfo::control)) continue;
        const Open top = open.back();
        const bool parts = (instr.op == Op::if_ || instr.op == Op::break_if) &&
                           divergence[index(function.operands(instr)[0])] == Divergence::lane;
        any_part |= parts;
        switch (instr.op) {
        case Op::if_:
            constructs[i].parts_lanes = parts;
            open.push_back({i, top.loop, top.parted || parts});
            break;
        case Op::loop: open.push_back({i, i, false}); break;
        case Op::else_: constructs[top.instr].middle = i; break;
        case Op::break_if:
            constructs[top.instr].has_break = true;
            constructs[top.loop].parts_lanes |= top.parted || parts;
            break;
        default:
            constructs[top.instr].begin = top.instr;
            constructs[top.instr].end = i;
            open.pop_back();
            if (instr.op == Op::end_if && constructs[top.instr].has_break)
                constructs[open.back().instr].has_break = true;
        }
    }
    if (!any_part) constructs.clear();
    return constructs;
}

using ValueList = std::vector<Value>;

ValueList joined(ValueList first, const ValueList& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

ValueList slice(Results results, size_t begin, size_t end) {
    ValueList values;
    for (size_t i = begin; i < end; ++i) values.push_back(results[i]);
    return values;
}

class Predicator {
public:
    Predicator(const Function& source, std::vector<Construct> constructs, Function& target)
        : source_(source),
          constructs_(std::move(constructs)),
          builder_(target),
          values_(source.values.size()),
          lanes_{Bool(builder_, true)} {}

    void run() {
        for (uint32_t i = 0; i < source_.instrs.size(); ++i) {
            const Instr& instr = source_.instrs[i];
            builder_.exact = instr.exact;
            operands_.clear();
            for (Value operand : source_.operands(instr)) operands_.push_back(values_[index(operand)]);
            switch (instr.op) {
            case Op::if_: begin_if(i); break;
            case Op::else_: begin_else(); break;
            case Op::end_if: define(instr, end_if()); break;
            case Op::loop: define(instr, begin_loop(i)); break;
            case Op::break_if: break_if(); break;
            case Op::end_loop: define(instr, end_loop()); break;
            default: copy(instr);
            }
        }
    }

private:
    struct Lanes {
        Bool mask;
        bool may_be_none = false;
    };
    struct Frame {
        Construct construct;
        Lanes outer;
        ValueList exits;  // on entry
        Bool condition;
        bool guarded = false;  // the current branch is skipped when no lane takes it
        ValueList from_then;
    };

    void define(const Instr& instr, const ValueList& results) {
        std::ranges::copy(results, values_.begin() + instr.first_result);
    }
    Value zero_like(Value value) { return builder_.constant(0, builder_.function().width(value)); }
    ValueList zeros_for(const Instr& instr) {
        ValueList zeros;
        for (uint32_t i = 0; i < instr.result_count; ++i)
            zeros.push_back(builder_.constant(0, source_.width(instr.result(i))));
        return zeros;
    }
    Bool remaining() { return {builder_, exits_[0]}; }

    void copy(const Instr& instr) {
        const OpInfo& op = info(instr.op);
        if (op.is(OpInfo::alu)) {
            values_[instr.first_result] = builder_.alu(instr.op, operands_);
        } else if (instr.op == Op::constant) {
            values_[instr.first_result] = builder_.constant(instr.immediate, source_.width(instr.result()));
        } else {
            if (instr.op == Op::ballot) operands_[0] = Bool(builder_, operands_[0]) & lanes_.mask;
            const bool masked = op.is(OpInfo::reads | OpInfo::writes) && builder_.constant_value(lanes_.mask) != 1U;
            define(instr, masked ? emit_masked(instr) : emit(instr));
        }
    }

    ValueList emit(const Instr& instr) {
        return slice(builder_.emit(instr.op, operands_, instr.immediate, instr.result_count), 0, instr.result_count);
    }

    ValueList emit_masked(const Instr& instr) {
        if (lanes_.may_be_none) builder_.begin_if(any(lanes_.mask));
        builder_.emit(Op::only_lanes, {lanes_.mask});
        ValueList results = emit(instr);
        if (!lanes_.may_be_none) return results;
        builder_.begin_else(results);
        return slice(builder_.end_if(zeros_for(instr)), 0, results.size());
    }

    // The loop's exits, where this `if` may change them.
    ValueList exits_through(const Frame& frame) const { return frame.construct.has_break ? exits_ : ValueList{}; }

    // Closes an `if` that has the loop's exits after its own results.
    ValueList merge(const Frame& frame, const ValueList& from_else) {
        const Results results = builder_.end_if(joined(from_else, exits_through(frame)));
        if (frame.construct.has_break) exits_ = slice(results, from_else.size(), results.count);
        return slice(results, 0, from_else.size());
    }

    bool is_cheap(uint32_t begin, uint32_t end) const {
        if (end - begin > cheap_branch) return false;
        return std::all_of(&source_.instrs[begin], &source_.instrs[end], [](const Instr& instr) {
            return info(instr.op).is(OpInfo::alu) || instr.op == Op::constant;
        });
    }

    void enter_branch(Frame& frame, Bool taken, uint32_t begin, uint32_t end) {
        lanes_ = {frame.outer.mask & taken};
        frame.exits = exits_;
        frame.guarded = !is_cheap(begin, end);
        if (frame.guarded) builder_.begin_if(any(lanes_.mask));
    }

    // Gives the branch's results as they are visible after it.
    ValueList leave_branch(const Frame& frame, const Instr& last, uint32_t begin) {
        if (!frame.guarded) return operands_;
        const auto is_inner = [&](size_t i) { return source_.values[index(source_.operands(last)[i])].instr >= begin; };
        ValueList inner, zeros;
        for (size_t i = 0; i < operands_.size(); ++i)
            if (is_inner(i)) inner.push_back(operands_[i]);
        builder_.begin_else(joined(inner, exits_through(frame)));
        for (Value value : inner) zeros.push_back(zero_like(value));
        exits_ = frame.exits;
        inner = merge(frame, zeros);
        ValueList results = operands_;
        for (size_t i = 0, next = 0; i < results.size(); ++i)
            if (is_inner(i)) results[i] = inner[next++];
        return results;
    }

    void begin_if(uint32_t at) {
        Frame& frame = frames_.emplace_back(Frame{constructs_[at], lanes_, exits_, Bool(builder_, operands_[0])});
        if (frame.construct.parts_lanes) return enter_branch(frame, frame.condition, at + 1, frame.construct.middle);
        builder_.begin_if(frame.condition);
    }

    void begin_else() {
        Frame& frame = frames_.back();
        const Construct& construct = frame.construct;
        if (construct.parts_lanes) {
            frame.from_then = leave_branch(frame, source_.instrs[construct.middle], construct.begin);
            return enter_branch(frame, !frame.condition, construct.middle + 1, construct.end);
        }
        builder_.begin_else(joined(operands_, exits_through(frame)));
        exits_ = frame.exits;
        lanes_ = frame.outer;
    }

    ValueList end_if() {
        const Frame& frame = frames_.back();
        const Construct& construct = frame.construct;
        ValueList results;
        if (construct.parts_lanes) {
            results = leave_branch(frame, source_.instrs[construct.end], construct.middle);
            for (size_t i = 0; i < results.size(); ++i)
                results[i] = builder_.alu(Op::select, {frame.condition, frame.from_then[i], results[i]});
        } else {
            results = merge(frame, operands_);
        }
        lanes_ = frame.outer;
        const bool lanes_left = construct.has_break && !exits_.empty();
        frames_.pop_back();
        if (lanes_left) drop_lanes_that_left();
        return results;
    }

    void drop_lanes_that_left() {
        const bool in_branch = source_.instrs[frames_.back().construct.begin].op == Op::if_;
        lanes_ = {in_branch ? lanes_.mask & remaining() : remaining(), in_branch};
    }

    ValueList begin_loop(uint32_t at) {
        const Frame& frame = frames_.emplace_back(Frame{constructs_[at], lanes_, exits_});
        const ValueList zeros = zeros_for(source_.instrs[frame.construct.end]);
        exits_ = frame.construct.parts_lanes ? joined({lanes_.mask}, zeros) : ValueList{};
        const Results carried = builder_.begin_loop(joined(operands_, exits_));
        exits_ = slice(carried, operands_.size(), carried.count);
        // Nothing says that the loop would end if it ran for no lane.
        if (lanes_.may_be_none) builder_.break_if(!any(lanes_.mask), zeros);
        lanes_ = {exits_.empty() ? lanes_.mask : remaining()};
        return slice(carried, 0, operands_.size());
    }

    void break_if() {
        const Bool condition(builder_, operands_[0]);
        if (exits_.empty()) return builder_.break_if(condition, std::span<const Value>(operands_).subspan(1));
        const Bool leaving = lanes_.mask & condition;
        for (size_t i = 1; i < exits_.size(); ++i)
            exits_[i] = builder_.alu(Op::select, {leaving, operands_[i], exits_[i]});
        exits_[0] = remaining() & !(lanes_.mask.value == exits_[0] ? condition : leaving);
        builder_.break_if(!any(remaining()), std::span<const Value>(exits_).subspan(1));
        drop_lanes_that_left();
    }

    ValueList end_loop() {
        const Results results = builder_.end_loop(joined(operands_, exits_));
        lanes_ = frames_.back().outer;
        exits_ = std::move(frames_.back().exits);
        frames_.pop_back();
        return slice(results, 0, results.count);
    }

    const Function& source_;
    const std::vector<Construct> constructs_;
    Builder builder_;
    ValueList values_, operands_;
    std::vector<Frame> frames_;
    Lanes lanes_;
    // Of the innermost loop, if it parts lanes: the mask of those still in it, then its results so far.
    ValueList exits_;
};

}  // namespace

void predicate(Function& function) {
    std::vector<Construct> constructs = survey(function, analyze_divergence(function));
    if (constructs.empty()) return;
    const Function source = std::move(function);
    function = {};
    Predicator(source, std::move(constructs), function).run();
}

}  // namespace tepui::passes
