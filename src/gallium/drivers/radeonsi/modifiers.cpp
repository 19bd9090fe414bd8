// The fields are those of the kernel's drm_fourcc.h. No modifier with DCC is offered.
#include "gallium/drivers/radeonsi/modifiers.h"

#include <drm_fourcc.h>

#include "gallium/drivers/radeonsi/device.h"
#include "gallium/drivers/radeonsi/surface.h"

namespace tepui::radeonsi {

using hw::amd::SwizzleMode;

// A mode that spreads its blocks over pipes and banks is another layout on a chip that has more of them.
pipe::Modifier modifier_of(const Gpu& gpu, SwizzleMode mode) {
    if (mode == SwizzleMode::linear) return pipe::Modifier::linear;
    uint64_t bits =
        AMD_FMT_MOD | AMD_FMT_MOD_SET(TILE_VERSION, AMD_FMT_MOD_TILE_VER_GFX9) | AMD_FMT_MOD_SET(TILE, mode);
    if (mode >= SwizzleMode::z_4kb_x) {
        const uint32_t pipes = gpu.address_config & 7, banks = gpu.address_config >> 12 & 7;
        const uint32_t engines = gpu.address_config >> 19 & 3, pipe_bits = std::min(pipes + engines, 8U);
        bits |=
            AMD_FMT_MOD_SET(PIPE_XOR_BITS, pipe_bits) | AMD_FMT_MOD_SET(BANK_XOR_BITS, std::min(banks, 8 - pipe_bits));
    }
    return pipe::Modifier{bits};
}

SwizzleMode mode_of(pipe::Modifier modifier) {
    return static_cast<SwizzleMode>(AMD_FMT_MOD_GET(TILE, static_cast<uint64_t>(modifier)));
}

// These chips' displays read 32-bit pixels in the standard order only.
std::vector<pipe::Modifier> Device::tiled_modifiers(Format /*format*/) const {
    using enum SwizzleMode;
    std::vector<pipe::Modifier> all;
    for (const SwizzleMode mode : {s_64kb_x, d_64kb_x, s_64kb, d_64kb}) all.push_back(modifier_of(gpu(), mode));
    return all;
}

auto Device::plan_shared(const pipe::TextureDesc& desc, const pipe::BufferLayout& layout) const
    -> std::optional<SharedPlan> {
    const SwizzleMode mode = mode_of(layout.modifier);
    const uint32_t bytes = format_info(desc.format).bytes, alignment = mode == SwizzleMode::linear ? 256 : 64 << 10;
    std::optional<Plane> plane =
        layout.stride ? lay_out_at_pitch(desc, mode, layout.stride / bytes) : lay_out_plane(desc, bytes, mode);
    if (!plane || layout.stride % bytes != 0 || layout.offset % alignment != 0) return std::nullopt;
    plane->offset = layout.offset;
    return SharedPlan{std::make_shared<Texture>(desc, Surface{.main = *plane, .size = plane->size}),
                      (plane->epitch + 1) * bytes, plane->size};
}

}  // namespace tepui::radeonsi
