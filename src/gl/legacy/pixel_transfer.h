// The scales, biases and maps of glPixelTransfer and glPixelMap.
#pragma once

#include "format/convert.h"
#include "gl/legacy/profile.h"

namespace tepui::gl::legacy {

constexpr uint32_t pixel_map_count = GL_PIXEL_MAP_A_TO_A - GL_PIXEL_MAP_I_TO_I + 1;

struct PixelTransfer final : TexelFilter {
    PixelTransfer() { maps.fill({0}); }

    void colors(std::span<Rgba> colors) const override;
    void depths(std::span<double> depths) const override;
    void stencils(std::span<uint32_t> stencils) const override;
    void look_up(std::span<const uint32_t> indices, std::span<Rgba> colors) const override;

    PixelMode mode;  // a copy of the state's
    std::array<std::vector<float>, pixel_map_count> maps;
};

// Tells the core, after any change to the pixel mode or the maps.
void update_pixel_transfer(Profile& profile);

std::optional<Value> get_pixel_transfer_state(const Profile& profile, GLenum name);

}  // namespace tepui::gl::legacy
