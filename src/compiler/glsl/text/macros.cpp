#include "compiler/glsl/text/macros.h"

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/text/lexer.h"

namespace tepui::glsl {

// The input, with expansions pushed back in front of it to be scanned again. A marker follows each expansion and frees
// its macro, so that a chain of macros takes no recursion.
class MacroExpander::Reader {
public:
    explicit Reader(std::span<const Token> input) : input_(input) {}

    Token next() {
        while (!pushed_.empty() && pushed_.back().is(TokenKind::macro_end)) {
            pushed_.back().name->macro->active = false;
            pushed_.pop_back();
        }
        Token token;
        if (!pushed_.empty()) {
            token = pushed_.back();
            pushed_.pop_back();
        } else if (!input_.empty()) {
            token = input_.front();
            input_ = input_.subspan(1);
        }
        if (token.is(TokenKind::word) && token.name->macro && token.name->macro->active) token.painted = true;
        return token;
    }

    void push(const Token& token) { pushed_.push_back(token); }

    void push_expansion(Name* name, const std::vector<Token>& tokens) {
        name->macro->active = true;
        push({.kind = TokenKind::macro_end, .name = name});
        pushed_.insert(pushed_.end(), tokens.rbegin(), tokens.rend());
    }

private:
    std::span<const Token> input_;
    std::vector<Token> pushed_;
};

void MacroExpander::expand(std::span<const Token> input, std::vector<Token>& output, bool is_condition) {
    Reader reader(input);
    for (Token token = reader.next(); !token.is(TokenKind::end); token = reader.next()) {
        if (is_condition && token.is_word("defined")) {
            token = evaluate_defined(reader, token.at);
        } else if (token.is(TokenKind::word) && token.name->macro && !token.painted) {
            if (expand_macro(reader, token, is_condition)) continue;
        }
        if (output.size() >= max_tokens) log_.stop(token.at, "the shader exceeds the limit of {} tokens", max_tokens);
        // Later phases pay for each use of a long token.
        if (token.name) spend(token.name->text.size() / 16, token.at);
        output.push_back(token);
    }
}

Token MacroExpander::number(int64_t value, Location at) {
    return {.kind = TokenKind::number, .at = at, .name = names_.intern(std::to_string(value))};
}

Token MacroExpander::evaluate_defined(Reader& reader, Location at) {
    Token operand = reader.next();
    const bool parenthesised = operand.is(TokenKind::left_paren);
    if (parenthesised) operand = reader.next();
    if (!operand.is(TokenKind::word)) log_.stop(at, "'defined' needs the name of a macro");
    if (parenthesised && !reader.next().is(TokenKind::right_paren)) log_.stop(at, "'defined(' lacks its ')'");
    return number(operand.name->macro != nullptr, at);
}

// False if `name` is a function-like macro that has no arguments here.
bool MacroExpander::expand_macro(Reader& reader, const Token& name, bool is_condition) {
    const Macro::Kind kind = name.name->macro->kind;
    if (kind == Macro::Kind::line || kind == Macro::Kind::file) {
        const Source::Position position = source_.position(name.at);
        reader.push(number(kind == Macro::Kind::line ? position.line : position.string, name.at));
        return true;
    }
    Arguments arguments;
    if (kind == Macro::Kind::function) {
        if (const Token after = reader.next(); !after.is(TokenKind::left_paren)) {
            reader.push(after);
            return false;
        }
        arguments = collect_arguments(reader, name);
    }
    reader.push_expansion(name.name, substitute(name, arguments, is_condition));
    return true;
}

MacroExpander::Arguments MacroExpander::collect_arguments(Reader& reader, const Token& name) {
    Arguments arguments(1);
    for (size_t open = 1;;) {
        const Token token = reader.next();
        spend(1, name.at);
        if (token.is(TokenKind::end)) log_.stop(name.at, "the arguments of macro '{}' lack their ')'", name.text());
        if (token.is(TokenKind::left_paren)) ++open;
        if (token.is(TokenKind::right_paren) && --open == 0) break;
        if (token.is(TokenKind::comma) && open == 1) {
            arguments.emplace_back();
        } else {
            arguments.back().push_back(token);
        }
    }
    const size_t wanted = name.name->macro->parameters.size();
    if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
    if (arguments.size() != wanted)
        log_.stop(name.at, "macro '{}' takes {} argument{}, not {}", name.text(), wanted, wanted == 1 ? "" : "s",
                  arguments.size());
    return arguments;
}

std::vector<Token> MacroExpander::substitute(const Token& name, const Arguments& arguments, bool is_condition) {
    if (++nesting_ > max_macro_nesting)
        log_.stop(name.at, "macro invocations nest deeper than the limit of {}", max_macro_nesting);
    const std::span<const Macro::Piece> body = name.name->macro->body;
    const auto pastes_at = [&](size_t i) { return i < body.size() && body[i].token.is(TokenKind::paste); };
    std::vector<std::optional<std::vector<Token>>> expanded(arguments.size());
    std::vector<Token> result;
    bool has_left = false;  // the left side of a ## was not empty

    for (size_t i = 0; i < body.size(); ++i) {
        if (pastes_at(i)) continue;
        const bool is_right = pastes_at(i - 1);
        Token own = body[i].token;
        own.at = name.at;
        std::span<const Token> tokens(&own, 1);
        if (const int32_t parameter = body[i].parameter; parameter >= 0) {
            tokens = arguments[parameter];
            if (!is_right && !pastes_at(i + 1)) {
                if (!expanded[parameter]) expand(tokens, expanded[parameter].emplace(), is_condition);
                tokens = *expanded[parameter];
            }
        }
        spend(tokens.size() + 1, name.at);
        const bool joins = is_right && has_left && !tokens.empty();
        has_left = !tokens.empty() || (is_right && has_left);
        if (joins) result.back() = paste(result.back(), tokens.front());
        result.insert(result.end(), tokens.begin() + joins, tokens.end());
    }
    --nesting_;
    return result;
}

Token MacroExpander::paste(const Token& left, const Token& right) {
    const std::string text = std::string(left.text()).append(right.text());
    spend(text.size(), left.at);
    if (text.size() > max_token_length)
        log_.stop(left.at, "pasting makes a token longer than the limit of {} characters", max_token_length);
    if (!text.starts_with("/*")) {
        Token token = Lexer(text, names_, log_).next();
        token.at = left.at;
        if (token.text() == text) return token;
    }
    log_.stop(left.at, "pasting {} and {} does not make one token", describe(left), describe(right));
}

void MacroExpander::spend(size_t tokens, Location at) {
    spent_ += tokens;
    if (spent_ > max_expanded_tokens)
        log_.stop(at, "macro expansion exceeds the limit of {} tokens", max_expanded_tokens);
}

}  // namespace tepui::glsl
