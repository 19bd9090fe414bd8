// A kernel's item is 16 consecutive invocations of one workgroup.
#include "gallium/drivers/cpu/compute.h"

#include <algorithm>
#include <cstring>

#include "gallium/drivers/cpu/lower/buffers.h"
#include "gallium/drivers/cpu/lower/loop_budget.h"
#include "gallium/drivers/cpu/lower/phases.h"
#include "gallium/drivers/cpu/lower/resources.h"
#include "gallium/drivers/cpu/resource.h"
#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

using namespace ir;

struct Item {
    uint32_t key;
    uint32_t first_invocation;
    std::array<uint32_t, 3> workgroup;
    uint32_t shared_offset;
    std::byte* shared;  // a Memory's data
    std::byte* state;   // see phases.h
};

// Workgroups run together up to this many blocks, and this much memory, which should stay in the cache.
constexpr uint64_t batch_blocks = 64, batch_bytes = 1 << 16;

uint32_t invocations_of(const Shader& shader) {
    return shader.workgroup_size[0] * shader.workgroup_size[1] * shader.workgroup_size[2];
}

// Exact for the invocations of a workgroup.
UInt divide(UInt invocation, uint32_t divisor) {
    if (std::has_single_bit(divisor)) return invocation >> static_cast<uint32_t>(std::countr_zero(divisor));
    return invocation * divide_up(1U << 20, divisor) >> 20U;
}

UInt system_value(SystemValue value, const Shader& shader, Address arguments, Address item, UInt invocation) {
    const auto from = [&](SystemValue x) { return 4 * (static_cast<int32_t>(value) - static_cast<int32_t>(x)); };
    if (value >= SystemValue::workgroup_count_x)
        return read<UInt>(arguments,
                          int32_t{offsetof(ComputeArguments, groups)} + from(SystemValue::workgroup_count_x));
    if (value >= SystemValue::workgroup_id_x)
        return read<UInt>(item, int32_t{offsetof(Item, workgroup)} + from(SystemValue::workgroup_id_x));

    const auto [width, height, depth] = shader.workgroup_size;
    const UInt zero(*item.builder, 0U);
    const UInt row = height * depth > 1 ? divide(invocation, width) : zero;
    const UInt slice = depth > 1 ? divide(row, height) : zero;
    if (value == SystemValue::local_id_x) return invocation - row * width;
    return value == SystemValue::local_id_y ? row - slice * height : slice;
}

Function build_kernel(const Function& source, const Shader& shader, const BindingKey& key) {
    Function kernel;
    Builder builder(kernel);
    const Address arguments(builder, builder.emit(Op::arguments)[0]), item(builder, builder.emit(Op::item)[0]);
    const ResourceLowering resources{key, Stage::compute, read<Address>(arguments, offsetof(ComputeArguments, table)),
                                     read<Address>(arguments, offsetof(ComputeArguments, constants)),
                                     read<UInt>(arguments, offsetof(ComputeArguments, constants_size))};
    const MemoryRange shared{read<Address>(item, offsetof(Item, shared)),
                             read<UInt>(item, offsetof(Item, shared_offset)), UInt(builder, shader.shared_size)};
    const UInt invocation =
        read<UInt>(item, offsetof(Item, first_invocation)) + UInt(builder, builder.emit(Op::lane_index)[0]);
    const Bool all(builder, true);

    const uint32_t invocations = invocations_of(shader);
    if (invocations % lanes != 0) builder.begin_if(invocation < invocations);
    Rewriter rewriter(source, builder);
    while (const Instr* instr = rewriter.next()) {
        switch (instr->op) {
        case Op::load_system:
            rewriter.replace(
                {system_value(static_cast<SystemValue>(instr->immediate), shader, arguments, item, invocation)});
            break;
        case Op::load_shared: shared.lower_load(rewriter, *instr, Op::load_global); break;
        case Op::store_shared: shared.lower_store(rewriter, all); break;
        case Op::atomic_shared: shared.lower_atomic(rewriter, *instr, all); break;
        // Those that are left are in a workgroup of one block, whose lanes run in step.
        case Op::barrier: rewriter.replace(); break;
        default: resources.lower(rewriter, *instr, all);
        }
    }
    if (invocations % lanes != 0) builder.end_if();
    return kernel;
}

}  // namespace

struct ComputeKernel::State {
    uint32_t invocations = 0, blocks = 0;  // of a workgroup
    size_t shared_size = 0;
    size_t state_size = 0;  // of a block; 0 unless the kernel stops at barriers
    std::optional<Kernel> kernel;

    bool has_finished(const Item& item) const {
        const auto* const next = reinterpret_cast<const uint32_t*>(item.state);
        return std::all_of(next, next + std::min(lanes, invocations - item.first_invocation),
                           [](uint32_t segment) { return segment == finished; });
    }
};

ComputeKernel::ComputeKernel(std::string_view name, const Shader& shader, const BindingKey& key)
    : state_(std::make_unique<State>()) {
    state_->invocations = invocations_of(shader);
    state_->blocks = divide_up(state_->invocations, lanes);
    state_->shared_size = align_up(shader.shared_size, 64);

    Function function = shader.function;
    limit_loops(function, offsetof(ComputeArguments, endless));
    if (state_->blocks > 1 && passes::gather_usage(function).has_barrier)
        state_->state_size = split_at_barriers(function, offsetof(Item, state));
    state_->kernel.emplace(name, build_kernel(function, shader, key), sizeof(Item));
}

ComputeKernel::~ComputeKernel() = default;

void ComputeKernel::run(Workspace& workspace, const ComputeArguments& arguments, uint64_t first, uint64_t count) const {
    const State& state = *state_;
    const Accounts::Charge charge = workspace.charge("starting workgroups");
    const size_t group_size = state.shared_size + state.blocks * state.state_size;
    const uint64_t batch =
        std::max<uint64_t>(std::min({count, batch_blocks / state.blocks, batch_bytes / (group_size + 1)}), 1);
    const Memory memory(batch * group_size);
    const auto [width, height, depth] = arguments.groups;

    std::vector<Item> items;
    for (uint64_t done = 0; done < count; done += batch) {
        for (uint64_t i = 0; i < std::min(batch, count - done); ++i) {
            const uint64_t number = first + done + i, row = number / width;
            const std::array id{static_cast<uint32_t>(number % width), static_cast<uint32_t>(row % height),
                                static_cast<uint32_t>(row / height)};
            std::byte* const states = memory.data() + i * group_size + state.shared_size;
            for (uint32_t block = 0; block < state.blocks; ++block) {
                items.push_back({static_cast<uint32_t>(items.size()), block * lanes, id,
                                 static_cast<uint32_t>(i * group_size), memory.data(),
                                 states + block * state.state_size});
            }
        }
        if (done != 0) std::memset(memory.data(), 0, batch * group_size);
        while (!items.empty()) {
            state.kernel->run(workspace, &arguments, items.data(), items.size());
            std::erase_if(items, [&](const Item& item) { return state.state_size == 0 || state.has_finished(item); });
        }
    }
}

}  // namespace tepui::cpu
