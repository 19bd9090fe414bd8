// Scheduling, spilling and register allocation, which the shared passes do, within the budgets that GFX9's occupancy
// sets.
#pragma once

#include "compiler/aco/select/selector.h"
#include "util/result.h"

namespace tepui::aco {

struct Allocation {
    unsigned sgprs = 0, vgprs = 0;  // that hold values
    uint32_t scalar_spill_bytes = 0, vector_spill_bytes = 0;
    // Spilled SGPRs go to the lanes of so many VGPRs. The rest go to scratch, through two more.
    unsigned lane_vgprs = 0;

    uint32_t scalar_bytes_in_scratch() const {
        return scalar_spill_bytes - std::min(scalar_spill_bytes, 4 * 64 * lane_vgprs);
    }
    unsigned spill_vgprs() const { return lane_vgprs + (scalar_bytes_in_scratch() != 0 ? 2 : 0); }
};

// VCC, XNACK_MASK and FLAT_SCRATCH come out of a wave's allocation too, in that order.
constexpr unsigned hidden_sgprs(bool has_scratch) { return has_scratch ? 6 : 4; }

// Leaves a program without phis and parallel copies.
Result<Allocation> allocate(Compilation& compilation, const Options& options, bool checks);

// Of a binary whose registers are counted.
uint32_t waves_per_simd(const Compilation& compilation);

}  // namespace tepui::aco
