#include "compiler/glsl/text/preprocessor.h"

#include <algorithm>

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/text/directive_expression.h"
#include "compiler/glsl/text/lexer.h"
#include "compiler/glsl/text/macros.h"

namespace tepui::glsl {
namespace {

constexpr uint16_t desktop_versions[] = {110, 120, 130, 140, 150, 330};
constexpr uint16_t es_versions[] = {100, 300, 310};

// A directive after its name. The last token is the end.
using Line = std::span<const Token>;

bool same_definition(const Macro& a, const Macro& b) {
    return a.kind == b.kind && std::ranges::equal(a.parameters, b.parameters) &&
           std::ranges::equal(a.body, b.body, [](const Macro::Piece& x, const Macro::Piece& y) {
               return x.token.text() == y.token.text() && x.token.space_before == y.token.space_before;
           });
}

class Preprocessor {
public:
    Preprocessor(Source& source, const Options& options, Arena& arena, NameTable& names, Diagnostics& log)
        : source_(source),
          options_(options),
          arena_(arena),
          names_(names),
          log_(log),
          lexer_(source.text(), names, log),
          expander_(source, names, log) {}

    Preprocessed run();

private:
    struct Group {
        Location at;
        bool active, taken, in_else = false;
    };
    struct Directive {
        std::string_view name;
        void (Preprocessor::*run)(const Token& name, Line line);
        bool is_conditional = false;
    };
    static const Directive directives[];

    bool active() const { return groups_.empty() || groups_.back().active; }
    void read_directive();
    void run_directive();
    void flush();
    void expect_end(const Token& token, const Token& directive);
    std::vector<Token> expanded(Line line, bool is_condition);

    void choose_version(Line line);
    void check_version(Location at);
    void predefine();
    void predefine(std::string_view name, Macro::Kind kind, std::string_view value = "1");
    ExtensionSet offered() const;

    Name* macro_name(const Token& token);
    std::span<Name* const> macro_parameters(Line& line);
    bool condition(const Token& name, Line line);
    Group& open_group(const Token& name);

    void on_define(const Token& name, Line line);
    void on_undef(const Token& name, Line line);
    void on_if(const Token& name, Line line);
    void on_elif(const Token& name, Line line);
    void on_else(const Token& name, Line line);
    void on_endif(const Token& name, Line line);
    void on_error(const Token& name, Line line);
    void on_pragma(const Token& name, Line line);
    void on_extension(const Token& name, Line line);
    void on_version(const Token& name, Line line);
    void on_line(const Token& name, Line line);

