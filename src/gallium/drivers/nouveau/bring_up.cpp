#include "gallium/drivers/nouveau/kernel.h"
#include "gallium/drivers/nouveau/nouveau.h"
#include "gallium/drivers/nouveau/stream.h"

namespace tepui::nouveau {
namespace {

template <class Method>
std::vector<uint32_t> alone(const Method& method) {
    Stream stream;
    stream.emit(method);
    return {stream.words().begin(), stream.words().end()};
}

}  // namespace

constexpr drm::BringUp bring_up{
    .least_version = {1, 3},  // channels have objects
    .firmware = "nvidia/gm20b/, which a GM107 does not need",
    .open_kernel = []() -> Result<std::unique_ptr<drm::Kernel>> { return TRY(open_kernel()); },
    .open_player = open_player,
    .nothing = [] { return alone(nv::NoOperation{}); },
    .store = [](uint64_t address, uint32_t value) { return alone(release_of(address, value)); },
};

}  // namespace tepui::nouveau
