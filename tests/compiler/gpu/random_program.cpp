// A program is first written for one lane, with inputs and outputs, so that the IR's own evaluator can run it. Then
// those become storage buffers, and its first local becomes the lane's share of shared memory.
#include "random_program.h"

#include <algorithm>
#include <random>

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "ir/support.h"

namespace tepui::ir {
namespace {

constexpr uint32_t lanes = 64, input_words = 8, constant_words = 16, shared_words = 8, array_length = 12;

class Generator {
public:
    Generator(std::mt19937& random, Function& function) : random_(random), b_(function) {}

    void run(unsigned width) {
        shared_ = b_.add_local(Width::b32, shared_words);
        array_ = b_.add_local(Width::b32, array_length);
        for (unsigned i = 0; i < width; ++i) {
            pool_.words.push_back(i % 3 == 2 ? uniform() : input() ^ word(random_()));
            pool_.floats.push_back(to_float((any_word() >> i % 20 & 0x7ffU).as<Int>() - 1024) * 0.0625F);
        }
        pool_.flags = {input() < input(), uniform() < uniform(), input().as<Int>() < 0};
        for (uint32_t i = 0; i < shared_words; ++i) store(shared_, word(i), any_word());
        block(3);
        uint32_t slot = 0;
        const auto output = [&](Value value) { b_.emit(Op::store_output, {value}, slot++); };
        for (const UInt value : pool_.words) output(value);
        for (const Float value : pool_.floats) output(truncate_to_int(value * 16.0F));
        for (const Bool value : pool_.flags) output(select(value, word(7), 9U));
    }

private:
    // What the program has computed so far. Control flow carries some of it.
    struct Pool {
        std::vector<UInt> words;
        std::vector<Float> floats;
        std::vector<Bool> flags;
    };
    using Carried = std::vector<Value*>;

    unsigned below(size_t count) { return static_cast<unsigned>(random_() % count); }
    template <class T>
    T& one_of(std::vector<T>& list) {
        return list[below(list.size())];
    }
    Op one_of(std::initializer_list<Op> ops) { return ops.begin()[below(ops.size())]; }

    UInt word(uint64_t bits) { return {b_, static_cast<uint32_t>(bits)}; }
    UInt input() { return {b_, b_.emit(Op::load_input, {}, below(input_words))[0]}; }
    UInt uniform() { return {b_, b_.emit(Op::load_constant, {word(4 * below(constant_words))})[0]}; }
    void store(LocalId local, UInt at, UInt value) {
        b_.emit(Op::store_local, {at, value}, static_cast<uint64_t>(local));
    }
    UInt load(LocalId local, UInt at) { return {b_, b_.emit(Op::load_local, {at}, static_cast<uint64_t>(local))[0]}; }

    UInt any_word() {
        switch (below(10)) {
        case 0: return word(awkward_words()[below(awkward_words().size())]);
        case 1: return word(below(40));
        case 2: return uniform();
        default: return one_of(pool_.words);
        }
    }

    Float any_float() {
        constexpr float constants[] = {0, 0.5F, 1, 2, 4, -1, 0.25F, 3.0625F, -17.5F};
        const Float value = below(5) == 0 ? Float(b_, constants[below(std::size(constants))]) : one_of(pool_.floats);
        return below(4) == 0 ? value.apply(one_of({Op::fneg, Op::fabs})) : value;
    }

    UInt new_word() {
        const UInt a = any_word(), b = any_word();
        const UInt offset = below(2) == 0 ? word(8 * below(3)) : b & 15U,
                   bits = below(2) == 0 ? word(8 << below(2)) : a >> 28U;
        switch (below(16)) {
        case 0:
            return a.apply(one_of(
                {Op::inot, Op::iabs, Op::bit_count, Op::bit_reverse, Op::find_lsb, Op::ufind_msb, Op::ifind_msb}));
        case 1: return a.apply(one_of({Op::udiv, Op::umod, Op::idiv, Op::irem}), b >> below(32) | 1U);
        case 2: return {b_, b_.alu(one_of({Op::ubit_extract, Op::ibit_extract}), {a, offset, bits})};
        case 3: return {b_, b_.alu(Op::bit_insert, {a, b, offset, bits})};
        case 4: return select(one_of(pool_.flags), a, b);
        case 5: return a + truncate_to_int(any_float()).as<UInt>();
        case 6: return a ^ abs(any_float()).apply<UInt>(Op::f2u);
        case 7: return load(shared_, a & (shared_words - 1)) >> offset & (below(2) == 0 ? 0xffU : ~0U);
        case 8: return load(array_, a & 15U) + b;
        case 9: return a.apply(one_of({Op::imul, Op::imul, Op::umul_high, Op::imul_high}), b);
        case 10: return a.apply(one_of({Op::ishl, Op::ishr, Op::ushr}), b);
        case 11: return a.apply(one_of({Op::imin, Op::imax, Op::umin, Op::umax}), b);
        default: return a.apply(one_of({Op::iadd, Op::iadd, Op::isub, Op::iand, Op::ior, Op::ixor}), b);
        }
    }

