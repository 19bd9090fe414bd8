// A colour, depth or stencil surface as a draw reaches it.
#pragma once

#include "sim/amd/machine.h"

namespace tepui::sim::amd {

struct Pixel {
    uint32_t x, y, layer;
};

// Mappings and flushes are checked for lines of 256 bytes, which no two levels or layers share, and recent lines are
// remembered.
class RenderSurface {
public:
    struct View {
        uint32_t level, first_layer, last_layer;
    };

    // `accessor` reads and `writer` writes, to the caches' rules.
    RenderSurface(Machine& machine, const SurfaceShape& shape, const View& view, Unit accessor, Unit writer);

    uint32_t samples() const { return samples_; }
    // The surface's samples that a mask of the rasteriser's stands for.
    uint32_t samples_of(uint32_t coverage, uint32_t raster_samples) const {
        return raster_samples == samples_ ? coverage : coverage ? (1U << samples_) - 1 : 0;
    }
    // Faults unless samples_of() has an answer.
    void expect_samples(uint32_t raster_samples) const;

    std::byte* element(const Pixel& pixel, uint32_t sample, bool write) {
        const uint32_t layer = std::min(view_.first_layer + pixel.layer, view_.last_layer);
        const uint64_t address = level_.address(pixel.x, pixel.y, layer, sample), number = address / line_bytes;
        Line& line = lines_[(number ^ number >> 8) % lines_.size()];
        if (line.number != number || write > line.written) line = fetch(number, write);
        return line.data + address % line_bytes;
    }

private:
    static constexpr uint32_t line_bytes = 256;

    struct Line {
        uint64_t number : 63 = ~uint64_t{0} >> 1;
        bool written : 1 = false;
        std::byte* data = nullptr;
    };

    Line fetch(uint64_t number, bool write);

    Machine& machine_;
    SurfaceLevel level_;
    View view_;
    uint32_t samples_;
    Unit accessor_, writer_;
    std::array<Line, 256> lines_;
};

}  // namespace tepui::sim::amd
