// What shaders read to find buffers, images and samplers. Each function adds the memory that it names to the batch.
#pragma once

#include "gallium/auxiliary/program_info.h"
#include "gallium/drivers/radeonsi/formats.h"
#include "gallium/drm/context.h"

namespace tepui::radeonsi {

using Descriptor4 = std::array<uint32_t, 4>;
using Descriptor8 = std::array<uint32_t, 8>;

// Untyped, and addressed in bytes.
constexpr Descriptor4 raw_descriptor(uint64_t address, uint32_t size) {
    using amd::Select;
    return amd::BufferDescriptor{.base_address = address,
                                 .num_records = size,
                                 .dst_sel_x = Select::x,
                                 .dst_sel_y = Select::y,
                                 .dst_sel_z = Select::z,
                                 .dst_sel_w = Select::w,
                                 .num_format = amd::NumberFormat::floating,
                                 .data_format = amd::DataFormat::d32}
        .pack();
}

Descriptor4 buffer_descriptor(drm::Context& context, const pipe::BufferRange& range, drm::Use use);
Descriptor4 texel_buffer_descriptor(drm::Context& context, const pipe::TextureView& view, drm::Use use);
struct VertexFetch {
    TexelFormat format;
    uint32_t element_size = 0;
};
VertexFetch vertex_fetch(pipe::VertexFormat format);
Descriptor4 vertex_descriptor(drm::Context& context, const pipe::VertexAttribute& attribute, const VertexFetch& fetch);
Descriptor8 texture_descriptor(drm::Context& context, const pipe::TextureView& view, aux::TextureShape shape);
Descriptor8 image_descriptor(drm::Context& context, const pipe::TextureView& view, aux::TextureShape shape,
                             drm::Use use);

// The table of border colours that samplers index. It only grows, so the GPU may be reading it meanwhile.
class BorderColors {
public:
    explicit BorderColors(drm::Allocator& allocator) : allocator_(allocator) {}

    // Whether another draw might not fit.
    bool is_full() const { return colors_.size() + size_t{3} * ir::max_textures > capacity; }
    // At the start of a submission. Returns the table's address.
    uint64_t start(drm::Batch& batch);
    uint32_t index_of(const pipe::Color& color);

private:
    static constexpr size_t capacity = 256;

    drm::Allocator& allocator_;
    drm::MemoryRef memory_;
    std::vector<pipe::Color> colors_;
};

Descriptor4 sampler_descriptor(const pipe::Sampler& sampler, const pipe::TextureView& view, aux::TextureShape shape,
                               BorderColors& borders);

}  // namespace tepui::radeonsi
