// The opcodes that touch memory or look across lanes.
#include <gtest/gtest.h>

#include <cstring>

#include "harness.h"
#include "util/enum_array.h"

namespace tepui::test {
namespace {

using namespace ir;

constexpr uint32_t items = 11, input_words = 256, output_rows = 48;

uint32_t input(uint32_t word) { return (word + 1) * 0x9e3779b1; }

uint32_t input_at(uint32_t offset, uint32_t bytes = 4) {
    const uint64_t pair = input(offset / 4) | uint64_t{input(offset / 4 + 1)} << 32;
    return pair >> offset % 4 * 8 & ((uint64_t{1} << 8 * bytes) - 1);
}

// Memory is the inputs, then rows in which each item's lanes leave their results.
class Lanes : public testing::Test, public KernelBuilder {
protected:
    Lanes() {
        for (uint32_t i = 0; i < input_words; ++i) expected[i] = input(i);
        initial = expected;
    }

    template <class Expected>
    void expect_row(Value value, Expected of_item_and_lane) {
        const uint32_t first = input_words + rows++ * items * lanes;
        store_block(memory, item * 64 + static_cast<int32_t>(4 * first), value);
        for (uint32_t i = 0; i < items * lanes; ++i) expected.at(first + i) = of_item_and_lane(i / lanes, i % lanes);
    }
    void run(uint32_t items_per_key = 1) { expect_everywhere(function, initial, items, expected, items_per_key); }

