#include "wsi/fourcc.h"

#include <drm_fourcc.h>

namespace tepui::wsi {
namespace {

// The kernel's names go from the highest bit down, and ours from the lowest up.
constexpr Fourcc table[] = {
    {DRM_FORMAT_ARGB8888, Format::bgra8_unorm},
    {DRM_FORMAT_XRGB8888, Format::bgrx8_unorm},
    {DRM_FORMAT_ABGR8888, Format::rgba8_unorm},
    {DRM_FORMAT_XBGR8888, Format::rgbx8_unorm},
    {DRM_FORMAT_RGB565, Format::b5g6r5_unorm},
    {DRM_FORMAT_ARGB2101010, Format::bgr10a2_unorm},
    {DRM_FORMAT_XRGB2101010, Format::bgr10x2_unorm},
    {DRM_FORMAT_ABGR2101010, Format::rgb10a2_unorm},
    {DRM_FORMAT_XBGR2101010, Format::rgb10x2_unorm},
    {DRM_FORMAT_ABGR16161616F, Format::rgba16_float},
    {DRM_FORMAT_XBGR16161616F, Format::rgbx16_float},
    {DRM_FORMAT_ABGR16161616, Format::rgba16_unorm},
    {DRM_FORMAT_XBGR16161616, Format::rgbx16_unorm},
    {DRM_FORMAT_R8, Format::r8_unorm},
    {DRM_FORMAT_GR88, Format::rg8_unorm},
    {DRM_FORMAT_R16, Format::r16_unorm},
    {DRM_FORMAT_GR1616, Format::rg16_unorm},
};

}  // namespace

std::span<const Fourcc> fourccs() { return table; }

std::optional<uint32_t> fourcc_of(Format format) {
    for (const Fourcc& row : table)
        if (row.format == linear_twin(format)) return row.code;
    return std::nullopt;
}

Format format_of(uint32_t fourcc) {
    for (const Fourcc& row : table)
        if (row.code == fourcc) return row.format;
    return Format::none;
}

}  // namespace tepui::wsi
