#include "gallium/drivers/freedreno/chip.h"

#include <fmt/core.h>

#include "gallium/drm/node.h"

namespace tepui::freedreno {
namespace {

// The figures are from Mesa 26.1's src/freedreno/common/freedreno_devices.py (MIT licence).
constexpr Chip chips[] = {
    {"a618", 0x060108, 1, 2048, 96, 64, {32, 32}, {0x4100000, 0x4100000, 1, 0x880, 0, 0x430, 0x80000, 0, 1}},
    {"a630", 0x060300, 2, 2048, 96, 64, {32, 16}, {0x4100000, 0x5100000, 1, 0x880, 0, 0x1430, 0x80000, 0, 0x10000001}},
    {"a650", 0x060500, 3, 4096, 64, 127, {96, 16}, {0x4100000, 0x4100000, 0, 0, 0x1000000, 0x1400, 0, 0x2000000, 1}},
};

}  // namespace

Result<const Chip&> find_chip(uint64_t chip_id) {
    // The upper half is the speed bin.
    const uint32_t id = static_cast<uint32_t>(chip_id) >> 8;
    std::string known;
    for (const Chip& chip : chips) {
        if (chip.id == id) return chip;
        known += fmt::format("{}{}", known.empty() ? "" : ", ", chip.name);
    }
    return Failure{fmt::format("{}: the a{}{}{} (chip ID {:#010x}); freedreno drives {}", drm::unknown_chip, id >> 16,
                               id >> 8 & 0xff, id & 0xff, static_cast<uint32_t>(chip_id), known)};
}

}  // namespace tepui::freedreno
