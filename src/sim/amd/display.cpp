// The swizzle modes that have a modifier on GFX9, without DCC.
#include "sim/amd/display.h"

#include <amdgpu_drm.h>
#include <drm_fourcc.h>

#include <algorithm>

#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

class DisplayTilings final : public Tilings {
public:
    explicit DisplayTilings(const Chip& chip) : chip_(chip) {}

    std::vector<uint64_t> modifiers(const ScanoutFormat& /*format*/) const override {
        return {modifier_of(AMD_FMT_MOD_TILE_GFX9_64K_S_X), modifier_of(AMD_FMT_MOD_TILE_GFX9_64K_D_X),
                modifier_of(AMD_FMT_MOD_TILE_GFX9_64K_S), modifier_of(AMD_FMT_MOD_TILE_GFX9_64K_D)};
    }

    uint64_t implicit_modifier(const Buffer& buffer) const override {
        decltype(drm_amdgpu_gem_metadata::data) metadata{};
        std::ranges::copy(std::span(buffer.metadata).first(std::min(buffer.metadata.size(), sizeof metadata)),
                          reinterpret_cast<std::byte*>(&metadata));
        const uint64_t mode = AMDGPU_TILING_GET(metadata.tiling_info, SWIZZLE_MODE);
        return mode ? modifier_of(mode) : DRM_FORMAT_MOD_LINEAR;
    }

    PixelPlaces places(const Framebuffer& framebuffer) const override {
        constexpr uint32_t block_bytes = 64 << 10;
        const uint32_t bytes = framebuffer.format->texel.bytes();
        if (framebuffer.offset % block_bytes != 0 || framebuffer.pitch % bytes != 0)
            refuse(EINVAL, "an offset of {} and a pitch of {} are not whole blocks", framebuffer.offset,
                   framebuffer.pitch);
        const SurfaceShape shape{.mode = static_cast<hw::amd::SwizzleMode>(AMD_FMT_MOD_GET(TILE, framebuffer.modifier)),
                                 .element_bytes = bytes,
                                 .width = framebuffer.width,
                                 .height = framebuffer.height,
                                 .epitch = framebuffer.pitch / bytes - 1};
        const SurfaceLevel level(chip_.address_config(), shape, 0);
        return {align_up(level.address(shape.epitch, shape.height - 1, 0) + 1, block_bytes),
                [level](uint32_t x, uint32_t y) { return level.address(x, y, 0); }};
    }

private:
    uint64_t modifier_of(uint64_t mode) const {
        const auto [pipes, banks] = chip_.address_config();
        const uint64_t spread =
            AMD_FMT_MOD_SET(PIPE_XOR_BITS, pipes) | AMD_FMT_MOD_SET(BANK_XOR_BITS, std::min<int>(banks, 8 - pipes));
        return AMD_FMT_MOD | AMD_FMT_MOD_SET(TILE_VERSION, AMD_FMT_MOD_TILE_VER_GFX9) | AMD_FMT_MOD_SET(TILE, mode) |
               (mode >= AMD_FMT_MOD_TILE_GFX9_64K_S_X ? spread : 0);
    }

    const Chip& chip_;
};

}  // namespace

std::unique_ptr<Tilings> display_tilings(const Chip& chip) { return std::make_unique<DisplayTilings>(chip); }

}  // namespace tepui::sim::amd