    Words expected = Words(input_words + output_rows * items * lanes), initial;
    uint32_t rows = 0;
};

TEST_F(Lanes, ReadAnyWidthAtAnyAlignment) {
    const Address end = advance(memory, 900);
    for (const auto& [bytes, count] : {std::pair{1U, 2U}, {2, 3}, {4, 1}, {4, 2}, {4, 3}, {4, 4}, {4, 7}}) {
        const Results own = builder.emit(Op::read, {end, lane * -37 - item}, bytes, count);
        const Results shared = builder.emit(Op::read, {end, -item}, bytes, count);
        for (uint32_t i = 0, size = bytes; i < count; ++i) {
            expect_row(own[i], [&](uint32_t n, uint32_t l) { return input_at(900 - 37 * l - n + i * size, size); });
            expect_row(shared[i], [&](uint32_t n, uint32_t) { return input_at(900 - n + i * size, size); });
        }
    }
    run();
}

TEST_F(Lanes, ReadRecordsThatMayFollowOneAnother) {
    for (int32_t count : {3, 4}) {
        const Int gap = select(lane == 15, item & 1, 0);
        const Results words = builder.emit(Op::read, {memory, (lane * count + item + gap) * 4}, 4, count);
        for (int32_t i = 0; i < count; ++i)
            expect_row(words[i],
                       [&](uint32_t n, uint32_t l) { return input(l * count + n + (l == 15 ? n & 1 : 0) + i); });
    }
    run();
}

TEST_F(Lanes, LookUpTablesAndWindows) {
    const Address table = advance(memory, item * 4);
    expect_row(builder.emit(Op::read_table, {table, lane * 7})[0],
               [](uint32_t n, uint32_t l) { return input(n + l * 7 % 16); });
    expect_row(builder.emit(Op::read_table, {table, item * 3})[0],
               [](uint32_t n, uint32_t) { return input(n + n * 3 % 16); });
    expect_row(builder.emit(Op::read_rows, {table, lane * lane * 4, (lane * 7 & 3) * 0x04040404 + 0x03020100})[0],
               [](uint32_t n, uint32_t l) { return input(n + (l & 12) * (l & 12) + l * 7 % 4); });
    const Results words =
        builder.emit(Op::read_window, {table, constant(800), item * -4 - 40, lane * 13, item * 9}, 0, 2);
    const auto in_window = [](uint32_t n, uint32_t index) {
        return input(n + 200 - index / 8 % 8 * (n + 10) + index % 8);
    };
    expect_row(words[0], [&](uint32_t n, uint32_t l) { return in_window(n, l * 13); });
    expect_row(words[1], [&](uint32_t n, uint32_t) { return in_window(n, n * 9); });
    run();
}

TEST_F(Lanes, SeeEachOther) {
    const Int own = lane * 3 + item;
    for (uint32_t flip : {1, 2, 4, 8, 13}) {
        expect_row(builder.emit(Op::swap_lanes, {own}, flip)[0],
                   [&](uint32_t n, uint32_t l) { return (l ^ flip) * 3 + n; });
        expect_row(builder.emit(Op::from_lane, {own}, flip)[0], [&](uint32_t n, uint32_t) { return flip * 3 + n; });
    }
    const Bool chosen(builder, builder.emit(Op::lane_mask, {item * 0x12345})[0]);
    expect_row(ballot(chosen), [](uint32_t n, uint32_t) { return n * 0x12345 & 0xffff; });
    const Variable<UInt> active(UInt(builder, 7U));
    when(lane < item, [&] { active.set(ballot(chosen)); });
    expect_row(active.get(), [](uint32_t n, uint32_t l) { return l < n ? n * 0x12345 & ((1 << n) - 1) : 7; });
    run();
}

TEST_F(Lanes, TouchNoMemoryWhileInactive) {
    constexpr int32_t far_away = 0x7f00'0000;
    const Variable<UInt> loaded(UInt(builder, 1U));
    const Bool active = lane > item + 5;
    const Int offset = select(active, lane * 4, far_away);
    when(active, [&] {
        loaded.set({builder, builder.emit(Op::load_global, {memory, offset + 512}, 4, 2)[1]});
        builder.emit(Op::store_global, {memory, offset, constant(0x1234), constant(0x5678)}, 2);
    });
    when(lane > item + 15, [&] { store_block(memory, constant(far_away), lane); });
    expect_row(loaded.get(), [](uint32_t n, uint32_t l) { return l > n + 5 ? input(129 + l) : 1; });
    for (uint32_t l = 6; l < lanes; ++l) expected[l] = 0x5678'1234;
    run();
}

TEST_F(Lanes, StoreInOrderSoThatTheHighestWins) {
    when(lane <= item, [&] { builder.emit(Op::store_global, {memory, item * 4, lane + 0x100}, 1); });
    for (uint32_t n = 0; n < items; ++n) expected[n] = (input(n) & ~0xffU) | n;
    run();
}

TEST_F(Lanes, OfItemsWithOneKeyRunInOrder) {
    const Int row = item / 3 * 64;
    store_block(memory, row, load_block<Int>(memory, row) * 5 + item);
    for (uint32_t i = 0; i < items * lanes; ++i) {
        uint32_t& word = expected[i / lanes / 3 * lanes + i % lanes];
        word = word * 5 + i / lanes;
    }
    run(3);
}

TEST_F(Lanes, OfALongKernelStillFindTheLastItemsStores) {
    constexpr uint32_t rounds = 100;
    UInt value = load_block<UInt>(memory, 0);
    for (uint32_t i = 0; i < rounds; ++i) value = (value >> 3U ^ value) + item.as<UInt>();
    store_block(advance(memory, item >> 8), 0, value);
    for (uint32_t l = 0; l < lanes; ++l) {
        for (uint32_t i = 0; i < items * rounds; ++i) expected[l] = (expected[l] >> 3 ^ expected[l]) + i / rounds;
    }
    run(items);
}

TEST_F(Lanes, TakeTurnsAtAtomics) {
    constexpr EnumArray<AtomicOp, Op> arithmetic = {
        {Op::iadd, Op::imin, Op::imax, Op::umin, Op::umax, Op::iand, Op::ior, Op::ixor}};
    for (AtomicOp op : all<AtomicOp>) {
        const int32_t first = static_cast<int32_t>(op) * items;
        const Int offset = (item + first) * 4, value = lane * 0x3456789a;
        std::vector<Value> operands = {memory, offset, value};
        if (op == AtomicOp::compare_exchange) operands.push_back(read<Int>(memory, 800) + (lane & 2));
        const Variable<Int> old(constant(0));
        when(lane > 1,
             [&] { old.set({builder, builder.emit(Op::atomic_global, operands, AtomicAccess{0, op}.pack())[0]}); });
        for (uint32_t n = 0; n < items; n += 2) expected[first + n] = initial[first + n] = input(200);
        expect_row(old.get(), [&](uint32_t n, uint32_t l) -> uint32_t {
            if (l <= 1) return 0;
            uint32_t& word = expected[first + n];
            const uint64_t in[] = {word, l * 0x3456789a};
            if (op < AtomicOp::exchange) {
                word = evaluate(arithmetic[op], Width::b32, in);
            } else if (op == AtomicOp::exchange || word == input(200) + (l & 2)) {
                word = in[1];
            }
            return in[0];
        });
    }
    run();
}

}  // namespace
}  // namespace tepui::test
