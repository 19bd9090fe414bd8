#include "compiler/ir3/line_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "util/float16.h"

namespace tepui::ir3 {
namespace {

using hw::adreno::File;

constexpr size_t longest_quotation = 24;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

std::string_view skip_spaces(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string quoted(std::string_view text) {
    std::string result;
    for (const char c : text.substr(0, longest_quotation))
        result += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    return fmt::format("'{}'", result);
}

}  // namespace

std::optional<std::string_view> LineReader::after(std::string_view text) const {
    if (failed()) return std::nullopt;
    std::string_view rest = rest_;
    bool within_word = false;
    for (const char c : text) {
        if (!within_word || !is_word(c)) rest = skip_spaces(rest);
        within_word = is_word(c);
        if (c == ' ') continue;
        if (!rest.starts_with(c)) return std::nullopt;
        rest.remove_prefix(1);
    }
    return rest;
}

void LineReader::expected(std::string_view what) {
    if (failed()) return;
    rest_ = skip_spaces(rest_);
    error_ = fmt::format("expected {} at {}", what, rest_.empty() ? "the end of the line" : quoted(rest_));
}

void LineReader::text(std::string_view text) {
    if (!optional(text, true)) expected(text == "r" ? "a register" : quoted(skip_spaces(text)));
}

bool LineReader::optional(std::string_view text, bool) {
    const auto rest = after(text);
    if (rest) rest_ = *rest;
    return rest.has_value();
}

void LineReader::flags(std::initializer_list<Flag> flags) {
    for (bool found = true; found;) {
        found = false;
        for (const Flag& flag : flags) {
            const auto rest = after(flag.text);
            if (!rest || (is_word(flag.text.back()) && !rest->empty() && is_word(rest->front()))) continue;
            rest_ = *rest;
            found = flag.value = true;
        }
    }
}

unsigned LineReader::choice(std::string_view what, std::span<const std::string_view> names, unsigned index) {
    std::optional<unsigned> longest;
    for (unsigned n = 0; n < names.size(); ++n)
        if (after(names[n]) && (!longest || names[n].size() > names[*longest].size())) longest = n;
    longest ? text(names[*longest]) : expected(what);
    return longest.value_or(index);
}

bool LineReader::before(std::string_view text, bool) { return after(text).has_value(); }

bool LineReader::before_number(bool) {
    const std::string_view rest = skip_spaces(rest_);
    return !failed() && !rest.empty() && (is_digit(rest.front()) || rest.front() == '-');
}

uint64_t LineReader::magnitude(std::string_view what) {
    if (failed()) return 0;
    const int base = optional("0x", false) || optional("0X", false) ? 16 : 10;
    rest_ = skip_spaces(rest_);
    uint64_t value = 0;
    const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    if (status == std::errc::result_out_of_range)
        error_ = fmt::format("{} has more than 64 bits", what);
    else if (status != std::errc{})
        expected(fmt::format("a number for {}", what));
    else
        rest_.remove_prefix(end - rest_.data());
    return value;
}

int64_t LineReader::integer(std::string_view what, int64_t, Range range, bool) {
    const bool negative = optional("-", false);
    const uint64_t size = magnitude(what);
    const int64_t value = static_cast<int64_t>(std::min<uint64_t>(size, INT64_MAX)) * (negative ? -1 : 1);
    if (!failed() && rest_.size() > 1 && rest_[0] == '.' && is_digit(rest_[1]) && what.find("immediate") != what.npos)
        error_ = fmt::format("{} must be an integer", what);
    if (!failed() && (value < range.least || value > range.most))
        error_ = fmt::format("{} is {}{}, which is out of range", what, negative ? "-" : "", size);
    return std::clamp(value, range.least, range.most);
}

float LineReader::real(float, bool half) {
    if (failed()) return 0;
    rest_ = skip_spaces(rest_);
    float value = 0;
    const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const bool overflows = half && std::isfinite(value) && std::isinf(static_cast<float>(static_cast<Float16>(value)));
    if (status == std::errc::result_out_of_range || overflows)
        error_ = "the immediate is out of its type's range";
    else if (status != std::errc{})
        expected("a number");
    else
        rest_.remove_prefix(end - rest_.data());
    return value;
}

int32_t LineReader::target(int32_t) {
    if (before_number(false)) return static_cast<int32_t>(integer("the offset", 0, {INT32_MIN, INT32_MAX}, false));
    label_ = name();
    if (label_.empty()) expected("a label or an offset");
    return 0;
}

bool LineReader::array_element(hw::adreno::Operand& operand) {
    if (arrays_.empty()) return false;
    const std::string_view start = rest_;
    const auto found = arrays_.find(name());
    if (found == arrays_.end() || !optional("[", false)) {
        rest_ = start;
        return false;
    }
    const auto& [first, size] = found->second;
    const bool relative = optional("a0.x", false);
    const bool has_index = !relative || optional("+", false);
    const int64_t index = has_index ? integer("the array's index", 0, {0, size - 1}, false) : 0;
    text("]");
    operand.file = !relative ? first.file : first.file == File::gpr ? File::relative_gpr : File::relative_constant;
    operand.half = first.half;
    operand.value = first.value + static_cast<int32_t>(index);
    return true;
}

std::string_view LineReader::name() {
    if (failed()) return {};
    rest_ = skip_spaces(rest_);
    const std::string_view word =
        rest_.substr(0, std::find_if_not(rest_.begin(), rest_.end(), is_word) - rest_.begin());
    if (word.empty() || is_digit(word.front())) return {};
    rest_.remove_prefix(word.size());
    return word;
}

void LineReader::finish() {
    if (!skip_spaces(rest_).empty()) expected("the end of the line");
}

}  // namespace tepui::ir3
