// A stage's bindings, split in two: the key holds what changes the generated code, and the table what the code reads.
#pragma once

#include <algorithm>

#include "compiler/passes/passes.h"
#include "pipe/state.h"

namespace tepui::cpu {

// A view and its sampler. State that cannot matter has its default value, so that it makes no new variant.
struct TextureKey {
    Format format = Format::none;  // none where nothing is bound
    bool read_stencil = false;
    std::array<Swizzle, 4> swizzle{};
    pipe::Filter min_filter{}, mag_filter{};
    pipe::MipFilter mip_filter{};  // none for a view of one level
    std::array<pipe::Wrap, 3> wrap{};
    pipe::Compare compare{};
    bool normalized = false, seamless_cube = false, anisotropic = false, gutters = false;

    bool operator==(const TextureKey&) const = default;
};

// Free of padding. It is large and mostly unused, so draws update one in place and compare only its bytes().
class BindingKey {
public:
    BindingKey() = default;
    BindingKey(const passes::Usage& usage, const pipe::Bindings& bindings) { update(usage, bindings); }

    bool operator==(const BindingKey& other) const { return std::ranges::equal(bytes(), other.bytes()); }
    void update(const passes::Usage& usage, const pipe::Bindings& bindings);
    std::span<const std::byte> bytes() const;

    // The table needs an alignment of 8. It points into the memory that the resources have at the time of the call,
    // whose gutters this fills.
    size_t table_size() const;
    void fill_table(const pipe::Bindings& bindings, std::byte* table) const;

    // Of entries that the shader uses.
    const TextureKey& texture(uint32_t entry) const;
    const TextureKey& image(uint32_t entry) const;
    // Where their descriptors lie in the table.
    int32_t texture_offset(uint32_t entry) const;
    int32_t image_offset(uint32_t entry) const;
    int32_t uniform_buffer_offset(uint32_t entry) const;
    int32_t storage_buffer_offset(uint32_t entry) const;

private:
    uint32_t textures_ = 0, images_ = 0, uniform_buffers_ = 0, storage_buffers_ = 0;
    std::array<TextureKey, ir::max_textures + ir::max_images> views_{};  // the textures in use, then the images
};

}  // namespace tepui::cpu
