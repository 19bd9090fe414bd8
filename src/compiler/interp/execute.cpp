// Runs steps, each over the blocks of a batch that are active. Compiled once for each instruction set.
#include <cstring>

#include "compiler/interp/step.h"
#include "compiler/interp/vector.h"

namespace tepui::interp::TEPUI_ISA {
namespace {

using ir::AtomicOp;
using ir::Op;

constexpr unsigned row_lanes = row_bytes / 4, row_vectors = row_bytes / vector_bytes;

// As many as the CPU's registers hold, with room to work.
constexpr unsigned chain_vectors = 8, chain_blocks = chain_vectors / row_vectors;

using Word [[gnu::may_alias]] = uint32_t;
using Long [[gnu::may_alias]] = uint64_t;

unsigned lowest(uint32_t bits) { return __builtin_ctz(bits); }

template <class Function>
void for_each_bit(uint32_t bits, Function function) {
    for (; bits != 0; bits &= bits - 1) function(lowest(bits));
}

template <class Function>
void for_each_vector(Function function) {
#pragma GCC unroll 4
    for (unsigned i = 0; i < row_vectors; ++i) function(i);
}

uint32_t row_bits(const U* row) {
    uint32_t bits = 0;
    for_each_vector([&](unsigned i) { bits |= sign_bits(row[i]) << i * vector_lanes; });
    return bits;
}

uint64_t load_bytes(const std::byte* address, unsigned bytes) {
    if (bytes == 4) return load<uint32_t>(address);
    return bytes == 8 ? load<uint64_t>(address) : bytes == 2 ? load<uint16_t>(address) : load<uint8_t>(address);
}

void store_bytes(std::byte* address, unsigned bytes, uint32_t value) {
    if (bytes == 4) {
        std::memcpy(address, &value, 4);
    } else if (bytes == 2) {
        std::memcpy(address, &value, 2);
    } else {
        std::memcpy(address, &value, 1);
    }
}

uint32_t combine(AtomicOp op, uint32_t old, uint32_t value, uint32_t expected) {
    switch (op) {
    case AtomicOp::add: return old + value;
    case AtomicOp::imin: return static_cast<int32_t>(old) < static_cast<int32_t>(value) ? old : value;
    case AtomicOp::imax: return static_cast<int32_t>(old) > static_cast<int32_t>(value) ? old : value;
    case AtomicOp::umin: return old < value ? old : value;
    case AtomicOp::umax: return old > value ? old : value;
    case AtomicOp::iand: return old & value;
    case AtomicOp::ior: return old | value;
    case AtomicOp::ixor: return old ^ value;
    case AtomicOp::compare_exchange: return old == expected ? value : old;
    default: return value;
    }
}

// A register as a step sees it.
struct Operand {
    std::byte* first;
    size_t block_mask;  // keeps a wide register's offset, and drops a narrow one's

    U* row(unsigned block) const { return reinterpret_cast<U*>(first + (size_t{block} * row_bytes & block_mask)); }
    Word* lanes(unsigned block) const { return reinterpret_cast<Word*>(row(block)); }
    Word* words() const { return reinterpret_cast<Word*>(first); }
    Long* longs() const { return reinterpret_cast<Long*>(first); }
    std::byte* address(unsigned block) const { return reinterpret_cast<std::byte*>(longs()[block]); }
    int32_t offset(unsigned block) const { return static_cast<int32_t>(words()[block]); }
};

// One step, on the blocks that are active. It is passed by value, so that its fields stay in registers.
struct Operation {
    const Step* step;
    std::byte* registers;
    uint32_t active;

    Operand operator[](Slot slot) const { return of(*step, slot); }
    Operand of(const Step& other, Slot slot) const {
        return {registers + other.registers[slot], static_cast<size_t>(other.wide[slot])};
    }

    // Sets the result's vector i of each block to function(block, i).
    template <class Function>
    void make_rows(Function function) const {
        const Operand out{(*this)[result].first, ~size_t{0}};
        uint32_t blocks = step->wide[result] ? active : 1;
        do {
            const unsigned block = lowest(blocks);
            U row[row_vectors];
            for_each_vector([&](unsigned i) { row[i] = U(function(block, i)); });
            for_each_vector([&](unsigned i) { out.row(block)[i] = row[i]; });
            blocks &= blocks - 1;
        } while (blocks != 0);
    }

    void fill(uint64_t value) const {
        const U pattern = step->bytes == 8 ? U(Vector<uint64_t>{} + value) : U{} + static_cast<uint32_t>(value);
        for_each_vector([out = (*this)[result].row(0), pattern](unsigned i) { out[i] = pattern; });
    }

