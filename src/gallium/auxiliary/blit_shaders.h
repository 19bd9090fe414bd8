// The Blitter's programs. Each draws one triangle that covers the viewport, an instance to a layer.
#pragma once

#include "compiler/ir/program.h"

namespace tepui::aux {

struct BlitShaderKey {
    enum class Source : uint8_t {
        constants,     // four words for each colour target
        plane,         // filtered, at BlitConstants' coordinates
        volume,        // the same, from a 3D texture
        first_sample,  // the rest fetch from a multisampled texture
        same_sample,
        mean,
    };

    Source source = Source::constants;
    ir::ScalarKind kind = ir::ScalarKind::floating;
    uint8_t samples = 1;   // to take the mean of
    uint8_t colors = 0;    // a mask of the targets to write
    bool depth = false;    // comes from texture 0, as colour does
    bool stencil = false;  // comes from texture 1
    bool layered = false;

    bool operator==(const BlitShaderKey&) const = default;
};

// A fragment at p reads at (p - start) * step + source: in texels if it fetches, and normalised if it filters.
struct BlitConstants {
    struct Axis {
        float start, step, source;
    } x, y;
    float z;
};

// Texture i has component i of Y, U, V and alpha in its first channel.
struct YuvConstants {
    std::array<std::array<float, 2>, 4> scales;  // from a fragment's position to each texture's coordinates
    std::array<std::array<float, 4>, 3> matrix;  // R, G and B from (Y, U, V, 1)
};

// The vertex shader of them all. If layered, it also passes the layer in the first generic slot.
ir::Shader make_cover_shader(bool layered);
ir::Program make_blit_program(const BlitShaderKey& key);
ir::Program make_yuv_program();

}  // namespace tepui::aux
