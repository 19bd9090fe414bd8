// The a6xx's memory formats, as the vertex, texture and colour units convert them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "hw/adreno/registers.h"

namespace tepui::sim::adreno {

// R, G, B and A: floats by their bits, or integers. Those that a format lacks read as 0, 0, 0, 1.
using Components = std::array<uint32_t, 4>;

class ElementFormat {
public:
    enum class Number : uint8_t { unorm, snorm, uint, sint, floating, fixed };

    ElementFormat() = default;
    // Faults on a format that is invalid or not simulated.
    explicit ElementFormat(hw::adreno::DataFormat format, hw::adreno::Swap swap = {}, bool srgb = false);

    hw::adreno::DataFormat format() const { return format_; }
    uint32_t bytes() const { return bytes_; }
    uint32_t block_size() const { return block_size_; }  // texels along each side of an element: 4 if compressed
    Number number() const { return number_; }
    bool is_integer() const { return number_ == Number::uint || number_ == Number::sint; }
    bool is_srgb() const { return srgb_; }
    uint32_t bits(uint32_t component) const { return bits_[component]; }  // 0 if absent
    bool is_two_bytes() const { return bytes_ == 2 && bits_[0] == 8; }    // which tiles in a way of its own

    // `x` and `y` choose a texel of a compressed block.
    Components load(const std::byte* element, uint32_t x = 0, uint32_t y = 0) const;
    // Clamps to the format's range, integers too. Only the components in `mask` change.
    void store(const Components& value, std::byte* element, uint32_t mask = 0xf) const;

private:
    hw::adreno::DataFormat format_{};
    Number number_{};
    bool srgb_ = false;
    uint8_t bytes_ = 0, block_size_ = 1;
    std::array<uint8_t, 4> bits_{}, low_{};  // of each component, after the swap
};

}  // namespace tepui::sim::adreno
