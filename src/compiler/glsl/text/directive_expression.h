// The integer expressions of #if and #line.
#pragma once

#include <span>

#include "compiler/glsl/text/diagnostics.h"
#include "compiler/glsl/text/token.h"

namespace tepui::glsl {

class DirectiveExpression {
public:
    // The tokens are expanded already, and the last is the end. ES does not take an unknown name for zero.
    DirectiveExpression(std::span<const Token> tokens, bool es, Diagnostics& log)
        : next_(tokens.data()), es_(es), log_(log) {}

    int64_t evaluate() { return binary(1, true); }
    const Token& next() const { return *next_; }

private:
    // What is not `live` is skipped by && or ||, and needs no value.
    int64_t binary(int lowest_precedence, bool live);
    int64_t unary(bool live);
    int64_t operand(bool live);

    const Token* next_;
    bool es_;
    Diagnostics& log_;
    uint32_t nesting_ = 0;
};

}  // namespace tepui::glsl
