// A GPU keeps locals in memory, which starts as anything and checks no bounds.
#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/signature.h"
#include "compiler/passes/gpu.h"

namespace tepui::passes {
namespace {

using namespace ir;

// By local: whether each element is stored, outside control flow, before the first load.
std::vector<bool> find_initialized(const Function& function) {
    std::vector<uint32_t> stored(function.locals.size());
    std::vector<bool> loaded(function.locals.size()), initialized(function.locals.size());
    int depth = 0;
    for (const Instr& instr : function.instrs) {
        depth += (instr.op == Op::if_ || instr.op == Op::loop) - (instr.op == Op::end_if || instr.op == Op::end_loop);
        const uint64_t local = instr.immediate;
        if (instr.op == Op::load_local) loaded[local] = true;
        if (instr.op == Op::store_local && depth == 0 && !loaded[local] &&
            constant_value(function, function.operands(instr)[0]) == stored[local]) {
            initialized[local] = ++stored[local] >= function.locals[local].length;
        }
    }
    return initialized;
}

// A local gets one more element, which stays zero and takes the accesses past its end.
class LocalGuard {
public:
    LocalGuard(const Function& source, Builder& builder) : source_(source), b_(builder) {
        if (source.locals.empty()) return;
        const std::vector<bool> initialized = find_initialized(source);
        for (size_t i = 0; i < source.locals.size(); ++i) {
            const uint32_t length = source.locals[i].length;
            guarded_.push_back(static_cast<uint64_t>(b_.add_local(Width::b32, length + 1)));
            if (initialized[i]) {
                b_.emit(Op::store_local, {b_.constant(length), b_.constant(0)}, guarded_[i]);
                continue;
            }
            const UInt element(b_, b_.begin_loop({b_.constant(0)})[0]);
            b_.emit(Op::store_local, {element, b_.constant(0)}, guarded_[i]);
            b_.break_if(element == length);
            b_.end_loop({element + 1U});
        }
    }

    void guard(Rewriter& rewriter, const Instr& instr) {
        const Local& local = source_.locals[instr.immediate];
        const bool boolean = local.width == Width::b1;
        const UInt wanted(b_, rewriter.operands()[0]), element = min(wanted, local.length);
        if (instr.op == Op::load_local) {
            const UInt word(b_, b_.emit(Op::load_local, {element}, guarded_[instr.immediate])[0]);
            return rewriter.replace({boolean ? Value(word != 0U) : Value(word)});
        }
        const Value value = rewriter.operands()[1];
        const UInt word = boolean ? select(Bool(b_, value), UInt(b_, 1U), 0U) : UInt(b_, value);
        b_.emit(Op::store_local, {element, select(wanted < local.length, word, 0U)}, guarded_[instr.immediate]);
        rewriter.replace();
    }

private:
    const Function& source_;
    Builder& b_;
    std::vector<uint64_t> guarded_;
};

}  // namespace

Function drop_outputs_and_guard_locals(const Function& source, const Slots& wanted) {
    Function function;
    Builder b(function);
    Rewriter rewriter(source, b);
    LocalGuard locals(source, b);
    while (const Instr* instr = rewriter.next()) {
        if (instr->op == Op::load_local || instr->op == Op::store_local) locals.guard(rewriter, *instr);
        if (instr->op == Op::store_output && instr->immediate < wanted.size() && !wanted[instr->immediate])
            rewriter.replace();
    }
    return function;
}

}  // namespace tepui::passes
