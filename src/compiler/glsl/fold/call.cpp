// Calls of built-in functions fold by running their bodies, so that each function is defined once.
#include <algorithm>
#include <optional>
#include <vector>

#include "compiler/glsl/fold/fold.h"
#include "util/arena.h"

namespace tepui::glsl {
namespace {

using Words = std::span<uint32_t>;

class Evaluator {
public:
    bool call(const Signature& callee, std::span<const Value> arguments, Words result) {
        for (size_t i = 0; i < arguments.size(); ++i) bind(callee.parameters[i], arena_.copy(arguments[i].words));
        run(callee.body);
        if (failed_ || returned_.size() != result.size()) return false;
        std::ranges::copy(returned_, result.begin());
        return true;
    }

private:
    struct Binding {
        const Variable* variable;
        Words words;
    };

    Words fresh(const Type* type) { return arena_.array<uint32_t>(type->scalars); }
    Words bind(const Variable* variable, Words words) { return bindings_.emplace_back(variable, words).words; }
    Words fail(const Expr& expr) {
        failed_ = true;
        return fresh(expr.type);
    }
    Words value(const Expr* expr) { return arena_.copy(place(*expr)); }
    bool holds(const Expr* condition) { return !condition || place(*condition)[0]; }

    // The storage itself if the expression is a dereference.
    Words place(const Expr& expr);
    Words variable(const VariableRef& reference);
    Words operation(const Operation& operation);
    Words construct(const Construct& construct);
    Words assign(const Assign& assign);
    Words call(const Call& call);

    // The jump that ended it, if any.
    std::optional<JumpKind> run(Block block);
    std::optional<JumpKind> run(const Stmt& statement);
    std::optional<JumpKind> run_loop(const Loop& loop);

    Arena arena_;
    std::vector<Binding> bindings_;
    Words returned_;
    bool failed_ = false;
};

Words Evaluator::variable(const VariableRef& reference) {
    for (size_t i = bindings_.size(); i-- > 0;)
        if (bindings_[i].variable == reference.variable) return bindings_[i].words;
    return reference.variable->mode == Mode::local ? bind(reference.variable, fresh(reference.type)) : fail(reference);
}

Words Evaluator::operation(const Operation& operation) {
    Value operands[4];
    size_t count = 0;
    for (const Expr* operand : operation.operands) operands[count++] = {operand->type, value(operand)};
    const Words result = fresh(operation.type);
    fold_operation(operation.op, {operands, count}, result);
    return result;
}

Words Evaluator::construct(const Construct& construct) {
    const Words result = fresh(construct.type);
    size_t filled = 0;
    for (const Expr* operand : construct.operands)
        for (const uint32_t word : place(*operand))
            if (filled < result.size()) result[filled++] = word;
    return result;
}

Words Evaluator::assign(const Assign& assign) {
    const Words target = place(*assign.target), words = value(assign.value);
    for (size_t i = 0; i < words.size(); ++i) target[assign.mask.count ? assign.mask.at[i] : i] = words[i];
    return words;
}

Words Evaluator::call(const Call& call) {
    std::vector<Binding> parameters;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
        const Variable* parameter = call.callee->parameters[i];
        const Expr* argument = call.arguments[i];
        parameters.push_back({parameter, parameter->mode == Mode::parameter_in ? value(argument) : place(*argument)});
    }
    const size_t outer = bindings_.size();
    bindings_.insert(bindings_.end(), parameters.begin(), parameters.end());
    run(call.callee->body);
    bindings_.resize(outer);
    return failed_ ? fresh(call.type) : returned_;
}

Words Evaluator::place(const Expr& expr) {
    const uint32_t size = expr.type->scalars;
    switch (expr.kind) {
    case ExprKind::constant: return arena_.copy(expr.as<Constant>().words);
    case ExprKind::variable: return variable(expr.as<VariableRef>());
    case ExprKind::index: {
        const Words base = place(*expr.as<Index>().base);
        const uint32_t index = place(*expr.as<Index>().index)[0];
        return index < base.size() / size ? base.subspan(index * size, size) : fail(expr);
    }
    case ExprKind::swizzle: {
        const Words base = place(*expr.as<Swizzle>().base), result = fresh(expr.type);
        for (size_t i = 0; i < size; ++i) result[i] = base[expr.as<Swizzle>().components.at[i]];
        return result;
    }
    case ExprKind::operation: return operation(expr.as<Operation>());
    case ExprKind::construct: return construct(expr.as<Construct>());
    case ExprKind::assign: return assign(expr.as<Assign>());
    case ExprKind::conditional: {
        const auto& conditional = expr.as<Conditional>();
        return value(holds(conditional.condition) ? conditional.if_true : conditional.if_false);
    }
    case ExprKind::sequence: {
        Words last;
        for (const Expr* operand : expr.as<Sequence>().operands) last = value(operand);
        return last;
    }
    case ExprKind::call: return call(expr.as<Call>());
    default: return fail(expr);
    }
}

std::optional<JumpKind> Evaluator::run(Block block) {
    for (const Stmt* statement : block)
        if (const auto jump = run(*statement)) return jump;
    return std::nullopt;
}

std::optional<JumpKind> Evaluator::run_loop(const Loop& loop) {
    for (bool skip_test = !loop.test_first; !failed_ && (skip_test || holds(loop.condition)); skip_test = false) {
        const std::optional<JumpKind> jump = run(loop.body);
        if (jump == JumpKind::break_out) break;
        if (jump == JumpKind::return_from) return jump;
        if (loop.step) place(*loop.step);
    }
    return std::nullopt;
}

std::optional<JumpKind> Evaluator::run(const Stmt& statement) {
    switch (statement.kind) {
    case StmtKind::declare: break;
    case StmtKind::evaluate: place(*statement.as<Evaluate>().expression); break;
    case StmtKind::if_chain:
        for (const If::Branch& branch : statement.as<If>().branches)
            if (holds(branch.condition)) return run(branch.body);
        return run(statement.as<If>().otherwise);
    case StmtKind::loop: return run_loop(statement.as<Loop>());
    case StmtKind::switch_cases: failed_ = true; break;
    case StmtKind::jump:
        if (const Expr* result = statement.as<Jump>().value) returned_ = value(result);
        return statement.as<Jump>().jump;
    }
    return std::nullopt;
}

}  // namespace

bool fold_call(const Signature& callee, std::span<const Value> arguments, std::span<uint32_t> result) {
    return !callee.name.starts_with("noise") && Evaluator().call(callee, arguments, result);
}

}  // namespace tepui::glsl
