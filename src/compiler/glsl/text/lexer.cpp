#include "compiler/glsl/text/lexer.h"

#include <array>
#include <charconv>
#include <limits>

#include "compiler/glsl/bounds.h"

namespace tepui::glsl {
namespace {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\v' || c == '\f'; }

// The punctuator that each character is by itself.
constexpr auto single_punctuators = [] {
    std::array<TokenKind, 256> kinds{};
    kinds.fill(TokenKind::stray);
#define X(name, spelling, ...) \
    if (sizeof(spelling) == 2) kinds[(spelling)[0]] = TokenKind::name;
    TEPUI_GLSL_PUNCTUATORS(X)
#undef X
    return kinds;
}();

// Whether a literal that is beyond float is so by being too large, and not too small.
bool is_huge(std::string_view literal) {
    const std::string_view mantissa = literal.substr(0, literal.find_first_of("eE"));
    int32_t exponent = 0;
    if (mantissa.size() < literal.size()) {
        std::string_view digits = literal.substr(mantissa.size() + 1);
        if (digits[0] == '+') digits.remove_prefix(1);
        if (std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc()) return digits[0] != '-';
    }
    const auto point = static_cast<int64_t>(std::min(mantissa.find('.'), mantissa.size()));
    return point - static_cast<int64_t>(mantissa.find_first_not_of("0.")) + exponent > 0;
}

}  // namespace

Lexer::Lexer(std::string_view text, NameTable& names, Diagnostics& log) : text_(text), names_(names), log_(log) {
    join_lines();
}

void Lexer::join_lines() {
    size_t copied = 0;
    for (size_t slash = text_.find('\\'); slash != std::string_view::npos; slash = text_.find('\\', slash + 1)) {
        const size_t ending = newline_at(text_, slash + 1);
        if (ending == 0) continue;
        joined_ += text_.substr(copied, slash - copied);
        copied = slash + 1 + ending;
        splices_.push_back({joined_.size(), copied - joined_.size()});
    }
    if (copied != 0) text_ = joined_ += text_.substr(copied);
}

Location Lexer::location() {
    while (splices_passed_ < splices_.size() && splices_[splices_passed_].offset <= offset_) ++splices_passed_;
    return Location(offset_ + (splices_passed_ ? splices_[splices_passed_ - 1].removed : 0));
}

void Lexer::skip_space(Token& token) {
    token.starts_line = offset_ == 0;
    for (;; token.space_before = true) {
        const char c = peek();
        if (is_blank(c)) {
            ++offset_;
        } else if (c == '\n' || c == '\r' || offset_ == text_.size()) {
            if (!token.starts_line) line_end_ = location();
            token.starts_line = true;
            if (offset_ == text_.size()) return;
            ++offset_;
        } else if (c == '/' && peek(1) == '/') {
            while (offset_ < text_.size() && !newline_at(text_, offset_)) ++offset_;
        } else if (c == '/' && peek(1) == '*') {
            const size_t close = text_.find("*/", offset_ + 2);
            if (close == std::string_view::npos) log_.stop(location(), "this comment never ends");
            offset_ = close + 2;
        } else if (c == byte_order_mark[0] && text_.substr(offset_).starts_with(byte_order_mark)) {
            offset_ += byte_order_mark.size();  // programs put a header of their own in front of a file
        } else {
            return;
        }
    }
}

void Lexer::skip_digits() {
    while (is_digit(peek())) ++offset_;
}

// Up to the suffix, or the digits of a hexadecimal number, which look like one.
void Lexer::skip_number() {
    skip_digits();
    if (peek() == '.') {
        ++offset_;
        skip_digits();
    }
    if ((peek() | 0x20) == 'e' && (peek(1) == '+' || peek(1) == '-') && is_digit(peek(2))) offset_ += 2;
}

TokenKind Lexer::take_punctuator() {
    const char first = peek();
    TokenKind kind = single_punctuators[static_cast<unsigned char>(first)];
    size_t length = 1;
    if (peek(1) == '=' || peek(1) == first) {
        for (auto i = static_cast<uint8_t>(TokenKind::paste); i < static_cast<uint8_t>(TokenKind::word); ++i) {
            const std::string_view longer = spelling(TokenKind{i});
            if (longer.size() > length && text_.substr(offset_).starts_with(longer)) {
                kind = TokenKind{i};
                length = longer.size();
            }
        }
    }
    offset_ += length;
    return kind;
}

Token Lexer::next() {
    Token token;
    skip_space(token);
    token.at = location();
    if (offset_ == text_.size()) return token;

    const size_t start = offset_;
    const bool number = is_digit(peek()) || (peek() == '.' && is_digit(peek(1)));
    if (number || is_letter(peek())) {
        token.kind = number ? TokenKind::number : TokenKind::word;
        if (number) skip_number();
        while (is_letter(peek()) || is_digit(peek())) ++offset_;
        if (offset_ - start > max_token_length)
            log_.stop(token.at, "this token is longer than the limit of {} characters", max_token_length);
    } else {
        token.kind = take_punctuator();
        if (!token.is(TokenKind::stray)) return token;
    }
    token.name = names_.intern(text_.substr(start, offset_ - start));
    return token;
}

Number parse_number(std::string_view text) {
    Number number;
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    const bool floating = !hexadecimal && text.find_first_of(".eE") != std::string_view::npos;
    number.has_suffix = (text.back() | 0x20) == (floating ? 'f' : 'u');
    text.remove_suffix(number.has_suffix);

    std::from_chars_result result;
    if (floating) {
        result = std::from_chars(text.begin(), text.end(), number.floating);
        if (result.ec == std::errc::result_out_of_range && result.ptr == text.end() && is_huge(text))
            number.floating = std::numeric_limits<float>::infinity();
    } else {
        number.is_decimal = text[0] != '0';
        const int base = hexadecimal ? 16 : number.is_decimal ? 10 : 8;
        result = std::from_chars(text.begin() + (hexadecimal ? 2 : 0), text.end(), number.integer, base);
        if (result.ec == std::errc::result_out_of_range) number.integer = UINT64_MAX;
    }
    if (result.ptr == text.end() && result.ec != std::errc::invalid_argument)
        number.kind = floating ? Number::Kind::floating : Number::Kind::integer;
    return number;
}

}  // namespace tepui::glsl
