#include "compiler/glsl/check/context.h"

namespace tepui::glsl {

void Context::require(Location at, const Since& since, std::string_view what) {
    if (!has(since)) {
        const std::string ways = ways_to_get(since);
        if (!ways.empty()) return log.error(at, "{} needs {}", what, ways);
        return log.error(at, "GLSL {}does not allow {}", language.es ? "ES " : "", what);
    }
    if (warned.has(since.extensions) && !has({since.desktop, since.es})) log.warn(at, "{} uses an extension", what);
}

std::string Context::ways_to_get(const Since& since) const {
    std::string ways;
    if (const uint16_t version = language.es ? since.es : since.desktop)
        ways = fmt::format("GLSL {}{}.{:02}", language.es ? "ES " : "", version / 100, version % 100);
    for (const Extension extension : all<Extension>) {
        if (since.extensions.has(extension) && language.can_enable(extension) && options.extensions.has(extension))
            return ways.append(ways.empty() ? "" : " or ").append(name_of(extension));
    }
    return ways;
}

const Word& Context::word(Name* name) {
    std::optional<Word>& word = name->meanings[in_library].word;
    if (!word) word = classify_word(name->text, in_library ? nullptr : &language);
    return *word;
}

}  // namespace tepui::glsl
