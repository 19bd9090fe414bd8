// For the code that selects instructions.
#pragma once

#include "compiler/machine/program.h"

namespace tepui::machine {

// From braces or a container.
struct Operands : std::span<const Operand> {
    using std::span<const Operand>::span;
    Operands(std::span<const Operand> operands) : span(operands) {}
    Operands(std::initializer_list<Operand> operands) : span(operands.begin(), operands.size()) {}
};

// The first two modifiers of a target that has both. `abs` applies first.
namespace signs {
constexpr Field neg{"neg", 0}, abs{"abs", 1};

inline Operand negated(Operand operand) {
    operand.set(neg, operand.get(neg) ^ 1);
    return operand;
}

inline Operand absolute(Operand operand) {
    operand.set(abs, 1);
    operand.set(neg, 0);
    return operand;
}
}  // namespace signs

}  // namespace tepui::machine
