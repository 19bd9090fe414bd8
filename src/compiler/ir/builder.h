// Appends instructions to a function, simplifying as it goes: constants fold, the table of rewrites applies, and a pure
// instruction that is already in scope is reused. So what a call returns need not be a new value.
#pragma once

#include <initializer_list>
#include <memory>
#include <optional>

#include "compiler/ir/function.h"

namespace tepui::ir {

// The consecutive results of one instruction.
struct Results {
    uint32_t first = 0, count = 0;

    Value operator[](uint32_t i) const { return Value{first + i}; }
};

// Operands, from braces or a container.
struct Values : std::span<const Value> {
    using std::span<const Value>::span;
    Values(std::span<const Value> values) : span(values) {}
    Values(std::initializer_list<Value> values) : span(values.begin(), values.size()) {}
};

enum class LocalId : uint32_t {};

class Builder {
public:
    explicit Builder(Function& function);  // which must be empty
    ~Builder();
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;

    Function& function() { return function_; }

    // These mark the instructions that follow.
    bool exact = false, relaxed = false;

    Value constant(uint64_t bits, Width width = Width::b32);
    std::optional<uint64_t> constant_value(Value value) const;
    Value alu(Op op, Values operands);
    // Any opcode but ALU and control flow. `results` counts where the table says `many`; their width follows from the
    // rest.
    Results emit(Op op, Values operands = {}, uint64_t immediate = 0, uint32_t results = 1);

    LocalId add_local(Width width = Width::b32, uint32_t length = 1);

    // Most code leaves the values out, uses locals, and has promote_locals turn them into these.
    void begin_if(Value condition);
    void begin_else(Values from_then = {});
    Results end_if(Values from_else = {});  // supplies the `else` if there was none
    Results begin_loop(Values initial = {});
    void break_if(Value condition, Values results = {});
    Results end_loop(Values next = {});  // a loop without a break has no results

private:
    struct State;
    Function& function_;
    std::unique_ptr<State> state_;
};

}  // namespace tepui::ir
