#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/signature.h"

namespace tepui::passes {

// Builds a function from another one word for word, for passes that reshape control flow or reorder instructions,
// which a Rewriter does not allow. `ir::Values` are values of the new function.
class Copier {
public:
    explicit Copier(const ir::Function& source);

    // What a value of the source has become.
    ir::Value& operator[](ir::Value source) { return map_[index(source)]; }
    // An instruction's operands, likewise. The caller may change the list, which lasts until the next call.
    std::vector<ir::Value>& operands(const ir::Instr& instr);

    void copy(const ir::Instr& instr) { copy(instr, operands(instr)); }
    void copy(const ir::Instr& instr, ir::Values operands);

    void add(ir::Op op, ir::Values operands = {}, uint64_t immediate = 0) { append(target_, op, operands, immediate); }
    ir::Value add_result(ir::Width width) { return append_result(target_, width); }
    ir::Value constant(uint64_t bits, ir::Width width = ir::Width::b32);
    ir::Value alu(ir::Op op, ir::Values operands);

    ir::Function& target() { return target_; }
    ir::Function finish() { return std::move(target_); }

private:
    const ir::Function& source_;
    ir::Function target_;
    std::vector<ir::Value> map_, operands_;
};

// Copies each instruction to just before the one that `before` gives for it, or to its own place if that is itself.
// Those that land together keep their order.
void reorder(ir::Function& function, std::span<const uint32_t> before);

}  // namespace tepui::passes
