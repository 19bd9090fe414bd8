// Texture instructions that go through a sampler.
#pragma once

#include "gallium/drivers/cpu/lower/view.h"

namespace tepui::cpu {

// The difference across a lane's 2 by 2 pixels along x (axis 0) or y. Outside a fragment shader it is zero.
ir::Float derivative(ir::Stage stage, ir::Float value, uint32_t axis);

// For the sample opcodes, gather and query_lod.
aux::Channels sample_texture(const View& view, ir::Stage stage, ir::Op op, const ir::TextureOperands& operands);

}  // namespace tepui::cpu
