// Block-linear colour, in blocks of 1 to 32 GOBs.
#include "sim/nvidia/display.h"

#include <drm_fourcc.h>

#include "sim/node/fault.h"
#include "sim/nvidia/surface.h"

namespace tepui::sim::nvidia {
namespace {

class DisplayTilings final : public Tilings {
public:
    explicit DisplayTilings(const Chip& chip) : chip_(chip) {}

    std::vector<uint64_t> modifiers(const ScanoutFormat& /*format*/) const override {
        std::vector<uint64_t> all;
        for (uint32_t block_height = 0; block_height <= 5; ++block_height)
            all.push_back(modifier_of(0xfe, block_height));
        return all;
    }

    uint64_t implicit_modifier(const Buffer& buffer) const override {
        return buffer.kind ? modifier_of(buffer.kind, buffer.flags >> 4 & 0xf) : DRM_FORMAT_MOD_LINEAR;
    }

    PixelPlaces places(const Framebuffer& framebuffer) const override {
        if (framebuffer.pitch % nv::gob_width != 0)
            refuse(EINVAL, "a pitch of {} is not whole GOBs", framebuffer.pitch);
        const SurfaceLayout layout{.row_bytes = framebuffer.pitch,
                                   .height = framebuffer.height,
                                   .block_height = static_cast<uint32_t>(framebuffer.modifier & 0xf)};
        const uint32_t bytes = framebuffer.format->texel.bytes();
        return {layout.size(), [=](uint32_t x, uint32_t y) { return layout.offset(x * bytes, y, 0); }};
    }

private:
    uint64_t modifier_of(uint64_t kind, uint64_t block_height) const {
        const uint64_t desktop_sectors = chip_.compatible == nullptr;
        return DRM_FORMAT_MOD_NVIDIA_BLOCK_LINEAR_2D(0, desktop_sectors, 0, kind, block_height);
    }

    const Chip& chip_;
};

}  // namespace

std::unique_ptr<Tilings> display_tilings(const Chip& chip) { return std::make_unique<DisplayTilings>(chip); }

}  // namespace tepui::sim::nvidia
