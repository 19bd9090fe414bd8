// The tiled layout without UBWC. It has no swap, so red comes first in it.
#include "sim/adreno/display.h"

#include <drm_fourcc.h>

#include "sim/adreno/surface.h"

namespace tepui::sim::adreno {
namespace {

class DisplayTilings final : public Tilings {
public:
    explicit DisplayTilings(const Chip& chip) : chip_(chip) {}

    std::vector<uint64_t> modifiers(const ScanoutFormat& format) const override {
        return std::vector<uint64_t>(format.red_first, DRM_FORMAT_MOD_QCOM_TILED3);
    }

    uint64_t implicit_modifier(const Buffer& /*buffer*/) const override { return DRM_FORMAT_MOD_LINEAR; }

    PixelPlaces places(const Framebuffer& framebuffer) const override {
        using hw::adreno::DataFormat;
        const Surface surface(
            {framebuffer.offset, hw::adreno::TileMode::tiled, framebuffer.pitch, framebuffer.width, framebuffer.height},
            ElementFormat(framebuffer.format->texel.bytes() == 4 ? DataFormat::uint_32 : DataFormat::uint_32_32),
            {chip_.highest_bank_bit, chip_.eight_channels});
        return {surface.size(), [surface](uint32_t x, uint32_t y) { return surface.offset(x, y); }};
    }

private:
    const Chip& chip_;
};

}  // namespace

std::unique_ptr<Tilings> display_tilings(const Chip& chip) { return std::make_unique<DisplayTilings>(chip); }

}  // namespace tepui::sim::adreno
