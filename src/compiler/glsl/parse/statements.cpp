#include <unordered_set>

#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/parse/parser.h"

namespace tepui::glsl {

using enum Keyword;

void Parser::function_body(Signature& signature) {
    function_ = &signature;
    has_return_ = false;
    signature.defined = true;
    const Scopes::Nested parameters(context_.scopes);
    for (const Variable* parameter : signature.parameters)
        if (!parameter->name.empty())
            context_.scopes.add(context_.names.intern(parameter->name),
                                {.at = next_->at, .variable = &editable(parameter)});

    // Only in GLSL ES 1.00 is the body a scope of its own, where a variable can hide a parameter.
    Statements body;
    context_.language.is_es100() ? statement(body, {}) : braces(body, {});
    signature.body = context_.arena.copy(body);
}

void Parser::statement(Statements& out, Enclosing enclosing) {
    const Nested nested(*this);
    if (at(TokenKind::left_brace)) {
        const Scopes::Nested scope(context_.scopes);
        return braces(out, enclosing);
    }
    switch (keyword(*next_)) {
    case kw_if: return out.push_back(if_statement(enclosing));
    case kw_for: return for_statement(out);
    case kw_while: return while_statement(out);
    case kw_do: return out.push_back(do_statement());
    case kw_switch: return out.push_back(switch_statement(enclosing));
    case kw_break:
    case kw_continue:
    case kw_return:
    case kw_discard: return out.push_back(jump_statement(enclosing));
    case kw_case:
    case kw_default: log_.stop(next_->at, "'{}' must be directly within a switch", next_->text());
    default: return simple_statement(out);
    }
}

void Parser::statement_or_recover(Statements& out, Enclosing enclosing) {
    const Token* start = next_;
    if (at(TokenKind::end)) syntax_error("'}'");
    try {
        statement(out, enclosing);
    } catch (const AbandonStatement&) {
        recover(start);
    }
}

void Parser::braces(Statements& out, Enclosing enclosing) {
    expect(TokenKind::left_brace);
    while (!accept(TokenKind::right_brace)) statement_or_recover(out, enclosing);
}

void Parser::simple_statement(Statements& out) {
    if (accept(TokenKind::semicolon)) return;
    if (at_declaration()) return declaration(out);
    const Expr* value = finish(expression()).expr;
    expect(TokenKind::semicolon);
    if (value->has_effects) out.push_back(build_.statement<Evaluate>(value));
}

Block Parser::scoped_statement(Enclosing enclosing) {
    const Scopes::Nested scope(context_.scopes);
    Statements body;
    at(TokenKind::left_brace) ? braces(body, enclosing) : statement(body, enclosing);
    return context_.arena.copy(body);
}

// It shares the scope of what the loop's header declares.
Block Parser::loop_body() {
    Statements body;
    at(TokenKind::left_brace) ? braces(body, {true, true}) : statement(body, {true, true});
    return context_.arena.copy(body);
}

const Expr* Parser::parenthesised_condition() {
    expect(TokenKind::left_paren);
    const Expr* condition = check_condition(context_, finish(expression()));
    expect(TokenKind::right_paren);
    return condition;
}

const Stmt* Parser::if_statement(Enclosing enclosing) {
    std::vector<If::Branch> branches;
    bool has_else = true;
    while (has_else && accept(kw_if)) {
        const Expr* condition = parenthesised_condition();
        branches.push_back({condition, scoped_statement(enclosing)});
        has_else = accept(kw_else);
    }
    return build_.statement<If>(context_.arena.copy(branches), has_else ? scoped_statement(enclosing) : Block());
}

void Parser::for_statement(Statements& out) {
    const Scopes::Nested scope(context_.scopes);
    ++next_;
    expect(TokenKind::left_paren);
    simple_statement(out);
    const Expr* condition = at(TokenKind::semicolon) ? nullptr : loop_condition(out);
    expect(TokenKind::semicolon);
    const Expr* step = at(TokenKind::right_paren) ? nullptr : finish(expression()).expr;
    expect(TokenKind::right_paren);
    out.push_back(build_.statement<Loop>(true, condition, step, loop_body()));
}

void Parser::while_statement(Statements& out) {
    const Scopes::Nested scope(context_.scopes);
    ++next_;
    expect(TokenKind::left_paren);
    const Expr* condition = loop_condition(out);
    expect(TokenKind::right_paren);
    out.push_back(build_.statement<Loop>(true, condition, nullptr, loop_body()));
}

const Stmt* Parser::do_statement() {
    ++next_;
    const Block body = scoped_statement({true, true});
    if (!accept(kw_while)) syntax_error("'while'");
    const Expr* condition = parenthesised_condition();
    expect(TokenKind::semicolon);
    return build_.statement<Loop>(false, condition, nullptr, body);
}

uint32_t Parser::case_label(const Type* selector) {
    const Operand label = finish(expression());
    if (!is_constant(label.expr)) log_.fail(label.at, "a case label must be a constant expression");
    const Type* type = label.expr->type;
    if (!type->is_integer() || !(converts(context_, type, selector) || converts(context_, selector, type)))
        log_.fail(label.at, "this label is {}, but the switch is on {}", *type, *selector);
    return label.expr->as<Constant>().words[0];
}

const Stmt* Parser::switch_statement(Enclosing enclosing) {
    ++next_;
    expect(TokenKind::left_paren);
    const Operand selector = finish(expression());
    if (!selector.type().is_integer() || !selector.type().is_scalar())
        log_.fail(selector.at, "a switch is on an integer, not {}", selector.type());
    expect(TokenKind::right_paren);
    expect(TokenKind::left_brace);

    const Scopes::Nested scope(context_.scopes);
    const auto at_label = [&] { return keyword(*next_) == kw_case || keyword(*next_) == kw_default; };
    std::vector<Switch::Case> cases;
    std::unordered_set<int64_t> seen;  // -1 is the default
    while (!accept(TokenKind::right_brace)) {
        if (!at_label()) syntax_error("'case' or 'default'");
        std::vector<uint32_t> labels;
        bool is_default = false;
        while (at_label()) {
            const Token& word = *next_++;
            const bool is_case = keyword(word) == kw_case;
            if (is_case) labels.push_back(case_label(selector.expr->type));
            is_default |= !is_case;
            if (!seen.insert(is_case ? int64_t{labels.back()} : -1).second)
                log_.error(word.at, "the switch has this label already");
            expect(TokenKind::colon);
        }
        if (at(TokenKind::right_brace)) log_.error(next_->at, "the last label of a switch needs a statement");
        Statements body;
        while (!at_label() && !at(TokenKind::right_brace)) statement_or_recover(body, {enclosing.loop, true});
        cases.push_back({context_.arena.copy(labels), is_default, context_.arena.copy(body)});
    }
    return build_.statement<Switch>(selector.expr, context_.arena.copy(cases));
}

const Expr* Parser::returned_value(Location at) {
    has_return_ = true;
    const Type* result = function_->result;
    if (this->at(TokenKind::semicolon)) {
        if (!result->is_void()) log_.error(at, "'{}' must return {}", function_->name, *result);
        return nullptr;
    }
    const Operand value = finish(expression());
    if (result->is_void()) log_.fail(value.at, "'{}' is void, and returns no value", function_->name);
    if (!context_.has(feature::pack420) && !equal_types(value.expr->type, result))
        log_.fail(value.at, "'{}' must return {}, not {}", function_->name, *result, value.type());
    return convert_implicitly(context_, value, result, "to return it");
}

const Stmt* Parser::jump_statement(Enclosing enclosing) {
    const Token& word = *next_++;
    JumpKind kind = JumpKind::return_from;
    const Expr* value = nullptr;
    switch (keyword(word)) {
    case kw_break:
        kind = JumpKind::break_out;
        if (!enclosing.breakable) log_.error(word.at, "'break' must be within a loop or a switch");
        break;
    case kw_continue:
        kind = JumpKind::continue_loop;
        if (!enclosing.loop) log_.error(word.at, "'continue' must be within a loop");
        break;
    case kw_discard:
        kind = JumpKind::discard;
        if (context_.stage() != ir::Stage::fragment) log_.error(word.at, "only a fragment shader can discard");
        break;
    default: value = returned_value(word.at);
    }
    expect(TokenKind::semicolon);
    return build_.statement<Jump>(kind, value);
}

}  // namespace tepui::glsl
