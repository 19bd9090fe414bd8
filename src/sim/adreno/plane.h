// A surface that the render back end or a copy works on, in memory or in GMEM.
#pragma once

#include <algorithm>

#include "sim/adreno/machine.h"

namespace tepui::sim::adreno {

// The pixels of [left, right) by [top, bottom).
struct Rectangle {
    uint32_t left = 0, top = 0, right = 0, bottom = 0;

    // From two registers, whose corners are inclusive.
    template <class TopLeft, class BottomRight>
    static Rectangle of(const StateRegisters& registers, unsigned index = 0) {
        const auto first = registers.get<TopLeft>(index);
        const auto last = registers.get<BottomRight>(index);
        return {first.x, first.y, last.x + 1, last.y + 1};
    }
    Rectangle operator&(const Rectangle& other) const {
        return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                std::min(bottom, other.bottom)};
    }
    bool operator==(const Rectangle&) const = default;
    bool is_empty() const { return left >= right || top >= bottom; }
};

constexpr uint32_t sample_count(Samples samples) { return 1U << static_cast<uint32_t>(samples); }

// A tiled surface has its channels in their natural order, and so has GMEM.
inline ElementFormat target_format(DataFormat format, TileMode tile_mode, Swap swap, bool srgb = false) {
    return ElementFormat(format, tile_mode == TileMode::linear ? swap : Swap::wzyx, srgb);
}

class Plane {
public:
    enum class Access : bool { read, write };

    // Only `area` is touched, which also stands for the shape's size. A layer is checked when it is first used.
    Plane(Machine& machine, Unit unit, Access access, SurfaceShape shape, const ElementFormat& format,
          const Rectangle& area, AddressConfig addressing);
    // A bin, whose rows follow one another from `offset` on.
    Plane(Machine& machine, uint32_t offset, const ElementFormat& format, uint32_t samples, const Rectangle& bin);

    const ElementFormat& format() const { return format_; }
    uint32_t samples() const { return surface_.shape().samples; }
    uint32_t pixel_bytes() const { return pixel_bytes_; }

    // Its first sample. That of a read-only plane must not be written.
    std::byte* pixel(uint32_t x, uint32_t y, uint32_t layer = 0) {
        if (layer != layer_) map(layer);
        return data_ + surface_.offset(x, y);
    }
    // From the first pixel of a quad to another.
    uint32_t within_quad(unsigned pixel) const { return pixel % 2 * pixel_bytes_ + pixel / 2 * quad_row_; }
    // How many pixels from column x on lie side by side.
    uint32_t run_from(uint32_t x) const { return surface_.shape().tile_mode == TileMode::tiled ? 2 - x % 2 : ~0U; }

private:
    void map(uint32_t layer);

    Machine& machine_;
    Unit unit_{};
    Access access_{};
    ElementFormat format_;
    Surface surface_;
    uint32_t pixel_bytes_, quad_row_;
    uint64_t unused_bytes_ = 0;  // before the area
    bool in_gmem_ = false;
    uint32_t layer_ = ~0U;
    std::byte* data_ = nullptr;
};

// The mean of a pixel's samples, or its first.
Texel resolve_samples(const ElementFormat& format, const std::byte* pixel, uint32_t samples);

// Sets the bits of `mask` in every sample of an area.
void fill(Plane& plane, const Rectangle& area, const std::array<std::byte, 16>& value,
          const std::array<std::byte, 16>& mask);
// Between planes with pixels of one size. The area is that of `to`.
void copy_pixels(Plane& to, const Rectangle& area, Plane& from, uint32_t from_x, uint32_t from_y);

}  // namespace tepui::sim::adreno
