// Formats by the codes of the kernel's drm_fourcc.h, which dma-bufs, GBM and Wayland all use.
#pragma once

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

}  // namespace tepui::wsi
