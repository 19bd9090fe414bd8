// Besides copying, this removes what control flow plainly does not need: branches on constants, code after a break that
// all lanes take, and values that are the same along every path.
#include "compiler/ir/rewrite.h"

#include <cassert>
#include <utility>

#include "compiler/ir/scopes.h"
#include "compiler/ir/signature.h"

namespace tepui::ir {

struct Rewriter::State {
    // An open `if` or loop of the source.
    struct Frame {
        uint32_t scope;
        bool dissolved = false;    // an `if` on a constant, of which only one branch is copied
        uint32_t first_value = 0;  // values before this one are from outside
        bool has_exit = false;
        std::vector<Value> exits;  // for each result: what all paths so far give, or none
        Results carried;           // of a loop
    };

    State(const Function& from, Builder& to)
        : source(from),
          builder(to),
          scopes(from),
          map(from.values.size(), Value::none),
          first_local(to.function().locals.size()),
          outer_exact(to.exact),
          outer_relaxed(to.relaxed) {
        for (const Local& local : source.locals) builder.add_local(local.width, local.length);
        if (Function& target = builder.function(); target.instrs.empty()) {
            target.instrs.reserve(source.instrs.size());
            target.values.reserve(source.values.size());
            target.operand_pool.reserve(source.operand_pool.size());
        }
    }

    void define(const Instr& instr, Values results) {
        assert(results.size() == instr.result_count);
        for (uint32_t i = 0; i < instr.result_count; ++i) map[instr.first_result + i] = results[i];
    }
    void define(const Instr& instr, Results results) {
        assert(results.count >= instr.result_count);
        for (uint32_t i = 0; i < instr.result_count; ++i) map[instr.first_result + i] = results[i];
    }

    void map_operands(const Instr& instr) {
        operands.clear();
        for (const Value operand : source.operands(instr)) {
            if (!unreachable) {
                operands.push_back(map[index(operand)]);
            } else if (instr.op == Op::end_loop) {
                operands.push_back(frames.back().carried[operands.size()]);
            } else {
                operands.push_back(builder.constant(0, source.width(operand)));
            }
        }
    }

    // Steps over control flow that does not come to be.
    bool dissolve(const Instr& instr, uint32_t at) {
        if (instr.op == Op::break_if) return builder.constant_value(operands[0]) == 0;
        if (instr.op == Op::if_) {
            const auto condition = builder.constant_value(operands[0]);
            if (!condition) return false;
            frames.push_back({.scope = at, .dissolved = true});
            if (*condition == 0) position = scopes.end(at) + 1;
            return true;
        }
        if (!closes_scope(instr.op) || !frames.back().dissolved) return false;
        const uint32_t end = instr.op == Op::else_ ? scopes.end(at) : at;
        define(source.instrs[end], operands);
        position = end + 1;
        frames.pop_back();
        return true;
    }

    bool same(Value a, Value b) const {
        return a == b || (builder.constant_value(a) && builder.constant_value(a) == builder.constant_value(b));
    }

    void add_exit(Frame& frame, std::span<const Value> values) const {
        if (!frame.has_exit) frame.exits.assign(values.begin(), values.end());
        frame.has_exit = true;
        for (size_t i = 0; i < values.size(); ++i) {
            if (frame.exits[i] != Value::none && !same(frame.exits[i], values[i])) frame.exits[i] = Value::none;
        }
    }

    // Defines the results of the construct that has just ended.
    void leave(const Instr& end, Results results) {
        const Frame& frame = frames.back();
        for (uint32_t i = 0; i < end.result_count; ++i) {
            const Width width = source.width(end.result(i));
            Value& result = map[end.first_result + i];
            if (!frame.has_exit) {
                result = builder.constant(0, width);  // no lane gets here
            } else if (const Value common = frame.exits[i]; index(common) < frame.first_value) {
                result = common;
            } else if (const auto bits = common == Value::none ? std::nullopt : builder.constant_value(common)) {
                result = builder.constant(*bits, width);
            } else {
                result = results[i];
            }
        }
        frames.pop_back();
    }

