// Limits of the optimised code, beyond which a shader would take some driver too much time or memory.
#include <algorithm>

#include "compiler/ir/scopes.h"
#include "compiler/link/linker.h"

namespace tepui::link {
namespace {

using ir::Op;

constexpr uint64_t max_local_scalars = 1 << 20, max_operations = 1 << 19, max_crossings = 1 << 22;

// What stays in locals takes memory for every invocation that runs.
uint64_t count_local_scalars(const ir::Function& function) {
    uint64_t scalars = 0;
    for (const ir::Local& local : function.locals) scalars += local.length;
    return scalars;
}

// Roughly how much the back end that expands an opcode most makes of it.
uint64_t weight_of(Op op) {
    switch (op) {
    case Op::constant: return 0;
    case Op::frsq:
    case Op::fexp2:
    case Op::flog2:
    case Op::fpow:
    case Op::fsin:
    case Op::fcos: return 4;
    case Op::fldexp:
    case Op::umul_high:
    case Op::imul_high:
    case Op::udiv:
    case Op::umod:
    case Op::idiv:
    case Op::irem: return 32;
    default: return op >= Op::sample && op <= Op::atomic_image ? 32 : 1;
    }
}

uint64_t count_operations(const ir::Function& function) {
    uint64_t operations = 0;
    for (const ir::Instr& instr : function.instrs) operations += weight_of(instr.op);
    return operations;
}

// A back end may put an access to memory into a branch, to check its bounds.
bool may_branch(Op op) {
    return op == Op::if_ || op == Op::loop || op == Op::break_if || op == Op::discard_if ||
           (op >= Op::load_storage && op <= Op::atomic_shared) || (op >= Op::load_image && op <= Op::atomic_image);
}

// A register allocator lists the live values of every block, which is the one thing that grows as the square of a
// shader's size. This is the length of those lists: for each value, the branches from its definition to its last use.
uint64_t count_crossings(const ir::Function& function) {
    if (function.instrs.size() * function.values.size() <= max_crossings) return 0;
    const ir::Scopes scopes(function);
    std::vector<uint32_t> branches_before(function.instrs.size() + 1), last_use(function.values.size()), open_loops;
    for (uint32_t i = 0; i < function.instrs.size(); ++i) {
        const ir::Instr& instr = function.instrs[i];
        branches_before[i + 1] = branches_before[i] + may_branch(instr.op);
        for (const ir::Value operand : function.operands(instr)) {
            // It lives through all of any loop that it enters.
            const auto entered = std::ranges::upper_bound(open_loops, function.values[index(operand)].instr);
            last_use[index(operand)] = entered == open_loops.end() ? i : scopes.end(*entered);
        }
        if (instr.op == Op::loop) open_loops.push_back(i);
        if (instr.op == Op::end_loop) open_loops.pop_back();
    }
    uint64_t crossings = 0;
    for (size_t value = 0; value < last_use.size(); ++value) {
        const uint32_t definition = function.values[value].instr;
        if (last_use[value] > definition && function.instrs[definition].op != Op::constant)
            crossings += branches_before[last_use[value]] - branches_before[definition + 1];
    }
    return crossings;
}

}  // namespace

// One link compiles all stages, so they share the limits that stand for its time.
Result<void> check_bounds(const ir::Shader& shader, Cost& so_far) {
    TRY(check_limit(count_local_scalars(shader.function), max_local_scalars,
                    "components in arrays with variable indices", shader.stage));
    so_far.operations += count_operations(shader.function);
    TRY(check_limit(so_far.operations, max_operations, "weighted operations"));
    so_far.crossings += count_crossings(shader.function);
    return check_limit(so_far.crossings, max_crossings, "live values, summed over its branches and accesses to memory");
}

}  // namespace tepui::link
