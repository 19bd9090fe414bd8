#include "compiler/glsl/text/diagnostics.h"

#include <algorithm>
#include <array>

namespace tepui::glsl {
namespace {

constexpr uint32_t max_errors = 20, max_warnings = 20;
constexpr size_t max_suggested_length = 64;

bool continues_character(char c) { return (c & 0xc0) == 0x80; }

// Insertions, deletions, changes, and swaps of neighbours. A change of case alone is free.
size_t edit_distance(std::string_view a, std::string_view b) {
    using Row = std::array<size_t, max_suggested_length + 1>;
    const auto same = [](char x, char y) { return (x | 0x20) == (y | 0x20); };
    Row before{}, above{}, row{};
    for (size_t j = 0; j <= b.size(); ++j) row[j] = j;
    for (size_t i = 1; i <= a.size(); ++i) {
        before = std::exchange(above, row);
        row[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + !same(a[i - 1], b[j - 1])});
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                row[j] = std::min(row[j], before[j - 2] + 1);
        }
    }
    return row[b.size()];
}

}  // namespace

void Diagnostics::report(Severity severity, Location at, fmt::string_view text, fmt::format_args args) {
    if (severity == Severity::warning && ++warnings_ > max_warnings) return;
    if (severity == Severity::error && ++errors_ > max_errors) {
        log_ += "error: too many errors; stopping\n";
        throw AbandonShader{};
    }
    constexpr std::string_view severities[] = {"note", "warning", "error"};
    const Source::Position position = source_->position(at);
    const bool named = position.string == 0 && !file_name_.empty();
    log_ += fmt::format("{}:{}:{}: {}: {}\n", named ? std::string(file_name_) : std::to_string(position.string),
                        position.line, position.column + 1, severities[static_cast<size_t>(severity)],
                        fmt::vformat(text, args));
    quote(position);
}

// Of a long line, only what surrounds the caret.
void Diagnostics::quote(const Source::Position& position) {
    constexpr size_t most_before = 100, most_after = 60;
    const std::string_view rest = source_->text().substr(position.line_start);
    size_t first = position.column - std::min(position.column, most_before);
    size_t end = std::min(position.column + most_after, rest.size());
    end = std::min(end, rest.substr(0, end).find_first_of("\r\n", position.column));
    while (first < position.column && continues_character(rest[first])) ++first;
    while (end > position.column && end < rest.size() && continues_character(rest[end])) --end;

    std::string line, caret;
    for (size_t i = first; i < end; ++i) {
        const char c = rest[i];
        const bool control = static_cast<unsigned char>(c) < ' ' && c != '\t';
        line += control ? ' ' : c;
        if (i < position.column && !continues_character(c)) caret += c == '\t' ? c : ' ';
    }
    log_ += fmt::format("{:5} | {}\n      | {}^\n", position.line, line, caret);
}

void Suggestion::consider(std::string_view candidate) {
    const auto [shorter, longer] = std::minmax({candidate.size(), word_.size()});
    if (candidate == word_ || longer > max_suggested_length || longer - shorter >= limit_) return;
    if (const size_t distance = edit_distance(word_, candidate); distance < limit_) {
        limit_ = distance;
        best_ = candidate;
    }
}

std::string Suggestion::text() const { return best_.empty() ? "" : fmt::format("; did you mean '{}'?", best_); }

}  // namespace tepui::glsl
