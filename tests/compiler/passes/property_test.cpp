// Seeded random functions, and very large ones, must compute after optimize() what they did before.
#include <gtest/gtest.h>

#include <cstdlib>

#include "compiler/ir/expression.h"
#include "compiler/ir/print.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/passes.h"
#include "ir/support.h"

namespace tepui::passes {
namespace {

using namespace ir;

class Random {
public:
    explicit Random(uint64_t seed) : state_(seed) {}

    uint32_t below(uint32_t limit) {
        state_ = state_ * 6364136223846793005 + 1442695040888963407;
        return (state_ >> 33) % limit;
    }
    template <class List>
    auto pick(const List& list) {
        return list[below(std::size(list))];
    }
    uint32_t word() { return below(2) ? below(6) : pick(awkward_words()); }

private:
    uint64_t state_;
};

// Writes what a front end would: locals, ifs, and loops that end.
class Generator {
public:
    Generator(Function& function, uint64_t seed) : builder_(function), random_(seed) {
        for (const uint32_t length : {1, 1, 1, 1, 1, 3, 12})
            arrays_.push_back({builder_.add_local(Width::b32, length), length});
        flag_ = builder_.add_local(Width::b1);
        block(4);
        for (const Array& array : arrays_) {
            if (random_.below(3)) builder_.emit(Op::store_output, {load(array.id, index_into(array))});
        }
    }

private:
    struct Array {
        LocalId id;
        uint32_t length;
    };

    Value load(LocalId local, Value at) { return builder_.emit(Op::load_local, {at}, static_cast<uint64_t>(local))[0]; }
    void store(LocalId local, Value at, Value value) {
        builder_.emit(Op::store_local, {at, value}, static_cast<uint64_t>(local));
    }
    Value zero() { return builder_.constant(0); }

    Value index_into(const Array& array) {
        if (array.length == 1) return zero();
        const uint32_t kind = random_.below(12);
        if (kind == 0) return builder_.alu(Op::iand, {number(1), builder_.constant(7)});
        if (kind < 5 && !counters_.empty()) return load(random_.pick(counters_), zero());
        return builder_.constant(random_.below(array.length + 1));
    }

    Value leaf() {
        switch (random_.below(8)) {
        case 0: return builder_.constant(random_.word());
        case 1: return builder_.emit(Op::load_input, {}, random_.below(4))[0];
        case 2: return builder_.emit(Op::load_constant, {builder_.constant(16)}, 0, 4)[random_.below(4)];
        case 3:
            if (!counters_.empty()) return load(random_.pick(counters_), zero());
            [[fallthrough]];
        case 4:
            if (!temporaries_.empty()) return random_.pick(temporaries_);
            [[fallthrough]];
        default: {
            const Array array = random_.pick(arrays_);
            return load(array.id, index_into(array));
        }
        }
    }

    Value number(uint32_t depth) {
        constexpr Op integer[] = {Op::iadd, Op::iadd, Op::isub, Op::isub, Op::imul, Op::iand, Op::ior,
                                  Op::ixor, Op::ishl, Op::ushr, Op::imin, Op::umax, Op::idiv, Op::umod};
        constexpr Op floating[] = {Op::fadd, Op::fsub, Op::fmul, Op::fdiv, Op::flesser};
        const uint32_t kind = random_.below(10);
        if (depth == 0 || kind < 2) return leaf();
        if (kind == 2) return builder_.alu(Op::select, {condition(depth - 1), number(depth - 1), number(depth - 1)});
        if (kind > 3) return builder_.alu(random_.pick(integer), {number(depth - 1), number(depth - 1)});
        // Floats end as an integer, which hides the bits of a NaN.
        Value real = builder_.alu(Op::i2f, {number(depth - 1)});
        for (int i = 0; i < 2; ++i) {
            const Value other = builder_.alu(Op::i2f, {leaf()});
            builder_.exact = true;
            real = builder_.alu(random_.pick(floating), {real, other});
            builder_.exact = false;
        }
        return builder_.alu(Op::f2i, {real});
    }

    Value condition(uint32_t depth) {
        constexpr Op comparisons[] = {Op::ieq, Op::ine, Op::ilt, Op::ige, Op::ult, Op::uge};
        constexpr Op logic[] = {Op::iand, Op::ior, Op::ixor, Op::ieq};
        const uint32_t kind = random_.below(12);
        if (kind == 0) return builder_.constant(random_.below(2), Width::b1);
        if (kind == 1) return load(flag_, zero());
        if (kind == 2) return builder_.alu(Op::inot, {condition(depth)});
        if (kind == 3 && depth > 0)
            return builder_.alu(random_.pick(logic), {condition(depth - 1), condition(depth - 1)});
        return builder_.alu(random_.pick(comparisons), {number(depth), number(0)});
    }

    void branch(uint32_t depth) {
        builder_.begin_if(condition(1));
        block(depth);
        builder_.begin_else();
        if (random_.below(2)) block(depth);
        builder_.end_if();
    }

