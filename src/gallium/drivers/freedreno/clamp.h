// The texture unit lacks pipe::Wrap::clamp. With a nearest filter it is clamp_to_edge; with a linear one, it is
// clamp_to_border of a coordinate that the shader has held to the texture.
#pragma once

#include "compiler/ir/function.h"
#include "pipe/state.h"

namespace tepui::freedreno {

// Masks of a stage's textures.
struct Clamps {
    std::array<uint32_t, 3> axes{};
    uint32_t unnormalized = 0;

    bool any() const { return (axes[0] | axes[1] | axes[2]) != 0; }
    bool operator==(const Clamps&) const = default;
};

inline bool blends_border(const pipe::Sampler& sampler) {
    return sampler.min_filter == pipe::Filter::linear && sampler.mag_filter == pipe::Filter::linear;
}

Clamps find_clamps(const pipe::Bindings& bindings, uint32_t textures);
void clamp_coordinates(ir::Function& function, const Clamps& clamps, bool has_derivatives);

}  // namespace tepui::freedreno
