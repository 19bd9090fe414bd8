#pragma once

#include <vector>

#include "compiler/glsl/compile.h"
#include "compiler/glsl/text/diagnostics.h"
#include "compiler/glsl/text/token.h"

namespace tepui::glsl {

struct Preprocessed {
    std::vector<Token> tokens;  // the last is the end
    Language language;
    ExtensionSet warned;  // enabled with `warn`
    bool invariant_all = false;
};

// Macros are kept in `arena`.
Preprocessed preprocess(Source& source, const Options& options, Arena& arena, NameTable& names, Diagnostics& log);

}  // namespace tepui::glsl
