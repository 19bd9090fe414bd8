// How a function's flat list nests. A scope is a branch or a loop body, named by the if, else or loop that opens it.
#pragma once

#include "compiler/ir/function.h"

namespace tepui::ir {

class Scopes {
public:
    static constexpr uint32_t top = ~0U;  // outside all control flow

    explicit Scopes(const Function& function);

    // Where an instruction reads its operands. An else, end_if or end_loop does so in the scope that it closes.
    uint32_t of(uint32_t instr) const { return entries_[instr].scope; }
    // The else, end_if or end_loop that closes a scope.
    uint32_t end(uint32_t scope) const { return entries_[scope].end; }
    // The if or loop that a scope belongs to.
    uint32_t construct(uint32_t scope) const { return entries_[scope].is_else ? of(scope) : scope; }
    uint32_t parent(uint32_t scope) const { return of(construct(scope)); }
    // The innermost loop around an instruction's operands, or `top`.
    uint32_t loop_of(uint32_t instr) const { return entries_[instr].loop; }

private:
    struct Entry {
        uint32_t scope, loop, end;
        bool is_else;
    };
    std::vector<Entry> entries_;
};

constexpr bool opens_scope(Op op) { return op == Op::if_ || op == Op::else_ || op == Op::loop; }
constexpr bool closes_scope(Op op) { return op == Op::else_ || op == Op::end_if || op == Op::end_loop; }

}  // namespace tepui::ir