    void begin_loop(const Instr& instr, uint32_t at) {
        const uint32_t first_value = builder.function().values.size();
        loops.push_back(frames.size());
        frames.push_back({.scope = at, .first_value = first_value, .carried = builder.begin_loop(operands)});
        const auto initial = source.operands(instr), next = source.operands(source.instrs[scopes.end(at)]);
        for (uint32_t i = 0; i < instr.result_count; ++i) {
            const bool unchanged = next[i] == instr.result(i) || next[i] == initial[i];
            map[instr.first_result + i] = unchanged ? operands[i] : frames.back().carried[i];
        }
    }

    void copy_break() {
        const auto results = std::span(operands).subspan(1);
        builder.break_if(operands[0], Values(results));
        add_exit(frames[loops.back()], results);
        if (builder.constant_value(operands[0]) != 1) return;
        while (frames.back().dissolved) frames.pop_back();
        position = scopes.end(frames.back().scope);
        unreachable = true;
    }

    void copy_control(const Instr& instr, uint32_t at) {
        const bool reached = !unreachable;
        unreachable = false;
        switch (instr.op) {
        case Op::if_:
            frames.push_back({.scope = at, .first_value = static_cast<uint32_t>(builder.function().values.size())});
            return builder.begin_if(operands[0]);
        case Op::else_:
            if (reached) add_exit(frames.back(), operands);
            frames.back().scope = at;
            return builder.begin_else(operands);
        case Op::end_if:
            if (reached) add_exit(frames.back(), operands);
            return leave(instr, builder.end_if(operands));
        case Op::loop: return begin_loop(instr, at);
        case Op::break_if: return copy_break();
        default: loops.pop_back(); return leave(instr, builder.end_loop(operands));
        }
    }

    void copy(const Instr& instr) {
        const OpInfo& row = info(instr.op);
        if (row.is(OpInfo::alu)) {
            map[instr.first_result] = builder.alu(instr.op, operands);
        } else if (instr.op == Op::constant) {
            map[instr.first_result] = builder.constant(instr.immediate, source.width(instr.result()));
        } else if (row.is(OpInfo::control)) {
            copy_control(instr, &instr - source.instrs.data());
        } else {
            const bool local = instr.op == Op::load_local || instr.op == Op::store_local;
            const uint64_t immediate = instr.immediate + (local ? first_local : 0);
            define(instr, builder.emit(instr.op, operands, immediate, instr.result_count));
        }
    }

    const Function& source;
    Builder& builder;
    const Scopes scopes;
    std::vector<Value> map, operands;
    std::vector<Frame> frames;
    std::vector<uint32_t> loops;  // indices into `frames`
    const uint64_t first_local;
    const bool outer_exact, outer_relaxed;
    uint32_t position = 0;
    const Instr* pending = nullptr;
    bool unreachable = false;  // the instruction at `position` closes a scope that every lane has left
};

Rewriter::Rewriter(const Function& source, Builder& builder) : state_(std::make_unique<State>(source, builder)) {}

Rewriter::~Rewriter() = default;

const Instr* Rewriter::next() {
    State& state = *state_;
    keep();
    while (state.position < state.source.instrs.size()) {
        const uint32_t at = state.position++;
        const Instr& instr = state.source.instrs[at];
        state.map_operands(instr);
        if (info(instr.op).is(OpInfo::control) && state.dissolve(instr, at)) continue;
        state.builder.exact = instr.exact;
        state.builder.relaxed = instr.relaxed;
        return state.pending = &instr;
    }
    state.builder.exact = state.outer_exact;
    state.builder.relaxed = state.outer_relaxed;
    return nullptr;
}

std::span<const Value> Rewriter::operands() const { return state_->operands; }

void Rewriter::replace(Values results) {
    assert(state_->pending && !info(state_->pending->op).is(OpInfo::control));
    state_->define(*std::exchange(state_->pending, nullptr), results);
}

void Rewriter::replace(Results results) {
    assert(state_->pending && !info(state_->pending->op).is(OpInfo::control));
    state_->define(*std::exchange(state_->pending, nullptr), results);
}

void Rewriter::keep() {
    if (!state_->pending) return;
    state_->builder.exact = state_->pending->exact;
    state_->builder.relaxed = state_->pending->relaxed;
    state_->copy(*std::exchange(state_->pending, nullptr));
}

Value Rewriter::operator[](Value source) const { return state_->map[index(source)]; }

}  // namespace tepui::ir
