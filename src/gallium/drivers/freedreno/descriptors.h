// What shaders find in memory about textures, samplers and buffers. A descriptor of zeros reads as zeros.
#pragma once

#include "gallium/auxiliary/program_info.h"
#include "gallium/drivers/freedreno/surface.h"
#include "pipe/state.h"

namespace tepui::freedreno {

using ViewWords = std::array<uint32_t, TextureDescriptor::dwords>;

// A range that lies within its buffer.
struct Extent {
    uint64_t address = 0, size = 0;
};

ViewWords describe_texture(const pipe::TextureView& view, const aux::TextureShape& shape, bool storage);
ViewWords describe_buffer(Extent extent, Format format, const std::array<tepui::Swizzle, 4>& swizzle);

// Its border colour is the table's first.
SamplerDescriptor describe_sampler(const pipe::Sampler& sampler, const aux::TextureShape& shape);
bool reads_border(const SamplerDescriptor& sampler);
BorderColor describe_border(const pipe::Color& color, const pipe::TextureView& view);

}  // namespace tepui::freedreno
