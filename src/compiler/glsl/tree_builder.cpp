#include "compiler/glsl/tree_builder.h"

#include <algorithm>

#include "compiler/glsl/fold/fold.h"

namespace tepui::glsl {
namespace {

using ir::BaseType;

constexpr char intrinsic_results[] = {
#define X(name, result) result,
    TEPUI_GLSL_INTRINSICS(X)
#undef X
};

Value value_of(const Expr* constant) { return {constant->type, constant->as<Constant>().words}; }

const Type* texel_type(const ir::TextureShape& shape) {
    constexpr EnumArray<ir::ScalarKind, BaseType> bases = {{BaseType::float32, BaseType::int32, BaseType::uint32}};
    return ir::basic_type(bases[shape.kind], 4);
}

const Type* size_type(const ir::TextureShape& shape) {
    return ir::basic_type(BaseType::int32, shape.size_components());
}

bool call_has_effects(const Signature& callee) {
    if (!callee.builtin || callee.result->is_void()) return true;
    return std::ranges::any_of(callee.parameters, [](const Variable* parameter) {
        return parameter->mode != Mode::parameter_in || parameter->type->is_image() ||
               parameter->type->is_atomic_counter();
    });
}

}  // namespace

const Expr* base_of(const Expr* expr) {
    switch (expr->kind) {
    case ExprKind::index: return expr->as<Index>().base;
    case ExprKind::field: return expr->as<Field>().base;
    case ExprKind::swizzle: return expr->as<Swizzle>().base;
    default: return nullptr;
    }
}

const Variable* root_variable(const Expr* expr) {
    while (const Expr* base = base_of(expr)) expr = base;
    return expr->kind == ExprKind::variable ? expr->as<VariableRef>().variable : nullptr;
}

template <class T, class... Fields>
T* TreeBuilder::node(const Type* type, Exprs children, Fields... fields) {
    Expr common{{T::tag}, false, 1, type};
    for (const Expr* child : children) {
        if (!child) continue;
        common.has_effects |= child->has_effects;
        common.depth = std::clamp<uint32_t>(child->depth + 1, common.depth, UINT16_MAX);
    }
    return arena_.make<T>(T{common, fields...});
}

Variable* TreeBuilder::variable(std::string_view name, const Type* type, Mode mode) {
    return arena_.make<Variable>(
        Variable{.name = arena_.copy(name), .type = type, .mode = mode, .id = unit_.variable_count++});
}

std::span<uint32_t> TreeBuilder::fresh_words(const Type* type) {
    folded_scalars_ += type->scalars;
    return arena_.array<uint32_t>(type->scalars);
}

const Constant* TreeBuilder::constant(const Type* type, std::span<const uint32_t> words) {
    return node<Constant>(type, {}, words);
}

const Constant* TreeBuilder::scalar(BaseType base, uint32_t word) {
    return constant(ir::basic_type(base), {arena_.make<uint32_t>(word), 1});
}

const Constant* TreeBuilder::part_of(const Constant& whole, const Type* type, size_t offset) {
    return constant(type, whole.words.subspan(offset, type->scalars));
}

const Expr* TreeBuilder::reference(const Variable* variable) { return node<VariableRef>(variable->type, {}, variable); }

const Expr* TreeBuilder::index(const Expr* base, const Expr* index) {
    const Type* type = base->type->indexed();
    if (const Constant* fixed = index->try_as<Constant>()) {
        const uint32_t at = fixed->words[0];
        if (is_constant(base)) return part_of(base->as<Constant>(), type, size_t{at} * type->scalars);
        if (base->type->is_vector()) return swizzle(base, {1, {static_cast<uint8_t>(at)}});
    }
    // v.zyx[i] is v[ivec3(2, 1, 0)[i]], which can be assigned to.
    if (const auto* swizzled = base->try_as<Swizzle>(); swizzled && swizzled->base->type->is_vector()) {
        const Type* table_type = ir::basic_type(BaseType::int32, swizzled->components.count);
        const std::span<uint32_t> table = fresh_words(table_type);
        std::copy_n(swizzled->components.at, table.size(), table.begin());
        return this->index(swizzled->base, this->index(constant(table_type, table), index));
    }
    const Expr* children[] = {base, index};
    return node<Index>(type, children, base, index);
}

const Expr* TreeBuilder::field(const Expr* base, uint32_t member) {
    const Type* type = base->type->members[member].type;
    if (is_constant(base)) return part_of(base->as<Constant>(), type, base->type->scalars_before(member));
    return node<Field>(type, {&base, 1}, base, member);
}

const Expr* TreeBuilder::swizzle(const Expr* base, Components components) {
    const Type* type = ir::basic_type(base->type->base, components.count);
    if (is_constant(base)) {
        const std::span<uint32_t> words = fresh_words(type);
        for (size_t i = 0; i < words.size(); ++i) words[i] = base->as<Constant>().words[components.at[i]];
        return constant(type, words);
    }
    if (const auto* inner = base->try_as<Swizzle>()) {
        for (uint8_t& component : components.at) component = inner->components.at[component];
        base = inner->base;
    }
    return node<Swizzle>(type, {&base, 1}, base, components);
}

const Expr* TreeBuilder::operation(Op op, Exprs operands) {
    const Type* types[4];
    if (operands.size() > std::size(types)) return nullptr;
    std::ranges::transform(operands, types, &Expr::type);
    const Type* type = result_type(op, {types, operands.size()});
    if (!type) return nullptr;
    if (!std::ranges::all_of(operands, is_constant)) return node<Operation>(type, operands, op, arena_.copy(operands));

    Value values[4];
    std::ranges::transform(operands, values, value_of);
    folded_scalars_ += types[0]->scalars;
    const std::span<uint32_t> words = fresh_words(type);
    fold_operation(op, {values, operands.size()}, words);
    return constant(type, words);
}

const Expr* TreeBuilder::convert(const Expr* value, BaseType base) {
    if (value->type->base == base) return value;
    if (value->type->is_matrix()) {
        // No constructor takes more than four components of a matrix for anything but floats.
        value = construct(ir::basic_type(value->type->base, 4), {&value, 1});
    }
    constexpr Op conversions[] = {Op::to_float, Op::to_int, Op::to_uint, Op::to_bool};
    return operation(conversions[static_cast<size_t>(base)], {value});
}

const Expr* TreeBuilder::construct(const Type* type, Exprs operands) {
    if (!std::ranges::all_of(operands, is_constant)) return node<Construct>(type, operands, arena_.copy(operands));
    const std::span<uint32_t> words = fresh_words(type);
    auto next = words.begin();
    for (const Expr* operand : operands)
        next = std::copy_n(value_of(operand).words.begin(),
                           std::min<size_t>(operand->type->scalars, words.end() - next), next);
    return constant(type, words);
}

const Expr* TreeBuilder::assign(const Expr* target, const Expr* value) {
    Components mask;
    if (const auto* swizzled = target->try_as<Swizzle>()) {
        if (swizzled->base->type->is_vector()) mask = swizzled->components;
        target = swizzled->base;
    }
    const Expr* children[] = {target, value};
    Assign* assign = node<Assign>(value->type, children, target, mask, value);
    assign->has_effects = true;
    return assign;
}

const Expr* TreeBuilder::conditional(const Expr* condition, const Expr* if_true, const Expr* if_false) {
    const Expr* children[] = {condition, if_true, if_false};
    if (std::ranges::all_of(children, is_constant)) return value_of(condition).words[0] ? if_true : if_false;
    return node<Conditional>(if_true->type, children, condition, if_true, if_false);
}

const Expr* TreeBuilder::call(const Signature* callee, Exprs arguments) {
    const bool has_effects = call_has_effects(*callee);
    if (!has_effects && std::ranges::all_of(arguments, is_constant)) {
        std::vector<Value> values(arguments.size());
        std::ranges::transform(arguments, values.begin(), value_of);
        const std::span<uint32_t> words = fresh_words(callee->result);
        if (fold_call(*callee, values, words)) return constant(callee->result, words);
    }
    Call* call = node<Call>(callee->result, arguments, callee, arena_.copy(arguments));
    call->has_effects |= has_effects;
    return call;
}

const Expr* TreeBuilder::texture(TextureOp op, const Expr* sampler,
                                 const EnumArray<TextureOperand, const Expr*>& operands) {
    const Type* type = texel_type(sampler->type->texture);
    if (op == TextureOp::size) type = size_type(sampler->type->texture);
    if (op == TextureOp::query_level) type = ir::basic_type(BaseType::float32, 2);
    if (op == TextureOp::level_count) type = ir::basic_type(BaseType::int32);
    return node<Texture>(type, operands, op, sampler, operands);
}

const Expr* TreeBuilder::intrinsic(IntrinsicOp op, Exprs operands) {
    const Type* type = ir::void_type();
    switch (intrinsic_results[static_cast<size_t>(op)]) {
    case 'u': type = ir::basic_type(BaseType::uint32); break;
    case '1': type = operands.front()->type; break;
    case '$': type = operands.back()->type; break;
    case 't': type = texel_type(operands.front()->type->texture); break;
    case 's': type = size_type(operands.front()->type->texture); break;
    default: break;
    }
    Intrinsic* intrinsic = node<Intrinsic>(type, operands, op, arena_.copy(operands));
    intrinsic->has_effects = true;
    return intrinsic;
}

const Expr* TreeBuilder::array_length(const Expr* array) {
    return node<ArrayLength>(ir::basic_type(BaseType::int32), {&array, 1}, array);
}

const Expr* TreeBuilder::sequence(Exprs operands) {
    return node<Sequence>(operands.back()->type, operands, arena_.copy(operands));
}

const Expr* TreeBuilder::after(Prelude prelude, const Expr* value) {
    if (prelude.empty()) return value;
    prelude.push_back(value);
    return sequence(prelude);
}

const Expr* TreeBuilder::rvalue(const Expr* value) { return root_variable(value) ? sequence({&value, 1}) : value; }

const Expr* TreeBuilder::hold(const Expr* value, Prelude& prelude) {
    if (is_constant(value)) return value;
    return value->type->contains_opaque() ? hold_place(value, prelude) : hold_in_temporary(value, prelude);
}

const Expr* TreeBuilder::hold_in_temporary(const Expr* value, Prelude& prelude) {
    const Expr* temporary = reference(variable("", value->type, Mode::local));
    prelude.push_back(assign(temporary, value));
    return temporary;
}

const Expr* TreeBuilder::hold_place(const Expr* place, Prelude& prelude) {
    if (!base_of(place)) return place;
    const Expr* base = hold_place(base_of(place), prelude);
    if (const auto* element = place->try_as<Index>()) return index(base, hold(element->index, prelude));
    if (base == base_of(place)) return place;
    if (const auto* member = place->try_as<Field>()) return field(base, member->member);
    return swizzle(base, place->as<Swizzle>().components);
}

}  // namespace tepui::glsl
