// GLSL ES evaluates an operation at the highest precision of its operands. Where that is known to be mediump or lowp,
// the instructions are marked as relaxed. Whatever is in doubt stays at full precision, which is always allowed.
#include <algorithm>

#include "compiler/glsl/lower/lowering.h"

namespace tepui::glsl {
namespace {

using ir::Precision;

// The built-in functions whose every step may be as coarse as their arguments.
constexpr std::string_view tolerant_functions[] = {
    "abs",     "ceil",        "clamp",     "cos",  "cross", "dot",        "exp",  "exp2", "floor",
    "fract",   "inversesqrt", "log",       "log2", "max",   "min",        "mix",  "pow",  "radians",
    "reflect", "round",       "roundEven", "sign", "sin",   "smoothstep", "sqrt", "step", "trunc",
};

Precision precision_of(const Expr& expression);

Precision highest(Exprs operands) {
    Precision result = Precision::none;
    for (size_t i = 0; i < operands.size() && result != Precision::high; ++i)
        result = std::max(result, precision_of(*operands[i]));
    return result;
}

Precision declared(Precision precision) { return precision == Precision::none ? Precision::high : precision; }

Precision precision_of(const Call& call) {
    const Signature& callee = *call.callee;
    if (!callee.builtin) return declared(callee.result_precision);
    if (callee.name.starts_with("tex") && callee.result->is_float()) return precision_of(*call.arguments[0]);
    const bool follows_arguments = callee.name == "normalize" || callee.name == "length" || callee.name == "mod" ||
                                   std::ranges::count(tolerant_functions, callee.name) != 0;
    return follows_arguments ? highest(call.arguments) : Precision::high;
}

// Constants and booleans have none.
Precision precision_of(const Expr& expression) {
    if (expression.type->is_boolean()) return Precision::none;
    switch (expression.kind) {
    case ExprKind::constant: return Precision::none;
    case ExprKind::variable: return declared(expression.as<VariableRef>().variable->qualifiers.precision);
    case ExprKind::index: return precision_of(*expression.as<Index>().base);
    case ExprKind::swizzle: return precision_of(*expression.as<Swizzle>().base);
    case ExprKind::field: {
        const Field& field = expression.as<Field>();
        return declared(field.base->type->members[field.member].qualifiers.precision);
    }
    case ExprKind::operation: return highest(expression.as<Operation>().operands);
    case ExprKind::construct: return highest(expression.as<Construct>().operands);
    case ExprKind::call: return precision_of(expression.as<Call>());
    default: return Precision::high;
    }
}

bool is_relaxed(Exprs operands) {
    const Precision precision = highest(operands);
    return precision == Precision::low || precision == Precision::medium;
}

}  // namespace

bool is_relaxed(const Operation& operation) { return is_relaxed(operation.operands); }

bool is_relaxed(const Call& call) {
    return call.callee->builtin && std::ranges::count(tolerant_functions, call.callee->name) != 0 &&
           is_relaxed(call.arguments);
}

}  // namespace tepui::glsl
