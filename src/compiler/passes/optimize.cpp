#include <cassert>

#include "compiler/ir/print.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/steps.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::passes {
namespace {

using ir::Function;

// A round unrolls one level of loops. The bound keeps the time linear; what is left after it is still correct.
constexpr int max_rounds = 6;

#define RUN(pass) run(#pass, pass, function)

bool run(const char* name, bool (*pass)(Function&), Function& function) {
    const bool changed = pass(function);
    if (changed) check_after(name, function);
    return changed;
}

void tidy(Function& function) {
    simplify(function);
    check_after("simplify", function);
    RUN(remove_dead_code);
}

bool reshape(Function& function) {
    bool changed = RUN(promote_locals);
    changed |= RUN(flatten_ifs);
    changed |= RUN(unwrap_loops);
    if (changed) tidy(function);
    if (RUN(unroll_loops)) {
        simplify(function);
        RUN(promote_locals);
        RUN(unwrap_loops);
        tidy(function);
        changed = true;
    }
    return changed;
}

}  // namespace

void check_after(const char* pass, const Function& function) {
    static const bool enabled = debug_enabled("validate");
    if (!enabled) return;
    if (const auto valid = ir::validate(function); !valid) {
        log("invalid IR after {}: {}\n{}", pass, valid.error().message, ir::to_string(function));
        assert(!"invalid IR");
    }
}

void simplify(Function& function) {
    ir::rewrite(function, [](ir::Builder&, ir::Rewriter&, const ir::Instr&) {});
}

void optimize(Function& function) {
    check_after("what came before optimize", function);
    RUN(promote_locals);
    tidy(function);
    for (int round = 0; round < max_rounds; ++round) {
        if (reshape(function)) continue;
        // Only now, when no more indices will turn out to be constant.
        if (!RUN(lower_indexing)) break;
    }
    RUN(reassociate);
    if (RUN(hoist_invariants)) simplify(function);
    RUN(remove_dead_code);
    RUN(sink_into_branches);
}

}  // namespace tepui::passes
