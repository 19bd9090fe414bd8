// Compute kernels: barriers, shared memory, buffer bounds and the loop budget.
#include <gtest/gtest.h>

#include "compiler/passes/passes.h"
#include "gallium/drivers/cpu/compute.h"
#include "gallium/drivers/cpu/descriptors.h"
#include "gallium/drivers/cpu/lower/loop_budget.h"
#include "gallium/drivers/cpu/resource.h"
#include "lanes.h"

namespace tepui::test {
namespace {

using namespace ir;

class Compute : public testing::Test {
protected:
    UInt system(SystemValue value) {
        return {builder, builder.emit(Op::load_system, {}, static_cast<uint64_t>(value))[0]};
    }
    UInt load(Op op, UInt word) { return {builder, builder.emit(op, {word * 4U})[0]}; }
    void store(Op op, UInt word, UInt value) { builder.emit(op, {word * 4U, value}); }

    // The words of storage buffer 0 afterwards. The shader is given all but the last.
    std::vector<uint32_t> run(std::array<uint32_t, 3> groups, size_t words) {
        Shader optimized = shader;
        passes::optimize(optimized.function);
        const auto buffer = std::make_shared<cpu::Buffer>(4 * words);
        pipe::Bindings bindings;
        bindings.storage_buffers[0] = {buffer, 0, 4 * (words - 1)};
        const cpu::BindingKey key({.storage_buffers = 1}, bindings);
        cpu::BufferDescriptor table;
        key.fill_table(bindings, reinterpret_cast<std::byte*>(&table));

        uint32_t endless = 0;
        cpu::Workspace workspace;
        cpu::ComputeKernel("test", optimized, key)
            .run(workspace, {.table = reinterpret_cast<std::byte*>(&table), .endless = &endless, .groups = groups}, 0,
                 uint64_t{groups[0]} * groups[1] * groups[2]);
        EXPECT_EQ(endless, 0U);
        const auto* const data = reinterpret_cast<const uint32_t*>(buffer->memory->data());
        return {data, data + words};
    }

    Shader shader{.stage = Stage::compute};
    Builder builder{shader.function};
};

TEST_F(Compute, EveryInvocationRunsOnceAndStoresStayInRange) {
    using enum SystemValue;
    shader.workgroup_size = {3, 5, 7};
    const UInt local = system(local_id_x) + 3U * (system(local_id_y) + 5U * system(local_id_z));
    const UInt group =
        system(workgroup_id_x) +
        system(workgroup_count_x) * (system(workgroup_id_y) + system(workgroup_count_y) * system(workgroup_id_z));
    const UInt word = local + 105U * group;
    builder.emit(Op::atomic_storage, {word * 4U, word + 1U}, AtomicAccess{}.pack());
    const std::vector<uint32_t> words = run({2, 3, 4}, size_t{105} * 24);
    for (uint32_t i = 0; i + 1 < words.size(); ++i) ASSERT_EQ(words[i], i + 1);
    EXPECT_EQ(words.back(), 0U);
}

// A prefix sum: barriers in an `if` in a loop, with values and an array that live across them.
TEST_F(Compute, BarriersInsideControlFlowHoldTheWorkgroup) {
    constexpr uint32_t size = 70;
    shader.workgroup_size = {size, 1, 1};
    shader.shared_size = 4 * size;
    const UInt id = system(SystemValue::local_id_x), group = system(SystemValue::workgroup_id_x);
    const auto array = static_cast<uint64_t>(builder.add_local(Width::b32, 100));
    builder.emit(Op::store_local, {id, id * 1000U}, array);
    store(Op::store_shared, id, group + 1U);

    const Variable<UInt> step(UInt(builder, 1U));
    builder.begin_loop();
    when(step.get() > 2U, [&] { builder.break_if(step.get() >= size + group); });
    when(group != 1U, [&] {
        builder.emit(Op::barrier);
        const UInt sum = load(Op::load_shared, id) + load(Op::load_shared, id - step.get());  // zero before the start
        builder.emit(Op::barrier);
        store(Op::store_shared, id, sum);
    });
    step.set(step.get() * 2U);
    builder.end_loop();
    store(Op::store_storage, group * size + id,
          load(Op::load_shared, id) + UInt(builder, builder.emit(Op::load_local, {id}, array)[0]));

    const std::vector<uint32_t> words = run({20, 1, 1}, 20 * size + 1);
    for (uint32_t i = 0; i < 20 * size; ++i)
        ASSERT_EQ(words[i], (i / size + 1) * (i / size == 1 ? 1 : i % size + 1) + i % size * 1000) << i;
}

TEST(LoopBudget, EndsOnlyTheLoopsThatOverspend) {
    struct Arguments {
        uint32_t* flag;
        uint32_t* count;
        uint32_t limit;
    };
    Function function;
    Builder builder(function);
    const Address arguments(builder, builder.emit(Op::arguments)[0]);
    const Variable<UInt> count(UInt(builder, 0U));
    builder.begin_loop();
    builder.break_if(count.get() == read<UInt>(arguments, offsetof(Arguments, limit)));
    count.set(count.get() + 2U);
    builder.end_loop();
    builder.emit(Op::store_global,
                 {read<Address>(arguments, offsetof(Arguments, count)), builder.constant(0), count.get()}, 4);
    passes::optimize(function);
    cpu::limit_loops(function, offsetof(Arguments, flag), 10000);

    const cpu::Kernel kernel("test", function, 4);
    cpu::Workspace workspace;
    uint32_t flag = 0, counted = 0;
    const auto run = [&](uint32_t limit) {
        const Arguments values{&flag, &counted, limit};
        kernel.run(workspace, &values, &limit, 1);
    };
    run(1000);
    EXPECT_EQ(counted, 1000U);
    EXPECT_EQ(flag, 0U);
    run(1001);
    EXPECT_EQ(flag, 1U);
    run(1000);
    EXPECT_EQ(counted, 0U);
}

}  // namespace
}  // namespace tepui::test
