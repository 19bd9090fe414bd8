// How much memory a texture takes, and the two numbers from which the hardware finds its texels. The CPU never
// addresses a tiled surface, so the order within a block does not appear here.
#pragma once

#include "gallium/drm/resource.h"
#include "hw/amd/registers.h"

namespace tepui::radeonsi {

// Colour, depth or stencil, with all its levels and layers.
struct Plane {
    hw::amd::SwizzleMode mode = hw::amd::SwizzleMode::linear;
    uint32_t epitch = 0;  // less one: the texels in a row of the mip chain or, if that grows downwards, in a column
    uint64_t offset = 0, size = 0;
};

struct Surface {
    Plane main;     // colour or depth
    Plane stencil;  // in the same mode
    uint64_t size = 0;
};

// In any mode that the hardware allows for such a texture.
Plane lay_out_plane(const pipe::TextureDesc& desc, uint32_t texel_bytes, hw::amd::SwizzleMode mode);
// Of one level, at a pitch of so many texels. Nothing if the mode does not allow that pitch.
std::optional<Plane> lay_out_at_pitch(const pipe::TextureDesc& desc, hw::amd::SwizzleMode mode, uint32_t pitch);
// Chooses the mode.
Surface lay_out(const pipe::TextureDesc& desc);

struct Texture final : drm::Texture {
    Texture(const pipe::TextureDesc& desc, const Surface& layout) : drm::Texture(desc), surface(layout) {}
    void become(const drm::Texture& other) override { *this = static_cast<const Texture&>(other); }

    Surface surface;
};

inline const Texture& own(const pipe::Texture& texture) { return static_cast<const Texture&>(texture); }

}  // namespace tepui::radeonsi
