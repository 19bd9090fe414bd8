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

using enum Swizzle;
constexpr Format r8 = Format::r8_unorm, rg8 = Format::rg8_unorm, rgba8 = Format::rgba8_unorm;
constexpr Format r16 = Format::r16_unorm, rg16 = Format::rg16_unorm, rgba16 = Format::rgba16_unorm;
constexpr Format tens = Format::rgb10a2_unorm;

// clang-format off
constexpr YuvFourcc yuv_table[] = {
    {DRM_FORMAT_NV12,     1, 1, {{{0, r8, x},     {1, rg8, x},    {1, rg8, y}}}},
    {DRM_FORMAT_NV21,     1, 1, {{{0, r8, x},     {1, rg8, y},    {1, rg8, x}}}},
    {DRM_FORMAT_NV16,     1, 0, {{{0, r8, x},     {1, rg8, x},    {1, rg8, y}}}},
    {DRM_FORMAT_P010,     1, 1, {{{0, r16, x},    {1, rg16, x},   {1, rg16, y}}}},
    {DRM_FORMAT_P012,     1, 1, {{{0, r16, x},    {1, rg16, x},   {1, rg16, y}}}},
    {DRM_FORMAT_P016,     1, 1, {{{0, r16, x},    {1, rg16, x},   {1, rg16, y}}}},
    {DRM_FORMAT_YUV420,   1, 1, {{{0, r8, x},     {1, r8, x},     {2, r8, x}}}},
    {DRM_FORMAT_YVU420,   1, 1, {{{0, r8, x},     {2, r8, x},     {1, r8, x}}}},
    {DRM_FORMAT_YUV422,   1, 0, {{{0, r8, x},     {1, r8, x},     {2, r8, x}}}},
    {DRM_FORMAT_YUV444,   0, 0, {{{0, r8, x},     {1, r8, x},     {2, r8, x}}}},
    {DRM_FORMAT_YUYV,     1, 0, {{{0, rg8, x},    {0, rgba8, y},  {0, rgba8, w}}}},
    {DRM_FORMAT_YVYU,     1, 0, {{{0, rg8, x},    {0, rgba8, w},  {0, rgba8, y}}}},
    {DRM_FORMAT_UYVY,     1, 0, {{{0, rg8, y},    {0, rgba8, x},  {0, rgba8, z}}}},
    {DRM_FORMAT_VYUY,     1, 0, {{{0, rg8, y},    {0, rgba8, z},  {0, rgba8, x}}}},
    {DRM_FORMAT_Y210,     1, 0, {{{0, rg16, x},   {0, rgba16, y}, {0, rgba16, w}}}},
    {DRM_FORMAT_Y212,     1, 0, {{{0, rg16, x},   {0, rgba16, y}, {0, rgba16, w}}}},
    {DRM_FORMAT_Y216,     1, 0, {{{0, rg16, x},   {0, rgba16, y}, {0, rgba16, w}}}},
    {DRM_FORMAT_XYUV8888, 0, 0, {{{0, rgba8, z},  {0, rgba8, y},  {0, rgba8, x}}}},
    {DRM_FORMAT_AYUV,     0, 0, {{{0, rgba8, z},  {0, rgba8, y},  {0, rgba8, x}}}, w},
    {DRM_FORMAT_Y410,     0, 0, {{{0, tens, y},   {0, tens, x},   {0, tens, z}}}, w},
    {DRM_FORMAT_Y412,     0, 0, {{{0, rgba16, y}, {0, rgba16, x}, {0, rgba16, z}}}, w},
    {DRM_FORMAT_Y416,     0, 0, {{{0, rgba16, y}, {0, rgba16, x}, {0, rgba16, z}}}, w},
};
// clang-format on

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

std::span<const YuvFourcc> yuv_fourccs() { return yuv_table; }

const YuvFourcc* find_yuv(uint32_t fourcc) {
    const YuvFourcc* found = std::ranges::find(yuv_table, fourcc, &YuvFourcc::code);
    return found == std::end(yuv_table) ? nullptr : found;
}

}  // namespace tepui::wsi
