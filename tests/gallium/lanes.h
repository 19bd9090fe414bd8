// Runs generated code on rows of words, one row a lane.
#pragma once

#include <functional>
#include <vector>

#include "compiler/ir/expression.h"
#include "gallium/drivers/cpu/kernel.h"

namespace tepui::test {

using Row = std::array<uint32_t, 12>;
using RowValues = std::array<ir::UInt, 12>;

inline uint32_t bits(float value) { return std::bit_cast<uint32_t>(value); }
inline float real(uint32_t bits) { return std::bit_cast<float>(bits); }

// `emit` gets the kernel's arguments and a row, and gives up to four words. Sixteen consecutive rows are a block.
inline std::vector<std::array<uint32_t, 4>> run_lanes(
    const std::vector<Row>& rows, const void* arguments,
    const std::function<std::array<ir::UInt, 4>(ir::Address, const RowValues&)>& emit) {
    using Block = std::array<uint32_t, cpu::lanes>;
    struct alignas(64) Data {
        std::array<Block, 12> in;
        std::array<Block, 4> out;
    };
    struct Item {
        uint64_t key;
        Data* data;
    };

    ir::Function function;
    {
        ir::Builder builder(function);
        const auto data = ir::read<ir::Address>({builder, builder.emit(ir::Op::item)[0]}, offsetof(Item, data));
        RowValues in;
        for (int32_t i = 0; i < 12; ++i) in[i] = ir::load_block<ir::UInt>(data, 64 * i);
        const auto out = emit({builder, builder.emit(ir::Op::arguments)[0]}, in);
        for (int32_t i = 0; i < 4; ++i)
            if (out[i].builder) ir::store_block(data, 64 * (12 + i), out[i]);
    }

    std::vector<Data> data((rows.size() + 15) / 16);
    std::vector<Item> items;
    for (Data& block : data) items.push_back({items.size(), &block});
    for (size_t row = 0; row < rows.size(); ++row)
        for (size_t i = 0; i < 12; ++i) data[row / 16].in[i][row % 16] = rows[row][i];
    cpu::Workspace workspace;
    cpu::Kernel("test", std::move(function), sizeof(Item)).run(workspace, arguments, items.data(), items.size());

    std::vector<std::array<uint32_t, 4>> results(rows.size());
    for (size_t row = 0; row < rows.size(); ++row)
        for (size_t i = 0; i < 4; ++i) results[row][i] = data[row / 16].out[i][row % 16];
    return results;
}

}  // namespace tepui::test
