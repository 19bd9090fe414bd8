#include "compiler/aco/assemble/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "compiler/machine/assembly_text.h"

namespace tepui::aco {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_word(char c) { return is_digit(c) || is_letter(c) || c == '.' || c == '$'; }

}  // namespace

std::string_view Scanner::rest() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    return rest_;
}

bool Scanner::at_number() {
    const size_t sign = rest().starts_with('-');
    return rest_.size() > sign && is_digit(rest_[sign]);
}

bool Scanner::at_real() {
    const size_t end = at_number() ? rest_.find_first_not_of("0123456789", 1) : rest_.npos;
    return end != rest_.npos && (rest_[end] == '.' || rest_[end] == 'e' || rest_[end] == 'E');
}

bool Scanner::accept_prefix(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
}

bool Scanner::accept(std::string_view text) {
    const bool goes_on = is_word(text.back()) && rest().size() > text.size() && is_word(rest_[text.size()]);
    return !goes_on && accept_prefix(text);
}

Result<void> Scanner::expect(std::string_view text) {
    if (!accept(text)) return expected(machine::quoted(text));
    return {};
}

Failure Scanner::expected(std::string_view what) {
    return {fmt::format("expected {} at {}", what, at_end() ? "the end of the line" : machine::quoted(rest_))};
}

std::string_view Scanner::name() {
    if (at_end() || is_digit(rest_.front())) return {};
    const std::string_view word = rest_.substr(0, std::ranges::find_if_not(rest_, is_word) - rest_.begin());
    rest_.remove_prefix(word.size());
    return word;
}

Result<int64_t> Scanner::integer(std::string_view what, int64_t least, int64_t most) {
    if (!at_number()) return expected(fmt::format("a number for {}", what));
    const bool negative = accept("-");
    const int base = accept_prefix("0x") || accept_prefix("0X") ? 16 : 10;
    uint64_t size = 0;
    const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size, base);
    if (status == std::errc::invalid_argument) return expected("hexadecimal digits");
    rest_.remove_prefix(end - rest_.data());
    const int64_t value = static_cast<int64_t>(std::min<uint64_t>(size, INT64_MAX)) * (negative ? -1 : 1);
    if (status != std::errc() || value < least || value > most)
        return Failure{fmt::format("{} must be from {} to {}", what, least, most)};
    return value;
}

Result<double> Scanner::real() {
    double value = 0;
    const std::string_view text = rest();
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (status != std::errc()) return expected("a number that a double can hold");
    rest_.remove_prefix(end - text.data());
    return value;
}

}  // namespace tepui::aco
