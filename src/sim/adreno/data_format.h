// The a6xx's memory formats, as the vertex, texture and colour units convert them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "hw/adreno/registers.h"
#include "sim/reference/texel.h"

namespace tepui::sim::adreno {

// A Texel holds R, G, B and A here, whatever their order in memory. Those that a format lacks read as 0, 0, 0, 1.
class ElementFormat {
public:
    ElementFormat() = default;
    // Faults on a format that is invalid or not simulated.
    explicit ElementFormat(hw::adreno::DataFormat format, hw::adreno::Swap swap = {}, bool srgb = false);

    // Integers become floats, as the vertex fetcher can have it.
    ElementFormat scaled() const;

    hw::adreno::DataFormat format() const { return format_; }
    uint32_t bytes() const { return bytes_; }
    uint32_t block_size() const { return memory_.is_compressed() ? 4 : 1; }  // texels along each side of an element
    Number number() const { return is_srgb() ? Number::unorm : memory_.number; }
    bool is_integer() const { return memory_.is_integer(); }
    bool is_srgb() const { return memory_.number == Number::srgb; }
    uint32_t bits(uint32_t component) const { return memory_.bits[channel_[component]]; }  // 0 if absent
    bool is_two_bytes() const { return bytes_ == 2 && bits(0) == 8; }  // which tiles in a way of its own
    bool operator==(const ElementFormat& other) const {
        return format_ == other.format_ && channel_ == other.channel_ && memory_.number == other.memory_.number;
    }

    // `x` and `y` choose a texel of a compressed block.
    Texel load(const std::byte* element, uint32_t x = 0, uint32_t y = 0) const;
    // Clamps to the format's range, integers too. Only the components in `mask` change.
    void store(const Texel& value, std::byte* element, uint32_t mask = 0xf) const;
    // The bits of an element that hold the components in `mask`.
    std::array<std::byte, 16> bits_of(uint32_t mask) const;

private:
    hw::adreno::DataFormat format_{};
    TexelFormat memory_;
    std::array<uint8_t, 4> channel_{};  // of memory, for each component
    uint8_t bytes_ = 0;
    bool is_fixed_ = false;   // 16.16, which `memory_` has as scaled integers
    bool is_unorm8_ = false;  // four channels of it, which most pixels are
};

}  // namespace tepui::sim::adreno
