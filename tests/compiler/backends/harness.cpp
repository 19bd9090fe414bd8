#include "harness.h"

#include <gtest/gtest.h>

#include "compiler/interp/program.h"
#include "compiler/llvm/jit.h"
#include "compiler/passes/kernel.h"

namespace tepui::test {
namespace {

struct alignas(64) Line {
    Line() { std::fill_n(bytes, sizeof bytes, std::byte{0xa5}); }
    std::byte bytes[64];
};

// Tests compile for themselves, and leave the user's cache alone.
struct NoCache : testing::Environment {
    void SetUp() override { setenv("TEPUI_CACHE_DIR", "off", true); }
};
const auto* const no_cache = testing::AddGlobalTestEnvironment(new NoCache);

bool can_compile([[maybe_unused]] Isa isa) {
#ifdef __x86_64__
    if (isa == Isa::baseline) return false;
#endif
    return HAVE_LLVM;
}

bool gathers(const ir::Function& function) {
    return std::any_of(function.instrs.begin(), function.instrs.end(), [&](const ir::Instr& instr) {
        return instr.op == ir::Op::load_global || instr.op == ir::Op::read_window ||
               (instr.op == ir::Op::read && instr.result_count > 1);
    });
}

}  // namespace

void run_everywhere(ir::Function function, const Words& memory, uint32_t item_count,
                    const std::function<void(const Words&)>& check, uint32_t items_per_key) {
    std::vector<Item> items;
    for (uint32_t i = 0; i < item_count; ++i) items.push_back({i / items_per_key, i});
    const uint32_t scratch_size = passes::lower_kernel(function);
    const interp::Program program(function, sizeof(Item), scratch_size);

    const auto attempt = [&](const char* how, auto run) {
        SCOPED_TRACE(how);
        std::vector<Line> workspace(program.memory_size() / sizeof(Line) + 1);
        Words copy = memory;
        run(copy.data(), workspace[0].bytes);
        check(copy);
    };
    for (Isa isa : {Isa::baseline, Isa::avx2, Isa::avx512}) {
        if (isa > host_isa()) break;
        SCOPED_TRACE(name_of(isa));
        attempt("interpreted", [&](void* data, std::byte* workspace) {
            program.run(isa, data, items.data(), items.size(), workspace);
        });
        for (jit::Gathers how : {jit::Gathers::instructions, jit::Gathers::scalar_loads}) {
            if (!can_compile(isa) || (how == jit::Gathers::scalar_loads && !gathers(function))) break;
            const auto code = jit::compile("test", function, {sizeof(Item), isa, how}, jit::Urgency::now);
            ASSERT_NE(code->entry(), nullptr) << "TEPUI_DEBUG=kernels says why";
            attempt(
                how == jit::Gathers::instructions ? "compiled" : "compiled without gathers",
                [&](void* data, std::byte* workspace) { code->entry()(data, items.data(), items.size(), workspace); });
        }
    }
}

void expect_everywhere(ir::Function function, const Words& memory, uint32_t items, const Words& expected,
                       uint32_t items_per_key) {
    const auto check = [&](const Words& result) {
        for (size_t i = 0; i < result.size(); ++i) ASSERT_EQ(result[i], expected[i]) << "word " << i;
    };
    run_everywhere(std::move(function), memory, items, check, items_per_key);
}

}  // namespace tepui::test
