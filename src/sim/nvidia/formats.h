// The formats of colour targets, textures and vertices, as the reference's.
#pragma once

#include "sim/nvidia/method_state.h"
#include "sim/reference/texel.h"

namespace tepui::sim::nvidia {

// Each faults on a format that is not simulated.

struct TargetFormat {
    enum Order : uint8_t { rgba, bgra, rgbx, bgrx, alpha };
    static TargetFormat of(nv::ColorFormat format);

    // These take and give the shader's order of channels.
    Texel load(const std::byte* data) const;
    void store(Texel color, std::byte* data, unsigned mask = 0xf) const;

    TexelFormat texel;
    Order order = rgba;
};

// Before the header's swizzle.
struct TextureFormat {
    TextureFormat(const nv::TextureHeader& header, const Chip& chip);

    Texel load(const std::byte* data, unsigned x = 0, unsigned y = 0) const;

    TexelFormat texel;
    std::array<Number, 4> numbers{};  // depth and stencil differ
    bool is_mixed = false;
    unsigned depth_channel = 0;
};

TexelFormat vertex_format(const nv::VertexAttribute& attribute);

}  // namespace tepui::sim::nvidia
