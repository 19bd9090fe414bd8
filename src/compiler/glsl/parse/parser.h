// Recursive descent, in one pass: each construct is checked and becomes tree as soon as it is read.
#pragma once

#include "compiler/glsl/check/declarations.h"

namespace tepui::glsl {

class Parser {
public:
    // The tokens run up to an end token. `instance` is for the library's text.
    Parser(Context& context, const Token* tokens, Instance instance = {})
        : context_(context), log_(context.log), build_(context.build), next_(tokens), instance_(instance) {}

    void translation_unit();
    Overload library_prototype();
    void function_body(Signature& signature);

private:
    using Statements = std::vector<const Stmt*>;

    // One level of the parser's recursion, which is bounded.
    class Nested {
    public:
        explicit Nested(Parser& parser);
        ~Nested() { --parser_.nesting_; }
        Nested(const Nested&) = delete;
        Nested& operator=(const Nested&) = delete;

    private:
        Parser& parser_;
    };

    // What `break` and `continue` may leave.
    struct Enclosing {
        bool loop = false, breakable = false;
    };

    // parser.cpp
    bool at(TokenKind kind) const { return next_->is(kind); }
    bool accept(TokenKind kind);
    bool accept(Keyword keyword);
    const Token& expect(TokenKind kind);
    const Token& identifier();
    const Token& optional_identifier();  // the next token, which is not taken unless it is a word
    Keyword keyword(const Token& token);
    const Type* type_named(const Token& token);
    [[noreturn]] void syntax_error(std::string_view expected);
    void recover(const Token* start);

    // expressions.cpp
    Operand finish(const Operand& full_expression);
    Operand expression();
    Operand assignment();
    Operand conditional();
    Operand binary();
    Operand unary();
    Operand postfix();
    const Expr* primary();
    const Expr* constructor(const Type* type);
    const Expr* call();
    const Expr* texture_operation(TextureOp op);
    std::vector<Operand> arguments();
    Operand initializer(const Type* type);

    // declarations.cpp
    bool at_qualifier();
    bool at_declaration();
    void declaration(Statements& out);
    void precision_statement();
    void declarators(const Specifiers& specifiers, const Type* type, Statements& out);
    Specifiers specifiers();
    void layout(Layout& layout);
    int32_t layout_value();
    const Type* type_specifier(bool may_define_struct);
    const Type* array_suffixes(const Type* type);
    const Type* struct_specifier();
    MemberList members(const BlockHeader* block);
    void block(const Specifiers& specifiers);
    Signature* function_header(const Specifiers& specifiers, const Type* result);
    void function(const Specifiers& specifiers, const Type* result);
    const Expr* loop_condition(Statements& out);

    // subroutines.cpp
    std::span<const Signature* const> subroutine_types();
    void subroutine_declaration(const Specifiers& specifiers);
    bool at_subroutine_uniform();
    const Expr* subroutine_call();

    // statements.cpp
    void statement(Statements& out, Enclosing enclosing);
    void statement_or_recover(Statements& out, Enclosing enclosing);
    void braces(Statements& out, Enclosing enclosing);
    void simple_statement(Statements& out);
    Block scoped_statement(Enclosing enclosing);
    Block loop_body();
    const Expr* parenthesised_condition();
    const Stmt* if_statement(Enclosing enclosing);
    void for_statement(Statements& out);
    void while_statement(Statements& out);
    const Stmt* do_statement();
    const Stmt* switch_statement(Enclosing enclosing);
    uint32_t case_label(const Type* selector);
    const Stmt* jump_statement(Enclosing enclosing);
    const Expr* returned_value(Location at);

    Context& context_;
    Diagnostics& log_;
    TreeBuilder& build_;
    const Token* next_;
    Instance instance_;
    uint32_t nesting_ = 0;
    const Signature* function_ = nullptr;
    bool has_return_ = false;
};

}  // namespace tepui::glsl
