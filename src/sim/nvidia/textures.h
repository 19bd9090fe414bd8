// The texture unit: pools of headers and samplers, as the reference sampler's images.
#pragma once

#include <map>

#include "sim/nvidia/machine.h"
#include "sim/reference/sampler.h"

namespace tepui::sim::nvidia {

class TextureView;

// For one stage of a draw, or a dispatch.
class TextureUnit final : public Textures {
public:
    TextureUnit(Machine& machine, bool is_compute);
    ~TextureUnit() override;

    Channels sample(const TextureLookup& lookup) override;
    Channels gather(const TextureLookup& lookup, unsigned component) override;
    Channels fetch(const TexelAddress& address) override;
    std::array<float, 2> levels(const TextureLookup& lookup) override;
    Channels query(uint32_t handle, hw::nvidia::Query query, uint32_t level) override;
    Channels load(const TexelAddress& address) override;
    void store(const TexelAddress& address, const Channels& channels) override;
    std::byte* element(const TexelAddress& address, unsigned size, bool write) override;

private:
    // A header with a sampler.
    struct Pair {
        const TextureView* view;
        Sampler sampler;
        bool compares;
    };

    // Null beyond the pool: such a texture reads as zeros.
    const TextureView* view(uint32_t handle);
    const Pair& pair(uint32_t handle);
    Sampler read_sampler(uint32_t index, const TextureView& view, bool& compares) const;
    // It also tells the view whether its texels are compared.
    static Lookup resolve(const Pair& pair, const TextureLookup& lookup);

    Machine& machine_;
    bool is_compute_;
    std::map<uint32_t, std::unique_ptr<TextureView>> views_;
    std::map<uint32_t, Pair> pairs_;
};

}  // namespace tepui::sim::nvidia
