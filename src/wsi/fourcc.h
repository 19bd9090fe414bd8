// Formats by the codes of the kernel's drm_fourcc.h, which dma-bufs, GBM and Wayland all use.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "format/format.h"

namespace tepui::wsi {

struct Fourcc {
    uint32_t code;
    Format format;
};

// Each has one plane.
std::span<const Fourcc> fourccs();
// An sRGB format has that of its linear twin.
std::optional<uint32_t> fourcc_of(Format format);
// Format::none for a code that is not among them.
Format format_of(uint32_t fourcc);

// Video, as the textures through which its components can be read.
struct YuvFourcc {
    struct Component {
        uint8_t plane;
        Format format;
        Swizzle channel;
    };

    uint32_t code;
    uint8_t x_shift, y_shift;             // of chroma
    std::array<Component, 3> components;  // Y, U and V
    Swizzle alpha = Swizzle::one;         // in the texels of Y

    uint32_t planes() const { return 1U + std::max(components[1].plane, components[2].plane); }
};

std::span<const YuvFourcc> yuv_fourccs();
const YuvFourcc* find_yuv(uint32_t fourcc);

}  // namespace tepui::wsi
