// An image descriptor as the texture unit reads it, for as long as one instruction runs.
#pragma once

#include <optional>

#include "sim/amd/shader/transfer.h"
#include "sim/reference/sampler.h"

namespace tepui::sim::amd {

class ImageView final : public Image {
public:
    ImageView(const Workgroup& group, const uint32_t* words, MemoryAccess how);

    Texel texel(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const override;
    // Null outside the image. The level and the layer count from the view's first.
    uint8_t* element(uint32_t level, uint32_t x, uint32_t y, uint32_t z, uint32_t sample) const;

    // It has no memory, and all its components are zero.
    bool is_null() const { return format.bytes() == 0; }
    Sampler sampler_for(const hw::amd::SamplerDescriptor& state) const;

    hw::amd::ImageDescriptor descriptor;
    ElementFormat format;
    Swizzle swizzle;
    bool layered = false, multisampled = false;
    uint32_t layers = 1;

private:
    uint8_t* find(uint32_t level, uint32_t x, uint32_t y, uint32_t z, uint32_t sample) const;
    Texel border_color(const hw::amd::SamplerDescriptor& state) const;

    const Workgroup& group_;
    MemoryAccess how_;
    SurfaceShape shape_;
    mutable std::array<std::optional<SurfaceLevel>, 16> levels_;

    // Neighbouring lanes filter the same texels.
    static constexpr unsigned cache_size = 64;
    mutable uint64_t cached_ = 0;
    mutable std::array<uint64_t, cache_size> cache_keys_;
    mutable std::array<Texel, cache_size> cache_;
};

}  // namespace tepui::sim::amd
