// GFX9's memory formats, as texture, buffer and colour units convert them.
#pragma once

#include <array>
#include <cstdint>

#include "hw/amd/registers.h"
#include "sim/reference/texel.h"

namespace tepui::sim::amd {

// Components X to W before any dst_sel or swap: floats by their bits, or integers. Absent ones read as 0, 0, 0, 1.
using Components = std::array<uint32_t, 4>;

class ElementFormat {
public:
    ElementFormat() = default;
    // Faults on a format that is invalid or not simulated.
    ElementFormat(hw::amd::DataFormat data, hw::amd::NumberFormat number);

    uint32_t bytes() const { return bytes_; }
    // Texels along each side of an element: 4 if compressed.
    uint32_t block_size() const { return texel_.is_compressed() ? 4 : 1; }
    uint32_t components() const { return components_; }
    uint32_t bits(uint32_t component) const { return texel_.bits[component]; }
    hw::amd::NumberFormat number() const { return number_; }
    bool is_integer() const { return texel_.is_integer(); }

    // `x` and `y` choose a texel of a compressed block. sRGB applies to X, Y and Z.
    Components load(const void* element, uint32_t x = 0, uint32_t y = 0) const;
    // Clamps to the format's range, integers too. Only the components in `mask` change.
    void store(const Components& value, void* element, uint32_t mask = 0xf) const;

private:
    // The commonest formats have a short way. Depth and stencil have their own types, whatever the number format.
    enum class Kind : uint8_t { general, words, unorm_bytes, depth_stencil };

    TexelFormat texel_;
    hw::amd::NumberFormat number_{};
    Kind kind_ = Kind::general;
    uint8_t bytes_ = 0, components_ = 0;
};

}  // namespace tepui::sim::amd
