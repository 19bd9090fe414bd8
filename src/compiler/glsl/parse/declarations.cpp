#include <algorithm>

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"
#include "compiler/glsl/parse/parser.h"
#include "compiler/glsl/text/lexer.h"

namespace tepui::glsl {

bool Parser::at_qualifier() {
    // Shaders that enable ARB_sample_shading may still have variables of this name.
    if (context_.language.has(Extension::ARB_sample_shading) && next_->is_word("sample"))
        return keyword(next_[1]) >= Keyword::kw_const;
    return keyword(*next_) >= Keyword::kw_const;
}

// A type begins a declaration unless it is a constructor. So do two names, of which the first is a misspelt type.
bool Parser::at_declaration() {
    if (!at(TokenKind::word)) return false;
    const Keyword first = keyword(*next_);
    if (at_qualifier() || first == Keyword::kw_struct || first == Keyword::kw_precision) return true;
    if (!type_named(*next_)) return first == Keyword::none && next_[1].is(TokenKind::word);
    const Token* after = next_ + 1;
    for (int open = 0; open > 0 || after->is(TokenKind::left_bracket); ++after) {
        // Were an unclosed '[' followed beyond its statement, many of them would take quadratic time.
        if (after->is(TokenKind::end) || after->is(TokenKind::semicolon) || after->is(TokenKind::left_brace)) break;
        open += after->is(TokenKind::left_bracket) - after->is(TokenKind::right_bracket);
    }
    return !after->is(TokenKind::left_paren);
}

void Parser::declaration(Statements& out) {
    if (accept(Keyword::kw_precision)) return precision_statement();
    const Specifiers specifiers = this->specifiers();
    if (specifiers.has(Group::subroutine) && specifiers.subroutine_types.empty())
        return subroutine_declaration(specifiers);
    const bool at_name = at(TokenKind::word) && keyword(*next_) == Keyword::none;
    if (!specifiers.empty() && at_name && next_[1].is(TokenKind::left_brace)) return block(specifiers);

    if (!specifiers.empty() && at(TokenKind::semicolon)) {
        declare_defaults(context_, specifiers);
    } else if (specifiers.has(Group::invariant) && at_name && !type_named(*next_) && !next_[1].is(TokenKind::word)) {
        allow_only(context_, specifiers, {Group::invariant}, "a variable that is already declared");
        do declare_invariant(context_, identifier());
        while (accept(TokenKind::comma));
    } else {
        const Token& first = *next_;
        const Type* type = type_specifier(true);
        if (at(TokenKind::word) && next_[1].is(TokenKind::left_paren)) {
            if (keyword(first) == Keyword::kw_struct && context_.language.has(Since{0, 300}))
                log_.error(first.at, "a structure cannot be defined in the result of a function");
            return function(specifiers, type);
        }
        if (!at(TokenKind::word)) declare_nothing(context_, specifiers, type, first.at);
        if (at(TokenKind::word) || accept(TokenKind::comma)) declarators(specifiers, type, out);
    }
    expect(TokenKind::semicolon);
}

void Parser::precision_statement() {
    const Keyword word = keyword(*next_);
    if (word < Keyword::kw_lowp || word > Keyword::kw_highp) syntax_error("lowp, mediump or highp");
    Specifiers specifiers;
    add_qualifier(context_, specifiers, *next_++, word);
    const Location at = next_->at;
    set_default_precision(context_, specifiers.qualifiers.precision, type_specifier(false), at);
    expect(TokenKind::semicolon);
}

void Parser::declarators(const Specifiers& specifiers, const Type* type, Statements& out) {
    do {
        const Token& name = identifier();
        const Declarator declarator{specifiers, name, array_suffixes(type)};
        std::optional<Operand> value;
        if (accept(TokenKind::assign)) value = finish(initializer(declarator.type));
        const Declared declared = declare_variable(context_, declarator, value ? &*value : nullptr);
        if (declared.variable) out.push_back(build_.statement<Declare>(declared.variable));
        if (declared.initialization) out.push_back(build_.statement<Evaluate>(declared.initialization));
    } while (accept(TokenKind::comma));
}

Specifiers Parser::specifiers() {
    Specifiers specifiers{.at = next_->at};
    while (at_qualifier()) {
        const Token& word = *next_++;
        const Keyword meaning = word.text() == "sample" ? Keyword::kw_sample : keyword(word);
        add_qualifier(context_, specifiers, word, meaning);
        if (meaning == Keyword::kw_layout) layout(specifiers.layout);
        if (meaning == Keyword::kw_subroutine) specifiers.subroutine_types = subroutine_types();
    }
    return specifiers;
}

void Parser::layout(Layout& layout) {
    expect(TokenKind::left_paren);
    do {
        if (!at(TokenKind::word)) syntax_error("a layout qualifier");
        const Token& word = *next_++;
        const std::optional<int32_t> value = accept(TokenKind::assign) ? std::optional(layout_value()) : std::nullopt;
        add_layout_qualifier(context_, layout, word, value);
    } while (accept(TokenKind::comma));
    expect(TokenKind::right_paren);
}

// A literal, which a macro may have put in parentheses.
int32_t Parser::layout_value() {
    size_t open = 0;
    while (accept(TokenKind::left_paren)) ++open;
    const Number number = at(TokenKind::number) ? parse_number(next_->text()) : Number();
    if (number.kind != Number::Kind::integer || number.integer > INT32_MAX)
        syntax_error("an integer literal from 0 to 2147483647");
    for (++next_; open > 0; --open) expect(TokenKind::right_paren);
    return number.integer;
}

const Type* Parser::type_specifier(bool may_define_struct) {
    const Token& first = *next_;
    const Type* type = type_named(first);
    if (accept(Keyword::kw_struct)) {
        if (!may_define_struct) log_.error(first.at, "a structure cannot be defined here");
        type = struct_specifier();
    } else if (type) {
        ++next_;
    } else {
        if (!at(TokenKind::word) || keyword(first) != Keyword::none) syntax_error("a type");
        fail_undeclared(context_, first, Wanted::type);
    }
    if (at(TokenKind::left_bracket)) context_.require(next_->at, {120, 100}, "a size after the type");
    return array_suffixes(type);
}

// The first size is the outermost: float[2] a[3][4] is three arrays of four arrays of two.
const Type* Parser::array_suffixes(const Type* type) {
    if (!at(TokenKind::left_bracket)) return type;
    const Nested nested(*this);
    const Location open = next_++->at;
    const uint32_t length = at(TokenKind::right_bracket) ? 0 : check_array_size(context_, conditional());
    expect(TokenKind::right_bracket);
    return make_array(context_, array_suffixes(type), length, open);
}

const Type* Parser::struct_specifier() {
    const Nested nested(*this);
    const Token& name = optional_identifier();
    return declare_struct(context_, name, members(nullptr));
}

// Of a structure if there is no block.
MemberList Parser::members(const BlockHeader* block) {
    MemberList list;
    expect(TokenKind::left_brace);
    do {
        const Specifiers specifiers = this->specifiers();
        const Type* type = type_specifier(!context_.has(Since{120, 100}));
        do {
            const Token& name = identifier();
            const Declarator member{specifiers, name, array_suffixes(type)};
            block ? add_block_member(context_, *block, list, member) : add_struct_member(context_, list, member);
        } while (accept(TokenKind::comma));
        expect(TokenKind::semicolon);
    } while (!accept(TokenKind::right_brace));
    return list;
}

void Parser::block(const Specifiers& specifiers) {
    const BlockHeader header = begin_block(context_, specifiers, identifier());
    const MemberList list = members(&header);
    const Type* type = end_block(context_, header, list);
    const Token& instance = optional_identifier();
    if (instance.is(TokenKind::word)) type = array_suffixes(type);
    declare_block(context_, header, list, {specifiers, instance, type});
    expect(TokenKind::semicolon);
}

Signature* Parser::function_header(const Specifiers& specifiers, const Type* result) {
    const Token& name = identifier();
    expect(TokenKind::left_paren);
    if (next_->is_word("void") && next_[1].is(TokenKind::right_paren)) ++next_;
    std::vector<const Variable*> parameters;
    while (!accept(TokenKind::right_paren)) {
        if (!parameters.empty() && !accept(TokenKind::comma)) syntax_error("',' or ')'");
        if (parameters.size() == max_members)
            log_.stop(next_->at, "this exceeds the limit of {} parameters", max_members);
        const Specifiers own = this->specifiers();
        const Type* type = type_specifier(!context_.language.es);
        const Token& parameter = optional_identifier();
        if (parameter.is(TokenKind::word) && std::ranges::count(parameters, parameter.text(), &Variable::name))
            log_.fail(parameter.at, "two parameters are named '{}'", parameter.text());
        parameters.push_back(make_parameter(context_, {own, parameter, array_suffixes(type)}));
    }
    return make_signature(context_, {specifiers, name, result}, parameters);
}

void Parser::function(const Specifiers& specifiers, const Type* result) {
    const Token& name = *next_;
    Signature* header = function_header(specifiers, result);
    if (!at(TokenKind::semicolon) && !at(TokenKind::left_brace)) syntax_error("';' or '{'");
    Signature& signature = *declare_function(context_, name, header, at(TokenKind::left_brace));
    if (specifiers.has(Group::subroutine)) {
        if (!at(TokenKind::left_brace)) log_.fail(name.at, "'subroutine' cannot qualify a prototype");
        declare_subroutine(context_, specifiers, name, signature);
    }
    if (accept(TokenKind::semicolon)) return;

    std::vector<const Signature*> outer_callees = std::exchange(context_.callees, {});
    function_body(signature);
    std::vector<const Signature*> callees = std::exchange(context_.callees, std::move(outer_callees));
    std::unordered_map<const Signature*, bool> seen;
    std::erase_if(callees, [&](const Signature* callee) { return std::exchange(seen[callee], true); });
    signature.callees = context_.arena.copy(callees);
    if (name.text() == "main") context_.unit.main = &signature;
    if (!result->is_void() && !has_return_ && !log_.has_errors())
        log_.error(name.at, "'{}' returns {}, but has no return statement", name.text(), *result);
}

Overload Parser::library_prototype() {
    Signature* signature = function_header({}, type_specifier(false));
    return {.signature = signature, .body = next_, .instance = instance_};
}

// It may declare a variable, which is assigned before each pass.
const Expr* Parser::loop_condition(Statements& out) {
    if (!at_declaration()) return check_condition(context_, finish(expression()));
    const Specifiers specifiers = this->specifiers();
    const Type* type = type_specifier(false);
    const Token& name = identifier();
    expect(TokenKind::assign);
    const Operand value = finish(initializer(type));
    const Declared declared = declare_variable(context_, {specifiers, name, type}, &value);
    if (declared.variable) out.push_back(build_.statement<Declare>(declared.variable));
    return check_condition(context_, {declared.initialization ? declared.initialization : value.expr, name.at});
}

}  // namespace tepui::glsl
