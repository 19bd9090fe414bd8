#include "compiler/aco/select/prepare.h"

#include "compiler/aco/select/builder.h"
#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/signature.h"
#include "compiler/passes/gpu.h"
#include "compiler/passes/passes.h"

namespace tepui::aco {
namespace {

using I = ir::Op;
using ir::UInt;

// A geometry shader's outputs become variables, which each emit stores. It drops the vertices that it has no room for.
ir::Function store_outputs_at_emit(const ir::Shader& shader, const Slots& wanted) {
    ir::Function function;
    ir::Builder b(function);
    ir::Rewriter rewriter(shader.function, b);
    const Slots stored = wanted & passes::gather_usage(shader.function).outputs;
    const ir::Variable<UInt> count(UInt(b, 0U));
    std::vector<std::optional<ir::Variable<UInt>>> outputs(stored.size());
    for (size_t slot = 0; slot < stored.size(); ++slot) {
        if (stored[slot]) outputs[slot].emplace(UInt(b, 0U));
    }
    while (const ir::Instr* instr = rewriter.next()) {
        if (instr->op == I::store_output) {
            if (stored[instr->immediate]) outputs[instr->immediate]->set(UInt(b, rewriter.operands()[0]));
            rewriter.replace();
        } else if (instr->op == I::emit_vertex) {
            const UInt number = count.get();
            when(number < shader.max_vertices, [&] {
                b.emit(I::store_output, {number}, vertex_number_slot);
                for (size_t slot = 0; slot < stored.size(); ++slot) {
                    if (stored[slot]) b.emit(I::store_output, {outputs[slot]->get()}, slot);
                }
                b.emit(I::emit_vertex);
            });
            count.set(number + 1U);
            rewriter.replace();
        }
    }
    return function;
}

// By local: whether each element is stored, outside control flow, before the first load.
std::vector<bool> find_initialized(const ir::Function& function) {
    std::vector<uint32_t> stored(function.locals.size());
    std::vector<bool> loaded(function.locals.size()), initialized(function.locals.size());
    int depth = 0;
    for (const ir::Instr& instr : function.instrs) {
        depth += (instr.op == I::if_ || instr.op == I::loop) - (instr.op == I::end_if || instr.op == I::end_loop);
        const uint64_t local = instr.immediate;
        if (instr.op == I::load_local) loaded[local] = true;
        if (instr.op == I::store_local && depth == 0 && !loaded[local] &&
            ir::constant_value(function, function.operands(instr)[0]) == stored[local]) {
            initialized[local] = ++stored[local] >= function.locals[local].length;
        }
    }
    return initialized;
}

// A local gets one more element, which stays zero and takes the accesses past its end.
class LocalGuard {
public:
    LocalGuard(const ir::Function& source, ir::Builder& builder) : source_(source), b_(builder) {
        if (source.locals.empty()) return;
        const std::vector<bool> initialized = find_initialized(source);
        for (size_t i = 0; i < source.locals.size(); ++i) {
            const uint32_t length = source.locals[i].length;
            guarded_.push_back(static_cast<uint64_t>(b_.add_local(ir::Width::b32, length + 1)));
            if (initialized[i]) {
                b_.emit(I::store_local, {b_.constant(length), b_.constant(0)}, guarded_[i]);
                continue;
            }
            const UInt element(b_, b_.begin_loop({b_.constant(0)})[0]);
            b_.emit(I::store_local, {element, b_.constant(0)}, guarded_[i]);
            b_.break_if(element == length);
            b_.end_loop({element + 1U});
        }
    }

    void guard(ir::Rewriter& rewriter, const ir::Instr& instr) {
        const ir::Local& local = source_.locals[instr.immediate];
        const bool boolean = local.width == ir::Width::b1;
        const UInt wanted(b_, rewriter.operands()[0]), element = min(wanted, local.length);
        if (instr.op == I::load_local) {
            const UInt word(b_, b_.emit(I::load_local, {element}, guarded_[instr.immediate])[0]);
            return rewriter.replace({boolean ? ir::Value(word != 0U) : ir::Value(word)});
        }
        const ir::Value value = rewriter.operands()[1];
        const UInt word = boolean ? select(ir::Bool(b_, value), UInt(b_, 1U), 0U) : UInt(b_, value);
        b_.emit(I::store_local, {element, select(wanted < local.length, word, 0U)}, guarded_[instr.immediate]);
        rewriter.replace();
    }

private:
    const ir::Function& source_;
    ir::Builder& b_;
    std::vector<uint64_t> guarded_;
};

ir::Function drop_outputs_and_guard_locals(const ir::Function& source, const Slots& wanted) {
    ir::Function function;
    ir::Builder b(function);
    ir::Rewriter rewriter(source, b);
    LocalGuard locals(source, b);
    while (const ir::Instr* instr = rewriter.next()) {
        if (instr->op == I::load_local || instr->op == I::store_local) locals.guard(rewriter, *instr);
        if (instr->op == I::store_output && instr->immediate < wanted.size() && !wanted[instr->immediate])
            rewriter.replace();
    }
    return function;
}

}  // namespace

ir::Function prepare(const ir::Shader& shader, const Slots& wanted) {
    const bool emits = shader.stage == ir::Stage::geometry;
    ir::Function function;
    if (emits) {
        function = store_outputs_at_emit(shader, wanted);
        passes::optimize(function);
    }
    function = drop_outputs_and_guard_locals(emits ? function : shader.function, wanted);
    if (shader.stage == ir::Stage::compute) passes::fold_bounds(function, shader.workgroup_size);
    passes::lower_for_gpu(function, native_ops());
    return function;
}

}  // namespace tepui::aco
