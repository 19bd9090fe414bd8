// pipe::Context::copy of textures, as a draw.
#pragma once

#include <vector>

#include "pipe/device.h"

namespace tepui::aux {

// The unsigned integer format with texels of the same size.
Format bits_format(Format format);

// Colours move as integers. Hardware keeps depth and stencil in layouts of its own, so between those and a colour
// texture the shader packs or unpacks the format's bits. No pass may be open.
class Copier {
public:
    Copier(pipe::Device& device, pipe::Context& context);
    ~Copier();

    void copy(pipe::Texture& to, uint32_t to_level, const pipe::Box& to_box, pipe::Texture& from, uint32_t from_level,
              const pipe::Box& from_box);

private:
    struct State;

    pipe::Device& device_;
    pipe::Context& context_;
    std::unique_ptr<State> state_;  // made on first use
};

}  // namespace tepui::aux
