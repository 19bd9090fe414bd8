#include <algorithm>
#include <bit>

#include "compiler/glsl/check/declarations.h"
#include "compiler/glsl/check/expressions.h"
#include "compiler/glsl/check/features.h"

namespace tepui::glsl {
namespace {

// From one scalar, which fills the diagonal, or from another matrix, which is laid over the identity.
const Expr* resize_matrix(TreeBuilder& build, const Type* type, const Expr* argument) {
    Prelude prelude;
    const Expr* source = build.hold(argument, prelude);
    const Type& from = *source->type;
    const Expr* zero = build.scalar(type->base, 0);
    const Expr* diagonal = from.is_scalar() ? source : build.scalar(type->base, std::bit_cast<uint32_t>(1.0F));
    std::vector<const Expr*> parts;
    for (uint32_t column = 0; column < type->columns; ++column) {
        const uint8_t copied = from.is_matrix() && column < from.columns ? std::min(from.rows, type->rows) : 0;
        if (copied != 0)
            parts.push_back(
                build.swizzle(build.index(source, build.scalar(ir::BaseType::int32, column)), {copied, {0, 1, 2, 3}}));
        for (uint32_t row = copied; row < type->rows; ++row) parts.push_back(row == column ? diagonal : zero);
    }
    return build.after(std::move(prelude), build.construct(type, parts));
}

const Expr* construct_basic(Context& context, const Type* type, Location at, std::span<const Operand> arguments) {
    TreeBuilder& build = context.build;
    std::vector<const Expr*> parts;
    uint32_t scalars = 0;
    for (const Operand& argument : arguments) {
        if (!argument.type().is_basic())
            context.log.fail(argument.at, "{} cannot be made from {}", *type, argument.type());
        if (scalars >= type->scalars) context.log.fail(argument.at, "{} has no room for this argument", *type);
        if (type->is_matrix() && argument.type().is_matrix()) {
            context.require(argument.at, {120, 100}, "making a matrix from a matrix");
            if (arguments.size() > 1)
                context.log.fail(argument.at, "a matrix that makes a matrix must be the only argument");
        }
        scalars += argument.type().scalars;
        parts.push_back(build.convert(argument.expr, type->base));
    }
    if (parts.size() == 1) {
        const Type& from = *parts[0]->type;
        if (&from == type) return build.rvalue(parts[0]);
        if (type->is_matrix() && !from.is_vector()) return resize_matrix(build, type, parts[0]);
        if (from.is_scalar()) return build.swizzle(build.rvalue(parts[0]), {type->rows});
    }
    if (scalars < type->scalars)
        context.log.fail(at, "{} needs {} components, but has been given {}", *type, type->scalars, scalars);
    return build.construct(type, parts);
}

}  // namespace

const Type* part_type(const Type* whole, size_t part) {
    if (whole->is_struct()) return part < whole->members.size() ? whole->members[part].type : nullptr;
    const bool within = whole->is_unsized() || (part < whole->index_count() && !whole->is_scalar());
    return within ? whole->indexed() : nullptr;
}

const Expr* check_aggregate(Context& context, const Type* type, Location at, std::span<const Operand> parts) {
    if (type->contains_opaque()) context.log.fail(at, "a value of type {} cannot be made", *type);
    if (type->is_array() && !parts.empty())
        type = make_array(context, with_sizes_of(context, type->element, parts[0].expr->type),
                          type->length ? type->length : parts.size(), at);
    const size_t wanted = type->is_struct() ? type->members.size() : type->index_count();
    if (parts.empty() || parts.size() != wanted)
        context.log.fail(at, "{} needs {} values, but has been given {}", *type, std::max<size_t>(wanted, 1),
                         parts.size());
    check_value_size(context, type, at);

    std::vector<const Expr*> values;
    for (const Operand& part : parts) {
        if (part.type().is_unsized()) context.log.fail(part.at, "an array without a size cannot be copied");
        values.push_back(convert_implicitly(context, part, part_type(type, values.size()), "for this part"));
    }
    return context.build.construct(type, values);
}

const Expr* check_constructor(Context& context, const Type* type, Location at, std::span<const Operand> arguments) {
    if (type->is_basic()) return construct_basic(context, type, at, arguments);
    if (type->is_void()) context.log.fail(at, "void has no constructor");
    if (type->is_array()) context.require(at, feature::array_values, "an array constructor");
    return check_aggregate(context, type, at, arguments);
}

}  // namespace tepui::glsl