    // Sets each block's element of a narrow result to function(block).
    template <class Function>
    void make_elements(Function function) const {
        if (step->uniform) return fill(function(lowest(active)));
        uint64_t values[batch_blocks];
        for_each_bit(active, [&](unsigned block) { values[block] = function(block); });
        const Operand out = (*this)[result];
        if (step->bytes == 8) {
            for_each_bit(active, [&](unsigned block) { out.longs()[block] = values[block]; });
        } else {
            for_each_bit(active, [&](unsigned block) { out.words()[block] = values[block]; });
        }
    }

    void evaluate() const {
        const auto op = static_cast<Op>(step->immediate);
        const ir::OpInfo& info = ir::info(op);
        make_elements([&](unsigned block) {
            uint64_t in[3];
            for (unsigned i = 0; i < info.operands; ++i) {
                const Operand operand = (*this)[static_cast<Slot>(a + i)];
                in[i] = step->operands64 >> (a + i) & 1 ? operand.longs()[block] : operand.words()[block];
            }
            if (op == Op::select) return in[0] ? in[1] : in[2];
            const uint64_t value = ir::evaluate(op, ir::Width::b64, {in, info.operands});
            return info.types[0] == ir::AluType::B ? -value : value;
        });
    }

    template <class T>
    void gather_rows() const {
        make_rows(
            [base = (*this)[a], offsets = (*this)[b], displacement = step->immediate](unsigned block, unsigned i) {
                return gather<T>(base.address(block) + displacement, I(offsets.row(block)[i]));
            });
    }

    // Calls function(block, lane, address) for the lanes of the mask.
    template <class Function>
    void for_each_access(Function function) const {
        for_each_bit(active, [&, base = (*this)[a], offsets = (*this)[b]](unsigned block) {
            for_each_bit(row_bits((*this)[mask].row(block)), [&](unsigned lane) {
                function(block, lane, base.address(block) + static_cast<int32_t>(offsets.lanes(block)[lane]));
            });
        });
    }

    // The same, for the lanes of a result whose others are zero.
    template <class Function>
    void make_lanes_by_access(Function function) const {
        alignas(row_bytes) Word rows[batch_blocks][row_lanes];
        for_each_bit(active, [&](unsigned block) { std::memset(rows[block], 0, row_bytes); });
        for_each_access([&](unsigned block, unsigned lane, std::byte* address) {
            rows[block][lane] = function(block, lane, address);
        });
        make_rows([&](unsigned block, unsigned i) { return reinterpret_cast<U*>(rows[block])[i]; });
    }

    void load_global() const {
        make_lanes_by_access(
            [&](unsigned, unsigned, std::byte* address) { return load_bytes(address + step->immediate, step->bytes); });
    }

    void store_global() const {
        const unsigned count = step->immediate, bytes = step->bytes;
        for_each_access([&](unsigned block, unsigned lane, std::byte* address) {
            for (size_t i = 0; i < count; ++i)
                store_bytes(address + i * bytes, bytes, of(step[i], c).lanes(block)[lane]);
        });
    }

