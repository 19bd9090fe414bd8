#include "compiler/glsl/text/token.h"

#include <fmt/core.h>

namespace tepui::glsl {
namespace {

struct Punctuator {
    std::string_view spelling;
    int precedence;
};

constexpr Punctuator punctuators[] = {
#define X(name, ...) {__VA_ARGS__},
    TEPUI_GLSL_PUNCTUATORS(X)
#undef X
};

}  // namespace

Name*& NameTable::slot_of(std::string_view text) {
    for (size_t i = std::hash<std::string_view>()(text);; ++i) {
        Name*& slot = slots_[i & (slots_.size() - 1)];
        if (!slot || slot->text == text) return slot;
    }
}

Name* NameTable::intern(std::string_view text) {
    if (count_ * 2 > slots_.size()) {
        for (Name* name : std::exchange(slots_, std::vector<Name*>(slots_.size() * 4)))
            if (name) slot_of(name->text) = name;
    }
    Name*& slot = slot_of(text);
    if (!slot) {
        slot = arena_.make<Name>(Name{.text = arena_.copy(text)});
        ++count_;
    }
    return slot;
}

std::string_view Token::text() const { return name ? name->text : kind < TokenKind::word ? spelling(kind) : ""; }

std::string_view spelling(TokenKind punctuator) { return punctuators[static_cast<size_t>(punctuator)].spelling; }

int precedence(TokenKind kind) {
    return kind < TokenKind::word ? punctuators[static_cast<size_t>(kind)].precedence : 0;
}

std::optional<TokenKind> operator_within(TokenKind kind) {
    if (kind < TokenKind::bar_assign || kind > TokenKind::percent_assign) return std::nullopt;
    constexpr int distance = static_cast<int>(TokenKind::bar_assign) - static_cast<int>(TokenKind::bar);
    return static_cast<TokenKind>(static_cast<int>(kind) - distance);
}

std::string describe(const Token& token) {
    if (token.is(TokenKind::end)) return "the end";
    const auto first = static_cast<unsigned char>(token.text()[0]);
    if (first < ' ' || first > '~') return fmt::format("the byte {:#04x}, which GLSL allows only in comments", first);
    return fmt::format("'{}'", token.text());
}

}  // namespace tepui::glsl
