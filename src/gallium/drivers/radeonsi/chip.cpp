// Families and revisions are AMD's (addrlib's amdgpu_asic_addr.h). The bugs are those that Mesa's ac_gpu_info.c lists.
#include "gallium/drivers/radeonsi/chip.h"

#include <fmt/core.h>

#include "gallium/drm/node.h"

namespace tepui::radeonsi {
namespace {

constexpr uint32_t raven_family = 142;

// Chips with memory of their own need a heap that the CPU does not map before they can be rows.
constexpr Chip chips[] = {
    {.name = "raven",
     .family = raven_family,
     .first_revision = 0x01,
     .last_revision = 0x80,
     .scissor_bug = true,
     .small_primitive_bug = true},
    {.name = "raven2", .family = raven_family, .first_revision = 0x81, .last_revision = 0x8f, .flushes_binning = true},
    {.name = "renoir", .family = raven_family, .first_revision = 0x91, .last_revision = 0xfe, .flushes_binning = true},
};

constexpr std::pair<uint32_t, const char*> family_names[] = {
    {110, "Southern Islands"}, {120, "Sea Islands"}, {125, "Kaveri"},    {130, "Volcanic Islands"},
    {135, "Carrizo"},          {141, "Vega"},        {142, "Raven"},     {143, "Navi"},
    {144, "Van Gogh"},         {145, "Navi 3x"},     {146, "Rembrandt"}, {148, "Phoenix"},
    {149, "Raphael"},          {150, "GFX11.5"},     {151, "Mendocino"}, {152, "GFX12"},
};

}  // namespace

Result<const Chip&> find_chip(uint32_t family, uint32_t revision, uint32_t pci_device) {
    std::string known;
    for (const Chip& chip : chips) {
        if (chip.family == family && revision >= chip.first_revision && revision <= chip.last_revision) return chip;
        known += fmt::format(" {}", chip.name);
    }
    const char* name = "unknown";
    for (const auto& [number, text] : family_names)
        if (number == family) name = text;
    return Failure{fmt::format("{}: the {} GPU 1002:{:04x} (family {}, revision {:#x}); radeonsi drives:{}",
                               drm::unknown_chip, name, pci_device, family, revision, known)};
}

}  // namespace tepui::radeonsi
