// The chips of the 6xx family that are simulated. Figures are from Linux's drivers/gpu/drm/msm/adreno/a6xx_catalog.c.
#pragma once

#include <cstdint>
#include <string_view>

namespace tepui::sim::adreno {

struct Chip {
    std::string_view name;
    const char* compatible;
    uint32_t gpu_id, chip_id;
    uint32_t cores;
    uint32_t gmem_size;
    uint64_t gmem_base;  // where the texture unit sees it
    uint64_t address_space;
    uint32_t highest_bank_bit;
    bool eight_channels;
    bool has_scalar_alu;
};

inline constexpr Chip chips[] = {
    {"a618", "qcom,adreno-618.0", 618, 0x06010800, 1, 512 << 10, 1 << 20, uint64_t{4} << 30, 14, false, false},
    {"a630", "qcom,adreno-630.2", 630, 0x06030002, 2, 1024 << 10, 1 << 20, uint64_t{4} << 30, 15, false, false},
    {"a650", "qcom,adreno-650.2", 650, 0x06050002, 3, 1152 << 10, 0, uint64_t{16} << 30, 16, true, true},
};

}  // namespace tepui::sim::adreno
