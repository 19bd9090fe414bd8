// Seeded kernels of nested branches, loops and arrays.
#include <gtest/gtest.h>

#include <random>

#include "harness.h"

namespace tepui::test {
namespace {

using namespace ir;

constexpr uint32_t items = 37, variable_count = 6, input_words = 64, array_length = 5, trace_rows = 4;
constexpr uint32_t memory_words = input_words + (variable_count + trace_rows) * items * lanes;

class Generator : public KernelBuilder {
public:
    // Odd seeds make what a fragment kernel is like: long, with memory at its end, and for some items only.
    Generator(uint32_t seed, bool across_lanes)
        : random_(seed), across_lanes_(across_lanes), has_memory_(seed % 2 == 0) {
        for (uint32_t i = 0; i < variable_count; ++i) variables_.emplace_back(source(i % 3));
        when(has_memory_ ? Bool(builder, true) : condition(), [&] {
            for (int i = 0; i < (has_memory_ ? 5 : 14); ++i) statement(has_memory_ ? 0 : 2, false);
            for (int32_t i = 0; const Variable<Int>& variable : variables_)
                store_block(memory, row(i++), variable.get());
        });
    }

private:
    int32_t below(uint32_t limit) { return random_() % limit; }
    Int row(int32_t number) { return item * 64 + static_cast<int32_t>(4 * (input_words + number * items * lanes)); }

    // Uniform, the block's, or the lane's.
    Int source(int32_t kind) {
        const Int position = kind == 0 ? constant(below(64)) : (kind == 1 ? item : item + lane * 3) + below(64);
        return read<Int>(memory, (position & 63) * 4);
    }

    Int expression(int depth) {
        constexpr Op ops[] = {Op::iadd, Op::isub, Op::imul, Op::ixor, Op::imin, Op::umax, Op::ushr, Op::ior};
        switch (below(depth == 0 ? 4 : 9)) {
        case 0: return source(below(3));
        case 1:
        case 2:
        case 3: return variables_[below(variable_count)].get();
        case 4:
            if (has_memory_) return {builder, builder.emit(Op::load_local, {expression(depth - 1) & 7}, array_)[0]};
            [[fallthrough]];
        case 5:
            if (across_lanes_) return across(expression(depth - 1));
            [[fallthrough]];
        default: {
            const Int first = expression(depth - 1), second = expression(depth - 1);
            return first.apply(ops[below(std::size(ops))], second);
        }
        }
    }

    Int across(Int value) {
        if (below(3) == 0) return ballot(value < 0).as<Int>();
        const Op op = below(2) ? Op::swap_lanes : Op::from_lane;
        return {builder, builder.emit(op, {value}, below(16))[0]};
    }

    Bool condition() {
        const Int value = below(2) ? source(below(3)) : expression(1);
        return (value >> below(8) & 7) < 1 + below(7);
    }

    void loop(int depth) {
        const Variable<Int> trips(source(below(3)) & 3);
        builder.begin_loop();
        if (below(2)) statement(depth + 1, true);
        builder.break_if(trips.get() == 0);
        trips.set(trips.get() - 1);
        statements(depth + 1, true);
        builder.end_loop();
    }

    void statement(int depth, bool in_loop) {
        const auto nested = [&] { statements(depth + 1, in_loop); };
        const Variable<Int>&first = variables_[below(variable_count)], &second = variables_[below(variable_count)];
        switch (std::max(below(depth < 3 ? 11 : 7), has_memory_ ? 0 : 2)) {
        case 0: {
            const Int position = expression(1) & 7;
            builder.emit(Op::store_local, {position, expression(1)}, array_);
            break;
        }
        case 1: {
            const Int trace = row(variable_count + below(trace_rows));
            store_block(memory, trace, load_block<Int>(memory, trace) * 3 + first.get());
            break;
        }
        case 2: {
            const Int old = first.get();
            first.set(second.get());
            second.set(old);
            break;
        }
        case 3:
        case 4:
            if (in_loop) return builder.break_if(condition());
            [[fallthrough]];
        case 5:
        case 6: first.set(expression(2)); break;
        case 7: when(condition(), nested); break;
        case 8: when(condition(), nested, nested); break;
        default: loop(depth);
        }
    }

