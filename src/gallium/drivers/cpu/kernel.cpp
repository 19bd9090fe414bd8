#include "gallium/drivers/cpu/kernel.h"

#include "compiler/interp/program.h"
#include "compiler/ir/print.h"
#include "compiler/llvm/jit.h"
#include "compiler/passes/kernel.h"
#include "util/arithmetic.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::cpu {
namespace {

static_assert(lanes == passes::block_lanes);

// A kernel earns its compile by taking, interpreted, a good part of the time that the compile will. Most that have not
// by then never would.
uint64_t work_before_compiling(const ir::Function& function) { return 3'000'000 + 10'000 * function.instrs.size(); }

// Looking in the disk cache takes about this long.
constexpr uint64_t work_before_looking = 100'000;

}  // namespace

struct Workspace::State {
    struct alignas(64) Line {
        std::byte bytes[64];
    };

    std::byte* reserve(size_t size) {
        const size_t count = divide_up(size, sizeof(Line));
        if (lines.size() < count) lines = std::vector<Line>(count);
        return reinterpret_cast<std::byte*>(lines.data());
    }

    std::vector<Line> lines;
};

Workspace::Workspace() : state_(std::make_unique<State>()) {}
Workspace::~Workspace() = default;

struct Kernel::State {
    State(std::string_view kernel_name, ir::Function source, uint32_t size)
        : name(kernel_name),
          function(std::move(source)),
          item_size(size),
          scratch_size(passes::lower_kernel(function)),
          program(function, item_size, scratch_size) {}

    void find_code(jit::Urgency urgency) {
        if (looked.exchange(true)) return;
        code_owner = jit::compile(name, function, {item_size}, urgency);
        code.store(code_owner.get(), std::memory_order_release);
        function = {};
    }

    void count_work(uint64_t amount) {
        if (jit::chosen_tier() == jit::Tier::interpret) return;
        const uint64_t total = work.fetch_add(amount, std::memory_order_relaxed) + amount;
        if (!code.load(std::memory_order_acquire) && total >= work_before_looking) find_code(jit::Urgency::if_cached);
        if (code.load(std::memory_order_acquire) && total >= threshold) jit::urge(code_owner, amount);
    }

    const std::string name, interpreted_name = name + ", interpreted";
    ir::Function function;  // until the code is looked for
    const uint32_t item_size, scratch_size;
    const interp::Program program;
    const uint64_t threshold = work_before_compiling(function);
    std::shared_ptr<jit::Code> code_owner;
    std::atomic<const jit::Code*> code = nullptr;
    std::atomic<bool> looked = false;
    std::atomic<uint64_t> work = 0;
};

Kernel::Kernel(std::string_view name, ir::Function function, uint32_t item_size)
    : state_(std::make_unique<State>(name, std::move(function), item_size)) {
    if (debug_enabled("kernels")) log("kernel {}\n{}", name, ir::to_string(state_->function));
    if (jit::chosen_tier() == jit::Tier::compile) state_->find_code(jit::Urgency::now);
}

Kernel::~Kernel() = default;

void Kernel::run(Workspace& workspace, const void* arguments, const void* items, size_t count) const {
    if (count == 0) return;
    State& state = *state_;
    const jit::Code* code = state.code.load(std::memory_order_acquire);
    const jit::Entry entry = code ? code->entry() : nullptr;
    const Accounts::Charge charge = workspace.charge(entry ? state.name : state.interpreted_name);
    if (entry) return entry(arguments, items, count, workspace.state_->reserve(state.scratch_size));

    std::byte* memory = workspace.state_->reserve(state.program.memory_size());
    const uint64_t work = state.program.run(host_isa(), arguments, items, count, memory);
    try {
        state.count_work(work);
    } catch (const std::bad_alloc&) {
        // The interpreter serves on.
    }
}

}  // namespace tepui::cpu
