// Turns structured control flow into blocks, branches and changes of EXEC.
//
// A block's terminator leads to its second linear successor, and the wave otherwise goes on to the first.
#pragma once

#include "compiler/aco/select/builder.h"

namespace tepui::aco {

// A condition that is the same in all active lanes, as the branch that is taken where it is false.
struct Branch {
    Op unless;
    Operand condition;
};

class Flow {
public:
    // A branch or a loop body. What is computed in one may be used for as long as it is open.
    using Scope = uint32_t;
    static constexpr Scope never = 0;

    explicit Flow(Builder& builder) : b_(builder) {}

    Scope scope() const { return frames_.empty() ? top : frames_.back().scope; }
    bool is_open(Scope scope) const { return open_[scope]; }
    bool at_top() const { return frames_.empty(); }

    void begin_if(const Branch& branch);
    // `breaks` is whether lanes may leave the loop around it from inside.
    void begin_if(const Operand& mask, bool breaks = false);
    void begin_else();
    void end_if();

    // It is divergent if its lanes may leave at different times.
    void begin_loop(bool divergent);
    void break_if(const Branch& branch);
    void break_if(const Operand& mask);
    void end_loop();

    // After lanes have left a loop: if none is still active, the wave skips to where some are.
    void skip_if_idle();

    // In the block that has just begun, with an operand for each branch, break or way into the loop.
    Instr& add_phi(Type type, Operands operands);

private:
    static constexpr Scope top = 1;

    struct Frame {
        Scope scope = never;
        bool is_loop = false, divergent = false, breaks = false;
        uint32_t head = 0;  // the block that branches, or a loop's first
        Operand saved;      // EXEC from before; but with `breaks`, the lanes that are not in this branch
        std::vector<uint32_t> logical, linear;  // the blocks that lead to where the branch or loop ends
    };

    uint32_t current() const { return static_cast<uint32_t>(b_.program.blocks.size() - 1); }
    uint32_t add_block();
    void open(Frame& frame);
    Frame close();
    Frame& innermost_loop();
    void branch(const Branch& branch);
    void join(const std::vector<uint32_t>& logical, const std::vector<uint32_t>& linear);
    void leave_if_idle(Frame& to, uint32_t logical_predecessor);
    Value narrow(const Operand& mask);

    Builder& b_;
    std::vector<Frame> frames_;
    std::vector<bool> open_{false, true};
    uint32_t loop_depth_ = 0;
};

// What selection remembers, for as long as it may be used.
struct Scoped {
    Operand operand;
    Flow::Scope scope = Flow::never;
};

}  // namespace tepui::aco
