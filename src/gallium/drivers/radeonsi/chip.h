// The chips that the driver knows, and how they differ.
#pragma once

#include <cstdint>

#include "util/result.h"

namespace tepui::radeonsi {

struct Chip {
    const char* name;
    uint32_t family, first_revision, last_revision;  // as the kernel reports them
    bool scissor_bug = false;                        // a context roll loses the viewport's scissor
    bool small_primitive_bug = false;  // that filter takes the sample locations even while multisampling is off
    bool flushes_binning = false;      // has PA_SC_BINNER_CNTL_0.flush_on_binning_transition
};

// The failure names the chip.
Result<const Chip&> find_chip(uint32_t family, uint32_t revision, uint32_t pci_device);

// A chip, with what the kernel knows of this copy of it.
struct Gpu {
    Chip chip;
    uint32_t shader_engines, compute_units;
    uint32_t render_backends;  // disabled ones too
    uint32_t clock_khz;        // of timestamps
    uint32_t address_config;   // GB_ADDR_CONFIG

    uint64_t nanoseconds(uint64_t ticks) const {
        return ticks / clock_khz * 1'000'000 + ticks % clock_khz * 1'000'000 / clock_khz;
    }
};

}  // namespace tepui::radeonsi
