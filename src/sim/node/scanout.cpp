#include "sim/node/scanout.h"

#include <drm_fourcc.h>

#include <algorithm>

#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim {
namespace {

constexpr TexelFormat bytes{{8, 8, 8, 8}}, tens{{10, 10, 10, 2}}, halves{{16, 16, 16, 16}, Number::floating};

constexpr ScanoutFormat formats[] = {
    {DRM_FORMAT_XRGB8888, bytes, false},      {DRM_FORMAT_ARGB8888, bytes, false},
    {DRM_FORMAT_XBGR8888, bytes, true},       {DRM_FORMAT_ABGR8888, bytes, true},
    {DRM_FORMAT_XRGB2101010, tens, false},    {DRM_FORMAT_ARGB2101010, tens, false},
    {DRM_FORMAT_XBGR2101010, tens, true},     {DRM_FORMAT_ABGR2101010, tens, true},
    {DRM_FORMAT_XBGR16161616F, halves, true}, {DRM_FORMAT_ABGR16161616F, halves, true},
    {DRM_FORMAT_RGB565, {{5, 6, 5}}, false},
};

PixelPlaces linear_places(const Framebuffer& framebuffer) {
    const uint64_t pitch = framebuffer.pitch, size = framebuffer.format->texel.bytes();
    return {pitch * (framebuffer.height - 1) + size * framebuffer.width,
            [=](uint32_t x, uint32_t y) { return pitch * y + size * x; }};
}

}  // namespace

std::span<const ScanoutFormat> scanout_formats() { return formats; }

std::vector<uint64_t> scanout_modifiers(const Tilings* tilings, const ScanoutFormat& format) {
    std::vector<uint64_t> all = tilings ? tilings->modifiers(format) : std::vector<uint64_t>();
    all.push_back(DRM_FORMAT_MOD_LINEAR);
    return all;
}

PixelPlaces find_pixels(const Tilings* tilings, const Framebuffer& framebuffer) {
    if (!std::ranges::count(scanout_modifiers(tilings, *framebuffer.format), framebuffer.modifier))
        refuse(EINVAL, "the display has no modifier {:#x} for this format", framebuffer.modifier);
    if (framebuffer.pitch / framebuffer.format->texel.bytes() < framebuffer.width)
        refuse(EINVAL, "a pitch of {} bytes does not hold {} pixels", framebuffer.pitch, framebuffer.width);
    try {
        PixelPlaces places =
            framebuffer.modifier == DRM_FORMAT_MOD_LINEAR ? linear_places(framebuffer) : tilings->places(framebuffer);
        if (!range_fits(framebuffer.offset, places.size, framebuffer.buffer->size()))
            refuse(EINVAL, "the framebuffer ends at byte {} of a buffer of {}", framebuffer.offset + places.size,
                   framebuffer.buffer->size());
        return places;
    } catch (const Fault& caught) {
        refuse(EINVAL, "{}", caught.message);
    }
}

// There is nothing behind the plane for alpha to show.
hw::Picture scan_out(const Framebuffer& framebuffer, const PixelPlaces& places, uint32_t x, uint32_t y, uint32_t width,
                     uint32_t height) {
    const ScanoutFormat& format = *framebuffer.format;
    const std::byte* const start = framebuffer.buffer->data() + framebuffer.offset;
    hw::Picture picture(width, height);
    for (uint32_t row = 0; row < height; ++row) {
        for (uint32_t column = 0; column < width; ++column) {
            const Texel texel = decode(format.texel, start + places.of(x + column, y + row));
            const auto byte = [&](unsigned c) -> uint8_t { return encode_channel(Number::unorm, 8, texel[c]); };
            picture.at(column, row) = {byte(format.red_first ? 0 : 2), byte(1), byte(format.red_first ? 2 : 0), 0xff};
        }
    }
    return picture;
}

}  // namespace tepui::sim
