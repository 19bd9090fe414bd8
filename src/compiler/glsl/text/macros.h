// Macros and their expansion, which follows C++ without the # operator.
#pragma once

#include <span>
#include <vector>

#include "compiler/glsl/text/diagnostics.h"
#include "compiler/glsl/text/token.h"

namespace tepui::glsl {

struct Macro {
    enum class Kind : uint8_t { object, function, line, file };
    struct Piece {
        Token token;
        int32_t parameter = -1;  // which one the token names
    };

    Kind kind = Kind::object;
    bool predefined = false;
    bool active = false;  // being expanded
    Location at{};
    std::span<Name* const> parameters;
    std::span<const Piece> body;
};

class MacroExpander {
public:
    MacroExpander(const Source& source, NameTable& names, Diagnostics& log)
        : source_(source), names_(names), log_(log) {}

    // Appends to `output`. In a condition, `defined X` becomes 0 or 1.
    void expand(std::span<const Token> input, std::vector<Token>& output, bool is_condition = false);

private:
    class Reader;
    using Arguments = std::vector<std::vector<Token>>;

    Token number(int64_t value, Location at);
    Token evaluate_defined(Reader& reader, Location at);
    bool expand_macro(Reader& reader, const Token& name, bool is_condition);
    Arguments collect_arguments(Reader& reader, const Token& name);
    std::vector<Token> substitute(const Token& name, const Arguments& arguments, bool is_condition);
    Token paste(const Token& left, const Token& right);
    void spend(size_t tokens, Location at);

    const Source& source_;
    NameTable& names_;
    Diagnostics& log_;
    size_t spent_ = 0;
    uint32_t nesting_ = 0;
};

}  // namespace tepui::glsl
