// Makes nodes from operands that have been checked already, and folds those whose operands are constant.
#pragma once

#include <initializer_list>
#include <vector>

#include "compiler/glsl/unit.h"

namespace tepui::glsl {

// Expressions to be evaluated, in order, before another.
using Prelude = std::vector<const Expr*>;

class TreeBuilder {
public:
    explicit TreeBuilder(Unit& unit) : unit_(unit), arena_(unit.arena) {}

    Variable* variable(std::string_view name, const Type* type, Mode mode);

    const Constant* constant(const Type* type, std::span<const uint32_t> words);
    const Constant* scalar(ir::BaseType base, uint32_t word);
    const Expr* reference(const Variable* variable);
    const Expr* index(const Expr* base, const Expr* index);
    const Expr* field(const Expr* base, uint32_t member);
    const Expr* swizzle(const Expr* base, Components components);
    const Expr* operation(Op op, Exprs operands);  // null if they do not fit
    const Expr* operation(Op op, std::initializer_list<const Expr*> operands) { return operation(op, Exprs(operands)); }
    const Expr* convert(const Expr* value, ir::BaseType base);
    const Expr* construct(const Type* type, Exprs operands);
    const Expr* assign(const Expr* target, const Expr* value);  // the target may be swizzled
    const Expr* conditional(const Expr* condition, const Expr* if_true, const Expr* if_false);
    const Expr* call(const Signature* callee, Exprs arguments);
    const Expr* texture(TextureOp op, const Expr* sampler, const EnumArray<TextureOperand, const Expr*>& operands);
    const Expr* intrinsic(IntrinsicOp op, Exprs operands);
    const Expr* array_length(const Expr* array);

    // Is never folded, and never a place to assign to.
    const Expr* sequence(Exprs operands);
    const Expr* after(Prelude prelude, const Expr* value);
    const Expr* rvalue(const Expr* value);

    // What can be read any number of times, and gives what `value` was at the end of the prelude.
    const Expr* hold(const Expr* value, Prelude& prelude);
    const Expr* hold_in_temporary(const Expr* value, Prelude& prelude);
    // The same place, with its indices held.
    const Expr* hold_place(const Expr* place, Prelude& prelude);

    template <class T, class... Fields>
    const Stmt* statement(Fields... fields) {
        return arena_.make<T>(T{{{T::tag}}, fields...});
    }

    size_t folded_scalars() const { return folded_scalars_; }

private:
    template <class T, class... Fields>
    T* node(const Type* type, Exprs children, Fields... fields);
    const Constant* part_of(const Constant& whole, const Type* type, size_t offset);
    std::span<uint32_t> fresh_words(const Type* type);

    Unit& unit_;
    Arena& arena_;
    size_t folded_scalars_ = 0;
};

inline bool is_constant(const Expr* expr) { return expr->kind == ExprKind::constant; }

// What an index, a field or a swizzle selects from; null for other expressions.
const Expr* base_of(const Expr* expr);

// Null if the expression is not a variable or a part of one.
const Variable* root_variable(const Expr* expr);

}  // namespace tepui::glsl
