// A sum with a product becomes one ffma. How often the product is used does not count: the sum costs no more for it,
// and two shaders that share an expression then round it alike.
//
// A product that diverges less than the sum is left alone, as it is computed once and not in every lane. So is
// one that is tested for equality: the sum must see the same rounded, or infinite, value.
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {

using namespace ir;

void fuse_multiply_add(Function& function) {
    const Function source = std::move(function);
    function = {};
    const std::vector<Divergence> divergence = analyze_divergence(source);
    std::vector<bool> compared(source.values.size());
    for (const Instr& instr : source.instrs) {
        if (instr.op != Op::feq && instr.op != Op::fne) continue;
        for (const Value operand : source.operands(instr)) compared[index(operand)] = true;
    }
    Builder builder(function);
    Rewriter rewriter(source, builder);
    while (const Instr* instr = rewriter.next()) {
        if ((instr->op != Op::fadd && instr->op != Op::fsub) || instr->exact) continue;
        const std::span<const Value> terms = source.operands(*instr);
        // In a chain of sums the second term is the new one, and the first is what has been summed.
        for (const uint32_t side : {1, 0}) {
            const Instr& product = source.definition(terms[side]);
            if (product.op != Op::fmul || product.exact || terms[0] == terms[1] || compared[product.first_result] ||
                divergence[product.first_result] < divergence[instr->first_result]) {
                continue;
            }
            const std::span<const Value> factors = source.operands(product);
            std::array<Value, 3> operands{rewriter[factors[0]], rewriter[factors[1]], rewriter[terms[1 - side]]};
            if (instr->op == Op::fsub) {
                const uint32_t calmer = divergence[index(factors[1])] <= divergence[index(factors[0])];
                Value& negated = operands[side == 0 ? 2 : calmer];
                negated = builder.alu(Op::fneg, {negated});
            }
            rewriter.replace({builder.alu(Op::ffma, operands)});
            break;
        }
    }
    remove_dead_code(function);
    check_after("fuse_multiply_add", function);
}

}  // namespace tepui::passes
