// Every ALU opcode that a back end sees, against the opcode table, on all pairs of some awkward values.
#include <gtest/gtest.h>

#include <cmath>

#include "harness.h"
#include "util/enum_array.h"

namespace tepui::test {
namespace {

using namespace ir;

// clang-format off
constexpr uint32_t edges[] = {
    0, 1, 2, 7, 31, 32, 33, 0x03ff, 0x7c01, 0x8000, 0xffff, 0x0001'0011, 0x8000'8000, 0x80ff'7f01, 0xffff'fffe, 0xffff'ffff,
    0x7fff'ffff, 0x8000'0000, 0x8000'0001, 0x007f'ffff, 0x0080'0000, 0x3300'0001, 0x3380'0000, 0x387f'e000, 0x3eff'ffff,
    0x3f00'0000, 0xbf00'0000, 0x3f80'0000, 0x3f80'0001, 0x3f80'0800, 0x3f80'1000, 0xbf80'0000, 0x3fc0'0000, 0xc020'0000,
    0x4049'0fdb, 0x477f'efff, 0x477f'f000, 0x4aff'ffff, 0xcb00'0001, 0x4eff'ffff, 0x4f00'0000, 0xcf00'0000, 0xcf00'0001,
    0x4f80'0000, 0x7f7f'ffff, 0x7f80'0000, 0xff80'0000, 0x7fc0'0000,
};
// clang-format on
constexpr uint32_t edge_count = std::size(edges), cases = edge_count * edge_count;
constexpr uint32_t permutation = 0x0180'0003;

enum class Shape { lanes, block, uniform };

uint32_t operand_of(uint32_t test_case, uint32_t operand) {
    const uint32_t a = test_case % edge_count, b = test_case / edge_count;
    return edges[operand == 0 ? a : operand == 1 ? b : (a * 5 + b * 11) % edge_count];
}

bool is_float(AluType type) { return type == AluType::F || type == AluType::F32; }

bool has_width(Op op, Width width) {
    const OpInfo& row = info(op);
    if (!row.is(OpInfo::alu) || row.is(OpInfo::compound)) return false;
    const AluType last = row.types[row.operands], first = row.types[1];
    if (width == Width::b1) return last == AluType::X;
    if (width == Width::b64) return last == AluType::X || first == AluType::I || first == AluType::U;
    return true;
}

Width width_of(AluType type, Width generic) {
    if (type == AluType::B) return Width::b1;
    return type == AluType::U64 ? Width::b64 : type <= AluType::X ? generic : Width::b32;
}

// A word stands for a boolean by its lowest bit, and for 64 bits by a product that fills them.
constexpr uint64_t spreader = 0x1'0000'0001;
uint64_t widen(uint32_t word, Width width) {
    return width == Width::b1 ? word & 1 : width == Width::b64 ? word * spreader : word;
}
Value widen(UInt word, Width width) {
    if (width == Width::b1) return (word & 1U) != 0U;
    return width == Width::b64 ? Value(word.apply<Address>(Op::zero_extend) * spreader) : Value(word);
}
uint32_t narrow(uint64_t bits) { return bits + (bits >> 32) * 3; }
UInt narrow(Builder& builder, Value value) {
    const Width width = builder.function().width(value);
    if (width == Width::b1) return select(Bool(builder, value), UInt(builder, 1U), 0U);
    if (width == Width::b32) return {builder, value};
    const Address bits(builder, value), high(builder, builder.alu(Op::ushr, {value, builder.constant(32)}));
    return bits.apply<UInt>(Op::truncate) + high.apply<UInt>(Op::truncate) * 3U;
}

// Memory is three arrays of operands, then an array of results for each opcode.
void check_opcodes(Width width, Shape shape) {
    std::vector<Op> ops;
    for (Op op : all<Op>) {
        const bool scalar_only = op == Op::zero_extend || op == Op::sign_extend || op == Op::truncate;
        if (has_width(op, width) && !(scalar_only && shape == Shape::lanes)) ops.push_back(op);
    }

    KernelBuilder kernel;
    Builder& builder = kernel.builder;
    Int position = kernel.item * (shape == Shape::lanes ? 64 : 4);
    if (shape == Shape::uniform) position = {builder, builder.begin_loop({kernel.constant(0)})[0]};
    for (int32_t array = 3; Op op : ops) {
        std::vector<Value> operands;
        for (int32_t i = 0; i < info(op).operands; ++i) {
            const Int offset = position + i * int32_t{4 * cases};
            const UInt word =
                shape == Shape::lanes ? load_block<UInt>(kernel.memory, offset) : read<UInt>(kernel.memory, offset);
            operands.push_back(widen(word, width_of(info(op).types[1 + i], width)));
        }
        if (op == Op::permute_4x8) operands[1] = builder.constant(permutation);
        const UInt result = narrow(builder, builder.alu(op, operands));
        const Int offset = position + array++ * int32_t{4 * cases};
        if (shape == Shape::lanes) {
            store_block(kernel.memory, offset, result);
        } else {
            builder.emit(Op::store_global, {kernel.memory, offset, result}, 4);
        }
    }
    if (shape == Shape::uniform) {
        builder.break_if(position == int32_t{4 * cases - 4});
        builder.end_loop({position + 4});
    }

    Words memory((3 + ops.size()) * cases);
    for (uint32_t i = 0; i < 3 * cases; ++i) memory[i] = operand_of(i % cases, i / cases);
    const auto check = [&](const Words& results) {
        for (size_t array = 3; Op op : ops) {
            const OpInfo& row = info(op);
            const uint32_t* got = &results[array++ * cases];
            for (uint32_t i = 0; i < cases; ++i) {
                uint64_t in[3] = {};
                for (uint32_t j = 0; j < row.operands; ++j)
                    in[j] = widen(operand_of(i, j), width_of(row.types[1 + j], width));
                if (op == Op::permute_4x8) in[1] = permutation;
                const uint32_t expected = narrow(evaluate(op, width, in));
                const auto is_nan = [&](uint32_t bits) {
                    return is_float(row.types[0]) && std::isnan(std::bit_cast<float>(bits));
                };
                if (got[i] == expected || (is_nan(got[i]) && is_nan(expected))) continue;
                ADD_FAILURE() << row.name << std::hex << " of " << in[0] << ", " << in[1] << ", " << in[2] << " is "
                              << got[i] << ", not " << expected;
                break;
            }
        }
    };
    run_everywhere(kernel.function, memory,
                   shape == Shape::lanes   ? cases / lanes
                   : shape == Shape::block ? cases
                                           : 1,
                   check);
}

TEST(Opcodes, InLanes) {
    for (Width width : {Width::b1, Width::b32}) check_opcodes(width, Shape::lanes);
}

TEST(Opcodes, OnceForEachBlock) {
    for (Width width : {Width::b1, Width::b32, Width::b64}) check_opcodes(width, Shape::block);
}

TEST(Opcodes, Uniform) {
    for (Width width : {Width::b1, Width::b32, Width::b64}) check_opcodes(width, Shape::uniform);
}

}  // namespace
}  // namespace tepui::test
