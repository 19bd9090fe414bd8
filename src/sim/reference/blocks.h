// Compressed blocks, after the Khronos Data Format Specification 1.3: S3TC, RGTC, ETC2 and EAC.
#pragma once

#include "sim/reference/texel.h"

namespace tepui::sim {

// One texel, before any sRGB conversion.
std::array<float, 4> decode_block(Packing packing, bool is_signed, const std::byte* block, unsigned x, unsigned y);

}  // namespace tepui::sim
