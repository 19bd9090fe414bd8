// Textures, images, buffers and samplers, from their descriptors. Each is decoded once a draw.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "hw/adreno/registers.h"
#include "sim/adreno/shader/shader.h"
#include "sim/adreno/surface.h"
#include "sim/reference/sampler.h"

namespace tepui::sim::adreno {

// What a texture descriptor describes. One of all zeros is empty.
class Resource : public Image {
public:
    struct Position {
        uint32_t x = 0, y = 0, z = 0, level = 0, sample = 0;
    };

    Resource(ShaderMemory& memory, const uint32_t* words, const AddressConfig& addressing);

    const hw::adreno::TextureDescriptor& descriptor() const { return descriptor_; }
    const ElementFormat& format() const { return format_; }
    bool is_empty() const { return descriptor_.address == 0 && descriptor_.tile_mode != hw::adreno::TileMode::gmem; }
    bool is_buffer() const { return descriptor_.type == hw::adreno::TextureType::buffer; }
    uint32_t layers() const { return descriptor_.depth * (cube ? 6 : 1); }
    uint32_t samples() const { return 1U << static_cast<unsigned>(descriptor_.samples); }

    // Nothing if it is outside.
    std::optional<uint64_t> address_of(const Position& position) const;
    // Likewise, of bytes in a buffer.
    std::optional<uint64_t> address_of_bytes(uint64_t offset, uint32_t bytes) const;

    // Through the texture cache. Outside, all four components are 0.
    Texel fetch(const Position& position) const;
    Texel texel(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const override;
    Texel swizzled(const Texel& texel) const;

private:
    struct Level {
        Surface surface;
        std::vector<const std::byte*> layers;  // each is mapped, and checked against the caches, when first read
    };

    Level& level(uint32_t index) const;
    Texel load(const Position& position) const;

    ShaderMemory& memory_;
    const AddressConfig& addressing_;
    hw::adreno::TextureDescriptor descriptor_;
    ElementFormat format_;
    bool swizzles_ = true;
    uint64_t buffer_address_ = 0;
    mutable std::array<std::optional<Level>, 16> levels_;
};

// A descriptor in the stage's own table, or in one of the bindless sets.
struct Binding {
    uint32_t index = 0;
    bool bindless = false;
    uint32_t set = 0;
};

class Descriptors {
public:
    Descriptors(ShaderMemory& memory, const ShaderState& state) : memory_(memory), state_(state) {}

    const Resource& texture(Binding binding);
    const Resource& image(Binding binding);
    // With the border colour in the encoding that this texture reads.
    const Sampler& sampler(Binding binding, const Resource& texture);
    hw::adreno::UboDescriptor uniform_buffer(Binding binding);

private:
    uint64_t locate(Binding binding, const DescriptorTable& table, uint32_t words, std::string_view kind) const;
    const uint32_t* words_at(uint64_t address, uint32_t count) const;
    const Resource& resource_at(uint64_t address);
    Texel border(const hw::adreno::SamplerDescriptor& sampler, const ElementFormat& format) const;

    ShaderMemory& memory_;
    const ShaderState& state_;
    std::unordered_map<uint64_t, Resource> resources_;  // by the descriptor's address
    std::unordered_map<uint64_t, Sampler> samplers_;    // by that and the format
};

}  // namespace tepui::sim::adreno
