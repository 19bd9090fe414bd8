// Tokens, and the table in which each distinct word of a compile stands once.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/glsl/text/keywords.h"
#include "compiler/glsl/text/source.h"
#include "util/arena.h"

namespace tepui::glsl {

struct Macro;
struct Symbol;
struct Overloads;

// What each phase knows of a word hangs from it, so that nothing is looked up by its text twice.
struct Name {
    // One for the shader's own text and one for the library's, which are different dialects.
    struct Meaning {
        std::optional<Word> word;
        Overloads* builtins = nullptr;
    };

    std::string_view text;
    Macro* macro = nullptr;
    Symbol* symbol = nullptr;        // the innermost
    Overloads* functions = nullptr;  // the shader's own
    Meaning meanings[2];
    bool poisoned = false;  // its declaration had an error, so that its uses need no message
};

class NameTable {
public:
    explicit NameTable(Arena& arena) : arena_(arena), slots_(256) {}

    Name* intern(std::string_view text);
    const std::vector<Name*>& slots() const { return slots_; }  // null where free

private:
    Name*& slot_of(std::string_view text);

    Arena& arena_;
    std::vector<Name*> slots_;
    size_t count_ = 0;
};

// X(name, spelling, precedence as a binary operator)
// clang-format off
#define TEPUI_GLSL_PUNCTUATORS(X)                                                                                     \
    X(left_paren, "(", 0) X(right_paren, ")", 0) X(comma, ",", 0) X(semicolon, ";", 0) X(dot, ".", 0)                 \
    X(left_bracket, "[", 0) X(right_bracket, "]", 0) X(left_brace, "{", 0) X(right_brace, "}", 0) X(question, "?", 0) \
    X(colon, ":", 0) X(tilde, "~", 0) X(bang, "!", 0) X(hash, "#", 0) X(paste, "##", 0) X(increment, "++", 0)         \
    X(decrement, "--", 0) X(assign, "=", 0) X(or_or, "||", 1) X(xor_xor, "^^", 2) X(and_and, "&&", 3)                 \
    X(equal, "==", 7) X(not_equal, "!=", 7) X(less, "<", 8) X(greater, ">", 8) X(less_equal, "<=", 8)                 \
    X(greater_equal, ">=", 8) X(bar, "|", 4) X(caret, "^", 5) X(ampersand, "&", 6) X(shift_left, "<<", 9)             \
    X(shift_right, ">>", 9) X(plus, "+", 10) X(minus, "-", 10) X(star, "*", 11) X(slash, "/", 11) X(percent, "%", 11) \
    X(bar_assign, "|=", 0) X(caret_assign, "^=", 0) X(ampersand_assign, "&=", 0) X(shift_left_assign, "<<=", 0)       \
    X(shift_right_assign, ">>=", 0) X(plus_assign, "+=", 0) X(minus_assign, "-=", 0) X(star_assign, "*=", 0)          \
    X(slash_assign, "/=", 0) X(percent_assign, "%=", 0)
// clang-format on

enum class TokenKind : uint8_t {
#define X(name, ...) name,
    TEPUI_GLSL_PUNCTUATORS(X)
#undef X
        word,
    number,     // not yet checked
    stray,      // a character that GLSL lacks, which is an error only if it outlives preprocessing
    macro_end,  // within the macro expander
    end,
};

struct Token {
    TokenKind kind = TokenKind::end;
    bool space_before = false, starts_line = false;
    bool painted = false;  // names a macro, but was met within that macro's own expansion
    Location at{};
    Name* name = nullptr;  // of a word, a number or a stray character

    bool is(TokenKind other) const { return kind == other; }
    bool is_word(std::string_view text) const { return kind == TokenKind::word && name->text == text; }
    std::string_view text() const;
};

std::string_view spelling(TokenKind punctuator);
int precedence(TokenKind kind);                            // zero if it is no binary operator
std::optional<TokenKind> operator_within(TokenKind kind);  // + for +=

// "'foo'" or "the end", for messages.
std::string describe(const Token& token);

}  // namespace tepui::glsl
