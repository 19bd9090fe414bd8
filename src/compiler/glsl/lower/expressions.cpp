#include <algorithm>

#include "compiler/glsl/lower/lowering.h"

namespace tepui::glsl {
namespace {

// Calls visit(type, count) for each run of scalars of one basic type in a flattened value.
template <class Visit>
void for_each_run(const Type* type, Visit& visit) {
    const Type* element = type->without_arrays();
    if (element->members.empty()) return visit(element, type->scalars);
    for (uint32_t i = 0; i < type->array_elements(); ++i) {
        for (const ir::Member& member : element->members) for_each_run(member.type, visit);
    }
}

bool is_dereference(const Expr& expression) {
    return expression.kind == ExprKind::variable || expression.kind == ExprKind::index ||
           expression.kind == ExprKind::field;
}

}  // namespace

Scalars Lowering::evaluate(const Expr& expression) {
    if (is_dereference(expression)) return load(*locate(expression));
    const Descent descent(*this);
    switch (expression.kind) {
    case ExprKind::constant: return constant(expression.as<Constant>());
    case ExprKind::swizzle: return swizzle(expression.as<Swizzle>());
    case ExprKind::operation: return operate(expression.as<Operation>());
    case ExprKind::construct: return construct(expression.as<Construct>());
    case ExprKind::assign: return assign(expression.as<Assign>());
    case ExprKind::conditional: return choose(expression.as<Conditional>());
    case ExprKind::call: return call(expression.as<Call>());
    case ExprKind::texture: return texture(expression.as<Texture>());
    case ExprKind::intrinsic: return intrinsic(expression.as<Intrinsic>());
    case ExprKind::array_length: return array_length(expression.as<ArrayLength>());
    default: {
        Scalars last;
        for (const Expr* operand : expression.as<Sequence>().operands) last = evaluate(*operand);
        return last;
    }
    }
}

Scalars Lowering::constant(const Constant& constant) {
    const std::span<Value> values = allocate(constant.words.size());
    uint32_t next = 0;
    auto visit = [&](const Type* type, uint32_t count) {
        for (const uint32_t end = next + count; next < end; ++next)
            values[next] = builder_.constant(constant.words[next], type->is_boolean() ? ir::Width::b1 : ir::Width::b32);
    };
    for_each_run(constant.type, visit);
    return values;
}

Scalars Lowering::swizzle(const Swizzle& swizzle) {
    const Place* place = is_dereference(*swizzle.base) ? locate(*swizzle.base) : nullptr;
    // Memory is best read a vector at a time, and anything else only as far as it is needed.
    const bool by_scalar = place && place->root->kind < Root::Kind::constants;
    const Scalars base = by_scalar ? Scalars() : place ? load(*place) : evaluate(*swizzle.base);
    const std::span<Value> values = allocate(swizzle.components.count);
    for (uint32_t i = 0; i < values.size(); ++i) {
        const uint32_t component = swizzle.components.at[i];
        values[i] = by_scalar ? load_scalar(*place, component) : base[component];
    }
    return values;
}

Scalars Lowering::operate(const Operation& operation) {
    const std::span<Scalars> operands = scratch_.array<Scalars>(operation.operands.size());
    for (size_t i = 0; i < operands.size(); ++i) operands[i] = evaluate(*operation.operands[i]);
    const std::span<Value> result = allocate(operation.type->scalars);
    if (operation.op == Op::matrix_multiply) charge(6 * result.size());
    if (operation.op != Op::all_equal && operation.op != Op::any_not_equal) {
        const bool outer = std::exchange(builder_.relaxed, builder_.relaxed || (module_.es && is_relaxed(operation)));
        lower_operation(builder_, operation, operands, result);
        builder_.relaxed = outer;
        return result;
    }
    result[0] = truth(true);
    size_t next = 0;
    auto compare = [&](const Type* type, uint32_t count) {
        for (const size_t end = std::min({next + count, operands[0].size(), operands[1].size()}); next < end; ++next) {
            const ir::Op op = type->is_float() ? ir::Op::feq : ir::Op::ieq;
            result[0] =
                builder_.alu(ir::Op::iand, {result[0], builder_.alu(op, {operands[0][next], operands[1][next]})});
        }
    };
    for_each_run(operation.operands[0]->type, compare);
    if (operation.op == Op::any_not_equal) result[0] = builder_.alu(ir::Op::inot, {result[0]});
    return result;
}

Scalars Lowering::construct(const Construct& construct) {
    const std::span<Value> values = allocate(construct.type->scalars);
    size_t next = 0;
    for (const Expr* operand : construct.operands) {
        for (const Value value : evaluate(*operand)) {
            if (next < values.size()) values[next++] = value;
        }
    }
    return values;
}

Scalars Lowering::assign(const Assign& assign) {
    const Place* target = locate(*assign.target);
    const Scalars values = evaluate(*assign.value);
    if (assign.mask.count == 0 || target->type->is_scalar()) {
        store(*target, values);
        return values;
    }
    for (uint32_t i = 0; i < assign.mask.count; ++i)
        store_vector(element(*target, uint32_t{assign.mask.at[i]}), values.subspan(i, 1));
    return values;
}

Scalars Lowering::choose(const Conditional& conditional) {
    builder_.begin_if(scalar(*conditional.condition));
    const bool has_value = !conditional.type->is_void();
    const Scalars if_true = evaluate(*conditional.if_true);
    builder_.begin_else(has_value ? if_true : Scalars());
    const Scalars if_false = evaluate(*conditional.if_false);
    return collect(builder_.end_if(has_value ? if_false : Scalars()));
}

Scalars Lowering::array_length(const ArrayLength& length) {
    const Place& place = *locate(*length.array);
    if (!place.type->is_unsized() || !place.in_block()) return one(word(place.type->length));
    const Value start = word(place.offset);
    const Value bytes = builder_.alu(ir::Op::isub, {builder_.alu(ir::Op::umax, {buffer_size(place), start}), start});
    return one(builder_.alu(ir::Op::udiv, {bytes, word(offsets_within(place)[0])}));
}

}  // namespace tepui::glsl
