// The 2D engine. It only moves bits here, as unsigned integers, and only of surfaces with one sample.
#pragma once

#include "gallium/drivers/freedreno/encoder.h"
#include "gallium/drivers/freedreno/surface.h"

namespace tepui::freedreno {

// The bits of a texel, from the first word on.
using TexelBits = std::array<uint32_t, 4>;

void copy_bytes(Encoder& encoder, uint64_t to, uint64_t from, uint64_t size);
// The boxes' z counts from the images' first layers.
void copy_texels(Encoder& encoder, uint32_t texel_size, const Image& to, const pipe::Box& to_box, const Image& from,
                 const pipe::Box& from_box);

// These follow Encoder::begin_work(), as one flush may serve several.
void fill(Encoder& encoder, const Image& image, const pipe::Box& box, uint32_t texel_size, const TexelBits& bits);
// One part of texels that have 24 bits of depth and 8 of stencil.
void fill_depth_or_stencil(Encoder& encoder, const Image& image, const pipe::Box& box, uint32_t bits, bool depth);

}  // namespace tepui::freedreno
