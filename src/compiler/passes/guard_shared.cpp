// Some GPUs trap on an access past the end of shared memory, or let it reach another workgroup's. So each access that
// is not known to be within goes into a branch:
//
//                                        %within = ult %at, size - 3
//                                        if %within
//     %a = load_shared %at       =>          %b = load_shared %at
//                                        else %b
//                                        %a = end_if 0
#include <algorithm>

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/gpu.h"

namespace tepui::passes {
namespace {

using namespace ir;

bool is_shared(const Instr& instr) { return instr.op >= Op::load_shared && instr.op <= Op::atomic_shared; }

void guard(Builder& b, Rewriter& rewriter, const Instr& access, uint32_t size) {
    const uint32_t words = access.op == Op::store_shared ? access.operand_count - 1 : access.result_count;
    const std::vector<Value> zeros(access.result_count, b.constant(0));
    b.begin_if(UInt(b, rewriter.operands()[0]) < size - std::min(size, 4 * words - 1));
    const Results results = b.emit(access.op, rewriter.operands(), access.immediate, access.result_count);
    std::vector<Value> loaded(results.count);
    for (uint32_t i = 0; i < results.count; ++i) loaded[i] = results[i];
    b.begin_else(loaded);
    rewriter.replace(b.end_if(zeros));
}

}  // namespace

void guard_shared_memory(Function& function, const Shader& compute) {
    // An offset has a bound only once the front end's check of its index is gone.
    fold_bounds(function, compute.workgroup_size);
    if (std::ranges::none_of(function.instrs, is_shared)) return;
    rewrite(function, [&](Builder& b, Rewriter& rewriter, const Instr& instr) {
        if (is_shared(instr)) guard(b, rewriter, instr, compute.shared_size);
    });
    fold_bounds(function, compute.workgroup_size);
}

}  // namespace tepui::passes
