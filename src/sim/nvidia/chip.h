// What differs among Maxwell chips.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tepui::sim::nvidia {

struct Chip {
    std::string_view name;
    uint16_t chipset;
    uint16_t pci_device;
    const char* compatible;          // a Tegra has this instead
    std::array<int32_t, 5> classes;  // by subchannel
    uint32_t multiprocessors;
    uint64_t vram;

    bool is_second_generation() const { return chipset >= 0x120; }
    bool has_etc2() const { return compatible != nullptr; }
};

constexpr Chip chips[] = {
    {"gm107", 0x117, 0x1381, nullptr, {0xb097, 0xb0c0, 0xa140, 0x902d, 0xb0b5}, 4, uint64_t{2} << 30},
    {"gm20b", 0x12b, 0, "nvidia,gm20b", {0xb197, 0xb1c0, 0xa140, 0x902d, 0xb0b5}, 2, 0},
};

constexpr uint32_t warps_per_multiprocessor = 64;

}  // namespace tepui::sim::nvidia
