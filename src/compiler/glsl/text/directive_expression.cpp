#include "compiler/glsl/text/directive_expression.h"

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/text/lexer.h"

namespace tepui::glsl {
namespace {

// Overflow wraps.
int64_t apply(TokenKind op, int64_t a, int64_t b) {
    const uint64_t x = a, y = b;
    switch (op) {
    case TokenKind::or_or: return a || b;
    case TokenKind::and_and: return a && b;
    case TokenKind::bar: return a | b;
    case TokenKind::caret: return a ^ b;
    case TokenKind::ampersand: return a & b;
    case TokenKind::equal: return a == b;
    case TokenKind::not_equal: return a != b;
    case TokenKind::less: return a < b;
    case TokenKind::greater: return a > b;
    case TokenKind::less_equal: return a <= b;
    case TokenKind::greater_equal: return a >= b;
    case TokenKind::shift_left: return x << (y & 63);
    case TokenKind::shift_right: return a >> (y & 63);
    case TokenKind::plus: return x + y;
    case TokenKind::minus: return x - y;
    case TokenKind::star: return x * y;
    case TokenKind::slash: return b == 0 || b == -1 ? x * y : a / b;
    default: return b == 0 || b == -1 ? 0 : a % b;
    }
}

}  // namespace

int64_t DirectiveExpression::binary(int lowest_precedence, bool live) {
    int64_t left = unary(live);
    while (precedence(next_->kind) >= lowest_precedence && !next_->is(TokenKind::xor_xor)) {
        const Token& op = *next_++;
        const bool decided = (op.is(TokenKind::or_or) && left) || (op.is(TokenKind::and_and) && !left);
        ++nesting_;
        const int64_t right = binary(precedence(op.kind) + 1, live && !decided);
        --nesting_;
        if (live && right == 0 && (op.is(TokenKind::slash) || op.is(TokenKind::percent)))
            log_.stop(op.at, "division by zero in a directive");
        left = apply(op.kind, left, right);
    }
    return left;
}

int64_t DirectiveExpression::unary(bool live) {
    if (++nesting_ > max_nesting) log_.stop(next_->at, "this nests deeper than the limit of {} levels", max_nesting);
    const int64_t value = operand(live);
    --nesting_;
    return value;
}

int64_t DirectiveExpression::operand(bool live) {
    const Token& token = *next_++;
    switch (token.kind) {
    case TokenKind::plus: return unary(live);
    case TokenKind::minus: return apply(TokenKind::minus, 0, unary(live));
    case TokenKind::tilde: return ~unary(live);
    case TokenKind::bang: return !unary(live);
    case TokenKind::left_paren: {
        const int64_t value = binary(1, live);
        if (!next_->is(TokenKind::right_paren)) log_.stop(next_->at, "expected ')', found {}", describe(*next_));
        ++next_;
        return value;
    }
    case TokenKind::word:
        if (es_ && live) log_.stop(token.at, "'{}' is not a macro, and GLSL ES does not take it for 0", token.text());
        return 0;
    case TokenKind::number:
        if (const Number number = parse_number(token.text()); number.kind == Number::Kind::integer)
            return static_cast<int64_t>(number.integer);
        [[fallthrough]];
    default: log_.stop(token.at, "expected an integer, found {}", describe(token));
    }
}

}  // namespace tepui::glsl
