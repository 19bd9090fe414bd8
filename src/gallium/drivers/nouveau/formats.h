// Formats as the hardware names them.
#pragma once

#include <optional>

#include "gallium/drivers/nouveau/kernel.h"
#include "pipe/state.h"

namespace tepui::nouveau {

struct TextureFormat {
    nv::Components components;
    std::array<nv::ChannelType, 4> types;
    std::array<nv::Source, 4> sources;  // of R, G, B and A
    nv::Source one;
};

// Nothing if it cannot be sampled.
std::optional<TextureFormat> texture_format(Format format, bool read_stencil = false);
// `disabled` if it cannot be rendered to. A format without alpha may become one that has it.
nv::ColorFormat color_format(Format format);
nv::DepthFormat depth_format(Format format);
Kind kind_of(Format format);
bool supports(Format format, pipe::Usage usage);

// Doubles and fixed point are left to the shader, which takes them as words.
bool is_fetched_as_words(pipe::VertexFormat format);
nv::VertexAttribute vertex_format(pipe::VertexFormat format);

}  // namespace tepui::nouveau
