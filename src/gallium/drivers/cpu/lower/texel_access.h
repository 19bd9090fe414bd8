// Texture and image instructions that name whole texels. Out of range, a texel reads as zero bits and is not written.
#pragma once

#include "gallium/drivers/cpu/lower/view.h"

namespace tepui::cpu {

// `op` is `read` for a texture and `load_global` for an image.
aux::Channels load_texel(const View& view, const ir::TextureOperands& operands, ir::Op op);
void store_texel(const View& view, const ir::TextureOperands& operands, ir::Bool may_write);
ir::UInt atomic_texel(const View& view, const ir::TextureOperands& operands, ir::Bool may_write);

// The extents, then the layers of an array.
aux::Channels view_size(const View& view, ir::Int level);

}  // namespace tepui::cpu
