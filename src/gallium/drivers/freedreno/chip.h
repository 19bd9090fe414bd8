// What differs between the chips of the 6xx family.
#pragma once

#include <cstdint>

#include "util/result.h"

namespace tepui::freedreno {

struct Chip {
    const char* name;
    uint32_t id;     // the kernel's chip ID without its last byte, which counts revisions
    uint32_t cores;  // shader processors; there are as many CCUs
    uint32_t lanes_per_core;
    uint16_t register_file;      // as ir3::Options has it
    uint32_t instruction_cache;  // in units of 16 instructions
    uint32_t bin_alignment[2];

    // Values that the vendor's driver writes, for reasons that are not known.
    struct Tuning {
        uint32_t rb, rb_in_blits, rbp, gras, sp, sp_chicken, hlsq, vpc, uche;
    } tuning;
};

Result<const Chip&> find_chip(uint64_t chip_id);

}  // namespace tepui::freedreno
