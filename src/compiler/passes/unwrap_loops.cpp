// A loop that ends in a break for all lanes runs once: it is what early returns, switches and unrolling leave. If its
// other breaks are directly in its body, each becomes an `if` around what follows:
//
//     loop                            if (inot %c)
//         break_if %c, %a                 %b = fneg %a
//         %b = fneg %a          =>    else %b
//         break_if true, %b           %x = end_if %a
//     %x = end_loop
#include <algorithm>

#include "compiler/ir/scopes.h"
#include "compiler/passes/copier.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {
namespace {

using namespace ir;

// Each break nests the rest one level deeper.
constexpr uint32_t max_breaks = 64;

bool breaks_all(const Function& function, const Instr& instr) {
    return instr.op == Op::break_if && constant_value(function, function.operands(instr)[0]) == 1;
}

// Marks the loops to unwrap.
bool choose(const Function& function, const Scopes& scopes, std::vector<bool>& chosen) {
    std::vector<uint32_t> breaks;  // of each open loop
    bool any = false;
    for (uint32_t i = 0; i < function.instrs.size(); ++i) {
        const Op op = function.instrs[i].op;
        if (op == Op::loop) {
            breaks.push_back(0);
        } else if (op == Op::break_if) {
            breaks.back() = scopes.of(i) == scopes.loop_of(i) ? breaks.back() + 1 : max_breaks + 1;
        } else if (op == Op::end_loop) {
            any |= chosen[scopes.of(i)] = breaks.back() <= max_breaks && breaks_all(function, function.instrs[i - 1]);
            breaks.pop_back();
        }
    }
    return any;
}

}  // namespace

bool unwrap_loops(Function& function) {
    const auto is_final = [&](const Instr& instr) { return breaks_all(function, instr); };
    if (std::none_of(function.instrs.begin(), function.instrs.end(), is_final)) return false;
    const Scopes scopes(function);
    std::vector<bool> chosen(function.instrs.size());
    if (!choose(function, scopes, chosen)) return false;

    Copier copier(function);
    std::vector<uint32_t> open_breaks;
    const auto take_results = [&](const Instr& instr, std::span<const Value> values) {
        for (uint32_t i = 0; i < instr.result_count; ++i) copier[instr.result(i)] = values[i];
    };
    const auto values_of = [&](uint32_t exit) { return std::span(copier.operands(function.instrs[exit])).subspan(1); };

    for (uint32_t i = 0; i < function.instrs.size(); ++i) {
        const Instr& instr = function.instrs[i];
        const bool in_chosen = scopes.of(i) != Scopes::top && chosen[scopes.of(i)];
        if (chosen[i]) {
            take_results(instr, copier.operands(instr));
        } else if (in_chosen && instr.op == Op::break_if) {
            if (i + 1 == scopes.end(scopes.of(i))) continue;
            copier.add(Op::if_, {copier.alu(Op::inot, {copier.operands(instr)[0]})});
            open_breaks.push_back(i);
        } else if (in_chosen && instr.op == Op::end_loop) {
            take_results(instr, values_of(i - 1));
            for (; !open_breaks.empty() && open_breaks.back() > scopes.of(i); open_breaks.pop_back()) {
                std::vector<Value> so_far(instr.result_count);
                for (uint32_t r = 0; r < instr.result_count; ++r) so_far[r] = copier[instr.result(r)];
                copier.add(Op::else_, so_far);
                Instr end_if = instr;
                end_if.op = Op::end_if;
                copier.copy(end_if, Values(values_of(open_breaks.back())));
            }
        } else {
            copier.copy(instr);
        }
    }
    function = copier.finish();
    return true;
}

}  // namespace tepui::passes
