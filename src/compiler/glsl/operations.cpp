#include "compiler/glsl/operations.h"

#include <optional>

namespace tepui::glsl {
namespace {

using ir::BaseType;
using ir::Type;

constexpr EnumArray<Op, OpInfo> operations = {{{
#define X(name, ...) {#name, __VA_ARGS__},
    TEPUI_GLSL_OPERATIONS(X)
#undef X
}}};

std::optional<BaseType> fixed_base(char letter) {
    switch (letter) {
    case 'f': return BaseType::float32;
    case 'i': return BaseType::int32;
    case 'u': return BaseType::uint32;
    case 'b': return BaseType::boolean;
    default: return std::nullopt;
    }
}

bool fits(char letter, const Type& type) {
    if (const auto base = fixed_base(letter)) return type.base == *base;
    if (letter == 'a') return type.is_basic();
    return letter == 'n' ? type.is_numeric() : type.is_integer();
}

// A vector is a row on the left and a column on the right.
const Type* product_type(const Type& a, const Type& b) {
    if (a.is_vector()) return a.rows == b.rows && b.is_matrix() ? ir::basic_type(a.base, b.columns) : nullptr;
    return a.is_matrix() && a.columns == b.rows ? ir::basic_type(a.base, a.rows, b.columns) : nullptr;
}

}  // namespace

const OpInfo& info_of(Op op) { return operations[op]; }

const Type* result_type(Op op, std::span<const Type* const> operands) {
    const OpInfo& info = info_of(op);
    if (operands.size() != info.operands.size()) return nullptr;
    if (info.operands[0] == '*')
        return ir::same_type(operands[0], operands[1]) ? ir::basic_type(BaseType::boolean) : nullptr;

    std::optional<BaseType> shared;
    for (size_t i = 0; i < operands.size(); ++i) {
        const char letter = info.operands[i];
        if (!fits(letter, *operands[i])) return nullptr;
        if (fixed_base(letter) || letter == 'Z') continue;
        if (shared && shared != operands[i]->base) return nullptr;
        shared = operands[i]->base;
    }
    if (info.result == "fx") return product_type(*operands[0], *operands[1]);

    const Type* shape = operands[0];
    for (const Type* type : operands) {
        if (shape->is_scalar()) shape = type;
        if (!type->is_scalar() && (type->rows != shape->rows || type->columns != shape->columns)) return nullptr;
    }
    const BaseType base = fixed_base(info.result[0]).value_or(shared.value_or(BaseType::none));
    if (info.result.size() == 2) return ir::basic_type(base, info.result[1] - '0');
    return ir::basic_type(base, shape->rows, shape->columns);
}

}  // namespace tepui::glsl