    Source& source_;
    const Options& options_;
    Arena& arena_;
    NameTable& names_;
    Diagnostics& log_;
    Lexer lexer_;
    MacroExpander expander_;
    Preprocessed result_;
    Language& language_ = result_.language;
    Token token_;
    std::vector<Token> directive_;
    std::vector<Token> text_;  // not yet expanded, so that a macro's arguments may span an #if
    std::vector<Group> groups_;
    bool seen_text_ = false;
    int open_braces_ = 0;
};

constinit const Preprocessor::Directive Preprocessor::directives[] = {
    {"define", &Preprocessor::on_define},       {"undef", &Preprocessor::on_undef},
    {"if", &Preprocessor::on_if, true},         {"ifdef", &Preprocessor::on_if, true},
    {"ifndef", &Preprocessor::on_if, true},     {"elif", &Preprocessor::on_elif, true},
    {"else", &Preprocessor::on_else, true},     {"endif", &Preprocessor::on_endif, true},
    {"error", &Preprocessor::on_error},         {"pragma", &Preprocessor::on_pragma},
    {"extension", &Preprocessor::on_extension}, {"version", &Preprocessor::on_version},
    {"line", &Preprocessor::on_line},
};

Preprocessed Preprocessor::run() {
    token_ = lexer_.next();
    if (token_.is(TokenKind::hash)) read_directive();
    const bool has_version = !directive_.empty() && directive_[0].is_word("version");
    choose_version(has_version ? Line(directive_).subspan(1) : Line());
    predefine();
    if (!has_version && !directive_.empty()) run_directive();

    while (!token_.is(TokenKind::end)) {
        if (token_.is(TokenKind::hash) && token_.starts_line) {
            read_directive();
            run_directive();
            continue;
        }
        if (active()) {
            seen_text_ = true;
            open_braces_ += token_.is(TokenKind::left_brace) - token_.is(TokenKind::right_brace);
            text_.push_back(token_);
            if (text_.size() > max_tokens) flush();
        }
        token_ = lexer_.next();
    }
    if (!groups_.empty()) log_.stop(groups_.back().at, "this conditional has no #endif");
    flush();
    result_.tokens.push_back({.at = lexer_.line_end()});
    language_.compatibility |= language_.has(Extension::ARB_compatibility);
    return std::move(result_);
}

void Preprocessor::read_directive() {
    directive_.clear();
    for (token_ = lexer_.next(); !token_.starts_line; token_ = lexer_.next()) {
        if (directive_.size() > max_tokens)
            log_.stop(token_.at, "this line exceeds the limit of {} tokens", max_tokens);
        directive_.push_back(token_);
    }
    directive_.push_back({.at = lexer_.line_end()});
}

void Preprocessor::run_directive() {
    const Token& name = directive_[0];
    if (name.is(TokenKind::end)) return;
    for (const Directive& directive : directives) {
        if (!name.is_word(directive.name)) continue;
        if (directive.is_conditional || active()) (this->*directive.run)(name, Line(directive_).subspan(1));
        return;
    }
    if (!active()) return;
    Suggestion suggestion(name.text());
    for (const Directive& directive : directives) suggestion.consider(directive.name);
    log_.stop(name.at, "{} is not a directive{}", describe(name), suggestion.text());
}

void Preprocessor::flush() {
    if (result_.tokens.empty()) result_.tokens.reserve(text_.size() + 1);
    expander_.expand(text_, result_.tokens);
    text_.clear();
}

void Preprocessor::expect_end(const Token& token, const Token& directive) {
    if (!token.is(TokenKind::end))
        log_.error(token.at, "#{} should end here, but goes on with {}", directive.text(), describe(token));
}

std::vector<Token> Preprocessor::expanded(Line line, bool is_condition) {
    std::vector<Token> tokens;
    expander_.expand(line, tokens, is_condition);
    tokens.push_back(line.back());
    return tokens;
}

// An empty line stands for a shader that has no #version.
void Preprocessor::choose_version(Line line) {
    language_.stage = options_.stage;
    language_.es = options_.api == Api::es;
    language_.version = language_.es ? 100 : 110;
    std::string_view profile;
    if (!line.empty()) {
        const Number number = line[0].is(TokenKind::number) ? parse_number(line[0].text()) : Number();
        if (number.kind != Number::Kind::integer || number.has_suffix)
            log_.stop(line[0].at, "expected a version number, found {}", describe(line[0]));
        language_.version = std::min<uint64_t>(number.integer, UINT16_MAX);
        if (line[1].is(TokenKind::word)) profile = line[1].text();
        language_.es = profile == "es" || language_.version == 100;
        check_version(line[0].at);

        const bool has_profiles = !language_.es && language_.version >= 150;
        const bool known = profile == "es" ? language_.version != 100
                                           : has_profiles && (profile == "core" || profile == "compatibility");
        if (!profile.empty() && !known)
            log_.stop(line[1].at, "'{}' is not a profile of version {}", profile, language_.version);
        if (profile == "compatibility" && options_.api != Api::compatibility)
            log_.stop(line[1].at, "this context does not have the compatibility profile");
        expect_end(line[1 + !profile.empty()], directive_[0]);
    }
    if (language_.es) return;
    language_.compatibility = language_.version < 140 || profile == "compatibility" ||
                              (language_.version == 140 && options_.api == Api::compatibility);
    // Its specification lets shaders use rectangle textures without asking.
    if (offered().has(Extension::ARB_texture_rectangle)) language_.extensions.add(Extension::ARB_texture_rectangle);
}

void Preprocessor::check_version(Location at) {
    std::string supported;
    for (const bool es : {false, true}) {
        const uint16_t highest = es                        ? options_.max_es_version
                                 : options_.api == Api::es ? 0
                                                           : options_.max_desktop_version;
        for (const uint16_t version : es ? std::span<const uint16_t>(es_versions) : desktop_versions) {
            if (version > highest) break;
            if (es == language_.es && version == language_.version) return;
            supported.append(supported.empty() ? "" : ", ").append(std::to_string(version));
            if (es && version != 100) supported += " es";
        }
    }
    log_.stop(at, "this version of GLSL is not supported; the context has {}", supported);
}

ExtensionSet Preprocessor::offered() const {
    ExtensionSet extensions;
    for (const Extension extension : all<Extension>) {
        const bool in_context = extension == Extension::ARB_compatibility ? options_.api == Api::compatibility
                                                                          : options_.extensions.has(extension);
        if (in_context && language_.can_enable(extension)) extensions.add(extension);
    }
    return extensions;
}

void Preprocessor::predefine() {
    using enum Macro::Kind;
    predefine("__LINE__", line);
    predefine("__FILE__", file);
    predefine("__VERSION__", object, std::to_string(language_.version));
    if (language_.es) predefine("GL_ES", object);
    if (language_.has(Since{130, 100})) predefine("GL_FRAGMENT_PRECISION_HIGH", object);
    if (language_.has(Since{150}))
        predefine(language_.compatibility ? "GL_compatibility_profile" : "GL_core_profile", object);
    const ExtensionSet extensions = offered();
    for (const Extension extension : all<Extension>)
        if (extensions.has(extension)) predefine(name_of(extension), object);
}

void Preprocessor::predefine(std::string_view name, Macro::Kind kind, std::string_view value) {
    const auto* piece = arena_.make<Macro::Piece>(Token{.kind = TokenKind::number, .name = names_.intern(value)});
    names_.intern(name)->macro = arena_.make<Macro>(Macro{.kind = kind, .predefined = true, .body = {piece, 1}});
}

Name* Preprocessor::macro_name(const Token& token) {
    if (!token.is(TokenKind::word)) log_.stop(token.at, "expected the name of a macro, found {}", describe(token));
    Name* name = token.name;
    if (name->macro && name->macro->predefined) log_.stop(token.at, "'{}' is predefined and cannot change", name->text);
    if (name->text.starts_with("GL_")) log_.stop(token.at, "macro names that begin with 'GL_' are reserved");
    if (language_.has(Since{0, 300}) && name->text.size() > max_es_name_length)
        log_.stop(token.at, "a name has at most {} characters", max_es_name_length);
    if (name->text == "defined" && !language_.has(Since{0, 300}))
        log_.stop(token.at, "'defined' cannot be the name of a macro");
    return name;
}

// `line` begins after the '(', and is left after the ')'.
std::span<Name* const> Preprocessor::macro_parameters(Line& line) {
    std::vector<Name*> parameters;
    while (!line[0].is(TokenKind::right_paren)) {
        if (!parameters.empty()) {
            if (!line[0].is(TokenKind::comma))
                log_.stop(line[0].at, "expected ',' or ')', found {}", describe(line[0]));
            line = line.subspan(1);
        }
        const Token& token = line[0];
        if (!token.is(TokenKind::word)) log_.stop(token.at, "expected a parameter, found {}", describe(token));
        if (std::ranges::count(parameters, token.name))
            log_.stop(token.at, "two parameters are named '{}'", token.text());
        if (parameters.size() == max_macro_parameters)
            log_.stop(token.at, "this macro exceeds the limit of {} parameters", max_macro_parameters);
        parameters.push_back(token.name);
        line = line.subspan(1);
    }
    line = line.subspan(1);
    return arena_.copy(parameters);
}

void Preprocessor::on_define(const Token&, Line line) {
    flush();
    Name* name = macro_name(line[0]);
    Macro macro{.at = line[0].at};
    line = line.subspan(1);
    if (line[0].is(TokenKind::left_paren) && !line[0].space_before) {
        macro.kind = Macro::Kind::function;
        line = line.subspan(1);
        macro.parameters = macro_parameters(line);
    }
    const std::span<Macro::Piece> body = arena_.array<Macro::Piece>(line.size() - 1);
    for (size_t i = 0; i < body.size(); ++i) {
        body[i].token = line[i];
        body[i].token.space_before &= i != 0;
        if (const auto found = std::ranges::find(macro.parameters, line[i].name); found != macro.parameters.end())
            body[i].parameter = found - macro.parameters.begin();
        if (line[i].is(TokenKind::hash) && macro.kind == Macro::Kind::function)
            log_.stop(line[i].at, "GLSL has no strings, and so no '#' operator");
        if (line[i].is(TokenKind::paste) && (i == 0 || i + 1 == body.size()))
            log_.stop(line[i].at, "'##' needs a token on each side");
    }
    macro.body = body;
    if (name->macro && !same_definition(*name->macro, macro)) {
        log_.error(macro.at, "macro '{}' is defined again, differently", name->text);
        log_.note(name->macro->at, "it was defined here");
    }
    name->macro = arena_.make<Macro>(macro);
}

void Preprocessor::on_undef(const Token& name, Line line) {
    flush();
    macro_name(line[0])->macro = nullptr;
    expect_end(line[1], name);
}

bool Preprocessor::condition(const Token& name, Line line) {
    if (name.is_word("ifdef") || name.is_word("ifndef")) {
        if (!line[0].is(TokenKind::word)) log_.stop(line[0].at, "#{} needs the name of a macro", name.text());
        expect_end(line[1], name);
        return (line[0].name->macro != nullptr) == name.is_word("ifdef");
    }
    const std::vector<Token> tokens = expanded(line, true);
    DirectiveExpression expression(tokens, language_.es, log_);
    const int64_t value = expression.evaluate();
    expect_end(expression.next(), name);
    return value != 0;
}

void Preprocessor::on_if(const Token& name, Line line) {
    const bool chosen = active() && condition(name, line);
    groups_.push_back({.at = name.at, .active = chosen, .taken = chosen || !active()});
}

Preprocessor::Group& Preprocessor::open_group(const Token& name) {
    if (groups_.empty()) log_.stop(name.at, "#{} has no #if", name.text());
    if (groups_.back().in_else && !name.is_word("endif")) log_.stop(name.at, "#{} comes after #else", name.text());
    return groups_.back();
}

void Preprocessor::on_elif(const Token& name, Line line) {
    Group& group = open_group(name);
    group.active = !group.taken && condition(name, line);
    group.taken |= group.active;
}

void Preprocessor::on_else(const Token& name, Line line) {
    Group& group = open_group(name);
    group.active = !group.taken;
    group.in_else = true;
    expect_end(line[0], name);
}

void Preprocessor::on_endif(const Token& name, Line line) {
    open_group(name);
    groups_.pop_back();
    expect_end(line[0], name);
}

void Preprocessor::on_error(const Token& name, Line line) {
    std::string message;
    for (const Token& token : line.first(line.size() - 1))
        message.append(token.space_before ? " " : "").append(token.text());
    log_.stop(name.at, "#error{}", message.substr(0, max_token_length));
}

void Preprocessor::on_pragma(const Token& name, Line line) {
    if (open_braces_ > 0 && !language_.es && (line[0].is_word("debug") || line[0].is_word("optimize")))
        log_.error(name.at, "'#pragma {}' must be outside functions", line[0].text());
    constexpr std::string_view invariant_all[] = {"STDGL", "invariant", "(", "all", ")", ""};
    if (!std::ranges::equal(line, invariant_all, {}, &Token::text) || !language_.has(Since{120, 100})) return;
    if (language_.has(Since{330, 300}) && language_.stage == ir::Stage::fragment)
        log_.error(name.at, "a fragment shader cannot use '#pragma STDGL invariant(all)'");
    result_.invariant_all = true;
}

void Preprocessor::on_extension(const Token& name, Line line) {
    if (line.size() < 4 || !line[0].is(TokenKind::word) || !line[1].is(TokenKind::colon))
        log_.stop(name.at, "expected '#extension NAME : BEHAVIOR'");
    expect_end(line[3], name);
    const std::string_view behavior = line[2].text();
    const bool wanted = behavior == "require" || behavior == "enable";
    if (!wanted && behavior != "warn" && behavior != "disable")
        log_.stop(line[2].at, "expected require, enable, warn or disable, found {}", describe(line[2]));
    // Desktop programs often break this rule, and their vendors let them.
    if (seen_text_ && language_.es) log_.error(name.at, "#extension must come before the shader's code");
    if (seen_text_ && !language_.es) log_.warn(name.at, "#extension should come before the shader's code");

    ExtensionSet chosen = offered();
    if (line[0].is_word("all")) {
        if (wanted) log_.stop(line[2].at, "'all' takes only warn or disable");
        chosen.remove(Extension::ARB_compatibility);
    } else if (const auto extension = find_extension(line[0].text()); extension && chosen.has(*extension)) {
        chosen = *extension;
    } else {
        Suggestion suggestion(line[0].text());
        for (const Extension other : all<Extension>)
            if (chosen.has(other)) suggestion.consider(name_of(other));
        const std::string message = fmt::format("extension '{}' is not supported{}{}", line[0].text(),
                                                extension ? " in this version or context" : "", suggestion.text());
        return behavior == "require" ? log_.error(line[0].at, "{}", message) : log_.warn(line[0].at, "{}", message);
    }
    result_.warned.remove(chosen);
    if (behavior == "warn") result_.warned.add(chosen);
    if (behavior != "disable") {
        language_.extensions.add(chosen);
    } else if (!seen_text_) {
        language_.extensions.remove(chosen);
    }
}

void Preprocessor::on_version(const Token& name, Line) {
    log_.stop(name.at, "#version must come first, after nothing but comments and white space");
}

void Preprocessor::on_line(const Token& name, Line line) {
    const std::vector<Token> tokens = expanded(line, false);
    DirectiveExpression expression(tokens, true, log_);
    const auto take_number = [&] {
        const Location at = expression.next().at;
        const int64_t value = expression.evaluate();
        if (value < 0 || value > INT32_MAX) log_.stop(at, "{} is out of range for #line", value);
        return value;
    };
    const int64_t number = take_number();
    const int64_t string = expression.next().is(TokenKind::end) ? source_.position(name.at).string : take_number();
    expect_end(expression.next(), name);
    // Before GLSL 3.30, the number is that of the directive's own line.
    source_.renumber(line.back().at, string, number + !language_.has(Since{330, 100}));
}

}  // namespace

Preprocessed preprocess(Source& source, const Options& options, Arena& arena, NameTable& names, Diagnostics& log) {
    return Preprocessor(source, options, arena, names, log).run();
}

}  // namespace tepui::glsl
