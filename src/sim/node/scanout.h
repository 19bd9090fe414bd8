// How the display reads a picture from memory.
#pragma once

#include <functional>
#include <span>

#include "hw/capture/picture.h"
#include "sim/node/buffer.h"
#include "sim/reference/texel.h"

namespace tepui::sim {

struct ScanoutFormat {
    uint32_t fourcc;
    TexelFormat texel;
    bool red_first;  // in memory; or else blue is
};
std::span<const ScanoutFormat> scanout_formats();

struct Framebuffer {
    std::shared_ptr<Buffer> buffer;
    const ScanoutFormat* format = nullptr;
    uint32_t width = 0, height = 0, offset = 0, pitch = 0;
    uint64_t modifier = 0;
};

// In bytes, from the framebuffer's offset on.
struct PixelPlaces {
    uint64_t size;
    std::function<uint64_t(uint32_t x, uint32_t y)> of;
};

// What a vendor's folder supplies: the layouts that its display reads besides the linear one.
class Tilings {
public:
    virtual ~Tilings() = default;

    virtual std::vector<uint64_t> modifiers(const ScanoutFormat& format) const = 0;
    // What the kernel has on record, for a framebuffer that names none.
    virtual uint64_t implicit_modifier(const Buffer& buffer) const = 0;
    // For one of the modifiers. Refuses, or faults on, a pitch or an offset that the layout does not allow.
    virtual PixelPlaces places(const Framebuffer& framebuffer) const = 0;
};

// The linear one too. Without `tilings`, only that.
std::vector<uint64_t> scanout_modifiers(const Tilings* tilings, const ScanoutFormat& format);
// Refuses a framebuffer that the display cannot read, or that is not all within its buffer.
PixelPlaces find_pixels(const Tilings* tilings, const Framebuffer& framebuffer);
// A rectangle that lies within the framebuffer.
hw::Picture scan_out(const Framebuffer& framebuffer, const PixelPlaces& places, uint32_t x, uint32_t y, uint32_t width,
                     uint32_t height);

}  // namespace tepui::sim
