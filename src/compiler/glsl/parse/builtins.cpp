#include "compiler/glsl/parse/builtins.h"

#include <algorithm>

#include "compiler/glsl/builtin_functions.h"
#include "compiler/glsl/parse/parser.h"
#include "compiler/glsl/text/lexer.h"

namespace tepui::glsl {
namespace {

#define X(name, ...) "__" #name,
constexpr std::string_view operation_names[] = {TEPUI_GLSL_OPERATIONS(X)};
constexpr std::string_view intrinsic_names[] = {TEPUI_GLSL_INTRINSICS(X)};
constexpr std::string_view texture_operand_names[] = {TEPUI_GLSL_TEXTURE_OPERANDS(X)};
#undef X
#define X(name) "__tex_" #name,
constexpr std::string_view texture_op_names[] = {TEPUI_GLSL_TEXTURE_OPS(X)};
#undef X

template <class Enum>
std::optional<Enum> find_name(std::span<const std::string_view> names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

// While this lives, the text is the library's, which sees nothing of the shader.
class InLibrary {
public:
    InLibrary(Context& context, const Overloads& family)
        : context_(context),
          scope_(context.scopes, true),
          source_(context.log.switch_source(&family.source)),
          was_in_library_(std::exchange(context.in_library, true)) {}
    ~InLibrary() {
        context_.in_library = was_in_library_;
        context_.log.switch_source(source_);
    }
    InLibrary(const InLibrary&) = delete;
    InLibrary& operator=(const InLibrary&) = delete;

private:
    Context& context_;
    Scopes::Nested scope_;
    const Source* source_;
    bool was_in_library_;
};

// One for each overload that the prototype at `token` stands for.
std::vector<Instance> instances_of(Context& context, const Token* token) {
    uint8_t first_rows = 1, last_rows = 1, first_columns = 1, last_columns = 1, kinds = 1;
    for (; !token->is(TokenKind::left_brace) && !token->is(TokenKind::end); ++token) {
        const Generic generic = token->is(TokenKind::word) ? context.word(token->name).generic : Generic::none;
        if (generic == Generic::none) continue;
        if (generic == Generic::kind) {
            kinds = static_cast<uint8_t>(ir::ScalarKind::count);
            continue;
        }
        last_rows = 4;
        if (generic >= Generic::vector) first_rows = 2;
        if (generic >= Generic::matrix) first_columns = 2, last_columns = 4;
    }
    std::vector<Instance> instances;
    for (uint8_t kind = 0; kind < kinds; ++kind)
        for (uint8_t columns = first_columns; columns <= last_columns; ++columns)
            for (uint8_t rows = first_rows; rows <= last_rows; ++rows)
                instances.push_back({rows, columns, ir::ScalarKind{kind}});
    return instances;
}

const Token* skip_body(const Token* token) {
    for (int open = 0; !token->is(TokenKind::end); ++token) {
        open += token->is(TokenKind::left_brace);
        if (token->is(TokenKind::right_brace) && --open == 0) return token + 1;
    }
    return token;
}

void read_prototypes(Context& context, Overloads& family) {
    family.source = Source(family.text);
    const InLibrary in_library(context, family);
    Lexer lexer(family.text, context.names, context.log);
    do family.tokens.push_back(lexer.next());
    while (!family.tokens.back().is(TokenKind::end));

    for (const Token* token = family.tokens.data(); !token->is(TokenKind::end); token = skip_body(token))
        for (const Instance& instance : instances_of(context, token))
            family.all.push_back(Parser(context, token, instance).library_prototype());
}

}  // namespace

const Overloads& builtin_overloads(Context& context, Name* name) {
    Overloads*& family = name->meanings[context.in_library].builtins;
    if (family) return *family;
    family = &context.overloads.emplace_front();
    family->text = builtin_function_source(name->text, context.in_library ? nullptr : &context.language);
    if (!family->text.empty()) read_prototypes(context, *family);
    return *family;
}

void define_builtin(Context& context, const Overloads& family, const Overload& overload) {
    if (overload.signature->defined) return;
    const InLibrary in_library(context, family);
    std::vector<Operand> outer_uses = std::exchange(context.write_only_uses, {});
    Parser(context, overload.body, overload.instance).function_body(*overload.signature);
    context.write_only_uses = std::move(outer_uses);
}

const Type* instantiate(const Word& generic, const Instance& instance) {
    const Type& model = *generic.type;
    switch (generic.generic) {
    case Generic::matrix: return ir::basic_type(model.base, instance.rows, instance.columns);
    case Generic::transposed: return ir::basic_type(model.base, instance.columns, instance.rows);
    case Generic::row: return ir::basic_type(model.base, instance.columns);
    case Generic::kind: break;
    default: return ir::basic_type(model.base, instance.rows);
    }
    static_assert(static_cast<int>(ir::BaseType::uint32) == static_cast<int>(ir::ScalarKind::unsigned_integer));
    if (model.is_basic()) return ir::basic_type(static_cast<ir::BaseType>(instance.kind), model.rows);
    ir::TextureShape shape = model.texture;
    shape.kind = instance.kind;
    return model.is_image() ? ir::image_type(shape) : ir::sampler_type(shape);
}

const Expr* check_primitive(Context& context, const Token& name, std::span<const Operand> arguments) {
    std::vector<const Expr*> operands(arguments.size());
    std::ranges::transform(arguments, operands.begin(), &Operand::expr);
    const Expr* result = nullptr;
    if (const auto op = find_name<Op>(operation_names, name.text())) result = context.build.operation(*op, operands);
    if (const auto op = find_name<IntrinsicOp>(intrinsic_names, name.text()))
        result = context.build.intrinsic(*op, operands);
    if (!result) context.log.stop(name.at, "no operation '{}' takes these operands", name.text());
    return result;
}

std::optional<TextureOp> find_texture_op(std::string_view name) { return find_name<TextureOp>(texture_op_names, name); }

TextureOperand find_texture_operand(Context& context, const Token& name) {
    const auto operand = find_name<TextureOperand>(texture_operand_names, name.text());
    if (!operand) context.log.stop(name.at, "{} is not an operand of a texture operation", describe(name));
    return *operand;
}

}  // namespace tepui::glsl
