// Text to tokens. Comments and line continuations go here; directives and keywords come later.
#pragma once

#include <string>
#include <vector>

#include "compiler/glsl/text/diagnostics.h"
#include "compiler/glsl/text/token.h"

namespace tepui::glsl {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

class Lexer {
public:
    Lexer(std::string_view text, NameTable& names, Diagnostics& log);

    Token next();

    // Where the line before the latest token ended, if that token starts a line.
    Location line_end() const { return line_end_; }

private:
    struct Splice {
        size_t offset, removed;  // all that was removed before this offset of the joined text
    };

    void join_lines();
    Location location();
    char peek(size_t ahead = 0) const { return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0'; }
    void skip_space(Token& token);
    void skip_digits();
    void skip_number();
    TokenKind take_punctuator();

    std::string_view text_;
    NameTable& names_;
    Diagnostics& log_;
    std::string joined_;
    std::vector<Splice> splices_;
    size_t offset_ = 0, splices_passed_ = 0;
    Location line_end_{};
};

struct Number {
    enum class Kind : uint8_t { invalid, integer, floating } kind = Kind::invalid;
    bool has_suffix = false, is_decimal = true;
    uint64_t integer = 0;  // saturates
    float floating = 0;
};

Number parse_number(std::string_view text);

}  // namespace tepui::glsl
