#pragma once

#include <functional>
#include <string>

#include "compiler/ir/expression.h"

namespace tepui::test {

constexpr uint32_t lanes = 16;

using Words = std::vector<uint32_t>;

// Item i has the key i / items_per_key, then a word that holds i.
struct Item {
    uint32_t key, number;
};

// What a test's kernel starts from. Its arguments are all of its memory.
struct KernelBuilder {
    ir::Function function;
    ir::Builder builder{function};
    const ir::Address memory{builder, builder.emit(ir::Op::arguments)[0]};
    const ir::Int item = ir::read<ir::Int>({builder, builder.emit(ir::Op::item)[0]}, offsetof(Item, number));
    const ir::Int lane{builder, builder.emit(ir::Op::lane_index)[0]};

    KernelBuilder() { builder.exact = true; }
    ir::Int constant(int32_t value) { return {builder, value}; }
};

// Runs a kernel on a copy of `memory` in each tier, with each instruction set that the CPU has, and shows `check` what
// it has become.
void run_everywhere(ir::Function function, const Words& memory, uint32_t items,
                    const std::function<void(const Words&)>& check, uint32_t items_per_key = 1);

// Checks that every way leaves `expected`.
void expect_everywhere(ir::Function function, const Words& memory, uint32_t items, const Words& expected,
                       uint32_t items_per_key = 1);

// A seeded kernel of nested branches, loops and arrays.
ir::Function random_kernel(uint32_t seed);

}  // namespace tepui::test
