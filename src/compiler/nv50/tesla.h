// Tesla (NV50), as far as the allocator and its tests need it: there is no selection or encoding for it.
//
// Its registers have halves, of which instructions reach only those of the first 64. Comparisons and carries go to four
// flag registers, and four address registers index constants. A texture instruction overwrites its coordinates.
#pragma once

#include "compiler/nv50/allocate/rules.h"

namespace tepui::nv50::tesla {

constexpr uint8_t gpr_file = 0, flags_file = 1, address_file = 2;

const machine::Target& target();
const RegisterRules& register_rules();

// 4 or 8, for one of the target's own instructions, once it has its registers.
unsigned encoding_bytes(const Instr& instr);

}  // namespace tepui::nv50::tesla
