// A shader's text, and the way from a place in it to the line and column that a person is told.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tepui::glsl {

// An offset in bytes.
enum class Location : uint32_t {};

// The length of the line ending at `offset`, or zero. GLSL takes CR, LF, and the two together.
inline size_t newline_at(std::string_view text, size_t offset) {
    if (offset >= text.size() || (text[offset] != '\n' && text[offset] != '\r')) return 0;
    return text[offset] == '\r' && offset + 1 < text.size() && text[offset + 1] == '\n' ? 2 : 1;
}

class Source {
public:
    struct Position {
        int64_t string, line;  // as #line has numbered them
        size_t column;         // in bytes, from zero
        size_t line_start;
    };

    explicit Source(std::string_view text) : text_(text) {}

    std::string_view text() const { return text_; }
    Position position(Location location) const;

    // Numbers the line after the one that holds `location`.
    void renumber(Location location, int64_t string, int64_t line);

private:
    struct Numbering {
        size_t first_line;
        int64_t string, line;
    };

    size_t physical_line(Location location) const;

    std::string_view text_;
    std::vector<Numbering> numberings_;
    mutable std::vector<uint32_t> line_starts_;  // found when first needed, which in most compiles is never
};

}  // namespace tepui::glsl
