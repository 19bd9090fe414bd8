// The algebraic rewrites that a Builder applies to each ALU instruction.
#pragma once

#include "compiler/ir/builder.h"

namespace tepui::ir {

// "pattern => replacement" keeps every bit of every result. "pattern ~> replacement" is as close as GLSL demands, and
// does not apply to exact instructions.
//
// a, b and c stand for any value, p and q for booleans, k and l for constants. A literal with a point is a float, and
// any literal takes the width that its place calls for. Commutative opcodes match in either order.
struct Rule {
    const char* text;
    bool (*condition)(uint64_t k, uint64_t l, Width width_of_k) = nullptr;
};

std::span<const Rule> rule_table();

// Builds the replacement of the first rule that matches. Value::none if there is none.
Value apply_rules(Builder& builder, Op op, std::span<const Value> operands);

}  // namespace tepui::ir
