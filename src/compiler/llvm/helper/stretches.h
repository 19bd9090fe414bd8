// A shader is mostly one long chain of dependent instructions, and a CPU looks too short a way ahead to find the next
// item's work beside it: its vector units then idle half the time. So the item loop is cut into short stretches, each
// a loop over a batch of items, whose iterations do overlap:
//
//     for each item:                     for each batch:
//         a                                  for each item:    a; if c: b1, and add a record of what is still needed
//         if c:                  =>          for each record:  b2
//             b1; b2; b3                     for each record:  b3
#pragma once

#include "compiler/passes/kernel.h"

namespace tepui::jit {

struct Stretches {
    static constexpr uint32_t not_kept = ~0U;

    // Each `if` of the first stretch that holds all the rest of the kernel.
    std::vector<uint32_t> filters;
    // The instruction before which each stretch ends. With just one, the members below mean nothing.
    std::vector<uint32_t> ends;
    std::vector<uint32_t> fields;  // by value: its offset in a record
    uint32_t record_size = 0, batch_size = 0;
};

Stretches cut_into_stretches(const ir::Function& function, std::span<const passes::Divergence> divergence,
                             std::span<const passes::Placement> placements);

}  // namespace tepui::jit
