// A pass builds a function anew, in one walk, so that every pass is linear and its output already simplified.
#pragma once

#include "compiler/ir/builder.h"

namespace tepui::ir {

// Copies a function through a Builder, which may already hold code. Control flow on a constant condition disappears.
//
//     Rewriter rewriter(source, builder);
//     while (const Instr* instr = rewriter.next()) {
//         if (instr->op == Op::frcp) rewriter.replace({builder.alu(Op::fdiv, {one, rewriter.operands()[0]})});
//     }
class Rewriter {
public:
    Rewriter(const Function& source, Builder& builder);
    ~Rewriter();
    Rewriter(const Rewriter&) = delete;
    Rewriter& operator=(const Rewriter&) = delete;

    // Copies the current instruction unless that was replaced or kept, steps to the next, and sets Builder::exact from
    // it.
    const Instr* next();

    // The current instruction's operands, as values of the new function.
    std::span<const Value> operands() const;
    // The instruction is not copied, and these stand for its results. Not for control flow.
    void replace(Values results = {});
    void replace(Results results);
    // Copies it now, so that code can follow it.
    void keep();
    // What a value of the source has become.
    Value operator[](Value source) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

// Rewrites a function in place: visit(builder, rewriter, instr) sees each instruction.
template <class Visit>
void rewrite(Function& function, Visit visit) {
    const Function source = std::move(function);
    function = {};
    Builder builder(function);
    Rewriter rewriter(source, builder);
    while (const Instr* instr = rewriter.next()) visit(builder, rewriter, *instr);
}

}  // namespace tepui::ir
