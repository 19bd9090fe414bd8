#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/bounds.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/parse/builtins.h"
#include "compiler/glsl/parse/parser.h"

namespace tepui::glsl {
namespace {

// A longer chain of operators goes on from a temporary, so that the tree stays shallow.
constexpr uint32_t max_chain = 32;

// Operators that have been applied from the left, and the one that comes next.
struct Chain {
    Operand value;
    Prelude prelude;
    uint32_t length = 0;
    const Token* op = nullptr;

    Operand close(TreeBuilder& build) { return {build.after(std::move(prelude), value.expr), value.at}; }
};

}  // namespace

// The checks that wait for the end of an expression that is part of no other.
Operand Parser::finish(const Operand& full_expression) {
    if (full_expression.expr->depth + nesting_ > max_tree_depth)
        log_.stop(full_expression.at, "this expression is deeper than the limit of {} operations", max_tree_depth);
    if (!context_.write_only_uses.empty())
        log_.fail(context_.write_only_uses[0].at, "this cannot be read, as it is writeonly");
    return full_expression;
}

Operand Parser::expression() {
    const Operand first = assignment();
    if (!at(TokenKind::comma)) return first;
    std::vector<Operand> operands = {first};
    while (accept(TokenKind::comma)) operands.push_back(assignment());
    return {check_sequence(context_, operands), first.at};
}

Operand Parser::assignment() {
    const Operand target = conditional();
    if (!at(TokenKind::assign) && !operator_within(next_->kind)) return target;
    const Nested nested(*this);
    const Token& op = *next_++;
    return {check_assignment(context_, op, target, assignment()), target.at};
}

Operand Parser::conditional() {
    const Operand condition = binary();
    if (!accept(TokenKind::question)) return condition;
    const Nested nested(*this);
    const Operand if_true = expression();
    expect(TokenKind::colon);
    return {check_conditional(context_, condition, if_true, assignment()), condition.at};
}

// Operators that wait for their right side are on a stack of their own, as the thread's may be small.
Operand Parser::binary() {
    std::vector<Chain> waiting;
    for (;;) {
        Chain chain{unary()};
        const int next_precedence = precedence(next_->kind);
        for (; !waiting.empty() && precedence(waiting.back().op->kind) >= next_precedence; waiting.pop_back()) {
            Chain& left = waiting.back();
            left.value.expr = check_binary(context_, *left.op, left.value, chain.close(build_));
            chain = std::move(left);
        }
        if (next_precedence == 0) return chain.close(build_);
        if (++chain.length % max_chain == 0) chain.value.expr = build_.hold(chain.value.expr, chain.prelude);
        chain.op = next_++;
        waiting.push_back(std::move(chain));
    }
}

Operand Parser::unary() {
    const Nested nested(*this);
    const Token& op = *next_;
    if (build_.folded_scalars() > max_constant_scalars)
        log_.stop(op.at, "constant expressions exceed the limit of {} scalars", max_constant_scalars);
    switch (op.kind) {
    case TokenKind::plus:
    case TokenKind::minus:
    case TokenKind::bang:
    case TokenKind::tilde: ++next_; return {check_unary(context_, op, unary()), op.at};
    case TokenKind::increment:
    case TokenKind::decrement: ++next_; return {check_step(context_, op, unary(), true), op.at};
    default: return postfix();
    }
}

Operand Parser::postfix() {
    Operand base{.at = next_->at};
    base.expr = primary();
    for (;;) {
        if (accept(TokenKind::left_bracket)) {
            base.expr = check_index(context_, base, expression());
            expect(TokenKind::right_bracket);
        } else if (accept(TokenKind::dot)) {
            const Token& name = identifier();
            const bool is_length = name.text() == "length" && accept(TokenKind::left_paren);
            if (is_length) expect(TokenKind::right_paren);
            base.expr = is_length ? check_length(context_, base, name.at) : check_selection(context_, base, name);
        } else if (at(TokenKind::increment) || at(TokenKind::decrement)) {
            base.expr = check_step(context_, *next_++, base, false);
        } else {
            return base;
        }
    }
}

const Expr* Parser::primary() {
    if (at(TokenKind::number)) return check_literal(context_, *next_++);
    if (accept(TokenKind::left_paren)) {
        const Expr* inner = expression().expr;
        expect(TokenKind::right_paren);
        return inner;
    }
    if (accept(Keyword::kw_true)) return build_.scalar(ir::BaseType::boolean, 1);
    if (accept(Keyword::kw_false)) return build_.scalar(ir::BaseType::boolean, 0);
    if (const Type* type = type_named(*next_)) return constructor(type);
    if (!at(TokenKind::word) || keyword(*next_) != Keyword::none) syntax_error("an expression");
    if (at_subroutine_uniform()) return subroutine_call();
    return next_[1].is(TokenKind::left_paren) ? call() : check_variable(context_, *next_++);
}

const Expr* Parser::constructor(const Type* type) {
    const Location at = next_++->at;
    type = array_suffixes(type);
    return check_constructor(context_, type, at, arguments());
}

const Expr* Parser::call() {
    const Token& name = *next_++;
    if (!context_.in_library || !name.text().starts_with("__")) return check_call(context_, name, arguments());
    if (const std::optional<TextureOp> op = find_texture_op(name.text())) return texture_operation(*op);
    return check_primitive(context_, name, arguments());
}

const Expr* Parser::texture_operation(TextureOp op) {
    expect(TokenKind::left_paren);
    const Expr* sampler = assignment().expr;
    EnumArray<TextureOperand, const Expr*> operands{};
    while (accept(TokenKind::comma)) {
        const TextureOperand operand = find_texture_operand(context_, *next_++);
        operands[operand] = primary();
    }
    expect(TokenKind::right_paren);
    return build_.texture(op, sampler, operands);
}

std::vector<Operand> Parser::arguments() {
    expect(TokenKind::left_paren);
    if (next_->is_word("void") && next_[1].is(TokenKind::right_paren)) ++next_;
    std::vector<Operand> operands;
    if (accept(TokenKind::right_paren)) return operands;
    operands.reserve(4);
    do operands.push_back(assignment());
    while (accept(TokenKind::comma));
    if (!accept(TokenKind::right_paren)) syntax_error("',' or ')'");
    return operands;
}

Operand Parser::initializer(const Type* type) {
    if (!at(TokenKind::left_brace)) return assignment();
    const Location open = next_++->at;
    context_.require(open, feature::pack420, "an initialiser in braces");
    std::vector<Operand> parts;
    do {
        const Type* part = part_type(type, parts.size());
        if (!part) log_.fail(next_->at, "{} has no place for this value", *type);
        parts.push_back(initializer(part));
    } while (accept(TokenKind::comma) && !at(TokenKind::right_brace));
    expect(TokenKind::right_brace);
    return {check_aggregate(context_, type, open, parts), open};
}

}  // namespace tepui::glsl
