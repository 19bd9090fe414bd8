// Turns a shader's accesses to its bindings into kernel opcodes. No operand or binding can make them unsafe.
#pragma once

#include "compiler/ir/expression.h"
#include "compiler/ir/rewrite.h"
#include "gallium/drivers/cpu/bindings.h"

namespace tepui::cpu {

// This many zero bytes must follow a copy of Bindings::constants. A load that is out of range reads them.
constexpr uint32_t constants_padding = 64;

struct ResourceLowering {
    const BindingKey& key;
    ir::Stage stage;
    ir::Address table;  // as BindingKey::fill_table left it
    ir::Address constants;
    ir::UInt constants_size;  // in bytes

    // Replaces the rewriter's current instruction and returns true, if that accesses constants, a buffer, a texture or
    // an image, or is a derivative or a memory barrier. Only the lanes of `may_write` store and do atomics.
    bool lower(ir::Rewriter& rewriter, const ir::Instr& instr, ir::Bool may_write) const;
};

}  // namespace tepui::cpu
