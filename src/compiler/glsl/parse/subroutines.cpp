// The syntax of ARB_shader_subroutine.
#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/names.h"
#include "compiler/glsl/parse/parser.h"

namespace tepui::glsl {

// The (a, b) after `subroutine`.
std::span<const Signature* const> Parser::subroutine_types() {
    if (!accept(TokenKind::left_paren)) return {};
    std::vector<const Signature*> types;
    do types.push_back(find_subroutine_type(context_, identifier()));
    while (accept(TokenKind::comma));
    expect(TokenKind::right_paren);
    return context_.arena.copy(types);
}

// Of a type, or of uniforms.
void Parser::subroutine_declaration(const Specifiers& specifiers) {
    if (specifiers.storage == Keyword::kw_uniform) {
        const Signature* type = find_subroutine_type(context_, identifier());
        const Type* indices = array_suffixes(ir::basic_type(ir::BaseType::uint32));
        do {
            const Token& name = identifier();
            declare_subroutine_uniform(context_, {specifiers, name, array_suffixes(indices)}, type);
        } while (accept(TokenKind::comma));
    } else {
        const Type* result = type_specifier(false);
        const Token& name = *next_;
        declare_subroutine_type(context_, name, function_header(specifiers, result));
    }
    expect(TokenKind::semicolon);
}

bool Parser::at_subroutine_uniform() {
    const Symbol* symbol = context_.scopes.find(next_->name);
    return symbol && symbol->variable && symbol->variable->subroutine_type;
}

// A subroutine uniform has no value: it is called, or measured.
const Expr* Parser::subroutine_call() {
    const Token& name = *next_++;
    Operand selector{check_variable(context_, name), name.at};
    while (selector.type().is_array()) {
        if (accept(TokenKind::dot)) {
            if (!next_->is_word("length")) syntax_error("'length'");
            const Location at = next_++->at;
            expect(TokenKind::left_paren);
            expect(TokenKind::right_paren);
            return check_length(context_, selector, at);
        }
        expect(TokenKind::left_bracket);
        selector.expr = check_index(context_, selector, expression());
        expect(TokenKind::right_bracket);
    }
    std::vector<Operand> operands = arguments();
    operands.insert(operands.begin(), selector);
    return check_subroutine_call(context_, name, operands);
}

}  // namespace tepui::glsl