    static Float bounded(Float value) { return value.apply(Op::fmax, -64.0F).apply(Op::fmin, 64.0F); }

    Float new_float() {
        const Float a = any_float(), b = any_float();
        switch (below(9)) {
        case 0:
            return a.apply(one_of({Op::ffloor, Op::fceil, Op::ftrunc, Op::fround, Op::fsat, Op::ffract, Op::fsign}));
        case 1: return a.apply(one_of({Op::fmin, Op::fmax, Op::flesser, Op::fgreater}), b);
        case 2: return select(one_of(pool_.flags), a, b);
        case 3: return to_float(any_word() & 63U);
        case 4: return bounded(floor(a * b));
        case 5: return floor(saturate(a * b + any_float()) * 16.0F) * 0.0625F;
        case 6: return a.apply<UInt>(Op::f2half).apply<Float>(Op::half2f);
        default: return bounded(a.apply(one_of({Op::fadd, Op::fsub}), b));
        }
    }

    Bool new_flag() {
        const Bool flag = one_of(pool_.flags);
        const Op compare = one_of({Op::ieq, Op::ine, Op::ilt, Op::ige, Op::ult, Op::uge});
        const UInt a = any_word();
        const Float x = any_float();
        switch (below(9)) {
        case 0: return !flag;
        case 1: return flag.apply(one_of({Op::iand, Op::ior, Op::ixor, Op::ieq, Op::ine}), one_of(pool_.flags));
        case 2: return {b_, b_.alu(Op::select, {flag, one_of(pool_.flags), one_of(pool_.flags)})};
        case 3: return (a & 1U << below(32)) != 0U;
        case 4: return uniform().apply<Bool>(compare, word(random_()));
        case 5:
        case 6: {
            const Op op = one_of({Op::feq, Op::fne, Op::flt, Op::fge});
            return x.apply<Bool>(op, any_float());
        }
        default: return a.apply<Bool>(compare, any_word());
        }
    }

    Carried choose_carried() {
        Carried carried{&one_of(pool_.words).value};
        const auto add = [&](auto& list) {
            for (auto& item : list) {
                if (below(3) == 0 && &item.value != carried[0]) carried.push_back(&item.value);
            }
        };
        add(pool_.words);
        add(pool_.floats);
        add(pool_.flags);
        return carried;
    }

    static std::vector<Value> values_of(const Carried& carried) {
        std::vector<Value> values;
        for (const Value* value : carried) values.push_back(*value);
        return values;
    }

    void resume(const Pool& outer, const Carried& carried, Results results) {
        pool_ = outer;
        for (uint32_t i = 0; i < carried.size(); ++i) *carried[i] = results[i];
    }

    void branch(unsigned depth) {
        const Pool outer = pool_;
        const Carried carried = choose_carried();
        b_.begin_if(new_flag());
        block(depth - 1);
        if (!loops_.empty() && below(3) == 0) b_.break_if(new_flag(), values_of(loops_.back()));
        b_.begin_else(values_of(carried));
        pool_ = outer;
        if (below(2) == 0) block(depth - 1);
        resume(outer, carried, b_.end_if(values_of(carried)));
    }