    void atomic() const {
        const auto op = static_cast<AtomicOp>(step->immediate);
        const Operand values = (*this)[c], expected = of(step[op == AtomicOp::compare_exchange], c);
        make_lanes_by_access([&](unsigned block, unsigned lane, std::byte* address) {
            auto* word = reinterpret_cast<uint32_t*>(address);
            uint32_t old = __atomic_load_n(word, __ATOMIC_RELAXED);
            while (!__atomic_compare_exchange_n(
                word, &old, combine(op, old, values.lanes(block)[lane], expected.lanes(block)[lane]), true,
                __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
            }
            return old;
        });
    }

    void store_block() const {
        for_each_bit(active, [base = (*this)[a], offsets = (*this)[b], values = (*this)[c],
                              masks = (*this)[mask]](unsigned block) {
            std::byte* address = base.address(block) + offsets.offset(block);
            for_each_vector([&](unsigned i) {
                const U words = blend(masks.row(block)[i], values.row(block)[i], load<U>(address + i * vector_bytes));
                std::memcpy(address + i * vector_bytes, &words, vector_bytes);
            });
        });
    }

    void copy_blocks() const {
        const Operand from = (*this)[a], to = (*this)[result];
        const unsigned shift = step->bytes == 8;
        for_each_vector([&](unsigned i) {
            const U blocks = (lane_numbers() + i * vector_lanes) >> shift;
            to.row(0)[i] = blend(-((U{} + active) >> blocks & 1), from.row(0)[i], to.row(0)[i]);
        });
    }

    // The active blocks whose condition holds.
    uint32_t taken() const { return active & row_bits((*this)[a].row(0)); }
};

// clang-format off
#define STEP(code, T, value)  case code_of(code): each([&](unsigned i) { const T x = T(held[i]); held[i] = U(value); }); break;
#define UNARY(op, T, value)   STEP(Op::op, T, value)
#define BINARY(op, T, value)  STEP(Op::op, T, ({ const T y = T(in(b, i)); value; }))
#define TERNARY(op, T, value) STEP(Op::op, T, ({ const T y = T(in(b, i)), z = T(in(c, i)); value; }))
// clang-format on

// Runs a chain on `count` vectors from a byte of the wide registers on, and returns the step after it. Rows of blocks
// that are not active get junk, where nothing is kept.
template <unsigned count>
[[gnu::noinline, gnu::flatten]] const Step* run_chain(const Step* next, std::byte* registers, size_t first) {
    U held[count] = {};
    const auto each = [](auto function) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < count; ++i) function(i);
    };
    for (;;) {
        const Step& step = *next++;
        const auto in = [&](Slot slot, unsigned i) -> U& {
            const auto wide = static_cast<size_t>(step.wide[slot]);
            return reinterpret_cast<U*>(registers + step.registers[slot] + (first & wide) +
                                        i / row_vectors * (row_bytes & wide))[i % row_vectors];
        };
        if (step.loads) each([&](unsigned i) { held[i] = in(a, i); });
        switch (step.code) {
            // clang-format off
        UNARY(fneg, U, x ^ 0x80000000U)
        UNARY(fabs, U, x & 0x7fffffffU)
        BINARY(fadd, F, x + y)
        BINARY(fsub, F, x - y)
        BINARY(fmul, F, x * y)
        BINARY(fdiv, F, x / y)
        TERNARY(ffma, F, fused_multiply_add(x, y, z))
        UNARY(fsqrt, F, square_root(x))
        BINARY(flesser, F, x < y ? x : y)
        BINARY(fgreater, F, x > y ? x : y)
        UNARY(ffloor, F, round<Rounding::down>(x))
        UNARY(fceil, F, round<Rounding::up>(x))
        UNARY(ftrunc, F, round<Rounding::toward_zero>(x))
        UNARY(fround, F, round<Rounding::nearest>(x))
        BINARY(feq, F, x == y)
        BINARY(fne, F, x != y)
        BINARY(flt, F, x < y)
        BINARY(fge, F, x >= y)
        BINARY(iadd, U, x + y)
        BINARY(isub, U, x - y)
        BINARY(imul, U, x * y)
        BINARY(imin, I, x < y ? x : y)
        BINARY(imax, I, x > y ? x : y)
        BINARY(umin, U, x < y ? x : y)
        BINARY(umax, U, x > y ? x : y)
        UNARY(iabs, U, I(x) < 0 ? -x : x)
        BINARY(udiv, U, divide(x, y))
        BINARY(umul_high, U, multiply_high(x, y))
        BINARY(ieq, U, x == y)
        BINARY(ine, U, x != y)
        BINARY(ilt, I, x < y)
        BINARY(ige, I, x >= y)
        BINARY(ult, U, x < y)
        BINARY(uge, U, x >= y)
        UNARY(inot, U, ~x)
        BINARY(iand, U, x & y)
        BINARY(ior, U, x | y)
        BINARY(ixor, U, x ^ y)
        TERNARY(select, U, blend(x, y, z))
        BINARY(ishl, U, x << (y & 31))
        BINARY(ishr, I, x >> (y & 31))
        BINARY(ushr, U, x >> (y & 31))
        UNARY(bit_count, U, count_bits(x))
        UNARY(i2f, I, __builtin_convertvector(x, F))
        UNARY(u2f, U, __builtin_convertvector(x, F))
        UNARY(f2i, F, truncate_to_int(x))
        UNARY(f2i_round, F, round_to_int(x))
        UNARY(f2half, F, to_half(x))
        UNARY(half2f, U, from_half(x))
        BINARY(add_2x16, Halves, x + y)
        BINARY(sub_2x16, Halves, x - y)
        BINARY(mul_2x16, Halves, x * y)
        BINARY(umul_high_2x16, U, multiply_high_halves(x, y))
        BINARY(mul_q15_2x16, I, multiply_q15_halves(x, y))
        BINARY(ushr_2x16, U, shift_halves_right(x, y))
        BINARY(add_sat_4x8, Bytes, add_saturated(x, y))
        BINARY(permute_4x8, U, permute_bytes(x, y))
        STEP(Code::add_product, F, fused_multiply_add(F(in(b, i)), F(in(c, i)), x))
            // clang-format on
        default: __builtin_unreachable();
        }
        U* const out = &in(result, 0);
        if (step.stores) each([&](unsigned i) { out[i] = held[i]; });
        if (step.ends_chain) return next;
    }
}

#undef STEP
#undef UNARY
#undef BINARY
#undef TERNARY

const Step* run_arithmetic(const Step* step, std::byte* registers, uint32_t active) {
    if (!step->wide[result]) return run_chain<row_vectors>(step, registers, 0);
    const Step* next = nullptr;
    for (size_t first = 0; active != 0; active >>= chain_blocks, first += chain_blocks * row_bytes)
        if (active % (1U << chain_blocks) != 0) next = run_chain<chain_vectors>(step, registers, first);
    return next;
}

// The steps that are neither arithmetic nor control flow. Apart from the dispatch loop, they leave it its registers.
[[gnu::noinline, gnu::flatten]] void run_other(const Job& job, const std::byte* items, const Step* step,
                                               uint32_t active) {
    const Operation it{step, job.registers, active};
    switch (step->code) {
    case code_of(Op::zero_extend): it.make_elements([&](unsigned block) { return it[a].words()[block]; }); break;
    case code_of(Op::sign_extend): it.make_elements([&](unsigned block) { return it[a].offset(block); }); break;
    case code_of(Op::truncate): it.make_elements([&](unsigned block) { return it[a].longs()[block]; }); break;
    case code_of(Code::evaluate): it.evaluate(); break;

    case code_of(Op::constant):
        it.fill(step->immediate | (step->bytes == 8 ? uint64_t{step[1].immediate} << 32 : 0));
        break;
    case code_of(Code::copy_blocks): it.copy_blocks(); break;
    case code_of(Op::arguments): it.fill(reinterpret_cast<uintptr_t>(job.arguments)); break;
    case code_of(Op::item):
        it.make_elements([&](size_t block) { return reinterpret_cast<uintptr_t>(items + block * job.item_size); });
        break;
    case code_of(Op::scratch):
        it.make_elements(
            [&](size_t block) { return reinterpret_cast<uintptr_t>(job.scratch + block * job.scratch_size); });
        break;
    case code_of(Op::lane_index):
        it.make_rows([](unsigned, unsigned i) { return lane_numbers() + i * vector_lanes; });
        break;
    case code_of(Op::lane_mask):
        it.make_rows([bits = it[a].words()](unsigned block, unsigned i) {
            return (bits[block] >> i * vector_lanes & (U{} + 1) << lane_numbers()) != 0;
        });
        break;
    case code_of(Op::ballot): it.make_elements([&](unsigned block) { return row_bits(it[a].row(block)); }); break;
    case code_of(Op::from_lane):
        it.make_elements([&](unsigned block) { return it[a].lanes(block)[step->immediate]; });
        break;
    case code_of(Op::swap_lanes):
        it.make_rows([x = it[a], flip = step->immediate](unsigned block, unsigned i) {
            return shuffle(x.row(block)[i ^ flip / vector_lanes], lane_numbers() ^ flip % vector_lanes);
        });
        break;

    case code_of(Code::read_narrow):
        it.make_elements([&, base = it[a], offsets = it[b]](unsigned block) {
            return load_bytes(base.address(block) + offsets.offset(block) + step->immediate, step->bytes);
        });
        break;
    case code_of(Code::read_table_narrow):
        it.make_elements([&](unsigned block) {
            return load<uint32_t>(it[a].address(block) + size_t{it[b].words()[block] & 15} * 4);
        });
        break;
    case code_of(Op::read_table):
        it.make_rows([table = it[a], indices = it[b]](unsigned block, unsigned i) {
            return look_up(table.address(block), indices.row(block)[i]);
        });
        break;
    case code_of(Op::read_window):
        it.make_rows([base = it[a], offsets = it[b], indices = it[c], strides = it[mask]](unsigned block, unsigned i) {
            return look_up_window(base.address(block) + offsets.offset(block), strides.offset(block),
                                  indices.row(block)[i]);
        });
        break;
    case code_of(Op::read_rows):
        it.make_rows([base = it[a], offsets = it[b], selectors = it[c]](unsigned block, unsigned i) {
            return select_bytes(load_rows(base.address(block), I(offsets.row(block)[i])), selectors.row(block)[i]);
        });
        break;
    case code_of(Op::read):
        if (step->bytes == 4) {
            it.gather_rows<uint32_t>();
        } else if (step->bytes == 2) {
            it.gather_rows<uint16_t>();
        } else {
            it.gather_rows<uint8_t>();
        }
        break;
    case code_of(Op::load_global): it.load_global(); break;
    case code_of(Op::store_global): it.store_global(); break;
    case code_of(Op::atomic_global): it.atomic(); break;
    case code_of(Op::load_block):
        it.make_rows([base = it[a], offsets = it[b]](unsigned block, unsigned i) {
            return load<U>(base.address(block) + offsets.offset(block) + i * vector_bytes);
        });
        break;
    case code_of(Op::store_block): it.store_block(); break;

    default: __builtin_unreachable();
    }
}

// Runs from `step` to the next `stop`, for the first `count` of `items`. Returns how many steps that took.
[[gnu::flatten]] uint64_t run(const Job& job, const Step* step, const std::byte* items, unsigned count) {
    std::byte* const registers = job.registers;
    uint32_t active = (1U << count) - 1;
    ptrdiff_t skipped = step - job.steps;  // less those repeated
    for (;;) {
        while (step->arithmetic) step = run_arithmetic(step, registers, active);
        const Operation it{step++, registers, active};
        const auto jump_if = [&](bool condition) {
            if (!condition) return;
            skipped += job.steps + it.step->immediate - step;
            step = job.steps + it.step->immediate;
        };
        // An `if` keeps the blocks that are not in the current branch. A loop keeps those that have left it and, during
        // a break, those that stay.
        const auto state = [&] { return it[result].words(); };

        switch (it.step->code) {
        case code_of(Code::add64):
            it.make_rows([x = it[a].row(0), y = it[b].row(0)](unsigned, unsigned i) {
                return Vector<uint64_t>(x[i]) + Vector<uint64_t>(y[i]);
            });
            break;
        case code_of(Code::copy):
            it.make_rows([x = it[a]](unsigned block, unsigned i) { return x.row(block)[i]; });
            break;
        case code_of(Code::spread):
            it.make_rows([words = it[a].words()](unsigned block, unsigned) { return U{} + words[block]; });
            break;
        case code_of(Code::read_spread):
            it.make_rows([base = it[a], offset = static_cast<int32_t>(it.step->immediate)](unsigned block, unsigned) {
                return U{} + load<uint32_t>(base.address(block) + offset);
            });
            break;

        case code_of(Op::if_):
            active = it.taken();
            state()[0] = it.active ^ active;
            jump_if(active == 0);
            break;
        case code_of(Op::else_):
            active = state()[0];
            state()[0] = it.active;
            jump_if(active == 0);
            break;
        case code_of(Op::end_if):
            active |= state()[0];
            jump_if(active == 0);
            break;
        case code_of(Op::loop): state()[0] = 0; break;
        case code_of(Op::break_if): {
            const uint32_t leaving = it.taken();
            jump_if(leaving == 0);
            state()[1] = active ^ leaving;
            if (leaving != 0) active = leaving;
            break;
        }
        case code_of(Code::leave):
            state()[0] |= active;
            active = state()[1];
            jump_if(active == 0);
            break;
        case code_of(Op::end_loop):
            jump_if(active != 0);
            if (active == 0) active = state()[0];
            break;
        case code_of(Code::operand): break;
        case code_of(Code::stop): return step - job.steps - skipped;
        default: run_other(job, items, it.step, active);
        }
    }
}

// How many items from the first on have different keys, and so may run together.
unsigned batch_size(const std::byte* items, size_t count, const Job& job) {
    uint32_t keys[batch_blocks];
    unsigned size = 0;
    for (; size < job.batch_limit && size < count; ++size) {
        keys[size] = load<uint32_t>(items + size * job.item_size);
        for (unsigned i = 0; i < size; ++i)
            if (keys[i] == keys[size]) return size;
    }
    return size;
}

}  // namespace

uint64_t execute(const Job& job) {
    constexpr unsigned dispatch_cost = 2;  // in blocks
    uint64_t work = run(job, job.steps, nullptr, 1) * dispatch_cost;
    for (size_t done = 0; done < job.count;) {
        const std::byte* items = job.items + done * job.item_size;
        const unsigned size = batch_size(items, job.count - done, job);
        work += run(job, job.body, items, size) * (size + dispatch_cost);
        done += size;
    }
    return work;
}

}  // namespace tepui::interp::TEPUI_ISA
