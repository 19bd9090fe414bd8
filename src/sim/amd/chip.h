// What differs among GFX9 chips. The values are those that the kernel reports, as Mesa 25.0's
// src/amd/drm-shim/amdgpu_devices.c records them.
#pragma once

#include <cstdint>
#include <string_view>

#include "sim/amd/surface.h"

namespace tepui::sim::amd {

struct Chip {
    std::string_view name;
    uint16_t pci_device;
    uint8_t pci_revision;
    uint32_t family, external_revision;
    uint32_t gb_addr_config;
    uint32_t compute_units;  // a mask, in the one shader array
    uint32_t render_backends;

    AddressConfig address_config() const {
        return {static_cast<uint8_t>((gb_addr_config & 7) + (gb_addr_config >> 19 & 3)),
                static_cast<uint8_t>(gb_addr_config >> 12 & 7)};
    }
};

inline constexpr Chip chips[] = {
    {"renoir", 0x15e7, 0xe9, 142, 0xa1, 0x26010042, 0xfe, 2},
};

constexpr uint64_t vram_size = uint64_t{512} << 20, gtt_size = uint64_t{3} << 30;
constexpr uint32_t nanoseconds_per_tick = 10;

}  // namespace tepui::sim::amd
