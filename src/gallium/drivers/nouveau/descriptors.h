// Texture headers and samplers, and the pools in which shaders find them by number.
#pragma once

#include <unordered_map>

#include "compiler/nv50/nv50.h"
#include "gallium/auxiliary/program_info.h"
#include "gallium/drivers/nouveau/chip.h"
#include "gallium/drm/context.h"
#include "util/hash.h"

namespace tepui::nouveau {

using PoolEntry = std::array<uint32_t, 8>;

// It only grows, so the GPU may read it meanwhile. Once it is full, the next submission gets another.
class DescriptorPool {
public:
    static constexpr uint32_t capacity = 2048;

    // For a submission. Returns the pool's address.
    uint64_t start(drm::Allocator& allocator, drm::Batch& batch);
    // Whether a draw might not fit.
    bool is_full() const { return indices_.size() + 3 * (ir::max_textures + ir::max_images) > capacity; }
    uint32_t index_of(const PoolEntry& descriptor);

private:
    struct Hash {
        size_t operator()(const PoolEntry& words) const { return hash_bytes(words.data(), sizeof words); }
    };
    drm::MemoryRef memory_;
    std::unordered_map<PoolEntry, uint32_t, Hash> indices_;
};

// The texture joins the context's batch. Where nothing is bound, the header shows no level of the memory at `zeros`.
PoolEntry texture_header(drm::Context& context, const pipe::TextureView& view, aux::TextureShape shape, drm::Use use,
                         uint64_t zeros);
PoolEntry sampler_descriptor(const pipe::Sampler& sampler, const pipe::TextureView& view, aux::TextureShape shape);

nv50::ResourceKey resource_key(const aux::StageInfo& info, const pipe::Bindings& bindings);

}  // namespace tepui::nouveau