    void statements(int depth, bool in_loop) {
        for (int count = 1 + below(3); count > 0; --count) statement(depth, in_loop);
    }

    std::mt19937 random_;
    const bool across_lanes_, has_memory_;
    const uint64_t array_ = static_cast<uint64_t>(builder.add_local(Width::b32, array_length));
    std::vector<Variable<Int>> variables_;
};

// The instruction after `from` that is `wanted` and belongs to the construct that `from` is in.
size_t find_forward(const Function& function, size_t from, Op opener, Op closer, Op wanted) {
    for (int depth = 0;;) {
        const Op op = function.instrs[++from].op;
        if (op == wanted && depth == 0) return from;
        depth += (op == opener) - (op == closer);
    }
}

// One lane of a generated kernel, by itself and as it was written.
void run_lane(const Function& function, Words& memory, uint32_t item, uint32_t lane) {
    constexpr uint64_t item_address = 1ULL << 40;
    std::vector<uint64_t> values(function.values.size());
    std::vector<Words> locals;
    for (const Local& local : function.locals) locals.emplace_back(local.length);
    std::vector<size_t> loops;
    for (size_t at = 0; at < function.instrs.size(); ++at) {
        const Instr& instr = function.instrs[at];
        uint64_t in[4] = {}, out = 0;
        for (size_t i = 0; Value operand : function.operands(instr)) in[i++] = values[index(operand)];
        switch (instr.op) {
        case Op::constant: out = instr.immediate; break;
        case Op::item: out = item_address; break;
        case Op::lane_index: out = lane; break;
        case Op::read: out = in[0] == item_address ? item : memory[in[1] / 4]; break;
        case Op::load_block: out = memory[in[1] / 4 + lane]; break;
        case Op::store_block: memory[in[1] / 4 + lane] = in[2]; break;
        case Op::load_local: out = in[0] < locals[instr.immediate].size() ? locals[instr.immediate][in[0]] : 0; break;
        case Op::store_local:
            if (in[0] < locals[instr.immediate].size()) locals[instr.immediate][in[0]] = in[1];
            break;
        case Op::if_:
            if (!in[0]) at = find_forward(function, at, Op::if_, Op::end_if, Op::else_);
            break;
        case Op::else_: at = find_forward(function, at, Op::if_, Op::end_if, Op::end_if); break;
        case Op::loop: loops.push_back(at); break;
        case Op::end_loop: at = loops.back(); break;
        case Op::break_if:
            if (!in[0]) break;
            at = find_forward(function, at, Op::loop, Op::end_loop, Op::end_loop);
            loops.pop_back();
            break;
        case Op::arguments:
        case Op::end_if: break;
        default: out = evaluate(instr.op, function.width(function.operands(instr).back()), in);
        }
        if (instr.result_count != 0) values[instr.first_result] = out;
    }
}

Words random_memory(uint32_t seed) {
    Words memory(memory_words);
    std::generate(memory.begin(), memory.end(), std::mt19937(seed));
    return memory;
}

TEST(RandomKernels, DoWhatEachLaneWouldAlone) {
    for (uint32_t seed = 0; seed < 40 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const Function function = Generator(seed, false).function;
        const Words memory = random_memory(seed);
        Words expected = memory;
        for (uint32_t i = 0; i < items * lanes; ++i) run_lane(function, expected, i / lanes, i % lanes);
        expect_everywhere(function, memory, items, expected);
    }
}

// What inactive lanes hold is open, but it may not depend on the tier, nor on the other blocks of a batch.
TEST(RandomKernels, GiveTheSameBitsWhenLanesSeeEachOther) {
    for (uint32_t seed = 0; seed < 25 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Words first;
        run_everywhere(Generator(seed, true).function, random_memory(seed), items, [&](const Words& result) {
            if (first.empty()) first = result;
            EXPECT_TRUE(result == first);
        });
    }
}

}  // namespace

Function random_kernel(uint32_t seed) { return Generator(seed, true).function; }

}  // namespace tepui::test
