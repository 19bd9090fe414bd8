// What one texture header shows of memory.
#pragma once

#include "sim/nvidia/formats.h"
#include "sim/nvidia/surface.h"
#include "sim/reference/sampler.h"

namespace tepui::sim::nvidia {

class TextureView final : public Image {
public:
    TextureView(Machine& machine, const nv::TextureHeader& described);

    // After the swizzle; or the depth alone, in the first channel, while `comparing`.
    Texel texel(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const override;
    // Null out of range. The address counts levels from the view's first.
    std::byte* element(const TexelAddress& address, Unit unit) const;
    Texel swizzled(const Texel& channels) const;
    Texel unswizzled(const Texel& channels) const;
    Texel load(const std::byte* data, uint32_t x, uint32_t y) const {
        return swizzled(format.load(data, x % 4, y % 4));
    }

    const nv::TextureHeader header;
    const TextureFormat format;
    const std::array<nv::Source, 4> sources;
    uint32_t layers = 1;  // each face of a cube counts
    mutable bool comparing = false;

private:
    // An instruction that names no sample takes the header's size as that of the whole grid of samples.
    SurfaceLayout layout_of(uint32_t level, bool by_sample) const;
    const Surface& surface(uint32_t level, uint32_t layer, bool by_sample, Unit unit) const;
    std::byte* at(const Surface& image, uint32_t x, uint32_t y, uint32_t z) const;

    struct Key {
        uint32_t level, layer;
        bool by_sample;
        Unit unit;
        auto operator<=>(const Key&) const = default;
    };

    Machine& machine_;
    uint32_t bytes_, block_shift_;
    mutable std::map<Key, Surface> surfaces_;
    mutable const std::pair<const Key, Surface>* last_ = nullptr;
};

}  // namespace tepui::sim::nvidia
