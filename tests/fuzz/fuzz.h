// A fuzz target is one file that defines fuzz(), and a row in meson.build. It must survive any input, and keep no
// state from one to the next. scripts/fuzz runs it under libFuzzer; ordinary builds link it to replay.cpp.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <source_location>
#include <span>
#include <string_view>

namespace tepui::fuzzing {

// Reading past its end gives zeros.
class Input {
public:
    explicit Input(std::string_view bytes) : rest_(bytes) {}

    std::string_view rest() const { return rest_; }
    std::span<const std::byte> bytes() const { return std::as_bytes(std::span(rest_)); }

    uint8_t byte() {
        if (rest_.empty()) return 0;
        const uint8_t first = rest_.front();
        rest_.remove_prefix(1);
        return first;
    }
    uint16_t two_bytes() {
        const uint8_t low = byte();
        return low | byte() << 8;
    }
    std::string_view line() {
        const std::string_view first = rest_.substr(0, rest_.find('\n'));
        rest_.remove_prefix(first.size());
        byte();
        return first;
    }
    const auto& one_of(const auto& choices) { return choices[byte() % std::size(choices)]; }

private:
    std::string_view rest_;
};

void fuzz(Input input);

inline void require(bool holds, std::string_view detail = {},
                    std::source_location place = std::source_location::current()) {
    if (holds) return;
    fmt::print(stderr, "{}:{}: the requirement does not hold\n{}\n", place.file_name(), place.line(), detail);
    std::abort();
}

}  // namespace tepui::fuzzing
