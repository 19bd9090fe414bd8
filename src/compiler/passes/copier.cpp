#include "compiler/passes/copier.h"

namespace tepui::passes {

using namespace ir;

Copier::Copier(const Function& source) : source_(source), map_(source.values.size(), Value::none) {
    target_.locals = source.locals;
    target_.instrs.reserve(source.instrs.size());
    target_.values.reserve(source.values.size());
    target_.operand_pool.reserve(source.operand_pool.size());
}

std::vector<Value>& Copier::operands(const Instr& instr) {
    operands_.clear();
    for (const Value operand : source_.operands(instr)) operands_.push_back((*this)[operand]);
    return operands_;
}

void Copier::copy(const Instr& instr, Values operands) {
    append(target_, instr.op, operands, instr.immediate).exact = instr.exact;
    target_.instrs.back().relaxed = instr.relaxed;
    for (uint32_t i = 0; i < instr.result_count; ++i) {
        (*this)[instr.result(i)] = add_result(source_.width(instr.result(i)));
    }
}

Value Copier::constant(uint64_t bits, Width width) {
    add(Op::constant, {}, bits);
    return add_result(width);
}

Value Copier::alu(Op op, Values operands) {
    add(op, operands);
    return add_result(result_width(target_, op, operands, 0));
}

void reorder(Function& function, std::span<const uint32_t> before) {
    constexpr uint32_t none = ~0U;
    // A list of arrivals for each place, built from the back.
    std::vector<uint32_t> first(before.size(), none), next(before.size());
    for (uint32_t i = before.size(); i-- > 0;) {
        if (before[i] == i) continue;
        next[i] = first[before[i]];
        first[before[i]] = i;
    }
    Copier copier(function);
    for (uint32_t i = 0; i < before.size(); ++i) {
        for (uint32_t moved = first[i]; moved != none; moved = next[moved]) copier.copy(function.instrs[moved]);
        if (before[i] == i) copier.copy(function.instrs[i]);
    }
    function = copier.finish();
}

}  // namespace tepui::passes
