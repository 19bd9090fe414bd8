#include "families.h"

#include <fmt/core.h>

#include <algorithm>

#include "files.h"
#include "gallium/drivers/freedreno/freedreno.h"
#include "gallium/drivers/nouveau/nouveau.h"
#include "gallium/drivers/radeonsi/radeonsi.h"
#include "hw/adreno/decoder.h"
#include "hw/amd/decoder.h"
#include "hw/nvidia/decoder.h"

namespace tepui::tools {
namespace {

bool any_chip(std::string_view /*chip*/) { return true; }
bool is_a6xx(std::string_view chip) { return chip.size() == 4 && chip.starts_with("a6"); }

#ifdef TEPUI_WITH_RADEONSI
constexpr const drm::BringUp* radeonsi_bring_up = &radeonsi::bring_up;
#else
constexpr const drm::BringUp* radeonsi_bring_up = nullptr;
#endif
#ifdef TEPUI_WITH_FREEDRENO
constexpr const drm::BringUp* freedreno_bring_up = &freedreno::bring_up;
#else
constexpr const drm::BringUp* freedreno_bring_up = nullptr;
#endif
#ifdef TEPUI_WITH_NOUVEAU
constexpr const drm::BringUp* nouveau_bring_up = &nouveau::bring_up;
#else
constexpr const drm::BringUp* nouveau_bring_up = nullptr;
#endif

constexpr Family rows[] = {
    {"radeonsi", "amdgpu", any_chip, hw::amd::make_decoder, sim::amd::find_targets, radeonsi_bring_up},
    {"freedreno", "msm", is_a6xx, hw::adreno::make_decoder, sim::adreno::find_targets, freedreno_bring_up},
    {"nouveau", "nouveau", any_chip, hw::nvidia::make_decoder, sim::nvidia::find_targets, nouveau_bring_up},
};

}  // namespace

std::span<const Family> families() { return rows; }

const Family* family_of_driver(std::string_view driver) {
    const Family* const found = std::ranges::find(rows, driver, &Family::driver);
    return found == std::end(rows) ? nullptr : found;
}

Capture::Capture(const std::string& path)
    : reader(or_throw(hw::CaptureReader::open(path))),
      family(std::ranges::find(rows, reader->kernel_driver, &Family::kernel_driver)) {
    if (family == std::end(rows) || !family->decodes(reader->chip))
        throw std::runtime_error(fmt::format("{} is of a chip that tepui cannot decode: {:?}", path, reader->chip));
    decoder = family->make_decoder();
}

std::optional<hw::Submission> Capture::next() { return or_throw(reader->next()); }

void Capture::refuse(const Failure& why) const { throw std::runtime_error(reader->refuse(why.message).message); }

}  // namespace tepui::tools
