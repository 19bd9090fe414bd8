// Where GFX9 keeps each element of an image: linear rows, or swizzled blocks with their mip chain and mip tail.
#pragma once

#include <array>
#include <cstdint>

#include "hw/amd/registers.h"

namespace tepui::sim::amd {

// The part of GB_ADDR_CONFIG that swizzling depends on. Pipes interleave every 256 bytes.
struct AddressConfig {
    uint8_t pipes_log2;  // of all shader engines together
    uint8_t banks_log2;
};

// What registers or a descriptor say of a surface. Sizes count elements: a compressed block is one element.
struct SurfaceShape {
    uint64_t address = 0;  // with an _x mode, the bits inside a block hold the pipe and bank XOR
    hw::amd::SwizzleMode mode = hw::amd::SwizzleMode::linear;
    bool is_3d = false;
    uint32_t element_bytes = 4;
    uint32_t samples = 1;
    uint32_t width = 1, height = 1;
    uint32_t depth = 1;  // of a 3D surface
    uint32_t levels = 1;
    uint32_t epitch = 0;  // the mip chain's pitch less one, or its height less one if the chain grows downwards
};

// One mip level. It is cheap to make, and address() is a few table look-ups.
class SurfaceLevel {
public:
    SurfaceLevel() = default;
    // Faults if the hardware has no such layout, or if epitch contradicts the sizes.
    SurfaceLevel(const AddressConfig& config, const SurfaceShape& shape, uint32_t level);

    // `z` is a layer or a slice. The caller keeps coordinates inside the level.
    uint64_t address(uint32_t x, uint32_t y, uint32_t z, uint32_t sample = 0) const {
        const uint64_t block = base_ + (z >> block_log2_[2]) * slice_bytes_ + (y >> block_log2_[1]) * row_bytes_ +
                               uint64_t{x >> block_log2_[0]} * block_bytes_;
        if (!pattern_) return block;
        return block + (pattern_->of(0, x) ^ pattern_->of(1, y) ^ pattern_->of(2, z) ^ pattern_->of(3, sample) ^ xor_);
    }

    // An offset in a block is the XOR of one term each for x, y, z and the sample.
    struct Pattern {
        uint32_t of(uint32_t axis, uint32_t value) const {
            return low[axis][value & 127] ^ high[axis][value >> 7 & 127];
        }

        std::array<std::array<uint16_t, 128>, 4> low, high;
        std::array<uint8_t, 3> block_log2;
    };

private:
    void lay_out_linear(const SurfaceShape& shape, uint32_t level);
    void lay_out_tiled(const AddressConfig& config, const SurfaceShape& shape, uint32_t level);

    const Pattern* pattern_ = nullptr;
    uint64_t base_ = 0, row_bytes_ = 0, slice_bytes_ = 0;
    uint32_t block_bytes_ = 0, xor_ = 0;
    std::array<uint8_t, 3> block_log2_{};
};

// Faults if the descriptor's format is unknown, or it asks for compression.
SurfaceShape shape_of(const hw::amd::ImageDescriptor& image);

}  // namespace tepui::sim::amd
