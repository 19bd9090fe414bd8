// The info log:
//
//     0:7:19: error: 'colour' is not declared; did you mean 'color'?
//         7 |     gl_FragColor = colour;
//           |                    ^
#pragma once

#include <fmt/core.h>

#include <string>

#include "compiler/glsl/text/source.h"
#include "compiler/ir/type.h"

namespace tepui::glsl {

// Both unwind after the error is in the log, and neither leaves compile().
struct AbandonStatement {};  // the parser goes on with the next statement or declaration
struct AbandonShader {};

class Diagnostics {
public:
    Diagnostics(const Source& source, std::string_view file_name) : source_(&source), file_name_(file_name) {}

    template <class... Args>
    void warn(Location at, fmt::format_string<Args...> text, Args&&... args) {
        report(Severity::warning, at, text, fmt::make_format_args(args...));
    }
    // Checking can go on as if all were well.
    template <class... Args>
    void error(Location at, fmt::format_string<Args...> text, Args&&... args) {
        report(Severity::error, at, text, fmt::make_format_args(args...));
    }
    template <class... Args>
    [[noreturn]] void fail(Location at, fmt::format_string<Args...> text, Args&&... args) {
        report(Severity::error, at, text, fmt::make_format_args(args...));
        throw AbandonStatement{};
    }
    // For syntax errors and limits, after which more messages would mislead.
    template <class... Args>
    [[noreturn]] void stop(Location at, fmt::format_string<Args...> text, Args&&... args) {
        report(Severity::error, at, text, fmt::make_format_args(args...));
        throw AbandonShader{};
    }
    // Belongs to the error before it.
    template <class... Args>
    void note(Location at, fmt::format_string<Args...> text, Args&&... args) {
        report(Severity::note, at, text, fmt::make_format_args(args...));
    }

    bool has_errors() const { return errors_ != 0; }
    std::string take_log() { return std::move(log_); }

    // Locations refer to `source` from now on. Gives the one before.
    const Source* switch_source(const Source* source) { return std::exchange(source_, source); }

private:
    enum class Severity : uint8_t { note, warning, error };

    void report(Severity severity, Location at, fmt::string_view text, fmt::format_args args);
    void quote(const Source::Position& position);

    const Source* source_;
    std::string_view file_name_;
    std::string log_;
    uint32_t errors_ = 0, warnings_ = 0;
};

// Finds the candidate that is closest to a misspelt word, if any is close.
class Suggestion {
public:
    explicit Suggestion(std::string_view word) : word_(word), limit_(std::min<size_t>((word.size() + 1) / 3, 3) + 1) {}

    void consider(std::string_view candidate);
    std::string text() const;  // "; did you mean 'x'?", or nothing

private:
    std::string_view word_;
    std::string best_;
    size_t limit_;  // a candidate must be fewer edits away
};

}  // namespace tepui::glsl

template <>
struct fmt::formatter<tepui::ir::Type> {
    static constexpr auto parse(format_parse_context& context) { return context.begin(); }
    static auto format(const tepui::ir::Type& type, format_context& context) {
        return fmt::format_to(context.out(), "{}", tepui::ir::to_string(&type));
    }
};
