// The parser's view of tokens, and how it goes on after an error.
#include "compiler/glsl/parse/parser.h"

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/check/names.h"
#include "compiler/glsl/parse/builtins.h"

namespace tepui::glsl {

Parser::Nested::Nested(Parser& parser) : parser_(parser) {
    if (parser.nesting_ == max_nesting)
        parser.log_.stop(parser.next_->at, "this nests deeper than the limit of {} levels", max_nesting);
    ++parser.nesting_;
}

void Parser::translation_unit() {
    if (at(TokenKind::end) && context_.language.es) log_.stop(next_->at, "the shader is empty");
    Statements initializers;
    while (!at(TokenKind::end)) {
        const Token* start = next_;
        try {
            if (!accept(TokenKind::semicolon)) declaration(initializers);
        } catch (const AbandonStatement&) {
            recover(start);
        }
    }
    context_.unit.initializers = context_.arena.copy(initializers);
}

bool Parser::accept(TokenKind kind) {
    if (!at(kind)) return false;
    ++next_;
    return true;
}

bool Parser::accept(Keyword wanted) { return keyword(*next_) == wanted && accept(TokenKind::word); }

const Token& Parser::expect(TokenKind kind) {
    if (at(kind)) return *next_++;
    // What a line lacks at its end is shown there, and not on the next.
    if (kind == TokenKind::semicolon && next_->starts_line)
        log_.stop(next_[-1].at, "expected ';' after {}", describe(next_[-1]));
    syntax_error(fmt::format("'{}'", spelling(kind)));
}

const Token& Parser::identifier() {
    if (!at(TokenKind::word) || keyword(*next_) != Keyword::none) syntax_error("a name");
    return *next_++;
}

const Token& Parser::optional_identifier() { return at(TokenKind::word) ? identifier() : *next_; }

Keyword Parser::keyword(const Token& token) {
    return token.is(TokenKind::word) ? context_.word(token.name).keyword : Keyword::none;
}

const Type* Parser::type_named(const Token& token) {
    if (!token.is(TokenKind::word)) return nullptr;
    const Word& word = context_.word(token.name);
    if (word.keyword == Keyword::generic_type) return instantiate(word, instance_);
    if (word.keyword != Keyword::none) return word.type;
    const Symbol* symbol = look_up(context_, token.name);
    return symbol ? symbol->type : nullptr;
}

void Parser::syntax_error(std::string_view expected) {
    const Token& found = *next_;
    if (keyword(found) == Keyword::reserved) {
        const std::string ways = context_.ways_to_get(context_.word(found.name).since);
        if (!ways.empty()) log_.stop(found.at, "'{}' is reserved here; it needs {}", found.text(), ways);
        log_.stop(found.at, "'{}' is a reserved word in this version of GLSL", found.text());
    }
    log_.stop(found.at, "expected {}, found {}{}", expected, keyword(found) == Keyword::none ? "" : "the keyword ",
              describe(found));
}

// Skips the statement or declaration that begins at `start`. What it might have declared draws no more messages.
void Parser::recover(const Token* start) {
    context_.write_only_uses.clear();
    bool is_body = false;  // of a function or a statement, whose braces need no ';' after them
    int open = 0;
    for (next_ = start; !at(TokenKind::end);) {
        const Token& token = *next_++;
        if (token.is(TokenKind::word)) token.name->poisoned = true;
        if (token.is(TokenKind::left_brace) && open == 0)
            is_body = &token == start || next_[-2].is(TokenKind::right_paren) || next_[-2].is_word("else");
        open += token.is(TokenKind::left_brace) + token.is(TokenKind::left_paren);
        open -= token.is(TokenKind::right_brace) + token.is(TokenKind::right_paren);
        if (open < 0) break;
        const bool ends = token.is(TokenKind::semicolon) || (is_body && token.is(TokenKind::right_brace));
        if (open == 0 && ends && !next_->is_word("else")) return;
    }
    throw AbandonShader{};
}

}  // namespace tepui::glsl
