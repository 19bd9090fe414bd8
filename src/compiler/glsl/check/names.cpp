#include "compiler/glsl/check/names.h"

#include <unordered_set>

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/builtin_functions.h"
#include "compiler/glsl/builtins/variables.h"
#include "compiler/glsl/check/features.h"

namespace tepui::glsl {
namespace {

std::string suggest(Context& context, std::string_view text, Wanted wanted) {
    Suggestion suggestion(text);
    for (const Name* name : context.names.slots()) {
        const Symbol* symbol = name ? context.scopes.find(name) : nullptr;
        if (!symbol) continue;
        const bool fits = symbol->kind == Symbol::Kind::variable ? wanted == Wanted::variable
                          : symbol->kind == Symbol::Kind::type   ? wanted != Wanted::variable
                                                                 : wanted == Wanted::function;
        if (fits) suggestion.consider(name->text);
    }
    if (wanted == Wanted::variable) suggest_builtin_variables(context, suggestion);
    if (wanted == Wanted::function) {
        for (const std::string& name : builtin_function_names()) {
            Suggestion trial = suggestion;
            trial.consider(name);
            if (trial.text() != suggestion.text() && !builtin_function_source(name, &context.language).empty())
                suggestion = trial;
        }
    }
    if (wanted != Wanted::variable) suggest_types(suggestion, context.language);
    if (suggestion.text().empty()) suggest_keywords(suggestion, context.language);
    return suggestion.text();
}

// What would bring a built-in function to this shader, found by trying.
Since function_since(const Language& language, std::string_view name) {
    Since since;
    for (const uint16_t version : {330, 310, 300, 150, 140, 130, 120}) {
        Language later = language;
        later.version = version;
        const bool is_es = version == 300 || version == 310;
        if (is_es == language.es && version > language.version && !builtin_function_source(name, &later).empty())
            (is_es ? since.es : since.desktop) = version;
    }
    for (const Extension extension : all<Extension>) {
        Language extended = language;
        extended.extensions.add(extension);
        if (!builtin_function_source(name, &extended).empty()) since.extensions.add(extension);
    }
    return since;
}

}  // namespace

void check_identifier(Context& context, const Token& name) {
    if (context.in_library) return;
    if (name.text().starts_with("gl_")) context.log.fail(name.at, "names that begin with 'gl_' are reserved");

    if (context.language.has(Since{0, 300}) && name.text().size() > max_es_name_length)
        context.log.error(name.at, "a name has at most {} characters", max_es_name_length);
    if (name.text().find("__") != std::string_view::npos) context.log.warn(name.at, "names with '__' are reserved");
}

Symbol* declare(Context& context, const Token& name, Symbol symbol) {
    check_identifier(context, name);
    const Symbol* earlier = name.name->symbol;
    const auto are = [&](Symbol::Kind first, Symbol::Kind second) {
        return earlier && earlier->kind == first && symbol.kind == second && !context.has(feature::one_namespace);
    };
    if (are(Symbol::Kind::variable, Symbol::Kind::function)) return name.name->symbol;
    if (context.scopes.is_here(earlier) && !are(Symbol::Kind::function, Symbol::Kind::variable)) {
        context.log.error(name.at, "'{}' is already declared in this scope", name.text());
        context.log.note(earlier->at, "it was declared here");
        throw AbandonStatement{};
    }
    symbol.at = name.at;
    return context.scopes.add(name.name, symbol);
}

Symbol* look_up(Context& context, Name* name) {
    if (Symbol* symbol = context.scopes.find(name)) return symbol;
    return name->text.starts_with("gl_") ? create_builtin_symbol(context, name) : nullptr;
}

void warn_of_extensions(Context& context, std::span<const Token> tokens) {
    Language without = context.language;
    without.extensions.remove(context.warned);
    if (without.extensions.bits() == context.language.extensions.bits()) return;
    const auto only_with_them = [&](const Token& word) {
        if (const auto since = builtin_variable_since(word.text())) return context.has(*since) && !without.has(*since);
        if (context.word(word.name).keyword != classify_word(word.text(), &without).keyword) return true;
        return (&word)[1].is(TokenKind::left_paren) && builtin_function_source(word.text(), &without).empty() &&
               !builtin_function_source(word.text(), &context.language).empty();
    };
    std::unordered_set<const Name*> seen;
    for (const Token& token : tokens)
        if (token.is(TokenKind::word) && seen.insert(token.name).second && only_with_them(token))
            context.log.warn(token.at, "'{}' uses an extension", token.text());
}

void fail_undeclared(Context& context, const Token& name, Wanted wanted) {
    if (name.name->poisoned && context.log.has_errors()) throw AbandonStatement{};
    const std::string_view text = name.text();
    const std::optional<Since> variable = builtin_variable_since(text);
    const bool is_function = wanted == Wanted::function && !builtin_function_source(text, nullptr).empty();
    const Since since =
        is_function ? function_since(context.language, text) : variable.value_or(context.word(name.name).since);
    if (const std::string ways = context.ways_to_get(since); !ways.empty() && !context.has(since))
        context.log.fail(name.at, "'{}' needs {}", text, ways);
    if (text == "gl_WorkGroupSize" && context.stage() == ir::Stage::compute)
        context.log.fail(name.at, "gl_WorkGroupSize has no value before the layout that gives the local size");
    if (is_function || variable)
        context.log.fail(name.at, "'{}' does not exist with this shader's stage, version, profile and extensions",
                         text);
    context.log.fail(name.at, "'{}' is not {}{}", text, wanted == Wanted::type ? "a type" : "declared",
                     suggest(context, text, wanted));
}

}  // namespace tepui::glsl
