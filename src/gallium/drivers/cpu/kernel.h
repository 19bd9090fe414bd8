// A kernel in its two tiers: interpreted at first, and compiled in the background once it has earned that.
#pragma once

#include <memory>
#include <string_view>

#include "compiler/ir/function.h"
#include "gallium/drivers/cpu/profile.h"

namespace tepui::cpu {

constexpr uint32_t lanes = 16;

// The memory that one thread runs kernels in.
class Workspace {
public:
    Workspace();
    ~Workspace();

    Accounts::Charge charge(std::string_view name) const { return {accounts.get(), name}; }

    std::unique_ptr<Accounts> accounts;  // while the context is profiled

private:
    friend class Kernel;
    struct State;
    std::unique_ptr<State> state_;
};

class Kernel {
public:
    // Takes kernel opcodes, locals, control flow and any ALU opcode, and does the lowering and optimising that is left.
    // `name` is for people: dumps and profiles.
    Kernel(std::string_view name, ir::Function function, uint32_t item_size);
    ~Kernel();

    // From any thread. An item starts with a 32-bit key: items of one key run in order, and others may run together.
    void run(Workspace& workspace, const void* arguments, const void* items, size_t count) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace tepui::cpu
