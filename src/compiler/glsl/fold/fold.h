// The values of constant expressions. Arithmetic is the SSA opcodes' own, so folding changes no result.
#pragma once

#include <span>

#include "compiler/glsl/tree.h"

namespace tepui::glsl {

struct Value {
    const Type* type;
    std::span<const uint32_t> words;
};

void fold_operation(Op op, std::span<const Value> operands, std::span<uint32_t> result);

// Runs a built-in function. False if it does what no constant expression can.
bool fold_call(const Signature& callee, std::span<const Value> arguments, std::span<uint32_t> result);

}  // namespace tepui::glsl
