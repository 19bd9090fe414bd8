#include "compiler/glsl/text/source.h"

#include <algorithm>

namespace tepui::glsl {

size_t Source::physical_line(Location location) const {
    if (line_starts_.empty()) {
        line_starts_.push_back(0);
        for (size_t offset = 0; offset < text_.size();) {
            const size_t ending = newline_at(text_, offset);
            offset += std::max<size_t>(ending, 1);
            if (ending != 0) line_starts_.push_back(offset);
        }
    }
    return std::ranges::upper_bound(line_starts_, static_cast<uint32_t>(location)) - line_starts_.begin() - 1;
}

Source::Position Source::position(Location location) const {
    const size_t line = physical_line(location);
    const auto later = std::ranges::upper_bound(numberings_, line, {}, &Numbering::first_line);
    const Numbering numbering = later == numberings_.begin() ? Numbering{0, 0, 1} : later[-1];
    return {.string = numbering.string,
            .line = numbering.line + static_cast<int64_t>(line - numbering.first_line),
            .column = static_cast<uint32_t>(location) - line_starts_[line],
            .line_start = line_starts_[line]};
}

void Source::renumber(Location location, int64_t string, int64_t line) {
    numberings_.push_back({physical_line(location) + 1, string, line});
}

}  // namespace tepui::glsl