    void loop(uint32_t depth) {
        const LocalId counter = builder_.add_local();
        const uint32_t kind = random_.below(4);
        const UInt limit = kind == 0 ? UInt(builder_, number(1)) & 3U : UInt(builder_, random_.below(5));
        const auto test = [&] { builder_.break_if(UInt(builder_, load(counter, zero())) >= limit); };
        store(counter, zero(), zero());
        builder_.begin_loop();
        counters_.push_back(counter);
        if (kind < 2) test();
        block(depth);
        store(counter, zero(), UInt(builder_, load(counter, zero())) + 1U);
        if (kind == 2) test();
        if (kind == 3) builder_.break_if(builder_.constant(1, Width::b1));
        counters_.pop_back();
        builder_.end_loop();
    }

    void statement(uint32_t depth) {
        const uint32_t kind = random_.below(20);
        if (kind < 4 && depth > 0) return branch(depth - 1);
        if (kind < 7 && depth > 0) return loop(depth - 1);
        if (kind < 9 && !counters_.empty()) {
            return builder_.break_if(random_.below(3) ? condition(1) : builder_.constant(1, Width::b1));
        }
        if (kind == 9) return store(flag_, zero(), condition(1));
        if (kind == 10 || kind == 11) return temporaries_.push_back(number(3));
        if (kind == 12) {
            builder_.emit(Op::store_output, {number(2)});
        } else if (kind == 13 && random_.below(8) == 0) {
            builder_.emit(Op::discard_if, {condition(1)});
        } else {
            const Array array = random_.pick(arrays_);
            const Value at = index_into(array);
            store(array.id, at, number(random_.below(4)));
        }
    }

    void block(uint32_t depth) {
        const size_t temporaries = temporaries_.size(), arrays = arrays_.size();
        if (random_.below(3) == 0) arrays_.push_back({builder_.add_local(), 1});
        for (uint32_t left = 1 + random_.below(2 + depth); left > 0; --left) statement(depth);
        temporaries_.resize(temporaries);
        arrays_.resize(arrays);
    }

    Builder builder_;
    Random random_;
    std::vector<Array> arrays_;
    std::vector<LocalId> counters_;
    std::vector<Value> temporaries_;
    LocalId flag_{};
};

void expect_same_results(const Function& before, const Function& after, Random random) {
    const Result<void> valid = validate(after);
    ASSERT_TRUE(valid) << valid.error().message << "\n" << to_string(before) << "became\n" << to_string(after);
    for (int run = 0; run < 6; ++run) {
        std::array<uint32_t, 8> inputs{};
        for (uint32_t& input : inputs) input = random.word();
        ASSERT_EQ(execute(before, inputs), execute(after, inputs)) << to_string(before) << "became\n"
                                                                   << to_string(after);
    }
}

// Before any test, because the passes read it once.
[[maybe_unused]] const int validate_after_every_pass = setenv("TEPUI_DEBUG", "validate", 1);

TEST(Optimize, KeepsTheResultsOfRandomFunctions) {
    for (uint64_t seed = 0; seed < 2000 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Function before;
        Generator generator(before, seed);
        Function after = before;
        optimize(after);
        expect_same_results(before, after, Random(seed));
        fuse_multiply_add(after);
        lower_alu(after);
        optimize(after);
        expect_same_results(before, after, Random(seed));
    }
}

// Each level assigns a variable of its own, which all the levels around it would have to carry.
TEST(Optimize, DoesNotSquareDeepNesting) {
    constexpr uint32_t depth = 10000;
    Function before;
    Builder builder(before);
    const UInt input(builder, builder.emit(Op::load_input)[0]);
    std::vector<Variable<UInt>> variables(1, Variable(input));
    for (uint32_t i = 1; i < depth; ++i) variables.emplace_back(input);
    for (uint32_t i = 0; i < depth; ++i) {
        if (i % 2) builder.begin_loop();
        builder.begin_if(input > i);
        variables[i].set(variables[i].get() * i);
    }
    for (uint32_t i = depth; i-- > 0;) {
        builder.end_if();
        if (i % 2 == 0) continue;
        builder.break_if(input != 0x87654321U);
        builder.end_loop();
    }
    for (const Variable<UInt>& variable : variables) builder.emit(Op::store_output, {variable.get()});

    Function after = before;
    optimize(after);
    EXPECT_LT(after.values.size(), 100 * before.values.size());
    expect_same_results(before, after, Random(1));
}

TEST(Optimize, BoundsWhatUnrollingAdds) {
    Function function;
    Builder builder(function);
    const Variable sum(UInt(builder, builder.emit(Op::load_input)[0]));
    std::vector<Variable<UInt>> counters;
    for (int i = 0; i < 12; ++i) {
        counters.emplace_back(UInt(builder, 0U));
        builder.begin_loop();
        builder.break_if(counters.back().get() >= 8U);
    }
    sum.set(sum.get() * sum.get() + 1U);
    for (; !counters.empty(); counters.pop_back()) {
        counters.back().set(counters.back().get() + 1U);
        builder.end_loop();
    }
    builder.emit(Op::store_output, {sum.get()});
    optimize(function);
    EXPECT_GT(function.instrs.size(), 128U);
    EXPECT_LT(function.instrs.size(), 2000U);
}

}  // namespace
}  // namespace tepui::passes
