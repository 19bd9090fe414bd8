#pragma once

#include "compiler/interp/step.h"
#include "compiler/ir/function.h"

namespace tepui::interp {

// Steps whose registers are still indices into `registers`. The first of those stands for no register.
struct Listing {
    struct Register {
        uint32_t birth;  // the step from which it must be kept; registers are in this order
        bool wide;
    };

    std::vector<Step> steps;
    std::vector<Register> registers;
    uint32_t body = 0;
};

Listing encode(const ir::Function& function);

void link_chains(Listing& listing);

// Turns the steps' indices into offsets, and returns the bytes that the registers take.
uint32_t allocate_registers(Listing& listing);

}  // namespace tepui::interp
