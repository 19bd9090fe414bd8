// What differs among Maxwell chips. Another one is a row.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "hw/nvidia/push.h"

namespace tepui::nouveau {

namespace nv = hw::nvidia::classes;

struct Chip {
    std::string_view name;
    uint16_t chipset;
    std::array<uint32_t, 5> classes;  // by subchannel

    bool is_second_generation() const { return chipset >= 0x120; }
};

constexpr Chip chips[] = {
    {"gm107", 0x117, {0xb097, 0xb0c0, 0xa140, 0x902d, 0xb0b5}},
    {"gm20b", 0x12b, {0xb197, 0xb1c0, 0xa140, 0x902d, 0xb0b5}},
};

// What the kernel adds.
struct Gpu {
    Chip chip;
    uint32_t multiprocessors;
    bool has_vram;
};

// A framebuffer has one sample or these, in sixteenths of a pixel. GM107 cannot move them.
constexpr uint32_t sample_count = 4;
constexpr uint32_t sample_locations[sample_count][2] = {{6, 2}, {14, 6}, {2, 10}, {10, 14}};

}  // namespace tepui::nouveau