    void loop(unsigned depth) {
        const Pool outer = pool_;
        const Carried carried = choose_carried();
        const UInt trips = (below(2) == 0 ? uniform() : input()) & 3U;
        std::vector<Value> values = values_of(carried);
        values.push_back(word(0));
        const Results entry = b_.begin_loop(values);
        resume(outer, carried, entry);
        const UInt count(b_, entry[entry.count - 1]);
        loops_.push_back(carried);
        const bool tests_first = below(2) == 0;
        if (!tests_first) block(depth - 1);
        b_.break_if(count >= trips, values_of(carried));
        one_of(pool_.words) = count;
        if (tests_first) block(depth - 1);
        loops_.pop_back();
        values = values_of(carried);
        values.push_back(count + 1U);
        resume(outer, carried, b_.end_loop(values));
    }

    void block(unsigned depth) {
        for (unsigned left = 2 + below(4 + 8 * depth); left > 0; --left) {
            const unsigned choice = below(depth > 0 ? 20 : 17);
            if (choice < 8) {
                one_of(pool_.words) = new_word();
            } else if (choice < 13) {
                one_of(pool_.floats) = new_float();
            } else if (choice < 15) {
                one_of(pool_.flags) = new_flag();
            } else if (choice < 17) {
                const UInt at = any_word() & (choice == 15 ? shared_words - 1 : 15U);
                store(choice == 15 ? shared_ : array_, at, any_word());
            } else if (choice < 19) {
                branch(depth);
            } else {
                loop(depth);
            }
        }
    }

    std::mt19937& random_;
    Builder b_;
    Pool pool_;
    LocalId shared_{}, array_{};
    std::vector<Carried> loops_;
};

// In the lane's function, constants follow the inputs.
Function with_constants_last(Function function) {
    rewrite(function, [](Builder& b, Rewriter& rewriter, const Instr& instr) {
        if (instr.op == Op::load_constant)
            rewriter.replace(b.emit(Op::load_constant, {UInt(b, rewriter.operands()[0]) + 4 * input_words}));
    });
    return function;
}

void make_compute(Function& function, uint32_t output_words) {
    rewrite(function, [&](Builder& b, Rewriter& rewriter, const Instr& instr) {
        const auto address = [&](uint32_t stride, UInt word) {
            const UInt lane(b, b.emit(Op::load_system, {}, static_cast<uint64_t>(SystemValue::local_id_x))[0]);
            return (lane * stride + word) * 4U;
        };
        const auto operand = [&](size_t i) { return UInt(b, rewriter.operands()[i]); };
        const auto slot = static_cast<uint32_t>(instr.immediate);
        if (instr.op == Op::load_input) {
            rewriter.replace(b.emit(Op::load_storage, {address(input_words, UInt(b, slot))}, 0));
        } else if (instr.op == Op::store_output) {
            rewriter.replace(b.emit(Op::store_storage, {address(output_words, UInt(b, slot)), operand(0)}, 1));
        } else if (instr.op == Op::load_local && slot == 0) {
            rewriter.replace(b.emit(Op::load_shared, {address(shared_words, operand(0))}));
        } else if (instr.op == Op::store_local && slot == 0) {
            rewriter.replace(b.emit(Op::store_shared, {address(shared_words, operand(0)), operand(1)}));
        }
    });
}

}  // namespace

RandomProgram random_program(unsigned seed, unsigned width) {
    std::mt19937 random(seed);
    RandomProgram program;
    Shader& shader = program.shader;
    shader.stage = Stage::compute;
    shader.workgroup_size = {lanes, 1, 1};
    shader.shared_size = 4 * lanes * shared_words;
    Generator(random, shader.function).run(width);

    const auto any_word = [&] {
        return random() % 4 == 0 ? awkward_words()[random() % awkward_words().size()] : static_cast<uint32_t>(random());
    };
    std::generate_n(std::back_inserter(program.constants), constant_words, any_word);
    std::generate_n(std::back_inserter(program.input), lanes * input_words, any_word);
    const Function reference = with_constants_last(shader.function);
    for (auto words = program.input.begin(); words != program.input.end(); words += input_words) {
        std::vector<uint32_t> inputs(words, words + input_words);
        inputs.insert(inputs.end(), program.constants.begin(), program.constants.end());
        const std::vector<uint32_t> outputs = execute(reference, inputs);
        program.expected.insert(program.expected.end(), outputs.begin(), outputs.end());
    }
    make_compute(shader.function, static_cast<uint32_t>(program.expected.size() / lanes));
    return program;
}

}  // namespace tepui::ir
